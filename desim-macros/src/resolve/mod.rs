//! Numbers every local, and replaces each use of one by a marker that says what the use does.

mod closures;
mod hints;
mod loans;
pub mod locals;
mod macros;
mod patterns;
mod uses;

use std::collections::HashMap;

use proc_macro2::Ident;
use syn::visit_mut::VisitMut;
use syn::{Item, Stmt};

use self::locals::{Binding, Fields, Local, Locals, Origin, Use, UseKind};
use crate::desugar::tree::{Kind, List};
use crate::parse::Function;
use crate::syntax::tokens::{hidden_ident, look_up};

/// What `self` is called in the state machine, where it is a local like any other.
const SELF: &str = "__self";

pub fn resolve(function: &Function, tree: &mut List) -> Locals {
    let mut resolver = Resolver {
        env: &function.env,
        locals: Locals::default(),
        by_name: HashMap::new(),
        scope: Vec::new(),
        macros: Vec::new(),
        held: Vec::new(),
        closure: None,
    };
    for parameter in &function.parameters {
        let local = resolver.declare(&parameter.name, parameter.mutability);
        local.is_parameter = true;
        local.is_copy = parameter.ty.as_ref().is_some_and(hints::is_copy_type);
        if local.is_fixed_parameter() && parameter.type_name().is_some_and(hints::is_handle_type) {
            local.origin = Origin::Handle;
        }
    }
    resolver.bind(0, Vec::new());
    resolver.list(tree);
    resolver.locals
}

struct Resolver<'a> {
    env: &'a Ident,
    locals: Locals,
    /// The locals in scope, outermost first, under the name that the user wrote.
    by_name: HashMap<String, Vec<(Ident, usize)>>,
    scope: Vec<(String, usize)>,
    macros: Vec<macros::Definition>,
    /// The locals that an enclosing expression has borrowed, and whether that is certain.
    held: Vec<(usize, bool)>,
    /// The outermost closure that is open.
    closure: Option<closures::Open>,
}

impl Resolver<'_> {
    fn list(&mut self, list: &mut List) {
        self.scoped(|this| {
            for node in list {
                let first = this.locals.uses.len();
                this.node(&mut node.kind);
                node.uses = first..this.locals.uses.len();
            }
        });
    }

    fn node(&mut self, kind: &mut Kind) {
        match kind {
            Kind::Plain {
                statement: Stmt::Local(local),
                binding,
                ..
            } => {
                let (depth, constants) = (self.scope.len(), patterns::constants(&local.pat));
                self.local(local, true);
                *binding = Some(self.bind(depth, constants));
            }
            Kind::Plain { statement, .. } => self.visit_stmt_mut(statement),
            Kind::Item(Item::Macro(definition)) => self.define_macro(definition),
            Kind::Item(_) => {}
            Kind::Suspend(_, argument) => self.visit_expr_mut(argument),
            Kind::Block(_, body) | Kind::Loop(body) => self.list(body),
            Kind::If(condition, then, otherwise) => {
                self.visit_expr_mut(condition);
                self.list(then);
                self.list(otherwise);
            }
            Kind::Match(scrutinee, arms) => {
                patterns::mark_constants(arms);
                let patterns: Vec<_> = arms.iter().map(|it| &it.pattern).collect();
                let source = self.scrutinee(scrutinee, &patterns, true);
                for arm in arms {
                    self.scoped(|this| {
                        let (depth, constants) =
                            (this.scope.len(), patterns::constants(&arm.pattern));
                        // Until the guard has passed, its bindings are nothing but rustc's.
                        this.arm_pattern(&mut arm.pattern, &source);
                        arm.binding = Some(this.bind(depth, constants));
                        this.list(&mut arm.body);
                    });
                }
            }
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let (depth, macros) = (self.scope.len(), self.macros.len());
        visit(self);
        self.macros.truncate(macros);
        for (name, _) in self.scope.drain(depth..) {
            self.by_name.entry(name).or_default().pop();
        }
    }

    fn declare(&mut self, name: &Ident, mutability: Option<syn::token::Mut>) -> &mut Local {
        let (id, text) = (self.locals.all.len(), name.to_string());
        let alike = self.by_name.entry(text.clone()).or_default();
        alike.push((name.clone(), id));
        self.scope.push((text, id));
        self.locals.all.push(Local {
            name: spelling(name),
            mutability,
            is_tracked: false,
            is_mentioned: false,
            is_parameter: false,
            is_deferred: false,
            is_annotated: false,
            is_shadowed: false,
            is_copy: false,
            is_vague: false,
            origin: Origin::Other,
            lenders: Vec::new(),
        });
        &mut self.locals.all[id]
    }

    /// Groups the locals that have been declared since the scope had this depth.
    fn bind(&mut self, depth: usize, constants: Vec<Ident>) -> usize {
        let locals: Vec<_> = self.scope[depth..].iter().map(|it| it.1).collect();
        for (name, local) in &self.scope[depth..] {
            self.locals.all[*local].is_tracked = true;
            if let Some((_, hidden)) = self.by_name[name].iter().rfind(|it| it.1 < *local) {
                self.locals.all[*hidden].is_shadowed = true;
            }
        }
        self.locals.bindings.push(Binding { locals, constants });
        self.locals.bindings.len() - 1
    }

    fn find(&self, name: &Ident) -> Option<usize> {
        let alike = self.by_name.get(&name.to_string())?;
        look_up(name, alike.iter().map(|(name, id)| (name, *id)))
    }

    fn find_tracked(&self, name: &Ident) -> Option<usize> {
        self.find(name).filter(|&it| self.locals.all[it].is_tracked)
    }

    fn add_use(
        &mut self,
        name: &Ident,
        local: Option<usize>,
        kind: UseKind,
        may_write: bool,
    ) -> usize {
        self.locals.uses.push(Use {
            name: spelling(name),
            local,
            lenders: Vec::new(),
            kind,
            may_write,
            path: Fields::default(),
        });
        self.locals.uses.len() - 1
    }
}

fn spelling(name: &Ident) -> Ident {
    if name == "self" {
        hidden_ident(SELF, name.span())
    } else {
        name.clone()
    }
}
