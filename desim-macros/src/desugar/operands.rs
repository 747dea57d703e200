//! Yields inside expressions.
//!
//! Whatever is evaluated before the yield is put in a local first, left to right. While `pin` is
//! set, a yield is still to come in the same temporary scope, so temporaries become locals too.

use proc_macro2::{Ident, Span};
use syn::{Expr, ExprMacro};

use super::Desugarer;
use super::tree::{List, TRANSIENT};
use crate::syntax::macro_call::{Arguments, Family, family};
use crate::syntax::marker::{Marker, suspends};
use crate::syntax::methods;
use crate::syntax::operator::{is_comparison, is_compound, is_lazy};
use crate::syntax::pattern::guard;
use crate::syntax::place::{
    bare, bare_mut, base, base_mut, is_capitalised, is_constant, is_inert, is_only_fields,
    is_place, path_to, plain_name, prefixes, root, root_name, take,
};
use crate::syntax::runtime::support;
use crate::syntax::tokens::{code, hidden, idents, mentions, start};

const OPERAND: &str = "__operand";

#[derive(Clone)]
enum Role {
    Value,
    Borrowed,
    /// Read at once if it is a number, and otherwise borrowed.
    Compared,
    Receiver(Ident),
}

/// Whether it drops its own temporaries, and has its own way of being lowered.
pub fn is_own_scope(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Block(_)
        | Expr::If(_)
        | Expr::Match(_)
        | Expr::Loop(_)
        | Expr::While(_)
        | Expr::ForLoop(_)
        | Expr::Return(_)
        | Expr::Break(_) => true,
        Expr::Binary(it) => is_lazy(it.op) && (suspends(&it.right) || !suspends(&it.left)),
        Expr::Macro(it) => family(&it.mac) != Family::Values,
        other => Marker::of_call(other).is_some(),
    }
}

/// The operands of an expression that is not a place, in the order of their evaluation.
fn operands(expr: &mut Expr) -> Vec<(&mut Expr, Role)> {
    fn values<'e>(
        all: impl Iterator<Item = &'e mut Expr>,
    ) -> impl Iterator<Item = (&'e mut Expr, Role)> {
        all.map(|it| (it, Role::Value))
    }
    match expr {
        Expr::Array(it) => values(it.elems.iter_mut()).collect(),
        Expr::Tuple(it) => values(it.elems.iter_mut()).collect(),
        Expr::Call(it) => [(&mut *it.func, Role::Borrowed)]
            .into_iter()
            .chain(values(it.args.iter_mut()))
            .collect(),
        Expr::MethodCall(it) => {
            let is_field = is_field_of_local(&it.receiver);
            let role = if is_field && methods::surely_consumes_fields(&it.method) {
                Role::Value
            } else {
                Role::Receiver(it.method.clone())
            };
            let receiver = (&mut *it.receiver, role);
            [receiver]
                .into_iter()
                .chain(values(it.args.iter_mut()))
                .collect()
        }
        Expr::Assign(it) => vec![
            (&mut *it.right, Role::Value),
            (&mut *it.left, Role::Borrowed),
        ],
        Expr::Binary(syn::ExprBinary {
            left, op, right, ..
        }) => match *op {
            op if is_compound(op) => {
                vec![(&mut **right, Role::Value), (&mut **left, Role::Borrowed)]
            }
            op if is_comparison(op) => vec![
                (&mut **left, Role::Compared),
                (&mut **right, Role::Compared),
            ],
            op if is_lazy(op) => vec![(&mut **left, Role::Value)],
            _ => vec![(&mut **left, Role::Value), (&mut **right, Role::Value)],
        },
        Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Try(syn::ExprTry { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. }) => vec![(&mut **expr, Role::Value)],
        Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Match(syn::ExprMatch { expr, .. }) => {
            vec![(&mut **expr, Role::Borrowed)]
        }
        Expr::Range(it) => {
            values(it.start.iter_mut().chain(&mut it.end).map(|it| &mut **it)).collect()
        }
        Expr::Struct(it) => {
            let fields = values(it.fields.iter_mut().map(|field| {
                field
                    .colon_token
                    .get_or_insert(syn::Token![:](hidden(Span::call_site())));
                &mut field.expr
            }));
            fields
                .chain(it.rest.iter_mut().map(|it| (&mut **it, Role::Borrowed)))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn is_field_of_local(place: &Expr) -> bool {
    plain_name(place).is_none() && is_only_fields(place)
}

pub fn has_temporary(value: &Expr) -> bool {
    makes_temporary(value, &Role::Value)
}

fn makes_temporary(operand: &Expr, role: &Role) -> bool {
    let operand = bare(operand);
    let is_by_value = matches!(role, Role::Value) && base(operand).is_none();
    if !is_by_value {
        let in_index =
            |it: &Expr| matches!(it, Expr::Index(it) if makes_temporary(&it.index, &Role::Value));
        return !(is_place(operand) || is_constant(root(operand)))
            || prefixes(operand).any(in_index);
    }
    if let Expr::Macro(it) = operand {
        let arguments = Arguments::of_known(&it.mac).filter(|it| it.family == Family::Values);
        return arguments
            .is_some_and(|it| it.exprs.iter().any(|it| makes_temporary(it, &Role::Value)));
    }
    (matches!(operand, Expr::Match(_)) || !is_own_scope(operand))
        && operands(&mut operand.clone())
            .iter()
            .any(|(it, role)| makes_temporary(it, role))
}

impl Desugarer<'_> {
    /// Makes a local of a temporary that is borrowed, or perhaps consumed by a method.
    pub(super) fn temporary(&mut self, stem: &str, value: &Expr, out: &mut List) -> Expr {
        let span = start(value);
        let name = self.fresh(stem, span);
        self.place_temporaries += 1;
        self.push_generated(
            out,
            span,
            code!(span => #[allow(unused_mut)] let mut #name = #value;),
        );
        // An expression that is cut short drops its operands first, and its temporaries after.
        for operand in self.pending.clone() {
            self.push_generated(out, span, code!(span => let #operand = #operand;));
        }
        path_to(name)
    }

    /// Adds to `out` what must come before the rest of an expression, and returns that rest.
    pub(super) fn value(&mut self, mut expr: Expr, pin: bool, out: &mut List) -> Expr {
        if suspends(&expr)
            && let Expr::Match(it) = bare_mut(&mut expr)
        {
            // The temporaries of a scrutinee last to the end of the statement around the `match`.
            let arms_yield = it
                .arms
                .iter()
                .any(|arm| suspends(&arm.body) || guard(&arm.pat).is_some_and(suspends));
            *it.expr = self.place(take(&mut it.expr), pin || arms_yield, false, out);
        }
        let has_yield = suspends(&expr);
        if has_yield && is_own_scope(&expr) {
            self.evaluate(expr, None, out)
        } else if has_yield || (pin && makes_temporary(&expr, &Role::Value)) {
            self.take_apart(expr, pin, out)
        } else {
            expr
        }
    }

    /// As `value`, for an expression that is borrowed. With `settle`, its indices are fixed too.
    pub(super) fn place(&mut self, expr: Expr, pin: bool, settle: bool, out: &mut List) -> Expr {
        self.named_place(expr, "__temporary", pin, settle, out)
    }

    fn named_place(
        &mut self,
        mut expr: Expr,
        stem: &str,
        pin: bool,
        settle: bool,
        out: &mut List,
    ) -> Expr {
        if let Expr::Index(it) = &mut expr {
            let splits = suspends(&it.index) || (pin && makes_temporary(&it.index, &Role::Value));
            *it.expr = self.place(take(&mut it.expr), pin || splits, settle || splits, out);
            let index = take(&mut it.index);
            *it.index = if settle {
                self.spill(index, out)
            } else {
                self.value(index, pin, out)
            };
        } else if let Some(base) = base_mut(&mut expr) {
            *base = self.named_place(take(base), stem, pin, settle, out);
        } else if !matches!(expr, Expr::Path(_)) && !is_constant(&expr) {
            expr = self.value(expr, pin, out);
            if pin {
                expr = self.temporary(stem, &expr, out);
            }
        }
        expr
    }

    /// Evaluates an operand now, for use after those that follow it.
    fn spill(&mut self, mut operand: Expr, out: &mut List) -> Expr {
        match &mut operand {
            it if is_costless(it) || plain_name(it) == Some(&self.function.env) => operand,
            // What it borrows cannot change meanwhile, and a borrow could not be saved. The mark
            // keeps it from doing more than borrow.
            Expr::Closure(it) if it.capture.is_none() => {
                let mark = Marker::Postponed.ident(Span::call_site());
                it.attrs.push(syn::parse_quote!(#[#mark]));
                operand
            }
            Expr::Reference(it) => {
                *it.expr = self.place(take(&mut it.expr), true, true, out);
                operand
            }
            _ => {
                let span = start(&operand);
                let (value, name) = (self.value(operand, true, out), self.fresh(OPERAND, span));
                self.push_generated(out, span, code!(span => let #name = #value;));
                path_to(name)
            }
        }
    }

    pub(super) fn take_apart(&mut self, expr: Expr, pin: bool, out: &mut List) -> Expr {
        self.split(expr, pin, false, out)
    }

    /// With `is_scope`, the expression is itself where its temporaries end. Its own operands are
    /// then dropped among them, in reverse order, and not before them.
    pub(super) fn split(
        &mut self,
        mut expr: Expr,
        pin: bool,
        is_scope: bool,
        out: &mut List,
    ) -> Expr {
        if let Expr::Macro(ExprMacro { mac, .. }) = &mut expr {
            if let Some(mut arguments) = Arguments::of_known(mac) {
                // That form of `vec!` is a call and nothing more.
                let (family, is_scope) = (arguments.family, is_scope && arguments.is_repeat);
                let role = |position| match family {
                    Family::Values | Family::Assert { operands: 1, .. } => Role::Value,
                    Family::Write if position == 0 => {
                        Role::Receiver(Ident::new("push_str", Span::call_site()))
                    }
                    _ => Role::Compared,
                };
                let all = arguments
                    .values_mut()
                    .enumerate()
                    .map(|(at, it)| (it, role(at)));
                self.sequence(all.collect(), pin, is_scope, out);
                arguments.store(mac);
            }
        } else if let Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. }) = &mut expr
        {
            **inner = self.value(take(inner), pin, out);
        } else if base(&expr).is_some() {
            return self.place(expr, pin, false, out);
        } else if let Expr::Binary(it) = &mut expr
            && is_lazy(it.op)
        {
            *it.left = self.evaluate(take(&mut it.left), None, out);
        } else {
            self.require_primitive(&mut expr);
            let depth = self.pending.len();
            let refill = self.lift_receiver(&mut expr, out);
            if is_scope {
                self.pending.truncate(depth);
            }
            self.sequence(operands(&mut expr), pin, is_scope, out);
            self.pending.truncate(depth);
            if let Some(refill) = refill {
                self.push_generated(out, start(&expr), refill);
            }
        }
        if suspends(&expr) {
            self.errors.at(
                &expr,
                "a yield cannot be lowered in this position; bind its value with a `let` first",
            );
        }
        expr
    }

    /// A method that takes `self` takes it before its arguments are evaluated, which shows in the
    /// order of drops if they never finish. So the receiver waits in a local of its own if the types
    /// say so. Returns the statement that brings it back for the call.
    fn lift_receiver(&mut self, expr: &mut Expr, out: &mut List) -> Option<syn::Stmt> {
        let Expr::MethodCall(call) = expr else {
            return None;
        };
        if !is_place(&call.receiver) && call.args.iter().any(suspends) {
            let stem = stem_for(&call.receiver, &Role::Receiver(call.method.clone()));
            *call.receiver = self.named_place(take(&mut call.receiver), stem, true, true, out);
        }
        let name = root_name(&call.receiver)
            .filter(|it| **it != self.function.env && !mentions(&call.args, it))?;
        let is_operand =
            is_field_of_local(&call.receiver) && methods::surely_consumes_fields(&call.method);
        if !call.args.iter().any(suspends) || !is_only_fields(&call.receiver) || is_operand {
            return None;
        }
        let (span, mut sketch) = (name.span(), call.clone());
        for argument in sketch
            .args
            .iter_mut()
            .filter(|it| !matches!(it, Expr::Lit(_)))
        {
            *argument = code!(span => ());
        }
        let (lifted, lift) = (
            self.fresh("__receiver", span),
            Marker::Lift.call(span, Some(Expr::MethodCall(sketch))),
        );
        self.push_generated(out, span, code!(span => let #lifted = #lift;));
        self.pending.push(lifted.clone());
        let refill = Marker::Refill.ident(span);
        Some(code!(span => #refill(#lifted, #name);))
    }

    /// Which side of `+=` is evaluated first depends on the types. Where that could show, they
    /// must be the ones for which it is the right side.
    fn require_primitive(&self, expr: &mut Expr) {
        if let Expr::Binary(it) = expr
            && is_compound(it.op)
        {
            let indices = prefixes(&it.left).filter(|it| matches!(it, Expr::Index(_)));
            let names = indices
                .flat_map(idents)
                .filter(|name| Some(name) != root_name(&it.left));
            let changing = names
                .filter(|name| self.may_change(name, &[&it.right]))
                .count();
            if !is_inert(&it.left) || changing > 0 {
                let (span, left) = (start(&it.left), &it.left);
                let support = support(hidden(span));
                *it.left = code!(span => *#support::primitive(&mut #left));
            }
        }
    }

    fn sequence(
        &mut self,
        mut operands: Vec<(&mut Expr, Role)>,
        pin: bool,
        is_scope: bool,
        out: &mut List,
    ) {
        let needs_statements =
            |(it, role): &(&mut Expr, Role)| suspends(it) || (pin && makes_temporary(it, role));
        let Some(last) = operands.iter().rposition(needs_statements) else {
            return;
        };
        let depth = self.pending.len();
        for position in 0..=last {
            let ((operand, role), later) = operands[position..=last]
                .split_first_mut()
                .expect("in range");
            let later: Vec<&Expr> = later.iter().map(|it| &*it.0).collect();
            let (expr, is_last) = (take(operand), later.is_empty());
            **operand = match role {
                Role::Value if is_last => self.value(expr, pin, out),
                Role::Value => self.spill(expr, out),
                _ if self.must_be_read_now(&expr, role, &later) => {
                    let (span, place) = (start(&expr), self.place(expr, true, false, out));
                    let support = support(hidden(span));
                    self.spill(code!(span => #support::copied(&#place)), out)
                }
                _ => {
                    let stem = stem_for(&expr, role);
                    self.named_place(expr, stem, pin || !is_last, !is_last, out)
                }
            };
            self.pending.extend(
                plain_name(operand)
                    .filter(|it| !is_scope && it.to_string().starts_with(OPERAND))
                    .cloned(),
            );
        }
        self.pending.truncate(depth);
    }

    /// A place can be left until after the yield only if nothing changes it meanwhile. If
    /// something may, the plain function would have compiled only by copying it.
    fn must_be_read_now(&self, place: &Expr, role: &Role, later: &[&Expr]) -> bool {
        let Some(root) = root_name(place) else {
            return false;
        };
        match role {
            Role::Receiver(method) if methods::mutates(method) => false,
            Role::Value | Role::Borrowed => false,
            _ if *root == self.function.env => {
                plain_name(place).is_none() && later.iter().any(|it| suspends(it))
            }
            _ => self.may_change(root, later),
        }
    }
}

/// Whether it can be made later than it is written. A constant with a name may have a destructor.
fn is_costless(value: &Expr) -> bool {
    match bare(value) {
        Expr::Path(it) => {
            let last = it.path.segments.last().map(|it| &it.ident);
            is_constant(value) && last.is_some_and(|it| it == "None" || !is_capitalised(it))
        }
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().all(is_costless)
        }
        Expr::Unary(it) => is_constant(value) && is_costless(&it.expr),
        other => is_constant(other),
    }
}

fn stem_for(temporary: &Expr, role: &Role) -> &'static str {
    if is_transient(temporary, role) {
        TRANSIENT
    } else {
        "__temporary"
    }
}

/// Whether a method's name suggests that its receiver is consumed, or is an iterator that borrows.
fn is_transient(receiver: &Expr, role: &Role) -> bool {
    let Role::Receiver(method) = role else {
        return false;
    };
    let is_owning = idents(receiver).iter().any(|it| it == "into_iter");
    let is_ambiguous = method == "last" || method == "take";
    base(bare(receiver)).is_none()
        && ((methods::family(method) != "other" && !is_ambiguous)
            || ((methods::advances(method) || is_ambiguous)
                && !is_owning
                && matches!(bare(receiver), Expr::MethodCall(_))))
}
