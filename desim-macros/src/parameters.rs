//! `#[derive(Parameters)]` and `#[derive(Choice)]`, which let a study set a model's values by name.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, ExprLit, ExprUnary, Fields, Ident, Lit, LitFloat,
    Meta, Result, Type,
};

use crate::syntax::errors::Errors;
use crate::syntax::runtime::{runtime, support};

struct Parameter<'a> {
    field: &'a syn::Field,
    ident: &'a Ident,
    default: Option<Expr>,
    range: Option<Expr>,
}

pub fn parameters(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let mut errors = Errors::default();
    let list = read_fields(&input, &mut errors);
    let (ident, about) = (&input.ident, documentation(&input.attrs));
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let head = |name: TokenStream| quote!(impl #generics #name for #ident #arguments #bounds);
    let runtime = runtime(Span::call_site());
    let parameters = head(quote!(#runtime::Parameters));
    let default = head(quote!(::core::default::Default));
    let signature = quote! {
        fn set(&mut self, __name: &str, __text: &str)
            -> ::core::result::Result<(), ::std::string::String>
    };
    // The stubs keep one mistake from being reported again wherever the struct is used.
    let (stub, complaints) = match errors.finish() {
        Ok(()) => (None, None),
        Err(error) => (
            Some(quote!(::core::unreachable!())),
            Some(error.into_compile_error()),
        ),
    };
    let has_defaults = list.is_empty() || list.iter().any(|it| it.default.is_some());
    let defaults = has_defaults.then(|| {
        let values = list.iter().filter_map(initialiser);
        let body = stub.unwrap_or_else(|| quote!(Self { #(#values),* }));
        quote!(#[automatically_derived] #default { fn default() -> Self { #body } })
    });
    let (fields, arms) = (list.iter().map(description), list.iter().map(assignment));
    Ok(quote! {
        #complaints
        #defaults
        #[automatically_derived]
        #parameters {
            const ABOUT: &'static str = #about;

            fn fields(&self) -> ::std::vec::Vec<#runtime::__private::parameters::Field> {
                ::std::vec![#(#fields),*]
            }

            #signature {
                match __name {
                    #(#arms,)*
                    _ => ::core::result::Result::Err(::std::format!("`{__name}` cannot be {__text}")),
                }
            }
        }
    })
}

fn read_fields<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<Parameter<'a>> {
    let fields = match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => &data.fields,
        _ => {
            let message = "parameters are a struct with named fields; an enum derives `Choice`";
            errors.at(&input.ident, message);
            return Vec::new();
        }
    };
    let read = |field: &'a syn::Field| {
        let (mut default, mut range) = (None, None);
        for attribute in field.attrs.iter().filter(|it| it.path().is_ident("param")) {
            let outcome = attribute.parse_nested_meta(|entry| {
                let slot = match entry.path.get_ident() {
                    Some(key) if key == "default" => &mut default,
                    Some(key) if key == "range" => &mut range,
                    _ => return Err(entry.error("write `default = value` or `range = low..=high`")),
                };
                match slot.replace(entry.value()?.parse()?) {
                    Some(_) => Err(entry.error("this is given twice")),
                    None => Ok(()),
                }
            });
            outcome.unwrap_or_else(|error| errors.add(error));
        }
        let ident = field.ident.as_ref()?;
        Some(Parameter {
            field,
            ident,
            default,
            range,
        })
    };
    let list: Vec<_> = fields.iter().filter_map(read).collect();
    if list.iter().any(|it| it.default.is_some()) {
        for parameter in list.iter().filter(|it| it.default.is_none()) {
            let message = "this needs a default too: write `#[param(default = value)]` above it";
            errors.at(parameter.ident, message);
        }
    }
    list
}

fn string_literal(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

/// The doc comment's first paragraph, on one line.
fn documentation(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|it| match &it.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => string_literal(&pair.value),
        _ => None,
    });
    let text = lines.take_while(|it| !it.trim().is_empty());
    let text = text.collect::<Vec<_>>().join(" ");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn initialiser(parameter: &Parameter) -> Option<TokenStream> {
    let (ident, default) = (parameter.ident, parameter.default.as_ref()?);
    let value = match float_type(parameter.field.ty.to_token_stream()) {
        Some(float) => as_floats(default, &float),
        None => default.to_token_stream(),
    };
    Some(
        if string_literal(default).is_some() || is_array_for_vec(parameter) {
            quote_spanned!(default.span() => #ident: ::core::convert::From::from(#value))
        } else {
            quote!(#ident: #value)
        },
    )
}

fn is_array_for_vec(parameter: &Parameter) -> bool {
    matches!(parameter.default, Some(Expr::Array(_) | Expr::Repeat(_)))
        && matches!(parameter.field.ty, Type::Path(_))
}

/// The `f32` or `f64` that a type is or holds.
fn float_type(tokens: TokenStream) -> Option<Ident> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Ident(name) if name == "f32" || name == "f64" => Some(name),
        TokenTree::Group(group) => float_type(group.stream()),
        _ => None,
    })
}

/// `--help` shows 30.0 as `30`, so a default may be written that way too, alone or in a list.
fn as_floats(value: &Expr, float: &Ident) -> TokenStream {
    match value {
        Expr::Lit(ExprLit {
            lit: Lit::Int(whole),
            ..
        }) if whole.suffix().is_empty() => {
            let digits = format!("{}{float}", whole.base10_digits());
            LitFloat::new(&digits, whole.span()).to_token_stream()
        }
        Expr::Unary(ExprUnary { op, expr, .. }) if matches!(**expr, Expr::Lit(_)) => {
            let number = as_floats(expr, float);
            quote!(#op #number)
        }
        Expr::Array(array) => {
            let items = array.elems.iter().map(|it| as_floats(it, float));
            quote_spanned!(value.span() => [#(#items),*])
        }
        _ => value.to_token_stream(),
    }
}

fn range_text(parameter: &Parameter) -> String {
    let tokens = parameter.range.to_token_stream();
    tokens.to_string().replace(' ', "")
}

fn description(parameter: &Parameter) -> TokenStream {
    let Parameter { field, ident, .. } = parameter;
    let (name, about) = (ident.unraw().to_string(), documentation(&field.attrs));
    let range = range_text(parameter);
    let value = quote_spanned!(field.ty.span() => &self.#ident);
    let runtime = runtime(Span::call_site());
    quote!(#runtime::__private::parameters::Field::new(#name, #about, #range, #value))
}

fn assignment(parameter: &Parameter) -> TokenStream {
    let (ident, name) = (parameter.ident, parameter.ident.unraw().to_string());
    let support = support(Span::call_site());
    let private = quote!(#support::parameters);
    let place = quote_spanned!(parameter.field.ty.span() => &mut self.#ident);
    let default = quote!(&<Self as ::core::default::Default>::default().#ident);
    let written = range_text(parameter);
    if let Some(range) = &parameter.range {
        quote!(#name => #private::assign_within(#place, __text, #default, &(#range), #written))
    } else {
        quote!(#name => #private::assign(#place, __text, #default))
    }
}

pub fn choice(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let message = "a choice is an enum whose variants have no fields";
    let Data::Enum(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, message));
    };
    if let Some(variant) = data.variants.iter().find(|it| !it.fields.is_empty()) {
        return Err(Error::new_spanned(variant, message));
    }
    let (ident, runtime) = (&input.ident, runtime(Span::call_site()));
    let variants: Vec<_> = data.variants.iter().map(|it| &it.ident).collect();
    let names: Vec<_> = variants.iter().map(|it| it.unraw().to_string()).collect();
    Ok(quote! {
        #[automatically_derived]
        impl #runtime::experiment::Value for #ident {
            const CHOICES: &'static [&'static str] = &[#(#names),*];

            fn parse(__text: &str) -> ::core::result::Result<Self, ::std::string::String> {
                #runtime::__private::parameters::choose(__text, [#(Self::#variants {}),*])
            }

            fn show(&self) -> ::std::string::String {
                ::std::string::String::from(match *self { #(Self::#variants {} => #names),* })
            }
        }
    })
}
