//! Replaces the markers in a segment's body.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprCall, ExprIf, ExprWhile, FieldValue, Item, Macro, Member, Stmt};

use super::Machine;
use super::names::{flagged, private};
use crate::plan::Mode;
use crate::resolve::locals::{Use, UseKind};
use crate::syntax::macro_call::Arguments;
use crate::syntax::marker::Marker;
use crate::syntax::place::{path_to, plain_name, root_mut, root_name, take};
use crate::syntax::tokens::{idents, map_levels, tokens};

#[derive(Clone, Copy)]
pub struct Rewriter<'a> {
    pub machine: &'a Machine<'a>,
    pub segment: usize,
    /// The code is a copy for a probe, and must move nothing.
    pub is_passive: bool,
}

impl<'a> Rewriter<'a> {
    pub fn usage(&self, number: usize) -> &'a Use {
        &self.machine.locals.uses[number]
    }

    /// The local of a use, if its name is a view here.
    pub fn viewed_local(&self, number: usize) -> Option<usize> {
        self.usage(number).local.filter(|&it| {
            matches!(
                self.machine.mode(self.segment, it),
                Some(Mode::Flagged | Mode::InPlace)
            )
        })
    }

    /// The same, if this use may be the one that empties its slot.
    pub fn ending_local(&self, number: usize) -> Option<usize> {
        self.viewed_local(number)
            .filter(|_| !self.is_passive && self.machine.plan.is_last[number])
    }

    pub fn root_use(place: &Expr) -> Option<usize> {
        Marker::use_of(root_name(place)?)
    }

    /// A copy of an expression that only looks at locals.
    pub fn passive(&self, expr: &Expr) -> Expr {
        let mut copy = expr.clone();
        Self {
            is_passive: true,
            ..*self
        }
        .visit_expr_mut(&mut copy);
        copy
    }

    /// What stands for a local whose name is a view. Any other keeps its name.
    fn spelling(&self, number: usize) -> Option<TokenStream> {
        let Use { name, kind, .. } = self.usage(number);
        if let UseKind::Captured(wrapper) = *kind {
            return self.spelling_in_closure(name, wrapper);
        }
        let flagged = flagged(self.viewed_local(number)?);
        Some(match *kind {
            UseKind::Move if self.ending_local(number).is_some() => {
                tokens!(name.span() => #flagged.take())
            }
            _ => viewed(name),
        })
    }

    /// What takes the place of a marker, or of an expression that needs a view's slot.
    fn replacement(&mut self, expr: &mut Expr) -> Option<Expr> {
        match expr {
            Expr::Call(call) => self.marked_call(Marker::of_path(&call.func)?, call),
            Expr::Path(path) => {
                let number = Marker::use_of(path.path.get_ident()?)?;
                let name = || path_to(self.usage(number).name.clone());
                Some(self.spelling(number).map_or_else(name, Expr::Verbatim))
            }
            Expr::Assign(it) => self.assignment(it).map(Expr::Verbatim),
            Expr::Let(it) => self.opened_in_test(it).map(Expr::Verbatim),
            _ => None,
        }
    }

    fn marked_call(&mut self, marker: Marker, call: &mut ExprCall) -> Option<Expr> {
        Some(match marker {
            Marker::Exit(to) => {
                call.args.iter_mut().for_each(|it| self.visit_expr_mut(it));
                let span = call.paren_token.span.join();
                Expr::Verbatim(self.machine.exit(self.segment, to, call.args.first(), span))
            }
            Marker::Use(number) if self.usage(number).kind.is_wrapper() => {
                self.wrapped(number, take(&mut call.args[0]))
            }
            Marker::Lift => Expr::Verbatim(self.lift(&call.args[0])),
            Marker::Refill => Expr::Verbatim(self.refill(call)),
            _ => return None,
        })
    }

    fn wrapped(&mut self, number: usize, mut inner: Expr) -> Expr {
        let check = self
            .machine
            .plan
            .long_loans
            .contains(&number)
            .then(|| self.loan_check(&inner));
        self.visit_expr_mut(&mut inner);
        let wrapped = match self.usage(number).kind {
            UseKind::Capture(capture) if capture.is_postponed => {
                self.lending(number, capture, &inner)
            }
            UseKind::Capture(capture) => self.capturing(number, capture, &inner),
            _ => check.map(|check| tokens!(self.usage(number).name.span() => ({ #check #inner }))),
        };
        wrapped.map_or(inner, Expr::Verbatim)
    }

    fn assignment(&mut self, it: &mut syn::ExprAssign) -> Option<TokenStream> {
        let number =
            Self::root_use(&it.left).filter(|&it| self.usage(it).kind == UseKind::Assign)?;
        let local = self.viewed_local(number)?;
        self.visit_expr_mut(&mut it.right);
        let (flagged, private, value) = (flagged(local), private(), &it.right);
        let view = (!self.machine.plan.is_last[number]).then(|| self.machine.view(local));
        Some(tokens!(it.eq_token.span => ({ #flagged = #private::Slot::new(#value); #view })))
    }

    /// Lets a use that may move its local, and is the last, take it from its slot if it does.
    fn open_if_last(&self, expr: &mut Expr) {
        let of_kind = |place: &Expr, kind: UseKind| {
            Self::root_use(place).filter(|&it| self.usage(it).kind == kind)
        };
        if let Expr::MethodCall(call) = expr {
            if let Some(number) = of_kind(&call.receiver, UseKind::Receiver)
                .filter(|&it| self.ending_local(it).is_some())
            {
                *root_mut(&mut call.receiver) = Expr::Verbatim(self.opened_by_call(number, call));
            }
        } else if let Expr::Struct(syn::ExprStruct {
            fields,
            rest: Some(base),
            ..
        }) = expr
        {
            if let Some(number) =
                of_kind(base, UseKind::Update).filter(|&it| self.ending_local(it).is_some())
            {
                **base = Expr::Verbatim(
                    self.opened_by_update(number, fields.iter().map(|it| &it.member)),
                );
            }
        } else if let Some(number) = of_kind(expr, UseKind::Read)
            .filter(|&it| self.ending_local(it).is_some() || self.ends_part(it))
        {
            *expr = self.last_read(number, expr);
        }
    }

    fn known_macro(&mut self, call: &mut Macro, mut arguments: Arguments) {
        let is_formatted = |expr: &Expr| {
            matches!(expr, Expr::Assign(it) if matches!(Marker::of_call(&it.right),
                Some((Marker::Use(number), _)) if self.usage(number).kind == UseKind::Formatted))
        };
        let written = arguments
            .exprs
            .iter()
            .take_while(|it| !is_formatted(it))
            .count();
        arguments
            .values_mut()
            .for_each(|it| self.visit_expr_mut(it));
        let added = arguments.exprs.split_off(written).into_iter();
        arguments.exprs.extend(added.filter(
            |it| matches!(it, Expr::Assign(it) if plain_name(&it.left) != plain_name(&it.right)),
        ));
        arguments.store(call);
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for position in 0..block.stmts.len() {
            let code = match Marker::of_statement(&block.stmts[position]) {
                Some(Marker::Restore(number)) => self.machine.restore(self.segment, number),
                Some(Marker::Bind(number)) => {
                    if let [.., Stmt::Local(local)] = &mut block.stmts[..position] {
                        local.attrs.extend(self.machine.deferral_lints(
                            self.segment,
                            number,
                            local.let_token.span,
                        ));
                    }
                    self.machine.bind(self.segment, number)
                }
                _ => {
                    self.visit_stmt_mut(&mut block.stmts[position]);
                    continue;
                }
            };
            block.stmts[position] = Stmt::Expr(Expr::Verbatim(code), None);
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if !self.open_in_let(local) {
            visit_mut::visit_local_mut(self, local);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.open_if_last(expr);
        if let Expr::Match(it) = expr {
            return self.matching(it);
        }
        if let Some(finished) = self.replacement(expr) {
            return *expr = finished;
        }
        match expr {
            Expr::MethodCall(it) => self.check_env_beside_state(it),
            Expr::If(ExprIf {
                cond,
                then_branch: body,
                ..
            })
            | Expr::While(ExprWhile { cond, body, .. }) => {
                body.stmts.splice(..0, self.open_in_block(cond));
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_field_value_mut(&mut self, field: &mut FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        if matches!((&field.member, &field.expr), (Member::Named(name), Expr::Path(value)) if value.path.is_ident(name))
        {
            field.colon_token = None;
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let has_markers = idents(&call.tokens)
            .iter()
            .any(|it| Marker::use_of(it).is_some());
        if has_markers && let Some(arguments) = Arguments::of_known(call) {
            return self.known_macro(call, arguments);
        }
        if let Some(last) = call.path.segments.last_mut()
            && let Some(number) = Marker::use_of(&last.ident)
        {
            last.ident = self.usage(number).name.clone();
        }
        if has_markers {
            let spell = |token: TokenTree| match &token {
                TokenTree::Ident(ident) if let Some(number) = Marker::use_of(ident) => self
                    .spelling(number)
                    .unwrap_or_else(|| self.usage(number).name.to_token_stream()),
                _ => quote!(#token),
            };
            call.tokens = map_levels(std::mem::take(&mut call.tokens), &mut |level| {
                level.into_iter().map(spell).collect()
            });
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Macro(definition) = item {
            self.visit_macro_mut(&mut definition.mac);
        }
    }
}

/// It has the user's span, so that errors and lints take the expression for the user's.
pub fn viewed(name: &Ident) -> TokenStream {
    quote::quote_spanned!(name.span() => (*#name))
}
