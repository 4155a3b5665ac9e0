//! The enum of ops, and its generator.

use crate::syntax::{Argument, Call, Suite};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericArgument, PathArguments, Type};

/// Any value of these types is one that their generators make, so the search may change them at will.
const PLAIN: [&str; 26] = [
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "usize",
    "i8",
    "i16",
    "i32",
    "i64",
    "i128",
    "isize",
    "f32",
    "f64",
    "bool",
    "char",
    "str",
    "String",
    "Vec",
    "Box",
    "Option",
    "Bound",
    "BTreeMap",
    "BTreeSet",
    "Pick",
    "NonZeroU8",
];

fn is_plain(written: &Type) -> bool {
    match written {
        Type::Array(array) => is_plain(&array.elem),
        Type::Reference(reference) => is_plain(&reference.elem),
        Type::Slice(slice) => is_plain(&slice.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_plain),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| {
            let are_plain = match &last.arguments {
                PathArguments::AngleBracketed(inner) => {
                    inner.args.iter().all(|inner| matches!(inner, GenericArgument::Type(inner) if is_plain(inner)))
                }
                _ => true,
            };
            are_plain && PLAIN.iter().any(|plain| last.ident == plain)
        }),
        _ => false,
    }
}

impl Argument {
    /// The type that an op keeps it as.
    pub fn kept(&self) -> TokenStream {
        let (Type::Reference(reference), span) = (&self.written, self.written.span()) else {
            return quote::ToTokens::to_token_stream(&self.written);
        };
        match &*reference.elem {
            Type::Slice(syn::TypeSlice { elem, .. }) => quote_spanned!(span=> ::std::vec::Vec<#elem>),
            Type::Path(path) if path.path.is_ident("str") => quote_spanned!(span=> ::std::string::String),
            other => quote!(#other),
        }
    }

    /// An expression of the type `Values`.
    pub fn values(&self) -> TokenStream {
        let kept = self.kept();
        match &self.values {
            Some(values) => {
                quote_spanned!(values.span()=> ::twincheck::__calls::IntoValues::<#kept>::into_values(#values))
            }
            None => {
                let is_plain = is_plain(&self.written);
                quote_spanned!(self.written.span()=> ::twincheck::__calls::Values::<#kept>::any(#is_plain))
            }
        }
    }
}

impl Call {
    /// Binds each argument by reference.
    pub fn pattern(&self) -> TokenStream {
        let variant = self.variant();
        let names = self.arguments.iter().map(|argument| &argument.name);
        quote!(Op::#variant { #(#names),* })
    }

    /// Then makes each what it is written as.
    pub fn bindings(&self) -> TokenStream {
        let binding = |Argument { name, written, .. }: &Argument| match written {
            Type::Reference(_) => quote_spanned!(written.span()=> let #name: #written = #name;),
            _ => quote_spanned!(written.span()=> let #name: #written = ::std::clone::Clone::clone(#name);),
        };
        self.arguments.iter().map(binding).collect()
    }
}

pub fn declaration(suite: &Suite) -> TokenStream {
    let variants = suite.calls.iter().map(|call| {
        let field = |argument: &Argument| {
            let attributes = &argument.attributes;
            let name = &argument.name;
            let kept = argument.kept();
            quote!(#(#attributes)* #name: #kept)
        };
        let attributes = &call.attributes;
        let variant = call.variant();
        let fields = call.arguments.iter().map(field);
        let fields = (!call.arguments.is_empty()).then(|| quote!({ #(#fields),* }));
        quote!(#(#attributes)* #variant #fields)
    });
    let visibility = &suite.visibility;
    quote! {
        #[derive(::std::clone::Clone, ::twincheck::__calls::serde::Serialize, ::twincheck::__calls::serde::Deserialize)]
        #[serde(crate = "::twincheck::__calls::serde")]
        #[allow(missing_docs, clippy::enum_variant_names, clippy::large_enum_variant)]
        #visibility enum Op { #(#variants),* }
    }
}

/// An expression of the type `Source<Op>`.
pub fn source(suite: &Suite) -> TokenStream {
    let kinds = suite.calls.iter().map(|call| {
        let variant = call.variant();
        let weight = call.weight;
        let pattern = call.pattern();
        let bindings = call.bindings();
        let names: Vec<_> = call.arguments.iter().map(|argument| &argument.name).collect();
        let sets: Vec<_> = (0..names.len()).map(|index| format_ident!("__values_{index}")).collect();
        let values = call.arguments.iter().map(Argument::values);
        let guard = call.guard.as_ref().map(|guard| quote_spanned!(guard.span()=> && { #bindings #guard }));
        let has_guard = guard.is_some();
        quote! {{
            #(let #sets = #values;)*
            ::twincheck::__calls::Kind::new(
                #weight,
                #has_guard,
                &[#(#sets.traits()),*],
                {
                    #(let #sets = #sets.clone();)*
                    move |__noise| ::std::result::Result::Ok(Op::#variant { #(#names: #sets.draw(__noise)?),* })
                },
                move |__op| match __op {
                    #pattern => true #(&& #sets.admits(#names))* #guard,
                    _ => true,
                },
            )
        }}
    });
    quote!(::twincheck::__calls::ops::<Op>(::std::vec![#(#kinds),*]))
}
