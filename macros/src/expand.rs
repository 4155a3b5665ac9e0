//! Puts together what a user would write: an enum of ops, one of answers, and a function that gives the builder.

use crate::batches::viewed;
use crate::ops;
use crate::syntax::{Cost, Counter, Subject, Suite};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;
use syn::ext::IdentExt;

pub fn suite(suite: &Suite) -> TokenStream {
    let Suite { attributes, visibility, name, .. } = suite;
    let text = name.unraw().to_string();
    let op = ops::declaration(suite);
    let answer = answer(suite);
    let source = ops::source(suite);
    let setup = suite.setup.as_ref().map(|setup| setup.values()).map(|values| quote!(.setup(#values.into_source())));
    let reference =
        suite.reference.as_ref().map_or(quote!(.without_reference()), |reference| add(suite, reference, None));
    let states = Vec::from_iter((0..suite.candidates.len()).map(|index| format_ident!("__state_{index}")));
    let candidates = suite.candidates.iter().zip(&states).map(|(candidate, state)| add(suite, candidate, Some(state)));
    let counters = suite.counters.iter().map(|each| counter(each, &states));
    let contract = contract(suite);
    let former_names = &suite.former_names;
    let builder = builder_type(suite);
    let answers = suite.calls.iter().map(|call| call.answer_name());
    let equality = suite.reference.is_none().then(|| equality(suite));
    let written_as = format!("{name}()");
    quote! {
        #op
        #answer

        #(#attributes)*
        #[allow(unused_variables, unused_braces, unused_parens, unreachable_code, unreachable_patterns, clippy::all)]
        #visibility fn #name() -> #builder {
            #[allow(unused_imports)]
            use ::twincheck::__calls::by_type::*;
            #(let #answers = ::twincheck::__calls::Tell::new();)*
            #(let #states = ::twincheck::__calls::Tell::new();)*
            ::twincheck::suite(#text, #source) #setup #reference #(#candidates)* #(#counters)* #equality #contract
                #(.formerly(#former_names))* .written_as(#written_as)
        }
    }
}

/// `states` stand for the types of the candidates.
fn counter(counter @ Counter { name, total }: &Counter, states: &[Ident]) -> TokenStream {
    match counter.needs_a_type() {
        true => quote!(#(.__counter(#name, move |__state| #states.same(__state), #total))*),
        false => quote!(.counter(#name, #total)),
    }
}

fn add(suite: &Suite, subject: &Subject, state: Option<&Ident>) -> TokenStream {
    let role = &subject.role;
    let closures = subject.closures(suite, state);
    let method = if subject.is_async { format_ident!("{role}_async") } else { role.clone() };
    let name = (role == "candidate").then(|| subject.name.as_ref().map_or(quote!("candidate",), |name| quote!(#name,)));
    quote_spanned!(role.span()=> .#method(#name #closures))
}

/// With no reference an answer needs no `==`, but one that has it can show that its `Debug` leaves something out.
fn equality(suite: &Suite) -> TokenStream {
    let arms = suite.calls.iter().map(|call| {
        let variant = call.variant();
        let [ours, theirs] = [quote!(__ours), quote!(__theirs)].map(|answer| viewed(call, answer));
        quote!((Answer::#variant(__ours), Answer::#variant(__theirs)) => {
            let __ours = #ours;
            let __theirs = #theirs;
            (&&::twincheck::__calls::Tell::of(__ours)).equality().apply([__ours, __theirs])
        })
    });
    quote!(.__equality(|__ours, __theirs| match (__ours, __theirs) {
        #(#arms)*
        _ => ::twincheck::__calls::Equality::Equal,
    }))
}

fn contract(suite: &Suite) -> Option<TokenStream> {
    let arms: Vec<TokenStream> = (suite.calls.iter())
        .filter_map(|call| {
            let Cost(cost) = call.cost.as_ref()?;
            let pattern = call.pattern();
            let bindings = call.bindings();
            Some(quote!(#pattern => { #bindings #cost }))
        })
        .collect();
    let usual = suite.cost.as_ref().map_or(quote!(::twincheck::Cost::any()), |Cost(cost)| cost.clone());
    (suite.cost.is_some() || !arms.is_empty())
        .then(|| quote!(.contract(|__step| match __step.op() { #(#arms)* _ => #usual })))
}

/// It prints and compares as the answer in it does.
fn answer(suite: &Suite) -> TokenStream {
    let visibility = &suite.visibility;
    let variants = Vec::from_iter(suite.calls.iter().map(|call| call.variant()));
    let parameters = Vec::from_iter((0..variants.len()).map(|index| format_ident!("A{index}")));
    let each = || suite.calls.iter().zip(&parameters);
    let unnamed = Vec::from_iter(each().filter(|(call, _)| call.answer.is_none()).map(|(_, parameter)| parameter));
    let types = each().map(|(call, parameter)| call.answer.as_ref().map_or(quote!(#parameter), |named| quote!(#named)));
    let types = Vec::from_iter(types);
    let [ours, theirs] = [quote!(__ours), quote!(__theirs)]
        .map(|answer| Vec::from_iter(suite.calls.iter().map(|call| viewed(call, answer.clone()))));
    quote! {
        #[allow(missing_docs, clippy::enum_variant_names)]
        #visibility enum Answer<#(#parameters),*> { #(#variants(#parameters)),* }

        #[allow(clippy::all)]
        impl<#(#unnamed: ::std::fmt::Debug),*> ::std::fmt::Debug for Answer<#(#types),*> {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                match self { #(Answer::#variants(__ours) => ::std::fmt::Debug::fmt(#ours, f)),* }
            }
        }

        // With the `for`, a type that has no `==` is no error until that is needed.
        #[allow(unreachable_patterns, clippy::all)]
        impl<#(#unnamed),*> ::std::cmp::PartialEq for Answer<#(#types),*>
        where
            #(for<'__any> #types: ::std::cmp::PartialEq),*
        {
            fn eq(&self, other: &Self) -> bool {
                match (self, other) {
                    #((Answer::#variants(__ours), Answer::#variants(__theirs)) => #ours == #theirs,)*
                    _ => false,
                }
            }
        }
    }
}

/// A type that the list does not name stays hidden.
fn builder_type(suite: &Suite) -> TokenStream {
    let setup = suite.setup.as_ref().map_or(quote!(()), |setup| setup.kept());
    let (reference, bound, rule) = match &suite.reference {
        None => (quote!(()), quote!(), quote!(ByText)),
        Some(Subject { state, is_async, .. }) => {
            let state = state.as_ref().map_or(quote!(impl ::std::marker::Sized + 'static), |state| quote!(#state));
            (
                if *is_async { quote!(::twincheck::Async<#state>) } else { state },
                quote!(+ ::std::cmp::PartialEq),
                quote!(ByEquality),
            )
        }
    };
    let answers = suite.calls.iter().map(|call| match &call.answer {
        Some(answer) => quote!(#answer),
        None => quote_spanned!(call.name.span()=> impl ::std::fmt::Debug #bound + 'static),
    });
    quote!(::twincheck::Builder<Op, #setup, #reference, Answer<#(#answers),*>, ::twincheck::#rule>)
}
