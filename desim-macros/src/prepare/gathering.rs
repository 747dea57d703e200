//! Tells the runtime when a handle goes into a collection, and how large that is.
//!
//! A source that gathers every customer's handle for a report looks to the runtime like one that
//! forgets them. Around `list.push(handle);` this adds calls that change nothing but how long the
//! handle's target is kept.

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Item, Local, PatIdent, Stmt};

use super::claims::is_new_handle;
use crate::parse::Function;
use crate::syntax::marker::Marker;
use crate::syntax::methods::{adds_item, is_in};
use crate::syntax::pattern::whole_binding;
use crate::syntax::place::{
    callee, is_capitalised, is_inert, is_place, plain_name, root_name, take,
};
use crate::syntax::tokens::{code, hidden, hidden_ident, idents, mentions, start};

pub fn note(function: &Function, body: &mut Block) {
    let mut names = Names {
        env: &function.env,
        handles: handle_parameters(function),
        others: Vec::new(),
    };
    names.visit_block(body);
    // The probe needs a finished type, which a name that is also bound elsewhere may not have.
    names.handles.retain(|it| !names.others.contains(it));
    // A macro that is defined in the body may borrow `env` unseen.
    let defines_macro = idents(body).iter().any(|it| it == "macro_rules");
    if !defines_macro {
        let mut noter = Noter {
            function,
            handles: names.handles,
            env_is_free: false,
        };
        noter.visit_block_mut(body);
    }
}

fn handle_parameters(function: &Function) -> Vec<Ident> {
    let is_handle = |it: &Ident| is_in(it, "Shared Event Timer ProcessHandle");
    let parameters = function.parameters.iter();
    let handles = parameters.filter(|it| idents(&it.ty).iter().any(is_handle));
    handles.map(|it| it.name.clone()).collect()
}

/// Sorts the body's bindings into those of new handles and the rest.
struct Names<'a> {
    env: &'a Ident,
    handles: Vec<Ident>,
    others: Vec<Ident>,
}

impl Visit<'_> for Names<'_> {
    fn visit_local(&mut self, local: &Local) {
        match (whole_binding(&local.pat), &local.init) {
            (Some(name), Some(init)) if is_new_handle(self.env, &init.expr) => {
                self.handles.push(name.ident.clone());
                self.visit_local_init(init);
            }
            _ => visit::visit_local(self, local),
        }
    }

    fn visit_pat_ident(&mut self, name: &PatIdent) {
        self.others.push(name.ident.clone());
        visit::visit_pat_ident(self, name);
    }

    fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}

    fn visit_item(&mut self, _: &Item) {}
}

struct Noter<'a> {
    function: &'a Function,
    handles: Vec<Ident>,
    /// No borrow of `env` can be alive here, so a call that takes it is sure to compile.
    env_is_free: bool,
}

/// Calls `visit` on each part of a value that is built from tuples, structs and variants.
fn each_part(value: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    let is_constructor = callee(value).is_some_and(is_capitalised);
    let parts: Vec<_> = match value {
        Expr::Tuple(it) => it.elems.iter_mut().collect(),
        Expr::Call(it) if is_constructor => it.args.iter_mut().collect(),
        Expr::Struct(it) => it.fields.iter_mut().map(|it| &mut it.expr).collect(),
        part => return visit(part),
    };
    for part in parts {
        each_part(part, visit);
    }
}

impl Noter<'_> {
    /// Adds `statement` to `out`, with the notes around it if it puts handles in a collection.
    fn note(&self, mut statement: Stmt, out: &mut Vec<Stmt>) {
        let Stmt::Expr(Expr::MethodCall(call), Some(_)) = &mut statement else {
            return out.push(statement);
        };
        let list = call.receiver.clone();
        if !(adds_item(&call.method) && call.attrs.is_empty() && is_place(&list) && is_inert(&list))
        {
            return out.push(statement);
        }
        let (env, span) = (&self.function.env, call.method.span());
        let (calls, size) = (
            self.function.calls(hidden(span)),
            hidden_ident("__size", span),
        );
        let may_use_env = self.env_is_free || root_name(&list) == Some(env);
        let (mut has_new, mut named) = (false, Vec::new());
        for argument in &mut call.args {
            each_part(argument, &mut |part| {
                if may_use_env && plain_name(part).is_some_and(|it| self.handles.contains(it)) {
                    named.push(part.clone());
                } else if is_new_handle(env, part) {
                    let (span, made) = (start(part), take(part));
                    *part = code!(span => #calls::gathered(#made, #size, #env));
                    has_new = true;
                }
            });
        }
        if has_new || !named.is_empty() {
            out.push(code!(span => let #size = #calls::Measure(&#list).size();));
        }
        if named.is_empty() {
            return out.push(statement);
        }
        let keys = hidden_ident("__keys", span);
        out.push(code!(span => let #keys = [#(#calls::Added(&#named).key()),*];));
        out.push(statement);
        out.push(code!(span => #calls::all_gathered(#keys, #size, #env);));
    }

    /// Whether no borrow of `env` can outlast this statement.
    fn frees_env(&self, statement: &Stmt) -> bool {
        let value = match statement {
            Stmt::Local(Local {
                init: Some(init), ..
            }) => &*init.expr,
            Stmt::Expr(value, _) => value,
            _ => return false,
        };
        is_new_handle(&self.function.env, value)
            || matches!(Marker::of_call(value), Some((Marker::Yield, _)))
    }
}

impl VisitMut for Noter<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let on_entry = self.env_is_free;
        for mut statement in std::mem::take(&mut block.stmts) {
            let frees_env = self.frees_env(&statement);
            self.env_is_free = self.env_is_free && !mentions(&statement, &self.function.env);
            self.visit_stmt_mut(&mut statement);
            self.note(statement, &mut block.stmts);
            self.env_is_free |= frees_env;
        }
        self.env_is_free = on_entry;
    }

    fn visit_expr_closure_mut(&mut self, _: &mut syn::ExprClosure) {}

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
