//! The list of requests, by which a worker reads the one that it is sent.

use super::answers::{RightAnswers, Transcribe};
use super::check::{Check, CheckAll};
#[cfg(feature = "cli")]
use super::compare::{CountAlone, CountBoth, Time};
use super::files::{KeepImage, ListFiles, StoreData};
use super::measure::{Blame, Measure, MeasureAll, ReferenceHolds};
use crate::worker::request::Sendable;

macro_rules! requests {
    ($($(#[$only:meta])? $request:ident,)*) => {
        $($(#[$only])? impl Sendable for $request {
            #[cfg(unix)]
            const NAME: &str = stringify!($request);
        })*

        /// The request and its reply are JSON.
        #[cfg(unix)]
        pub(crate) fn reply_to(name: &str, request: &str, examiner: crate::worker::Examiner<'_>) -> serde_json::Result<String> {
            match name {
                $($(#[$only])? $request::NAME => {
                    serde_json::to_string(&crate::worker::request::reply(&serde_json::from_str::<$request>(request)?, examiner))
                })*
                _ => Err(serde::de::Error::custom(format_args!("there is no request `{name}`"))),
            }
        }
    };
}

requests! {
    Check,
    CheckAll,
    RightAnswers,
    Transcribe,
    Measure,
    MeasureAll,
    ReferenceHolds,
    Blame,
    KeepImage,
    ListFiles,
    StoreData,
    #[cfg(feature = "cli")]
    CountAlone,
    #[cfg(feature = "cli")]
    CountBoth,
    #[cfg(feature = "cli")]
    Time,
}
