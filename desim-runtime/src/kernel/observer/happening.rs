//! What an observer is told.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use crate::kernel::env::Env;
use crate::kernel::facility::Side;
use crate::kernel::handle::{Handle, Key};
use crate::kernel::process::ProcessId;

/// What sort of thing has happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A process has been started, `by` another or from outside.
    Spawn,
    /// A process is about to run, for the first time or after a wait. If an interrupt or a
    /// failure has ended the wait, that is the `item`.
    Resume,
    /// A process has suspended, and the `text` says what it waits for. A wait for an event that
    /// has been processed already does not suspend it.
    Wait,
    /// A process has ended. If it has failed, the `item` is the [`Failure`](crate::Failure).
    End,
    /// An [`Interrupt`](crate::Interrupt), which is the `item`, has been sent to a process.
    Interrupt,
    /// A process has asked for a resource. Here and in the next four, the `item` is the
    /// [`Hold`](crate::Hold) and the `id` is its number.
    Request,
    /// A request has been granted.
    Grant,
    /// A granted request is being released.
    Release,
    /// A request is leaving the line without a grant.
    Withdraw,
    /// A resource has taken a grant back. No release follows.
    Evict,
    /// The amount `value` has gone into a store or a container.
    Put,
    /// The amount `value` has come out of one.
    Get,
    /// The run is ending with the [`SimError`](crate::SimError) that is the `item`.
    Error,
    /// See [`Happening::instant`].
    Instant(&'static str),
    /// See [`Happening::begin`].
    SpanBegin(&'static str),
    /// See [`Happening::end`].
    SpanEnd(&'static str),
    /// See [`Happening::counter`].
    Counter(&'static str),
}

impl Kind {
    /// The word for it in logs and filters: `spawn`, `resume` and so on, and for the last four
    /// `instant`, `span_begin`, `span_end` and `counter`.
    #[must_use]
    pub fn word(self) -> &'static str {
        match self {
            Self::Spawn => "spawn",
            Self::Resume => "resume",
            Self::Wait => "wait",
            Self::End => "end",
            Self::Interrupt => "interrupt",
            Self::Request => "request",
            Self::Grant => "grant",
            Self::Release => "release",
            Self::Withdraw => "withdraw",
            Self::Evict => "evict",
            Self::Put => "put",
            Self::Get => "get",
            Self::Error => "error",
            Self::Instant(_) => "instant",
            Self::SpanBegin(_) => "span_begin",
            Self::SpanEnd(_) => "span_end",
            Self::Counter(_) => "counter",
        }
    }

    /// The name that an instant, a span or a counter was reported under.
    #[must_use]
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Instant(name)
            | Self::SpanBegin(name)
            | Self::SpanEnd(name)
            | Self::Counter(name) => Some(name),
            _ => None,
        }
    }
}

/// The resource, store or other part of a model at which something has happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject<'a> {
    /// Something that has a handle.
    Handle(Key),
    /// Something that is known only by its name.
    Named(Cow<'a, str>),
}

impl<H: Handle> From<H> for Subject<'_> {
    fn from(handle: H) -> Self {
        Self::Handle(handle.key())
    }
}

impl<'a> From<&'a str> for Subject<'a> {
    fn from(name: &'a str) -> Self {
        Self::Named(name.into())
    }
}

impl From<String> for Subject<'_> {
    fn from(name: String) -> Self {
        Self::Named(name.into())
    }
}

impl Subject<'_> {
    /// Whether it is what `handle` names.
    #[must_use]
    pub fn is(&self, handle: impl Handle) -> bool {
        *self == handle.into()
    }

    /// What messages call it.
    #[must_use]
    #[track_caller]
    pub fn name(&self, env: &Env) -> Cow<'_, str> {
        match self {
            Self::Handle(key) => {
                env.find(*key);
                env.recall(*key).into()
            }
            Self::Named(name) => Cow::Borrowed(name),
        }
    }
}

/// The value of one of a happening's fields. Numbers, `bool`s and strings convert to it.
#[derive(Clone, Debug, PartialEq)]
pub enum Field<'a> {
    /// Any whole number, exactly.
    Integer(i128),
    /// Any other number.
    Real(f64),
    /// Yes or no.
    Flag(bool),
    /// Words.
    Text(Cow<'a, str>),
}

macro_rules! fields_from {
    ($variant:ident: $($type:ty),*) => {$(
        impl<'a> From<$type> for Field<'a> {
            fn from(value: $type) -> Field<'a> {
                Self::$variant(value.into())
            }
        }
    )*};
}

fields_from!(Integer: u8, u16, u32, u64, i8, i16, i32, i64);
fields_from!(Real: f32, f64);
fields_from!(Flag: bool);
fields_from!(Text: &'a str, &'a String, String, Cow<'a, str>);

impl From<usize> for Field<'_> {
    fn from(value: usize) -> Self {
        Self::Integer(value as i128)
    }
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Real(value) => value.fmt(f),
            Self::Flag(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

/// One thing that has happened, at `env.now()`. The kernel makes most; a model makes its own for
/// [`Env::report`].
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn bake(env: &mut Env, batch: u64) {
///     env.report(|| Happening::begin("bake", batch).about("oven").field("loaves", 12));
///     yield_!(timeout(40.0));
///     env.report(|| Happening::end("bake", batch));
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use = "a happening does nothing until it is given to `env.report`"]
#[non_exhaustive]
pub struct Happening<'a> {
    /// What sort it is.
    pub kind: Kind,
    /// The process that it concerns.
    pub process: Option<ProcessId>,
    /// The process that started or interrupted that one.
    pub by: Option<ProcessId>,
    /// Where it happened, which is its track in a timeline.
    pub subject: Option<Subject<'a>>,
    /// The number of a span or a request.
    pub id: Option<u64>,
    /// The number of the span that it is part of.
    pub parent: Option<u64>,
    /// A counter's value, or the amount of a put or a get.
    pub value: Option<f64>,
    /// What a person should read, or nothing. A timeline writes it on a span.
    pub text: Cow<'a, str>,
    /// Anything else that logs should show.
    pub fields: Vec<(&'static str, Field<'a>)>,
    /// For observers that know its type. Logs do not show it.
    pub item: Option<&'a dyn Any>,
    /// The file and line of the model that caused it, if one did.
    pub location: Option<(&'static str, u32)>,
}

impl<'a> Happening<'a> {
    pub(super) fn new(kind: Kind) -> Self {
        Self {
            kind,
            process: None,
            by: None,
            subject: None,
            id: None,
            parent: None,
            value: None,
            text: Cow::Borrowed(""),
            fields: Vec::new(),
            item: None,
            location: None,
        }
    }

    /// Something that takes no time.
    pub fn instant(name: &'static str) -> Self {
        Self::new(Kind::Instant(name))
    }

    /// The start of something that takes time. No other open span of this name may have this
    /// `id`. Spans may overlap freely.
    pub fn begin(name: &'static str, id: u64) -> Self {
        let id = Some(id);
        Self {
            id,
            ..Self::new(Kind::SpanBegin(name))
        }
    }

    /// The end of the span that began with this name and `id`.
    pub fn end(name: &'static str, id: u64) -> Self {
        let id = Some(id);
        Self {
            id,
            ..Self::new(Kind::SpanEnd(name))
        }
    }

    /// The new value of a quantity, such as the length of a queue.
    pub fn counter(name: &'static str, value: f64) -> Self {
        let value = Some(value);
        Self {
            value,
            ..Self::new(Kind::Counter(name))
        }
    }

    /// A put or a get of `amount`, which is 1 for an item.
    pub fn transfer(side: Side, amount: f64) -> Self {
        let kind = match side {
            Side::Puts => Kind::Put,
            Side::Gets => Kind::Get,
        };
        let value = Some(amount);
        Self {
            value,
            ..Self::new(kind)
        }
    }

    /// Gives it a subject: the handle of a resource, a store or the like, or else a name.
    pub fn about(mut self, subject: impl Into<Subject<'a>>) -> Self {
        self.subject = Some(subject.into());
        self
    }

    /// Names the process that it concerns, which is otherwise the active one.
    pub fn process(mut self, process: impl Into<Option<ProcessId>>) -> Self {
        self.process = process.into();
        self
    }

    /// Makes it part of the span with this number.
    pub fn parent(mut self, id: impl Into<Option<u64>>) -> Self {
        self.parent = id.into();
        self
    }

    /// Says what a person should read.
    pub fn text(mut self, text: impl Into<Cow<'a, str>>) -> Self {
        self.text = text.into();
        self
    }

    /// Adds a field.
    pub fn field(mut self, name: &'static str, value: impl Into<Field<'a>>) -> Self {
        self.fields.push((name, value.into()));
        self
    }

    /// Attaches a value of any type, which an observer reads with [`item_as`](Self::item_as).
    pub fn item(mut self, item: &'a dyn Any) -> Self {
        self.item = Some(item);
        self
    }

    /// The item, if it has one and that is a `T`.
    #[must_use]
    pub fn item_as<T: Any>(&self) -> Option<&'a T> {
        self.item?.downcast_ref()
    }
}
