//! What a declaration shows of a local's type.

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::{Expr, Lit, Type};

use super::Resolver;
use crate::syntax::methods::is_in;
use crate::syntax::operator::{is_comparison, is_lazy};
use crate::syntax::place::{bare, plain_name};
use crate::syntax::tokens::idents;

pub fn is_copy_type(ty: &Type) -> bool {
    match ty {
        Type::Group(it) => is_copy_type(&it.elem),
        Type::Reference(it) => it.mutability.is_none(),
        Type::Path(it) => it.path.get_ident().is_some_and(|name| {
            is_in(
                name,
                "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize",
            )
        }),
        _ => false,
    }
}

/// Whether it is named like one of our handles, which no method consumes. The names that models
/// give to types of their own are left out.
pub fn is_handle_type(name: &Ident) -> bool {
    is_in(
        name,
        "Resource Store Shared Watched Notifier ProcessHandle Tally",
    )
}

pub fn has_hole(ty: &Type) -> bool {
    idents(ty).iter().any(|it| it == "_")
}

/// Whether it has a part such as `0`, `None` or `Vec::new()`, whose type later code may settle.
pub fn is_vague_value(value: &Expr) -> bool {
    struct Search(bool);

    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Lit(it) => self.0 |= matches!(it.lit, Lit::Int(_) | Lit::Float(_)),
                Expr::Path(_) => self.0 |= plain_name(expr).is_none_or(|it| it == "None"),
                Expr::Macro(_) | Expr::Array(_) | Expr::Closure(_) => self.0 = true,
                Expr::MethodCall(it) => self.0 |= it.method == "collect" || it.method == "into",
                _ => visit::visit_expr(self, expr),
            }
        }
    }

    let mut search = Search(false);
    search.visit_expr(value);
    search.0
}

impl Resolver<'_> {
    pub(super) fn is_copy_value(&self, value: &Expr) -> bool {
        match bare(value) {
            Expr::Lit(_) => true,
            Expr::Binary(it) => is_comparison(it.op) || is_lazy(it.op),
            Expr::Cast(it) => is_copy_type(&it.ty),
            Expr::MethodCall(it) => {
                plain_name(&it.receiver) == Some(self.env)
                    && (it.method == "now" || it.method == "exp")
            }
            other => plain_name(other)
                .and_then(|it| self.find(it))
                .is_some_and(|it| self.locals.all[it].is_copy),
        }
    }
}
