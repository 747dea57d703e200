//! `#[derive(Row)]`, `FromCell` and `ToCell`, which read and write a model's own types as CSV.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DataStruct, DeriveInput, Error, Expr, Fields, Ident, LitStr, Result};

use crate::syntax::runtime::runtime;

/// What `#[row(..)]` says about a field or a variant.
#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    min: Option<Expr>,
    max: Option<Expr>,
    ascending: bool,
    optional: bool,
}

impl Options {
    fn parse(attributes: &[Attribute], is_field: bool) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|it| it.path().is_ident("row")) {
            attribute.parse_nested_meta(|meta| {
                let key = meta.path.require_ident()?.to_string();
                match &*key {
                    "name" => options.name = Some(meta.value()?.parse()?),
                    _ if !is_field => return Err(meta.error("a variant takes only `name`")),
                    "min" => options.min = Some(meta.value()?.parse()?),
                    "max" => options.max = Some(meta.value()?.parse()?),
                    "ascending" => options.ascending = true,
                    "optional" => options.optional = true,
                    _ => {
                        let known = "expected `name`, `min`, `max`, `ascending` or `optional`";
                        return Err(meta.error(known));
                    }
                }
                Ok(())
            })?;
        }
        Ok(options)
    }

    fn name_or(&self, ident: &Ident) -> String {
        let own = || ident.unraw().to_string();
        self.name.as_ref().map_or_else(own, LitStr::value)
    }
}

pub fn row(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let fields = match &input.data {
        Data::Struct(DataStruct {
            fields: fields @ Fields::Named(_),
            ..
        }) if !fields.is_empty() => fields,
        _ => {
            let message = "a row is a struct with a named field for each column";
            return Err(Error::new_spanned(&input.ident, message));
        }
    };
    let (reading, writing) = (reading(&input, fields)?, writing(&input, fields)?);
    Ok(quote!(#reading #writing))
}

/// The head of an impl that holds only if each field has the trait `of_fields`, so that a struct
/// that is only read need not be writable, nor the other way round.
fn impl_head(input: &DeriveInput, fields: &Fields, of_row: &str, of_fields: &str) -> TokenStream {
    let [of_row, of_fields] = [of_row, of_fields].map(|it| Ident::new(it, Span::call_site()));
    let (name, runtime) = (&input.ident, runtime(Span::call_site()));
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let bounds = bounds.into_iter().flat_map(|it| &it.predicates);
    let kinds = fields.iter().map(|it| &it.ty);
    // Without the `for`, a bound that does not hold is an error even if the impl is never used.
    quote! {
        #[automatically_derived]
        impl #generics #runtime::#of_row for #name #arguments
        where #(#bounds,)* #(for<'__any> #kinds: #runtime::#of_fields,)*
    }
}

fn writing(input: &DeriveInput, fields: &Fields) -> Result<TokenStream> {
    let (mut headings, mut idents) = (Vec::new(), Vec::new());
    for field in fields {
        let ident = field.ident.as_ref().expect("they are named");
        headings.push(Options::parse(&field.attrs, true)?.name_or(ident));
        idents.push(ident);
    }
    let head = impl_head(input, fields, "ToRow", "ToCell");
    let (line, runtime) = (
        Ident::new("__line", Span::mixed_site()),
        runtime(Span::call_site()),
    );
    Ok(quote! {
        #head {
            const HEADINGS: &'static [&'static ::core::primitive::str] = &[#(#headings),*];

            fn push_cells(&self, #line: &mut ::std::string::String) {
                #(#runtime::ToCell::push_cell(&self.#idents, #line);)*
            }
        }
    })
}

fn reading(input: &DeriveInput, fields: &Fields) -> Result<TokenStream> {
    let [cells, above, row] =
        ["__cells", "__above", "__row"].map(|it| Ident::new(it, Span::mixed_site()));
    let (mut columns, mut reads, mut checks) = (Vec::new(), Vec::new(), Vec::new());
    for (index, field) in fields.iter().enumerate() {
        let options = Options::parse(&field.attrs, true)?;
        let (ident, kind) = (field.ident.as_ref().expect("they are named"), &field.ty);
        let (name, is_required) = (options.name_or(ident), !options.optional);
        let runtime = runtime(kind.span());
        columns.push(quote_spanned! {kind.span()=>
            #runtime::__private::Column {
                name: #name,
                is_required: #is_required,
                is_number: <#kind as #runtime::FromCell>::IS_NUMBER,
            }
        });
        reads.push(if is_required {
            quote_spanned!(kind.span()=> #ident: #cells.get::<#kind>(#index)?)
        } else {
            quote_spanned!(kind.span()=> #ident: #cells.get_or_default::<#kind>(#index)?)
        });
        if options.min.is_some() || options.max.is_some() {
            let bound = |given: Option<Expr>, unbounded| {
                let unbounded = quote!(::core::primitive::f64::#unbounded);
                given.map_or(unbounded, |it| quote!(::core::primitive::f64::from(#it)))
            };
            let min = bound(options.min, quote!(NEG_INFINITY));
            let max = bound(options.max, quote!(INFINITY));
            checks.push(quote!(#cells.within(#index, #min, #max)?;));
        }
        if options.ascending {
            checks.push(
                quote!(#cells.ascending(#index, &#row.#ident, #above.map(|__it| &__it.#ident))?;),
            );
        }
    }
    let head = impl_head(input, fields, "Row", "FromCell");
    let runtime = runtime(Span::call_site());
    Ok(quote! {
        #head {
            const COLUMNS: &'static [#runtime::__private::Column] = &[#(#columns),*];

            fn read(
                #cells: &#runtime::__private::Fields<'_>,
                #above: ::core::option::Option<&Self>,
            ) -> ::core::result::Result<Self, ::std::string::String> {
                let #row = Self { #(#reads),* };
                #(#checks)*
                ::core::result::Result::Ok(#row)
            }
        }
    })
}

/// The name in a cell and the identifier of each variant of an enum without fields.
fn variants<'a>(input: &'a DeriveInput, message: &str) -> Result<(Vec<String>, Vec<&'a Ident>)> {
    let variants = match &input.data {
        Data::Enum(data) if !data.variants.is_empty() => &data.variants,
        _ => return Err(Error::new_spanned(&input.ident, message)),
    };
    let named = variants.iter().map(|variant| {
        if !matches!(variant.fields, Fields::Unit) {
            return Err(Error::new_spanned(&variant.fields, message));
        }
        let ident = &variant.ident;
        Ok((Options::parse(&variant.attrs, false)?.name_or(ident), ident))
    });
    named.collect()
}

pub fn to_cell(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let message = "only an enum without fields can be written by name; give the row a number or a \
                   `String` instead";
    let (names, idents) = variants(&input, message)?;
    let (name, line) = (&input.ident, Ident::new("__line", Span::mixed_site()));
    let runtime = runtime(Span::call_site());
    Ok(quote! {
        #[automatically_derived]
        impl #runtime::ToCell for #name {
            fn push_cell(&self, #line: &mut ::std::string::String) {
                #runtime::ToCell::push_cell(&match self { #(Self::#idents => #names,)* }, #line);
            }
        }
    })
}

pub fn from_cell(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let message = "only an enum without fields can be read by name; implement `FromCell` instead";
    let (names, idents) = variants(&input, message)?;
    let indices = 0..idents.len();
    let (name, cell) = (&input.ident, Ident::new("__cell", Span::mixed_site()));
    let runtime = runtime(Span::call_site());
    Ok(quote! {
        #[automatically_derived]
        impl #runtime::FromCell for #name {
            fn from_cell(
                #cell: #runtime::Cell<'_>,
            ) -> ::core::result::Result<Self, ::std::string::String> {
                let __index = #runtime::__private::variant(#cell, &[#(#names),*])?;
                ::core::result::Result::Ok(match __index {
                    #(#indices => Self::#idents,)*
                    _ => ::core::unreachable!(),
                })
            }
        }
    })
}
