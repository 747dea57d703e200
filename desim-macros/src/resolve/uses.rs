//! Tells from its context what each use of a local does.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprUnary, FieldValue, Item, Macro, Pat, Stmt, Type, UnOp};

use super::Resolver;
use super::locals::{Fields, Origin, UseKind};
use super::patterns::Source;
use crate::syntax::marker::Marker;
use crate::syntax::methods;
use crate::syntax::operator::{is_comparison, is_compound};
use crate::syntax::place::{bare, base, base_mut, is_place, plain_name, prefixes, root_name};
use crate::syntax::tokens::{code, hidden};

#[derive(Clone, Copy)]
pub enum Context<'a> {
    Value,
    Borrowed { may_write: bool },
    Assigned,
    Updated,
    Receiver(&'a Ident),
    Matched { may_write: bool },
}

pub const SHARED: Context = Context::Borrowed { may_write: false };
pub const UNIQUE: Context = Context::Borrowed { may_write: true };

/// The way from a local to the place that is used.
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Path {
    pub is_empty: bool,
    pub has_index: bool,
    has_deref: bool,
    starts_with_field: bool,
}

impl Path {
    pub fn of(place: &Expr) -> Self {
        let is_step =
            |it: &&Expr| base(it).is_some() && !matches!(it, Expr::Paren(_) | Expr::Group(_));
        let steps: Vec<_> = prefixes(place).filter(is_step).collect();
        Self {
            is_empty: steps.is_empty(),
            has_index: steps.iter().any(|it| matches!(it, Expr::Index(_))),
            has_deref: steps.iter().any(|it| {
                matches!(
                    it,
                    Expr::Unary(ExprUnary {
                        op: UnOp::Deref(_),
                        ..
                    })
                )
            }),
            starts_with_field: matches!(steps.last(), Some(Expr::Field(_))),
        }
    }
}

fn fields_of(place: &Expr) -> Fields {
    let mut path = Fields {
        fields: Vec::new(),
        is_only_fields: true,
    };
    for step in prefixes(place) {
        match step {
            Expr::Field(it) => path
                .fields
                .insert(0, it.member.to_token_stream().to_string()),
            Expr::Index(_) | Expr::Unary(_) => path = Fields::default(),
            _ => {}
        }
    }
    path
}

fn classify(context: Context, path: &Path) -> (UseKind, bool) {
    match context {
        Context::Value if path.is_empty => (UseKind::Move, false),
        Context::Updated if path.is_empty => (UseKind::Update, false),
        Context::Updated => (UseKind::Borrow, false),
        Context::Value if path.has_index => (UseKind::Borrow, false),
        Context::Value => (UseKind::Read, false),
        Context::Assigned if path.is_empty => (UseKind::Assign, true),
        Context::Assigned if path.has_index => (UseKind::Borrow, true),
        Context::Assigned => (UseKind::Overwrite, true),
        Context::Borrowed { may_write } | Context::Matched { may_write } => {
            (UseKind::Borrow, may_write)
        }
        Context::Receiver(method) if methods::only_reads(method) => (UseKind::Borrow, false),
        Context::Receiver(method)
            if !path.is_empty && !path.has_deref && methods::consumes_fields(method) =>
        {
            (classify(Context::Value, path).0, true)
        }
        Context::Receiver(method) if methods::consumes(method) => classify(Context::Value, path),
        Context::Receiver(method)
            if path.has_index || path.has_deref || methods::always_borrows(method) =>
        {
            (UseKind::Borrow, true)
        }
        Context::Receiver(_) => (UseKind::Receiver, true),
    }
}

impl Resolver<'_> {
    /// Visits an expression that may be a place, and returns the use at its root.
    pub(super) fn place(&mut self, expr: &mut Expr, context: Context) -> Option<usize> {
        let path = Path::of(expr);
        let is_whole = !path.starts_with_field
            && !matches!(context, Context::Matched { .. } | Context::Updated);
        let fields = fields_of(expr);
        let number = self.steps(expr, classify(context, &path), is_whole)?;
        if let UseKind::Captured(wrapper) = self.locals.uses[number].kind
            && let UseKind::Capture(capture) = &mut self.locals.uses[wrapper].kind
        {
            capture.reads_fields |= path.starts_with_field;
        }
        self.locals.uses[number].path = fields;
        Some(number)
    }

    fn steps(&mut self, expr: &mut Expr, usage: (UseKind, bool), is_whole: bool) -> Option<usize> {
        if let Expr::Index(it) = expr {
            let root = self.root_local(&it.expr);
            let found = self.steps(&mut it.expr, usage, is_whole);
            self.holding(root, true, |this| this.visit_expr_mut(&mut it.index));
            return found;
        }
        if base(expr).is_some() {
            return self.steps(base_mut(expr)?, usage, is_whole);
        }
        let Expr::Path(path) = expr else {
            self.visit_expr_mut(expr);
            return None;
        };
        let name = path
            .path
            .get_ident()
            .filter(|_| path.qself.is_none())?
            .clone();
        let number = self.mention(&name, usage.0, usage.1, is_whole)?;
        path.path = Marker::Use(number).ident(name.span()).into();
        Some(number)
    }

    /// Records a use of a name, if that matters to any tracked local.
    pub(super) fn mention(
        &mut self,
        name: &Ident,
        mut kind: UseKind,
        mut may_write: bool,
        is_whole: bool,
    ) -> Option<usize> {
        let id = self.find(name)?;
        self.locals.all[id].is_mentioned = true;
        let (is_tracked, lenders) = (
            self.locals.all[id].is_tracked,
            self.locals.all[id].lenders.clone(),
        );
        if !is_tracked && lenders.is_empty() {
            return None;
        }
        if kind == UseKind::Receiver && matches!(self.locals.all[id].origin, Origin::Handle) {
            (kind, may_write) = (UseKind::Borrow, false);
        }
        if (kind.is_ambiguous() && self.is_held(id, false))
            || (kind == UseKind::Move && self.is_held(id, true))
        {
            kind = UseKind::Borrow;
        }
        if is_tracked && let Some(wrapper) = self.capture(name, id, &kind, may_write, is_whole) {
            kind = UseKind::Captured(wrapper);
        }
        let number = self.add_use(name, is_tracked.then_some(id), kind, may_write);
        self.borrow_unnamed(number, lenders);
        Some(number)
    }

    pub(super) fn borrow_unnamed(&mut self, number: usize, lenders: Vec<usize>) {
        self.capture_unnamed(&lenders);
        self.locals.uses[number].lenders = lenders;
    }

    pub(super) fn is_held(&self, local: usize, must_be_certain: bool) -> bool {
        self.held
            .iter()
            .any(|&(held, is_certain)| held == local && (is_certain || !must_be_certain))
    }

    pub(super) fn root_local(&self, place: &Expr) -> Option<usize> {
        self.find_tracked(root_name(place)?)
    }

    pub(super) fn holding(
        &mut self,
        local: Option<usize>,
        is_certain: bool,
        visit: impl FnOnce(&mut Self),
    ) {
        let depth = self.held.len();
        self.held.extend(local.map(|it| (it, is_certain)));
        visit(self);
        self.held.truncate(depth);
    }

    /// Visits values of which the earlier are still there while the later are evaluated.
    fn operands<'e>(&mut self, operands: impl Iterator<Item = &'e mut Expr>) {
        self.holding(None, false, |this| {
            for operand in operands {
                let lender = match bare(operand) {
                    Expr::Reference(it) => this.root_local(&it.expr),
                    _ => None,
                };
                this.visit_expr_mut(operand);
                this.held.extend(lender.map(|it| (it, true)));
            }
        });
    }

    fn call(&mut self, it: &mut syn::ExprCall) {
        let called = plain_name(&it.func).and_then(|it| self.find(it));
        let origin = called.map(|it| self.locals.all[it].origin);
        let is_spent = matches!(
            origin,
            Some(Origin::Closure {
                is_spent_by_call: true,
                ..
            })
        ) && self.closure.is_none();
        if let Some(number) =
            self.place(&mut it.func, if is_spent { Context::Value } else { UNIQUE })
        {
            self.locals.uses[number].may_write = true;
        }
        self.operands(it.args.iter_mut());
    }

    /// Says whether the local is one whose drop can be seen.
    fn lifting(&mut self, marker: Marker, call: &mut syn::ExprCall) -> bool {
        let place = match call.args.last() {
            Some(Expr::MethodCall(sketch)) => Some(&*sketch.receiver),
            other => other,
        };
        if place
            .and_then(|it| self.root_local(it))
            .is_none_or(|it| self.locals.all[it].is_copy)
        {
            return false;
        }
        let first = self.locals.uses.len();
        self.visit_expr_mut(&mut call.args[0]);
        if let Some(receiver) = self
            .locals
            .uses
            .get_mut(first)
            .filter(|it| it.kind == UseKind::Read)
        {
            receiver.kind = UseKind::Receiver;
        }
        if marker == Marker::Refill {
            self.steps(&mut call.args[1], (UseKind::Refill, false), true);
        }
        true
    }

    /// The left side of an assignment, which may take a value apart.
    fn assignee(&mut self, left: &mut Expr) {
        match left {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Call(syn::ExprCall { args: elems, .. }) => {
                elems.iter_mut().for_each(|it| self.assignee(it));
            }
            Expr::Struct(it) => {
                for field in &mut it.fields {
                    spell_out(field);
                    self.assignee(&mut field.expr);
                }
            }
            _ => _ = self.place(left, UNIQUE),
        }
    }
}

fn spell_out(field: &mut FieldValue) {
    if field.colon_token.is_none()
        && let Some(name) = plain_name(&field.expr)
    {
        field.colon_token = Some(syn::Token![:](hidden(name.span())));
    }
}

impl VisitMut for Resolver<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Call(call)
                if let Some(marker @ (Marker::Lift | Marker::Refill)) =
                    Marker::of_path(&call.func) =>
            {
                if !self.lifting(marker, call) {
                    *expr = code!(call.paren_token.span.join() => ());
                }
            }
            _ if matches!(expr, Expr::Path(_)) || base(expr).is_some() => {
                _ = self.place(expr, Context::Value);
            }
            Expr::Reference(it) => {
                _ = self.place(
                    &mut it.expr,
                    Context::Borrowed {
                        may_write: it.mutability.is_some(),
                    },
                );
            }
            Expr::RawAddr(it) => _ = self.place(&mut it.expr, UNIQUE),
            Expr::Assign(it) if is_place(&it.left) || base(&it.left).is_some() => {
                self.visit_expr_mut(&mut it.right);
                self.place(&mut it.left, Context::Assigned);
            }
            Expr::Assign(it) => {
                self.place(&mut it.right, Context::Matched { may_write: false });
                self.assignee(&mut it.left);
            }
            Expr::Binary(it) if is_compound(it.op) => {
                self.visit_expr_mut(&mut it.right);
                self.place(&mut it.left, UNIQUE);
            }
            Expr::Binary(it) if is_comparison(it.op) => {
                let left = self.root_local(&it.left);
                self.place(&mut it.left, SHARED);
                self.holding(left, true, |this| _ = this.place(&mut it.right, SHARED));
            }
            Expr::Call(it) => self.call(it),
            Expr::MethodCall(it) => {
                let root = self.root_local(&it.receiver);
                let is_certain =
                    plain_name(&it.receiver).is_some() || methods::always_borrows(&it.method);
                self.place(&mut it.receiver, Context::Receiver(&it.method));
                self.holding(root, is_certain, |this| this.operands(it.args.iter_mut()));
            }
            Expr::Tuple(it) => self.operands(it.elems.iter_mut()),
            Expr::Struct(it) => {
                it.fields.iter_mut().for_each(spell_out);
                self.operands(it.fields.iter_mut().map(|it| &mut it.expr));
                it.rest
                    .iter_mut()
                    .for_each(|rest| _ = self.place(rest, Context::Updated));
            }
            Expr::Closure(_) => _ = self.closure(expr),
            Expr::Let(it) => {
                let source = self.scrutinee(&mut it.expr, &[&it.pat], false);
                self.declare_pattern(&it.pat, &source);
            }
            Expr::If(it) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut it.cond);
                    this.visit_block_mut(&mut it.then_branch);
                });
                it.else_branch
                    .iter_mut()
                    .for_each(|it| self.visit_expr_mut(&mut it.1));
            }
            Expr::While(it) => self.scoped(|this| visit_mut::visit_expr_while_mut(this, it)),
            Expr::ForLoop(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.scoped(|this| {
                    this.declare_pattern(&it.pat, &Source::default());
                    this.visit_block_mut(&mut it.body);
                });
            }
            Expr::Match(it) => {
                let patterns: Vec<_> = it.arms.iter().map(|arm| &arm.pat).collect();
                let source = self.scrutinee(&mut it.expr, &patterns, false);
                for arm in &mut it.arms {
                    self.scoped(|this| {
                        this.arm_pattern(&mut arm.pat, &source);
                        this.visit_expr_mut(&mut arm.body);
                    });
                }
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Local(local) => self.local(local, false),
            Stmt::Item(Item::Macro(definition)) => self.define_macro(definition),
            Stmt::Item(_) => {}
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.macro_call(call);
    }

    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_type_mut(&mut self, _: &mut Type) {}

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
