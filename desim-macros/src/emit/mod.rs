//! Writes the function that makes the state machine.
//!
//! The machine is an enum of states, a frame with a slot for each saved local, and a closure that
//! runs one segment. Only in a closure does rustc infer the types of the slots.

mod closures;
mod frame;
mod lints;
mod names;
mod parts;
mod patterns;
mod probes;
mod refusals;
mod saves;
mod scopes;
mod signature;
mod states;
mod uses;
mod viewer;

use proc_macro2::TokenStream;
use syn::{Item, Stmt};

use self::frame::Frame;
use self::names::{States, private, quiet};
pub use self::signature::stub;
use self::signature::{context_type, reply_type, with_signature, yielded_type};
use crate::graph::Segment;
use crate::parse::{Flavor, Function};
use crate::plan::Plan;
use crate::resolve::locals::Locals;
use crate::syntax::tokens::{hidden, tokens};

/// What the earlier stages have found.
struct Machine<'a> {
    function: &'a Function,
    locals: &'a Locals,
    plan: &'a Plan,
    segments: &'a [Segment],
    states: States,
}

pub fn emit(
    function: &Function,
    items: &[Item],
    locals: &Locals,
    mut segments: Vec<Segment>,
    plan: &Plan,
) -> TokenStream {
    let bodies: Vec<_> = segments
        .iter_mut()
        .map(|it| std::mem::take(&mut it.body))
        .collect();
    let machine = Machine {
        function,
        locals,
        plan,
        states: States::of(&segments),
        segments: &segments,
    };
    let frame = machine.frame();
    let made = machine.finished(&machine.construction(bodies, &frame), &frame);
    let (forms, variants, initial, quiet) =
        (&function.forms, &machine.states.0, &frame.initial, quiet());
    let body = tokens!(function.signature.ident.span() =>
        #(#items)*
        #(#forms!(__imported);)*
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        enum __State { #(#variants,)* }
        #quiet
        let __frame = (#(#initial,)*);
        #made
    );
    with_signature(function, &body)
}

impl Machine<'_> {
    /// The runtime's `Machine`, which is the same for both flavours.
    fn construction(&self, bodies: Vec<Vec<Stmt>>, frame: &Frame) -> TokenStream {
        let (function, private, Frame { slots, copies, .. }) = (self.function, private(), frame);
        let arms = bodies
            .into_iter()
            .enumerate()
            .map(|(at, it)| self.arm(at, it));
        let (mutability, env, env_type) = (
            function.env_mutability,
            &function.env,
            context_type(function),
        );
        let (yielded, output) = (yielded_type(function), &function.output_in_body);
        let (witnesses, settlements) = self.witnesses(None);
        tokens!(function.signature.ident.span() => #private::Machine::new(
            __State::Start,
            __frame,
            |__state, (#(#slots,)*), #mutability #env: #env_type| -> #private::Next<#yielded, #output> {
                #witnesses
                #[allow(clippy::borrow_deref_ref, clippy::explicit_auto_deref, clippy::deref_addrof)]
                #[allow(clippy::used_underscore_binding, clippy::redundant_pattern_matching)]
                match *__state { #(#arms)* }
                #settlements
                #[allow(unreachable_code)]
                #private::Next::Jumped
            },
            |(#(#slots,)*), __refusal| #copies,
        ))
    }

    /// Makes a process or a generator of it.
    fn finished(&self, machine: &TokenStream, frame: &Frame) -> TokenStream {
        let (
            function,
            Frame {
                slots, sendable, ..
            },
        ) = (self.function, frame);
        let (name, span) = (
            function.signature.ident.to_string(),
            function.signature.ident.span(),
        );
        let (calls, private) = (function.calls(hidden(span)), private());
        match function.flavor {
            Flavor::Process => {
                let viewer = self.viewer();
                tokens!(span => #calls::Lowered::new(
                    #machine,
                    |__state, (#(#slots,)*), __inspector| { #viewer },
                    |(#(#slots,)*)| (#(#sendable,)*),
                    |__output| #private::Profile {
                        name: #name,
                        clone: __output.cloner(),
                        is_err: __output.is_err(),
                    }
                ))
            }
            Flavor::Generator => {
                let (reply, thrown) = (reply_type(function), function.thrown_type());
                tokens!(span => #calls::start(
                    #machine,
                    |__mail: #calls::CloneMail<(_, #reply, #thrown, _)>| __mail.copier()
                ))
            }
        }
    }
}
