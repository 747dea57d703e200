//! Writes out one segment: the scopes around its entry, and the code from there to its exits.

use std::collections::HashSet;

use proc_macro2::Span;
use syn::{Arm, Block, Expr, ExprBlock, ExprIf, ExprLoop, ExprMatch, Label, Lifetime, Stmt, Token};

use super::entries::{Entries, Level};
use super::{Restore, Segment};
use crate::desugar::tree::{self, Kind, List, Node};
use crate::resolve::locals::{Locals, UseKind};
use crate::syntax::marker::Marker;
use crate::syntax::tokens::{code, hidden};

pub fn build(entries: &Entries, locals: &Locals, number: usize) -> Segment {
    let mut builder = Builder {
        entries,
        locals,
        number,
        restores: Vec::new(),
        broken: HashSet::new(),
        exits: 0,
    };
    let start = &entries.all[number];
    let (mut body, _) = builder.reopen(&start.path, 0);
    if number == 0 {
        body.splice(
            ..0,
            entries
                .unreachable
                .iter()
                .map(|it| unreachable_stand_in(it.0, it.1)),
        );
    }
    let scope = builder
        .restores
        .iter()
        .flat_map(|it| it.locals.iter().copied())
        .collect();
    Segment {
        entry: start.entry,
        span: start.span,
        scope,
        restores: builder.restores,
        body,
    }
}

struct Builder<'a> {
    entries: &'a Entries<'a>,
    locals: &'a Locals,
    number: usize,
    restores: Vec<Restore>,
    /// The labels that this segment breaks to.
    broken: HashSet<String>,
    exits: usize,
}

fn block(stmts: Vec<Stmt>, span: Span) -> Block {
    Block {
        brace_token: syn::token::Brace(hidden(span)),
        stmts,
    }
}

fn block_expr(label: Option<&Lifetime>, stmts: Vec<Stmt>, span: Span) -> Expr {
    let label = label.map(|it| Label {
        name: it.clone(),
        colon_token: Token![:](hidden(span)),
    });
    Expr::Block(ExprBlock {
        attrs: Vec::new(),
        label,
        block: block(stmts, span),
    })
}

/// It ends in a brace. With a semicolon, its type would be one more for rustc to infer.
fn statement(expr: Expr) -> Stmt {
    Stmt::Expr(expr, None)
}

/// Generated code may follow the user's `return`, and should not be blamed for that.
fn quietly(statement: Stmt, span: Span) -> Stmt {
    let quiet = code!(span => #[allow(unreachable_code, unused_braces, unused_parens, clippy::diverging_sub_expression, clippy::unused_unit, clippy::unit_arg)]);
    if let Stmt::Local(mut local) = statement {
        local.attrs.push(quiet);
        return Stmt::Local(local);
    }
    let scope = ExprBlock {
        attrs: vec![quiet],
        label: None,
        block: block(vec![statement], span),
    };
    Stmt::Expr(Expr::Block(scope), None)
}

impl Builder<'_> {
    fn is_broken(&self, label: Option<&Lifetime>) -> bool {
        label.is_some_and(|it| self.broken.contains(&it.ident.to_string()))
    }

    fn exit(&mut self, target: usize, argument: Option<Expr>, span: Span) -> Stmt {
        self.exits += 1;
        statement(Marker::Exit(target).call(span, argument))
    }

    /// The statements of one of the scopes around the entry, and whether their end is reached.
    fn reopen(&mut self, path: &[Level], depth: usize) -> (Vec<Stmt>, bool) {
        let Level {
            list,
            index,
            binding,
            ..
        } = path[depth];
        let mut out = Vec::new();
        let first = self.restores.len();
        self.restore(&list[..index], binding, &mut out);
        let restored = first..self.restores.len();
        let finishes = if let Some(inner) = path.get(depth + 1) {
            let (node, (stmts, finishes)) = (&list[index], self.reopen(path, depth + 1));
            out.push(statement(block_expr(inner.label, stmts, node.span)));
            if !finishes && !self.is_broken(inner.label) {
                false
            } else if let Kind::Loop(_) = node.kind {
                let header = self
                    .entries
                    .join_at(node)
                    .expect("a loop that is resumed has a segment");
                out.push(self.exit(header, None, node.span));
                false
            } else {
                self.run(&list[index + 1..], &mut out)
            }
        } else {
            self.run(&list[index..], &mut out)
        };
        let ends = finishes || path[..=depth].iter().any(|it| self.is_broken(it.label));
        self.restores[restored]
            .iter_mut()
            .for_each(|it| it.ends = ends);
        (out, finishes)
    }

    /// Declares again what these nodes have declared.
    fn restore(&mut self, earlier: &[Node], binding: Option<usize>, out: &mut Vec<Stmt>) {
        let locals_of = |binding: Option<usize>| {
            binding
                .into_iter()
                .flat_map(|it| &self.locals.bindings[it].locals)
        };
        let mut locals: Vec<_> = locals_of(binding).copied().collect();
        for node in earlier.iter().map(Some).chain([None]) {
            let item = match node.map(|it| &it.kind) {
                Some(Kind::Item(item)) => Some(item),
                Some(other) => {
                    locals.extend(locals_of(other.binding()));
                    continue;
                }
                None => None,
            };
            if !locals.is_empty() {
                out.push(Marker::Restore(self.restores.len()).statement());
                self.restores.push(Restore {
                    locals: std::mem::take(&mut locals),
                    ends: false,
                });
            }
            out.extend(item.map(repeated));
        }
    }

    fn nested(&mut self, list: &List, binding: Option<usize>) -> (Vec<Stmt>, bool) {
        let mut out: Vec<_> = binding
            .map(|it| Marker::Bind(it).statement())
            .into_iter()
            .collect();
        let finishes = self.run(list, &mut out);
        (out, finishes)
    }

    /// Adds nodes up to the first exit, and says whether there was none on the way to their end.
    fn run(&mut self, nodes: &[Node], out: &mut Vec<Stmt>) -> bool {
        let mut macros = Vec::new();
        let mut finishes = true;
        for node in nodes {
            if let Some(join) = self.entries.join_at(node).filter(|it| *it != self.number) {
                out.push(self.exit(join, None, node.span));
                finishes = false;
                break;
            }
            if matches!(&node.kind, Kind::Plain { statement, .. } if self.may_declare(statement)) {
                macros.push((out.len(), self.exits, node.span));
            }
            if !self.node(node, out) {
                finishes = false;
                break;
            }
        }
        // A local that a macro declares could not be saved. As an expression it can declare none.
        for (position, _, span) in macros.into_iter().filter(|it| it.1 < self.exits) {
            let call = match &out[position] {
                Stmt::Macro(it) => quote::ToTokens::to_token_stream(&it.mac),
                Stmt::Expr(it, _) => quote::ToTokens::to_token_stream(it),
                _ => continue,
            };
            out[position] =
                code!(span => #[allow(semicolon_in_expressions_from_macros)] let _ = #call;);
        }
        finishes
    }

    fn may_declare(&self, statement: &Stmt) -> bool {
        let (Stmt::Macro(syn::StmtMacro { mac, .. })
        | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _)) = statement
        else {
            return false;
        };
        let marker = mac
            .path
            .segments
            .last()
            .and_then(|it| Marker::of_ident(&it.ident));
        matches!(marker, Some(Marker::Use(it)) if self.locals.uses[it].kind == UseKind::Macro { may_declare: true })
    }

    /// Adds one node, and says whether control can go on after it.
    fn node(&mut self, node: &Node, out: &mut Vec<Stmt>) -> bool {
        let (span, jumps) = (node.span, self.entries.jumps(node));
        self.broken.extend(jumps.labels.iter().cloned());
        let (expr, finishes) = match &node.kind {
            Kind::Plain {
                statement,
                is_generated,
                binding,
            } => {
                out.push(if *is_generated {
                    quietly(statement.clone(), span)
                } else {
                    statement.clone()
                });
                out.extend(binding.map(|it| Marker::Bind(it).statement()));
                return jumps.finishes;
            }
            Kind::Item(item) => {
                out.push(repeated(item));
                return true;
            }
            Kind::Suspend(_, argument) => {
                out.push(self.exit(
                    self.entries.resume_after(node),
                    Some(argument.clone()),
                    span,
                ));
                return false;
            }
            Kind::Block(label, list) => {
                let (stmts, finishes) = self.nested(list, None);
                (
                    block_expr(label.as_ref(), stmts, span),
                    finishes || self.is_broken(label.as_ref()),
                )
            }
            Kind::Loop(list) => {
                let (mut stmts, finishes) = self.nested(list, None);
                if let Some(header) = self.entries.join_at(node) {
                    stmts.extend(finishes.then(|| self.exit(header, None, span)));
                    (block_expr(None, stmts, span), false)
                } else {
                    let loop_token = Token![loop](hidden(span));
                    (
                        Expr::Loop(ExprLoop {
                            attrs: Vec::new(),
                            label: None,
                            loop_token,
                            body: block(stmts, span),
                        }),
                        false,
                    )
                }
            }
            Kind::If(condition, then, otherwise) => {
                let (then, otherwise) = (self.nested(then, None), self.nested(otherwise, None));
                let choice = ExprIf {
                    attrs: Vec::new(),
                    if_token: Token![if](hidden(span)),
                    cond: Box::new(condition.clone()),
                    then_branch: block(then.0, span),
                    else_branch: Some((
                        Token![else](hidden(span)),
                        Box::new(block_expr(None, otherwise.0, span)),
                    )),
                };
                (Expr::If(choice), then.1 || otherwise.1)
            }
            Kind::Match(scrutinee, arms) => self.matching(scrutinee, arms, span),
        };
        out.push(statement(expr));
        finishes
    }

    fn matching(&mut self, scrutinee: &Expr, arms: &[tree::Arm], span: Span) -> (Expr, bool) {
        let mut any_finishes = false;
        let arms = arms.iter().map(|arm| {
            let (stmts, finishes) = self.nested(&arm.body, arm.binding);
            any_finishes |= finishes;
            Arm {
                attrs: arm
                    .is_generated
                    .then(|| code!(span => #[allow(unreachable_patterns)]))
                    .into_iter()
                    .collect(),
                pat: arm.pattern.clone(),
                fat_arrow_token: Token![=>](hidden(span)),
                body: Box::new(Expr::Block(ExprBlock {
                    attrs: Vec::new(),
                    label: None,
                    block: Block {
                        brace_token: syn::token::Brace(arm.end),
                        stmts,
                    },
                })),
                comma: None,
            }
        });
        let choice = ExprMatch {
            attrs: Vec::new(),
            match_token: Token![match](hidden(span)),
            expr: Box::new(scrutinee.clone()),
            brace_token: syn::token::Brace(hidden(span)),
            arms: arms.collect(),
        };
        (Expr::Match(choice), any_finishes)
    }
}

/// An item, of which a segment may need nothing.
fn repeated(item: &syn::Item) -> Stmt {
    code!(Span::call_site() => #[allow(unused_imports, unused_macros)] #item)
}

/// Code that nothing reaches is left out. This draws the warning that it would have drawn.
fn unreachable_stand_in(before: Span, span: Span) -> Stmt {
    let stand_in = quote::quote_spanned!(span => ::core::hint::spin_loop(););
    code!(before => #[allow(clippy::all, clippy::pedantic)] if false { ::core::unreachable!(); #stand_in };)
}
