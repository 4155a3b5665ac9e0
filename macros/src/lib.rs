//! The `calls!` macro. Use it as `twincheck::calls!`, which has its manual.

mod batches;
mod bodies;
mod expand;
mod ops;
mod syntax;

///
#[expect(clippy::empty_docs, reason = "twincheck documents it")]
#[proc_macro]
pub fn calls(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::suite(&syn::parse_macro_input!(input as syntax::Suite)).into()
}
