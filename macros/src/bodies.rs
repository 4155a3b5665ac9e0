//! How a subject opens, and what it does for each op. Each piece has the span of the user's line, for its errors.

use crate::syntax::{Call, Subject, Suite};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

impl Subject {
    /// `code` as an expression in which `?` panics.
    fn unfailing(&self, code: TokenStream) -> TokenStream {
        let result = quote!(::std::result::Result::<_, ::twincheck::__calls::Failed>::Ok(#code));
        let run = if self.is_async { quote!(async { #result }.await) } else { quote!((|| #result)()) };
        quote!(::twincheck::__calls::unfailing(#run))
    }

    /// The two closures that the builder takes. `tell` is to stand for the subject's type.
    pub fn closures(&self, suite: &Suite, tell: Option<&syn::Ident>) -> TokenStream {
        let span = self.role.span();
        let open = &self.open;
        let prefix = self.is_async.then(|| quote!(async));
        let state = self.state.as_ref().map(|state| quote!(: #state));
        let opened = self.unfailing(quote_spanned!(open.span()=> { let __state #state = #open; __state }));
        let opened = tell.map_or(opened.clone(), |tell| quote!(#tell.same(#opened)));
        let arms = suite.calls.iter().map(|call| self.arm(call, suite.reference.is_some()));
        let env = quote_spanned!(span=> env);
        let it = quote_spanned!(span=> it);
        let setup = suite.setup.as_ref().map(|setup| &setup.name).map(|setup| quote!(let #setup = #env.setup();));
        let applied = self.unfailing(quote!(match __op { #(#arms)* }));
        quote!(#prefix move |#env| { #setup #opened }, #prefix move |#it, __op| #applied)
    }

    fn arm(&self, call: &Call, is_compared: bool) -> TokenStream {
        let name = &call.name;
        let span = call.name.span();
        let own = call.bodies.iter().find(|(side, _)| side.as_ref().is_none_or(|side| *side == self.role));
        let mut code = match own {
            Some((_, body)) => quote!(#body),
            None => {
                let names = call.arguments.iter().map(|argument| &argument.name);
                let wait = (call.is_async && self.is_async).then(|| quote_spanned!(span=> .await));
                quote_spanned!(span=> it.#name(#(#names),*) #wait)
            }
        };
        // Which method is found depends on the type of the value.
        let by_type = |method: TokenStream, code: TokenStream| {
            quote_spanned!(span=> match #code {
                __value => (&&&&::twincheck::__calls::Tell::of(&__value)).#method().apply(__value),
            })
        };
        if call.may_fail {
            code = by_type(quote_spanned!(span=> unwrapper), code);
        }
        let is_opaque = |answer: &Type| matches!(answer, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Opaque"));
        // A number has no type yet to go by.
        let is_number =
            matches!(own, Some((_, syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(_) | syn::Lit::Float(_), .. }))));
        if !is_number {
            code = self.with_rows(call, code);
        }
        let owned = if is_number { code.clone() } else { by_type(quote_spanned!(span=> owner), code.clone()) };
        code = match &call.answer {
            Some(Type::Tuple(unit)) if unit.elems.is_empty() => quote_spanned!(span=> { _ = #code; }),
            Some(answer) if is_opaque(answer) => quote_spanned!(span=> ::twincheck::opaque(#owned)),
            Some(answer) => quote_spanned!(span=> ::std::convert::identity::<#answer>(#owned)),
            None if is_compared => quote_spanned!(span=> ::twincheck::__calls::compared(#owned)),
            None => quote_spanned!(span=> ::twincheck::__calls::shown(#owned)),
        };
        let pattern = call.pattern();
        let bindings = call.bindings();
        let variant = call.variant();
        let answer = call.answer_name();
        // The variable ties this side's type to the other's, so that a difference is an error on this line.
        let tied = quote_spanned!(span=> let __answer = #answer.same(#code););
        quote!(#pattern => { #bindings #tied Answer::#variant(__answer) })
    }
}

impl Call {
    /// Of a value that stands for the type of its answer.
    pub fn answer_name(&self) -> syn::Ident {
        quote::format_ident!("__answer_to_{}", self.name, span = self.name.span())
    }
}
