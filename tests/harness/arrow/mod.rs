//! Arrow answers, on each version.
#![allow(clippy::duplicate_mod, reason = "each copy is built against another version")]

#[cfg(all(feature = "arrow-59", target_os = "linux"))]
mod against;
#[cfg(feature = "arrow-59")]
mod example;

#[cfg(feature = "arrow-59")]
#[path = "."]
mod v59 {
    use ::arrow_59 as arrow;
    use twincheck::arrow_59 as answers;
    #[cfg(feature = "tokio-1")]
    mod forms;
    mod rows;
    mod schemas;
}

#[cfg(feature = "arrow-60")]
#[path = "."]
mod v60 {
    use ::arrow_60 as arrow;
    use twincheck::arrow_60 as answers;
    #[cfg(feature = "tokio-1")]
    mod forms;
    mod rows;
    mod schemas;
}
