//! Code that does nothing but fail to compile, with advice, for certain types. The messages are in
//! the runtime's file of this name.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall};

use super::names::{private, typed_only};
use super::uses::Rewriter;
use crate::syntax::place::{bare, plain_name, prefixes};
use crate::syntax::runtime::support;
use crate::syntax::tokens::{start, tokens};

impl Rewriter<'_> {
    /// Explains `env[me].method(env)` where rustc would only say that `env` is borrowed twice.
    pub fn check_env_beside_state(&self, call: &mut ExprMethodCall) {
        let is_env = |it: &Expr| plain_name(it) == Some(&self.machine.function.env);
        let is_state = matches!(&*call.receiver, Expr::Index(it) if is_env(&it.expr) && plain_name(&it.index).is_some());
        if let Some(env) = call.args.iter_mut().find(|it| is_state && is_env(it)) {
            let (span, state) = (start(env), self.passive(&call.receiver));
            let support = support(span);
            let check = quote_spanned!(span => #support::beside_state(#support::Type::of(&#state).read().verdict()));
            // Each branch takes the type of the parameter.
            *env = Expr::Verbatim(tokens!(span => if false { #check } else { #env }));
        }
    }

    /// Fails to compile if a borrow is of the local itself, and not through a reference in it.
    pub fn loan_check(&self, borrow: &Expr) -> TokenStream {
        let (place, is_call) = match borrow {
            Expr::Reference(it) => (&*it.expr, false),
            Expr::MethodCall(it) => (&*it.receiver, true),
            _ => unreachable!("only these are marked as loans"),
        };
        let (first, private) = (start(borrow), private());
        let steps = prefixes(bare(place))
            .enumerate()
            .filter(|it| plain_name(it.1) != Some(&self.machine.function.env));
        let mut verdicts: Vec<_> = steps
            .filter(|it| is_call || it.0 > 0)
            .map(|(at, step)| {
                let (step, question) = (
                    self.passive(step),
                    if at == 0 {
                        quote!(lender)
                    } else {
                        quote!(reference)
                    },
                );
                tokens!(first => #private::Type::of(&#step).#question().verdict())
            })
            .collect();
        // `env` has methods with such names too.
        let is_on_env = is_call && plain_name(place) == Some(&self.machine.function.env);
        verdicts.push(if is_on_env {
            quote!(#private::Moves)
        } else {
            quote!(#private::Stays)
        });
        let (support, place) = (support(first), self.passive(place));
        typed_only(
            &quote_spanned!(first => #support::lent_by(#support::Stays #(.or_moves(#verdicts))*, &#place);),
        )
    }
}
