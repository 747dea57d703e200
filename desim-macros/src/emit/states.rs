//! The arms of the machine's `match`: how a segment is entered, and how it is left.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Stmt};

use super::Machine;
use super::names::{private, quiet, wait};
use super::signature::yielded_type;
use super::uses::Rewriter;
use crate::desugar::tree::{RESUMED, Suspension};
use crate::graph::Entry;
use crate::parse::Flavor;
use crate::syntax::tokens::{hidden, hidden_ident, tokens};

impl Machine<'_> {
    pub(super) fn arm(&self, segment: usize, stmts: Vec<Stmt>) -> TokenStream {
        let mut body = Block {
            brace_token: syn::token::Brace::default(),
            stmts,
        };
        Rewriter {
            machine: self,
            segment,
            is_passive: false,
        }
        .visit_block_mut(&mut body);
        let (state, body) = (&self.states.0[segment], body.stmts);
        let entry = match self.segments[segment].entry {
            Entry::Start => self.parameter_lints(),
            Entry::Resume(suspension) => self.resumption(segment, suspension),
            Entry::Join => TokenStream::new(),
        };
        let (witnesses, settlements) = self.witnesses(Some(segment));
        tokens!(self.segments[segment].span => __State::#state => { #witnesses #entry #(#body)* #settlements })
    }

    /// Binds what the yield gives, or ends the machine if something uncaught has been thrown in.
    fn resumption(&self, segment: usize, suspension: Suspension) -> TokenStream {
        let Suspension {
            delegates,
            is_caught,
            scopes,
            span,
            ..
        } = suspension;
        let (env, calls, private, wait) = (
            &self.function.env,
            self.function.calls(hidden(span)),
            private(),
            wait(segment),
        );
        let (scopes, quiet) = (syn::Index::from(scopes), quiet());
        let leave = (scopes.index > 0).then(|| tokens!(span => #calls::leave(#env, #scopes);));
        let mut thrown = tokens!(span => { #leave return #private::Next::Aborted; });
        let mut output = tokens!(span => __output);
        if self.function.flavor == Flavor::Generator
            && !delegates
            && self.function.options.reply.is_none()
        {
            output = tokens!(span => ());
        }
        if is_caught {
            output = tokens!(span => ::core::result::Result::Ok(#output));
            thrown = tokens!(span => match #calls::catch(#env) {
                ::core::option::Option::Some(__thrown) => ::core::result::Result::Err(__thrown),
                ::core::option::Option::None => #thrown
            });
        }
        let value = if delegates {
            tokens!(span => match #calls::delegate(#wait.get_mut(), #env) {
                #private::Step::Yielded(__yielded) => return #private::Next::Yielded(__yielded),
                #private::Step::Done(__output, _) => { #wait.clear(); #output }
                #private::Step::Aborted => { #wait.clear(); #thrown }
            })
        } else {
            let calls = self.function.calls(span);
            let finish = match self.function.flavor {
                Flavor::Process => quote_spanned!(span => #calls::finish(#wait.take(), #env)),
                Flavor::Generator => quote_spanned!(span => #calls::finish(#env)),
            };
            tokens!(span => match #finish {
                ::core::option::Option::Some(__output) => #output,
                ::core::option::Option::None => #thrown
            })
        };
        let resumed = hidden_ident(RESUMED, span);
        tokens!(span => #quiet let #resumed = #value;)
    }

    /// Evaluates a yield's argument, if there is one, saves the locals and goes to another state.
    pub(super) fn exit(
        &self,
        from: usize,
        to: usize,
        argument: Option<&Expr>,
        span: Span,
    ) -> TokenStream {
        let (env, calls, private, wait) = (
            &self.function.env,
            self.function.calls(span),
            private(),
            wait(to),
        );
        let go_on = tokens!(span => return #private::Next::Jumped;);
        let (pending, finally) = match (self.segments[to].entry, self.function.flavor) {
            (Entry::Start | Entry::Join, _) => (None, go_on),
            (Entry::Resume(it), _) if it.delegates => (
                Some(tokens!(span => = #calls::inline(#argument).confirm())),
                tokens!(span => #wait.put(__pending); #go_on),
            ),
            (Entry::Resume(_), Flavor::Process) => (
                Some(quote_spanned!(span => = #calls::begin(#argument, #env))),
                {
                    let pending = hidden_ident("__pending", span);
                    let suspends = quote_spanned!(span => #calls::park(#wait, #pending, #env));
                    tokens!(span => if #suspends { return #private::Next::Yielded(()); } #go_on)
                },
            ),
            (Entry::Resume(_), Flavor::Generator) => {
                let yielded = yielded_type(self.function);
                (
                    Some(tokens!(span => : #yielded = #argument)),
                    tokens!(span => return #private::Next::Yielded(__pending);),
                )
            }
        };
        let pending = pending.map(|it| tokens!(span => let __pending #it;));
        let (saves, state, quiet) = (self.saves(from, to, span), &self.states.0[to], quiet());
        tokens!(span => #[allow(unreachable_code)] {
            #pending
            #quiet { #saves *__state = __State::#state; #finally }
        })
    }
}
