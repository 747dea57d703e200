//! The procedural macros of `desim-runtime`, which re-exports them. Depend on that crate instead.
//!
//! A function passes through these stages, each of which only imports from those before it:
//!
//! | Stage | Gives |
//! |---|---|
//! | `parse` | the signature, and the body with `yield_!` and its kin as marked calls |
//! | `check` | the errors that can be told from syntax alone |
//! | `prepare` | the body with nested items lifted out and short-lived handles scoped |
//! | `desugar` | a tree in which every yield is a statement, and every jump a labelled `break` |
//! | `resolve` | a number for every local, and a kind for every use |
//! | `graph` | the segments between yields, and their control-flow graph |
//! | `liveness` | which locals are needed later, and which may have moved |
//! | `plan` | where each local is kept in each segment |
//! | `emit` | the state machine |

#![forbid(unsafe_code)]

mod check;
mod desugar;
mod emit;
mod expand;
mod graph;
mod liveness;
mod parameters;
mod parse;
mod plan;
mod prepare;
mod resolve;
mod row;
mod syntax;

use proc_macro::TokenStream;

use parse::Flavor;

/// Turns a function into a process: a state machine that an `Env` runs.
///
/// The first parameter (after `self`, if there is one) is `env: &mut Env`, and callers leave it
/// out. The body waits with `yield_!`, and means what it would mean as a plain function. What it
/// keeps across a yield must be `Send` and borrow nothing.
///
/// A process can be forked if those locals are `Clone`. `#[process(no_fork)]` does not ask, which
/// is needed only when one of them is a closure that has captured something that is not.
#[proc_macro_attribute]
pub fn process(options: TokenStream, function: TokenStream) -> TokenStream {
    lower(Flavor::Process, options, function)
}

/// Turns a function into a `Generator`, which needs no simulation.
///
/// `#[generator(yield = T)]` yields values of type `T`, and is an `Iterator`. With `reply = R`,
/// each `yield_!` evaluates to an `Option<R>`. With `error = E`, the consumer can throw an `E` in,
/// which `try_!` catches. `no_clone` is to a generator what `no_fork` is to a process.
#[proc_macro_attribute]
pub fn generator(options: TokenStream, function: TokenStream) -> TokenStream {
    lower(Flavor::Generator, options, function)
}

/// Lets `read_csv` read a struct, and a `Table` keep it, with a column for each field. Only
/// `name` below matters to a table.
///
/// | `#[row(..)]` on a field | Means |
/// |---|---|
/// | `name = "Time in"` | the column's name, if it is not the field's |
/// | `min = 0`, `max = 1` | a number outside these bounds is refused |
/// | `ascending` | a value below that of the row above is refused |
/// | `optional` | the column may be missing or a cell empty, which gives the type's default |
#[proc_macro_derive(Row, attributes(row))]
pub fn row(input: TokenStream) -> TokenStream {
    derive(row::row, input)
}

/// Lets an enum without fields be a field of a row. A cell names a variant, in any letter case, or
/// gives the text of its `#[row(name = "..")]`.
#[proc_macro_derive(FromCell, attributes(row))]
pub fn from_cell(input: TokenStream) -> TokenStream {
    derive(row::from_cell, input)
}

/// Lets an enum without fields be written in a `Table`'s row, as the name of its variant or the
/// text of its `#[row(name = "..")]`.
#[proc_macro_derive(ToCell, attributes(row))]
pub fn to_cell(input: TokenStream) -> TokenStream {
    derive(row::to_cell, input)
}

/// Makes a struct the parameters of a `Study`, which lists and sets them by name.
///
/// | On a field | Gives |
/// |---|---|
/// | a doc comment | its line in `--help` |
/// | `#[param(default = 16.0)]` | its default, and so the struct's `Default` |
/// | `#[param(range = 0.0..=1.0)]` | the numbers that it can be set to |
///
/// If no field has a `default`, the struct implements `Default` itself.
#[proc_macro_derive(Parameters, attributes(param))]
pub fn parameters(input: TokenStream) -> TokenStream {
    derive(parameters::parameters, input)
}

/// Lets an enum without fields be a parameter. It is set by a variant's name, in any letter case.
#[proc_macro_derive(Choice)]
pub fn choice(input: TokenStream) -> TokenStream {
    derive(parameters::choice, input)
}

fn lower(flavor: Flavor, options: TokenStream, function: TokenStream) -> TokenStream {
    syntax::runtime::find();
    expand::expand(flavor, options.into(), &function.into()).into()
}

fn derive(
    derivation: fn(proc_macro2::TokenStream) -> syn::Result<proc_macro2::TokenStream>,
    input: TokenStream,
) -> TokenStream {
    syntax::runtime::find();
    let output = derivation(input.into());
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}
