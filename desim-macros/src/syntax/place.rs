//! Place expressions: a root, followed by fields, indices and dereferences.

use proc_macro2::Ident;
use syn::{Expr, ExprPath, ExprUnary, UnOp};

use super::operator::is_compound;

pub fn path_to(name: Ident) -> Expr {
    Expr::Path(ExprPath {
        attrs: Vec::new(),
        qself: None,
        path: name.into(),
    })
}

/// Moves an expression out of the tree.
pub fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::PLACEHOLDER)
}

/// Looks through parentheses, and the invisible ones around a macro's argument.
pub fn bare(mut expr: &Expr) -> &Expr {
    loop {
        match expr {
            Expr::Paren(inner) => expr = &inner.expr,
            Expr::Group(inner) => expr = &inner.expr,
            _ => return expr,
        }
    }
}

pub fn bare_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            bare_mut(expr)
        }
        other => other,
    }
}

pub fn plain_name(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(ExprPath {
            qself: None, path, ..
        }) => path.get_ident(),
        _ => None,
    }
}

/// The last segment of the path that a call names.
pub fn callee(expr: &Expr) -> Option<&Ident> {
    let Expr::Call(call) = bare(expr) else {
        return None;
    };
    let Expr::Path(function) = bare(&call.func) else {
        return None;
    };
    function.path.segments.last().map(|it| &it.ident)
}

/// What a field, index, dereference or parenthesis is applied to.
pub fn base(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Paren(inner) => Some(&inner.expr),
        Expr::Group(inner) => Some(&inner.expr),
        Expr::Field(field) => Some(&field.base),
        Expr::Index(index) => Some(&index.expr),
        Expr::Unary(ExprUnary {
            op: UnOp::Deref(_),
            expr,
            ..
        }) => Some(expr),
        _ => None,
    }
}

pub fn base_mut(expr: &mut Expr) -> Option<&mut Expr> {
    match expr {
        Expr::Paren(inner) => Some(&mut inner.expr),
        Expr::Group(inner) => Some(&mut inner.expr),
        Expr::Field(field) => Some(&mut field.base),
        Expr::Index(index) => Some(&mut index.expr),
        Expr::Unary(ExprUnary {
            op: UnOp::Deref(_),
            expr,
            ..
        }) => Some(expr),
        _ => None,
    }
}

/// The expression, its base, that one's base, and so on to the root.
pub fn prefixes(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr), |expr| base(expr))
}

pub fn root(expr: &Expr) -> &Expr {
    prefixes(expr).last().unwrap_or(expr)
}

pub fn root_mut(expr: &mut Expr) -> &mut Expr {
    if base(expr).is_none() {
        return expr;
    }
    root_mut(base_mut(expr).expect("it has a base"))
}

pub fn root_name(expr: &Expr) -> Option<&Ident> {
    plain_name(root(expr))
}

/// Whether it names memory that exists already, and not a temporary.
pub fn is_place(expr: &Expr) -> bool {
    matches!(root(expr), Expr::Path(_))
}

/// Whether it is a name, with nothing but fields after it.
pub fn is_only_fields(place: &Expr) -> bool {
    prefixes(place).all(|it| matches!(it, Expr::Path(_) | Expr::Field(_) | Expr::Paren(_)))
}

/// Whether evaluating it calls nothing and changes nothing.
pub fn is_inert(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Index(index) => is_inert(&index.expr) && is_inert(&index.index),
        Expr::Binary(binary) => {
            !is_compound(binary.op) && is_inert(&binary.left) && is_inert(&binary.right)
        }
        Expr::Cast(cast) => is_inert(&cast.expr),
        Expr::Reference(reference) => is_inert(&reference.expr),
        other => base(other).is_some_and(is_inert),
    }
}

/// Whether it has the same value whenever it is evaluated, going by Rust's naming conventions.
pub fn is_constant(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) | Expr::Const(_) => true,
        Expr::Path(_) => plain_name(expr).is_none_or(is_capitalised),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_constant(&unary.expr),
        Expr::Reference(reference) => is_constant(&reference.expr),
        Expr::Array(array) => array.elems.iter().all(is_constant),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
        _ => false,
    }
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}
