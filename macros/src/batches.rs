//! Has the batches that a call returns compared as rows. With no feature for Arrow, nothing is added.

use crate::syntax::{Call, Subject};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

impl Subject {
    /// `code`, with `Rows` in place of any batches. An answer whose type is named keeps that type, and is [`viewed`].
    pub fn with_rows(&self, call: &Call, code: TokenStream) -> TokenStream {
        if !cfg!(feature = "arrow") || call.answer.as_ref().is_some_and(|answer| !names_rows(answer.to_token_stream()))
        {
            return code;
        }
        let span = call.name.span();
        let by_type =
            |method: TokenStream| quote_spanned!(span=> (&&&&::twincheck::__calls::Tell::of(&__value)).#method());
        let [peeker, drainer, gatherer] = [quote!(peeker), quote!(drainer), quote!(gatherer)].map(by_type);
        let drain = self.is_async.then(|| quote_spanned!(span=> let __value = #drainer.apply(__value).await;));
        // The traits must not be in scope for the user's code, which may have a `schema()` of its own.
        quote_spanned!(span=> match #code {
            __value => {
                #[allow(unused_imports)]
                use ::twincheck::__calls::batches::*;
                let __schema = #peeker.apply(&__value).schema().promised();
                #drain
                let __value = (__schema, __value);
                #gatherer.apply(__value)
            }
        })
    }
}

fn names_rows(written: TokenStream) -> bool {
    written.into_iter().any(|token| matches!(token, TokenTree::Ident(name) if name == "Rows"))
}

/// What is shown and compared of `answer`, which refers to an answer to `call`.
pub fn viewed(call: &Call, answer: TokenStream) -> TokenStream {
    if !cfg!(feature = "arrow") || call.answer.is_none() {
        return answer;
    }
    quote!(&*{
        use ::twincheck::__calls::batches::*;
        (&&::twincheck::__calls::Tell::of(#answer)).viewer().apply(#answer)
    })
}
