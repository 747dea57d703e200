//! The arguments of macro calls. Only of std's macros is it known how they are evaluated.

use proc_macro2::Ident;
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, ExprLit, ExprMacro, Lit, LitStr, Macro, Pat, StmtMacro, Token};

use super::place::{bare, plain_name};
use super::tokens::{code, start};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// A format string and its arguments, which are borrowed.
    Format,
    /// The same, and it never returns.
    Panic,
    /// A destination, then as `Format`.
    Write,
    /// This many operands, then a message that is evaluated only on failure.
    Assert {
        operands: usize,
        is_debug: bool,
    },
    /// Takes each argument by value.
    Values,
    /// Evaluates nothing.
    Inert,
    Unknown,
}

pub fn name(call: &Macro) -> String {
    call.path
        .segments
        .last()
        .map(|it| it.ident.to_string())
        .unwrap_or_default()
}

fn is_std(call: &Macro) -> bool {
    let first = &call.path.segments[0].ident;
    call.path.segments.len() == 1 || first == "std" || first == "core"
}

pub fn family(call: &Macro) -> Family {
    let name = name(call);
    let (plain, is_debug) = name
        .strip_prefix("debug_")
        .map_or((&*name, false), |it| (it, true));
    match plain {
        _ if !is_std(call) => Family::Unknown,
        "assert" => Family::Assert {
            operands: 1,
            is_debug,
        },
        "assert_eq" | "assert_ne" => Family::Assert {
            operands: 2,
            is_debug,
        },
        _ if is_debug => Family::Unknown,
        "print" | "println" | "eprint" | "eprintln" | "format" | "format_args" => Family::Format,
        "panic" | "unreachable" | "todo" | "unimplemented" => Family::Panic,
        "write" | "writeln" => Family::Write,
        "vec" | "dbg" => Family::Values,
        "stringify" | "concat" | "cfg" | "line" | "column" | "file" | "module_path" | "env"
        | "option_env" | "include_str" | "include_bytes" => Family::Inert,
        _ => Family::Unknown,
    }
}

/// A call whose arguments are all expressions. A named one is an assignment.
pub struct Arguments {
    pub family: Family,
    pub exprs: Vec<Expr>,
    /// As in `vec![value; length]`.
    pub is_repeat: bool,
}

impl Arguments {
    pub fn of(call: &Macro) -> Option<Self> {
        let family = family(call);
        let repeat = |input: ParseStream| {
            let (element, _, length): (Expr, Token![;], Expr) =
                (input.parse()?, input.parse()?, input.parse()?);
            Ok(vec![element, length])
        };
        let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let (exprs, is_repeat) = match list {
            _ if family == Family::Inert => return None,
            Ok(list) => (list.into_iter().collect(), false),
            Err(_) => (call.parse_body_with(repeat).ok()?, true),
        };
        Some(Self {
            family,
            exprs,
            is_repeat,
        })
    }

    /// As [`of`](Self::of), for std's macros only.
    pub fn of_known(call: &Macro) -> Option<Self> {
        (family(call) != Family::Unknown).then(|| Self::of(call))?
    }

    pub fn store(&self, call: &mut Macro) {
        let exprs = &self.exprs;
        call.tokens = if self.is_repeat {
            quote!(#(#exprs);*)
        } else {
            quote!(#(#exprs),*)
        };
    }

    /// Where the format string stands, if the family has one.
    pub fn format_position(&self) -> Option<usize> {
        match self.family {
            Family::Format | Family::Panic => Some(0),
            Family::Write => Some(1),
            Family::Assert { operands, .. } => Some(operands),
            _ => None,
        }
    }

    /// The expressions that are evaluated, without the names of the named ones.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let first_named = self.format_position().map_or(usize::MAX, |it| it + 1);
        self.exprs
            .iter_mut()
            .enumerate()
            .map(move |(position, expr)| {
                if position < first_named || !matches!(expr, Expr::Assign(_)) {
                    return expr;
                }
                let Expr::Assign(named) = expr else {
                    unreachable!("just matched")
                };
                &mut *named.right
            })
    }

    /// The names that the format string takes from the scope around it.
    pub fn captures(&self) -> Vec<Ident> {
        let format = self.format_position().and_then(|it| self.exprs.get(it));
        let Some(Expr::Lit(ExprLit {
            lit: Lit::Str(format),
            ..
        })) = format.map(bare)
        else {
            return Vec::new();
        };
        let is_given = |name: &Ident| {
            self.exprs
                .iter()
                .any(|expr| matches!(expr, Expr::Assign(it) if plain_name(&it.left) == Some(name)))
        };
        captures(format)
            .into_iter()
            .filter(|name| !is_given(name))
            .collect()
    }
}

/// Visits the arguments of a call, if it is of one of std's macros.
pub fn visit_arguments(visitor: &mut impl for<'a> Visit<'a>, call: &Macro) {
    for argument in Arguments::of_known(call).iter().flat_map(|it| &it.exprs) {
        visitor.visit_expr(argument);
    }
}

/// A call that stands as a statement, as an expression.
pub fn as_expr(statement: StmtMacro) -> Expr {
    let StmtMacro { attrs, mac, .. } = statement;
    Expr::Macro(ExprMacro { attrs, mac })
}

/// Changes the arguments of a call, if they are expressions. Those of an unknown macro are
/// written back only if they have changed, since it may mind their exact tokens.
pub fn change_arguments(call: &mut Macro, change: impl FnMut(&mut Expr)) {
    let Some(mut arguments) = Arguments::of(call) else {
        return;
    };
    let text = |arguments: &Arguments| {
        let exprs = &arguments.exprs;
        (arguments.family == Family::Unknown).then(|| quote!(#(#exprs)*).to_string())
    };
    let before = text(&arguments);
    arguments.values_mut().for_each(change);
    if before.is_none() || before != text(&arguments) {
        arguments.store(call);
    }
}

/// The names in `{name}` and `{:width$}`, each once.
pub fn captures(format: &LitStr) -> Vec<Ident> {
    let text = format.value().replace("{{", "");
    let is_name_part = |it: char| it == '_' || it.is_alphanumeric();
    let mut names = Vec::new();
    for placeholder in text
        .split('{')
        .skip(1)
        .filter_map(|it| Some(it.split_once('}')?.0))
    {
        let (argument, style) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let counts = style.rsplit('$').skip(1).map(|before| {
            let name = before
                .rsplit(|it| !is_name_part(it))
                .next()
                .unwrap_or_default();
            name.trim_start_matches('0')
        });
        for name in counts.chain([argument.trim()]) {
            let is_name = name == "self" || syn::parse_str::<Ident>(name).is_ok();
            if is_name && name.chars().all(is_name_part) && !names.iter().any(|it| it == name) {
                names.push(Ident::new(name, format.span()));
            }
        }
    }
    names
}

/// `matches!(..)` as the `match` that it stands for.
pub fn expand_matches(call: &Macro) -> Option<Expr> {
    let parts = |input: ParseStream| {
        let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input
            .parse::<Option<Token![if]>>()?
            .map(|_| input.parse::<Expr>());
        let guard = guard.transpose()?.into_iter();
        input.parse::<Option<Token![,]>>()?;
        Ok(
            code!(start(&call.path) => match (#value) { #pattern #(if #guard)* => true, _ => false }),
        )
    };
    (is_std(call) && name(call) == "matches").then(|| call.parse_body_with(parts).ok())?
}
