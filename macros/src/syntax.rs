//! What a list of calls may say.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Block, Error, Expr, Ident, LitInt, LitStr, Result, Token, Type, Visibility, braced, parenthesized,
};

pub struct Suite {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub setup: Option<Argument>,
    pub reference: Option<Subject>,
    pub candidates: Vec<Subject>,
    pub cost: Option<Cost>,
    pub counters: Vec<Counter>,
    pub former_names: Vec<LitStr>,
    pub calls: Vec<Call>,
}

pub struct Counter {
    pub name: LitStr,
    pub total: Expr,
}

pub struct Subject {
    /// `reference` or `candidate`.
    pub role: Ident,
    pub name: Option<LitStr>,
    pub is_async: bool,
    pub state: Option<Type>,
    pub open: Expr,
}

/// An expression of the type `Cost`.
pub struct Cost(pub TokenStream);

pub struct Call {
    pub attributes: Vec<Attribute>,
    pub weight: u32,
    pub cost: Option<Cost>,
    pub is_async: bool,
    pub name: Ident,
    pub arguments: Vec<Argument>,
    /// It ends in `?`.
    pub may_fail: bool,
    pub answer: Option<Type>,
    pub guard: Option<Expr>,
    /// A side with no body calls the method.
    pub bodies: Vec<(Option<Ident>, Expr)>,
}

pub struct Argument {
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    pub written: Type,
    pub values: Option<Expr>,
}

const HEAD: &str = "expected `suite NAME { candidate: … }` before the calls";
const KEYS: &str = "expected `reference`, `candidate`, `setup`, `cost`, `counter` or `formerly`";
const SIDES: [&str; 2] = ["reference", "candidate"];

impl Parse for Suite {
    fn parse(input: ParseStream<'_>) -> Result<Suite> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if !input.fork().parse::<Ident>().is_ok_and(|word| word == "suite") {
            return Err(input.error(HEAD));
        }
        let _ = input.parse::<Ident>()?;
        let name = input.parse::<Ident>()?;
        let (setup, reference, candidates, cost, counters, former_names, calls) = Default::default();
        let mut suite =
            Suite { attributes, visibility, name, setup, reference, candidates, cost, counters, former_names, calls };
        let fields;
        braced!(fields in input);
        while !fields.is_empty() {
            suite.parse_field(&fields)?;
            if !fields.is_empty() {
                fields.parse::<Token![,]>()?;
            }
        }
        while !input.is_empty() {
            let call: Call = input.parse()?;
            if suite.calls.iter().any(|earlier| earlier.variant() == call.variant()) {
                return Err(Error::new(
                    call.name.span(),
                    "this call is listed twice; give one another name and a body",
                ));
            }
            suite.calls.push(call);
        }
        suite.check().map(|()| suite)
    }
}

impl Suite {
    fn parse_field(&mut self, input: ParseStream<'_>) -> Result<()> {
        let is_async = input.parse::<Option<Token![async]>>()?.is_some();
        let key = input.parse::<Ident>()?;
        let was_given = match key.to_string().as_str() {
            "reference" => self.reference.replace(Subject::parse(key.clone(), is_async, input)?).is_some(),
            "candidate" => {
                self.candidates.push(Subject::parse(key.clone(), is_async, input)?);
                false
            }
            "setup" if !is_async => self.setup.replace(Argument::after(key.clone(), input)?).is_some(),
            "cost" if !is_async => self.cost.replace(input.parse::<Token![:]>().and_then(|_| input.parse())?).is_some(),
            "counter" if !is_async => {
                let counter: Counter = input.parse()?;
                let was_given = self.counters.iter().any(|earlier| earlier.name.value() == counter.name.value());
                if was_given && counter.needs_a_type() {
                    return Err(Error::new(counter.name.span(), "this counter is given twice"));
                }
                self.counters.push(counter);
                false
            }
            "formerly" if !is_async => {
                input.parse::<Token![:]>()?;
                self.former_names.push(input.parse()?);
                false
            }
            _ => return Err(Error::new(key.span(), KEYS)),
        };
        if was_given { Err(Error::new(key.span(), format!("`{key}` is given twice"))) } else { Ok(()) }
    }

    fn check(&self) -> Result<()> {
        let refuse = |span: Span, why: &str| Err(Error::new(span, why));
        if self.candidates.is_empty() {
            return refuse(self.name.span(), "a suite needs a candidate, as in `candidate: Inbox::default()`");
        }
        if self.calls.is_empty() {
            return refuse(self.name.span(), "a suite needs a call, as in `fn get(key: u64);`");
        }
        if let Some(second) = self.candidates.iter().filter(|candidate| candidate.name.is_none()).nth(1) {
            return refuse(second.role.span(), "name this candidate, as in `candidate \"cached\": …`");
        }
        let mut sides = self.calls.iter().flat_map(|call| &call.bodies).filter_map(|(side, _)| side.as_ref());
        if let Some(side) = sides.find(|side| *side == "reference" && self.reference.is_none()) {
            return refuse(side.span(), "this suite has no reference");
        }
        let has_async = self.reference.iter().chain(&self.candidates).any(|subject| subject.is_async);
        match self.calls.iter().find(|call| call.is_async && !has_async) {
            Some(call) => refuse(call.name.span(), "an async call needs an async subject, as in `async candidate: …`"),
            None => Ok(()),
        }
    }
}

impl Subject {
    fn parse(role: Ident, is_async: bool, input: ParseStream<'_>) -> Result<Subject> {
        let name = input.parse()?;
        let _ = input.parse::<Token![:]>()?;
        let ahead = input.fork();
        let is_typed = ahead.parse::<Type>().is_ok() && ahead.peek(Token![=]);
        let state = is_typed.then(|| input.parse().and_then(|state| input.parse::<Token![=]>().map(|_| state)));
        Ok(Subject { role, name, is_async, state: state.transpose()?, open: input.parse()? })
    }
}

impl Parse for Counter {
    fn parse(input: ParseStream<'_>) -> Result<Counter> {
        if !input.peek(LitStr) {
            return Err(input.error("name it, as in `counter \"groups\": |table| table.stats.groups`"));
        }
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        Ok(Counter { name, total: input.parse()? })
    }
}

impl Counter {
    /// Whether it is a closure that does not say which type of candidate it reads.
    pub fn needs_a_type(&self) -> bool {
        let Expr::Closure(closure) = &self.total else { return false };
        closure.inputs.first().is_some_and(|subject| !matches!(subject, syn::Pat::Type(_)))
    }
}

impl Parse for Cost {
    /// `log`, `log.along("rows")` or `at_most(3)`.
    fn parse(input: ParseStream<'_>) -> Result<Cost> {
        let class: Ident = input.parse()?;
        if !["flat", "log", "root", "linear", "any", "at_most"].iter().any(|known| class == known) {
            return Err(Error::new(class.span(), "expected `flat`, `log`, `root`, `linear`, `any` or `at_most(…)`"));
        }
        let mut rest =
            if input.peek(syn::token::Paren) { TokenStream::new() } else { quote_spanned!(class.span()=> ()) };
        while !input.is_empty() && !input.peek(Token![,]) {
            rest.extend([input.parse::<proc_macro2::TokenTree>()?]);
        }
        Ok(Cost(quote_spanned!(class.span()=> ::twincheck::Cost::#class #rest)))
    }
}

impl Parse for Call {
    fn parse(input: ParseStream<'_>) -> Result<Call> {
        let mut attributes = Vec::new();
        let mut weight = 1;
        let mut cost = None;
        for attribute in input.call(Attribute::parse_outer)? {
            if attribute.path().is_ident("weight") {
                let number: LitInt = attribute.parse_args()?;
                weight = number
                    .base10_parse()
                    .ok()
                    .filter(|weight| (1..=100).contains(weight))
                    .ok_or_else(|| Error::new(number.span(), "a weight is from 1 to 100"))?;
            } else if attribute.path().is_ident("cost") {
                cost = Some(attribute.parse_args()?);
            } else if attribute.path().is_ident("doc") || attribute.path().is_ident("serde") {
                attributes.push(attribute);
            } else {
                return Err(Error::new_spanned(attribute.path(), "expected `weight`, `cost` or `serde`"));
            }
        }
        let is_async = input.parse::<Option<Token![async]>>()?.is_some();
        let _ = input.parse::<Token![fn]>()?;
        let name = input.parse()?;
        let arguments;
        parenthesized!(arguments in input);
        let arguments = arguments.parse_terminated(Argument::parse, Token![,])?.into_iter().collect();
        let may_fail = input.parse::<Option<Token![?]>>()?.is_some();
        let answer = input.parse::<Option<Token![->]>>()?.map(|_| input.parse()).transpose()?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| Expr::parse_without_eager_brace(input)).transpose()?;
        let bodies = if input.parse::<Option<Token![;]>>()?.is_some() { Vec::new() } else { bodies(input)? };
        Ok(Call { attributes, weight, cost, is_async, name, arguments, may_fail, answer, guard, bodies })
    }
}

fn bodies(input: ParseStream<'_>) -> Result<Vec<(Option<Ident>, Expr)>> {
    if !input.peek(syn::token::Brace) {
        return Err(input.error("expected `;` or a body"));
    }
    let inside = input.fork();
    let mut bodies = Vec::<(Option<Ident>, Expr)>::new();
    let ahead;
    braced!(ahead in inside);
    if !(ahead.peek(Ident) && ahead.peek2(Token![=>])) {
        let block: Block = input.parse()?;
        return Ok(vec![(None, Expr::Verbatim(quote::quote!(#block)))]);
    }
    let sides;
    braced!(sides in input);
    while !sides.is_empty() {
        let side = sides.parse::<Ident>()?;
        let _ = sides.parse::<Token![=>]>()?;
        if !SIDES.iter().any(|known| side == known) || bodies.iter().any(|(earlier, _)| earlier.as_ref() == Some(&side))
        {
            return Err(Error::new(side.span(), "expected `reference` or `candidate`, once each"));
        }
        bodies.push((Some(side), sides.parse()?));
        sides.parse::<Option<Token![,]>>()?;
    }
    Ok(bodies)
}

impl Call {
    /// Its variant of `Op` and of `Answer`.
    pub fn variant(&self) -> Ident {
        Ident::new(&heck::AsUpperCamelCase(self.name.unraw().to_string()).to_string(), self.name.span())
    }
}

impl Parse for Argument {
    fn parse(input: ParseStream<'_>) -> Result<Argument> {
        let attributes = input.call(Attribute::parse_outer)?;
        if input.peek(Token![&]) || input.peek(Token![self]) {
            return Err(input.error("leave out `self`: the subject is `it`"));
        }
        let name: Ident = input.parse()?;
        if name == "it" {
            return Err(Error::new(name.span(), "`it` is the subject; give this argument another name"));
        }
        Ok(Argument { attributes, ..Argument::after(name, input)? })
    }
}

impl Argument {
    fn after(name: Ident, input: ParseStream<'_>) -> Result<Argument> {
        let _ = input.parse::<Token![:]>()?;
        let written = input.parse()?;
        let values = input.parse::<Option<Token![in]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Argument { attributes: Vec::new(), name, written, values })
    }
}
