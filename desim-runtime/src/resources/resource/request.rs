//! Requests: what is wanted, on what terms, and the checks on both.

use std::borrow::Borrow;

use super::book::{Book, Entry, Recovery, Share};
use super::holds::refuse_priority;
use super::order::{Priority, Seniority};
use super::rule::Choice;
use super::work::Work;
use super::{Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::hold::{Hold, Scoped};
use crate::kernel::wait::{Armed, Wait, Waiter, output_if_ready};

/// The wait made by [`Resource::request`], [`request_all`] or [`request_any`].
#[must_use = "a request does nothing until it is given to `with_!` or `yield_!`"]
#[derive(Clone, Debug)]
pub struct Request<W = One, D = ()> {
    wanted: W,
    terms: Terms,
    data: Option<D>,
}

crate::wait_operators!([W, D] Request<W, D>);

#[derive(Clone, Copy, Debug)]
struct Terms {
    priority: Option<Priority>,
    may_evict: bool,
    recovery: Recovery,
    start: Start,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Start {
    Fresh,
    Waited(f64),
    InService,
    Break,
}

/// What a [`Request`] can be for: [`One`] resource, or [`Several`].
pub trait Wanted {
    /// Its resource, if it is for one unit of one.
    #[doc(hidden)]
    fn unit(&self) -> Option<Resource>;

    /// Its parts, and whether it needs them all.
    #[doc(hidden)]
    fn parts(self) -> (impl Iterator<Item = (Resource, usize)>, bool);
}

/// Marks a request for one resource.
#[derive(Clone, Debug)]
pub struct One(Resource, usize);

impl Wanted for One {
    #[inline]
    fn unit(&self) -> Option<Resource> {
        (self.1 == 1).then_some(self.0)
    }

    fn parts(self) -> (impl Iterator<Item = (Resource, usize)>, bool) {
        (std::iter::once((self.0, self.1)), true)
    }
}

/// Marks a request for the resources in a list.
#[derive(Clone, Debug)]
pub struct Several<L> {
    list: L,
    needs_all: bool,
}

impl<L: IntoIterator<Item: Part>> Wanted for Several<L> {
    #[inline]
    fn unit(&self) -> Option<Resource> {
        None
    }

    fn parts(self) -> (impl Iterator<Item = (Resource, usize)>, bool) {
        (self.list.into_iter().map(Part::part), self.needs_all)
    }
}

/// An item of [`request_all`] or [`request_any`]: a resource, or a resource and a number of units.
pub trait Part {
    #[doc(hidden)]
    fn part(self) -> (Resource, usize);
}

impl Part for Resource {
    fn part(self) -> (Resource, usize) {
        (self, 1)
    }
}

impl<R: Borrow<Resource>> Part for (R, usize) {
    fn part(self) -> (Resource, usize) {
        (*self.0.borrow(), self.1)
    }
}

impl<P: Part + Copy> Part for &P {
    fn part(self) -> (Resource, usize) {
        (*self).part()
    }
}

impl Resource {
    /// A request for one unit.
    ///
    /// In `with_!` it is made at once, and released on every way out of the block. Yielded by
    /// itself it gives a [`Hold`], which must be released or handed on before the process ends.
    #[inline]
    pub fn request(self) -> Request {
        Request::of(One(self, 1))
    }
}

/// A request for several resources at once. It takes none until it can have them all, so others
/// may overtake it.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn operation(env: &mut Env, theatre: Resource, nurses: Resource) {
///     with_!(team = request_all([(theatre, 1), (nurses, 2)]), {
///         yield_!(team);
///         yield_!(timeout(3.0));
///     });
/// }
///
/// let mut env = Env::new();
/// let (theatre, nurses) = (Resource::new(&mut env, 2), Resource::new(&mut env, 3));
/// env.process(operation(theatre, nurses));
/// env.process(operation(theatre, nurses));
/// env.run_until(1.0)?;
/// assert_eq!((theatre.count(&env), nurses.count(&env)), (1, 2));
/// # Ok::<(), SimError>(())
/// ```
pub fn request_all<L: IntoIterator<Item: Part>>(list: L) -> Request<Several<L>> {
    let needs_all = true;
    Request::of(Several { list, needs_all })
}

/// A request for whichever of several resources is free first, or the first in the list if several
/// are. [`Hold::resource`] tells which it got.
pub fn request_any<L: IntoIterator<Item: Part>>(list: L) -> Request<Several<L>> {
    let needs_all = false;
    Request::of(Several { list, needs_all })
}

impl<W> Request<W> {
    #[inline]
    fn of(wanted: W) -> Self {
        let terms = Terms {
            priority: None,
            may_evict: true,
            recovery: Recovery::Interrupt,
            start: Start::Fresh,
        };
        let data = None;
        Self {
            wanted,
            terms,
            data,
        }
    }

    /// Gives it a value, which anybody can read with [`Hold::data`] while it waits or holds.
    pub fn with_data<D: Clone + Send + 'static>(self, data: D) -> Request<W, D> {
        Request {
            wanted: self.wanted,
            terms: self.terms,
            data: Some(data),
        }
    }
}

impl<D> Request<One, D> {
    /// Asks for this many units at once. At the head of the line it blocks those behind it until
    /// so many are free.
    #[inline]
    pub fn units(mut self, units: usize) -> Self {
        self.wanted.1 = units;
        self
    }
}

impl<W, D> Request<W, D> {
    /// Lower goes first, and the default is 0. It may be any number, such as a due date, or a
    /// [pair](Priority). It is an error unless the resource, or one of several, goes by priority.
    #[inline]
    pub fn priority(mut self, priority: impl Into<Priority>) -> Self {
        self.terms.priority = Some(priority.into());
        self
    }

    /// Whether it may evict a user of a preemptive resource, as it may by default. At equal
    /// priority and time, one that may outranks one that may not.
    #[inline]
    pub fn preempt(mut self, may_evict: bool) -> Self {
        self.terms.may_evict = may_evict;
        self
    }

    /// Makes an eviction put it back in the line, with its priority and the time of its request,
    /// where its process would be interrupted. After that or a down time, its
    /// [work](Hold::work) goes on from where it stopped.
    pub fn resuming(mut self) -> Self {
        self.terms.recovery = Recovery::Resume;
        self
    }

    /// As [`resuming`](Self::resuming), but the work starts again from the beginning.
    pub fn restarting(mut self) -> Self {
        self.terms.recovery = Recovery::Restart;
        self
    }

    /// For a loaded start: it came this long ago, which counts for its place and in its wait.
    pub fn waited(mut self, time: f64) -> Self {
        self.terms.start = Start::Waited(time);
        self
    }

    /// For a loaded start: it has its units already, ahead of all who wait, and no wait is
    /// recorded. It is an error if they are not free.
    pub fn in_service(mut self) -> Self {
        self.terms.start = Start::InService;
        self
    }

    pub(super) fn for_break(mut self) -> Self {
        self.terms.start = Start::Break;
        self
    }

    /// A wait that makes the request, does `amount` of [work](Hold::work) and releases it. The
    /// work resumes after an eviction or a down time, unless it is
    /// [`restarting`](Self::restarting).
    ///
    /// To renege, add [`patience`](Work::patience). A race with a timeout would end the work too.
    ///
    /// ```
    /// use desim_runtime::prelude::*;
    ///
    /// #[process]
    /// fn job(env: &mut Env, lathe: Resource) {
    ///     yield_!(lathe.request().work(4.0));
    /// }
    ///
    /// let mut env = Env::new();
    /// let repair = DownTimes::listed([(3.0, 5.0)]).unwrap();
    /// let lathe = Resource::new(&mut env, 1).with_down_times(&mut env, repair);
    /// env.process(job(lathe));
    /// env.run()?;
    /// assert_eq!(env.now(), 6.0);
    /// # Ok::<(), SimError>(())
    /// ```
    pub fn work(mut self, amount: f64) -> Work<Self> {
        if self.terms.recovery == Recovery::Interrupt {
            self.terms.recovery = Recovery::Resume;
        }
        Work { on: self, amount }
    }
}

impl<W: Wanted, D: Clone + Send + 'static> Request<W, D> {
    #[inline(always)]
    #[track_caller]
    pub(super) fn make(self, env: &mut Env, scoped: bool) -> Hold {
        let terms = self.terms;
        let priority = terms.priority.unwrap_or_default();
        let is_plain = (terms.recovery, priority.1) == (Recovery::Interrupt, 0.0)
            && matches!(terms.start, Start::Fresh)
            && self.data.is_none();
        let Some(resource) = self.wanted.unit().filter(|_| is_plain) else {
            return self.make_claim(env, scoped);
        };
        if terms.priority.is_some() {
            check_priority(env, resource, priority.0);
        }
        Units::request(env, resource.0, priority.0, terms.may_evict, scoped)
    }

    #[inline(never)]
    #[track_caller]
    fn make_claim(self, env: &mut Env, scoped: bool) -> Hold {
        let (book, (parts, needs_all)) = (Book::of(env), self.wanted.parts());
        let shares = parts.map(|(resource, units)| Share::new(resource, units));
        env[book].draft.extend(shares);
        let entry = self.terms.open(env, needs_all, scoped);
        if let Some(data) = self.data {
            entry.attach(env, data);
        }
        match self.terms.start {
            Start::Fresh => entry.submit(env),
            // The scan is put off, so that all who start in this instant join first.
            Start::Waited(_) => {
                entry.join_queue(env);
                entry.stir(env);
            }
            Start::InService => seat(env, entry),
            Start::Break => entry.submit_as_break(env),
        }
        entry.get(env).hold
    }
}

#[inline(never)]
#[track_caller]
fn check_priority(env: &Env, resource: Resource, priority: f64) {
    if let Some(complaint) = refuse_priority(priority.into(), env[resource.0].discipline) {
        let name = resource.name(env);
        env.raise(ErrorKind::BadArgument, format_args!("{name} {complaint}"));
    }
}

impl Terms {
    /// Makes a checked claim of the shares that have been drafted in the book.
    #[track_caller]
    fn open(self, env: &mut Env, needs_all: bool, scoped: bool) -> Entry {
        let book = Book::of(env);
        let mut draft = std::mem::take(&mut env[book].draft);
        let Some(first) = draft.first() else {
            let message = "a request needs at least one resource, and this list is empty";
            env.raise(ErrorKind::BadArgument, message);
        };
        let hold = env.open_hold(first.resource.0, scoped);
        for (index, share) in draft.iter().enumerate() {
            share.resource.enrol(env);
            // The kernel keeps the first for as long as the hold lasts.
            if index > 0 {
                env.pin(share.resource);
            }
        }
        let waited = match self.start {
            Start::Waited(time) => time,
            _ => 0.0,
        };
        let seniority = Seniority {
            priority: self.priority.unwrap_or_default(),
            requested: env.now() - waited,
            may_evict: self.may_evict,
            serial: hold.serial(),
        };
        let id = env[book].open(hold, seniority, draft.drain(..));
        env[book].draft = draft;
        env.set_ticket(hold, id.ticket());
        let entry = Entry { book, id };
        let claim = entry.get_mut(env);
        (claim.needs_all, claim.recovery) = (needs_all, self.recovery);
        if let Some(complaint) = self.complaint(env, entry) {
            env.raise(ErrorKind::BadArgument, complaint);
        }
        entry
    }

    /// Why the request can never be granted, or makes no sense.
    fn complaint(self, env: &mut Env, entry: Entry) -> Option<String> {
        if let Some(twice) = env[entry.book].take_key(entry.id) {
            let name = twice.name(env);
            return Some(format!(
                "this request names {name} twice; for two units write `(resource, 2)`"
            ));
        }
        for share in &entry.get(env).shares {
            let why = match share.resource.ceiling(env) {
                _ if share.units == 0 => "a request needs at least 1".to_owned(),
                Some(most) if share.units > most.max(1) => format!(
                    "it never has more than {most}; if it is to grow, call `set_capacity` first"
                ),
                _ => continue,
            };
            let (units, name) = (share.units, share.resource.name(env));
            return Some(format!("cannot request {units} units of {name}: {why}"));
        }
        let name = || entry.get(env).hold.subject(env);
        if let Start::Waited(time) = self.start
            && !(time >= 0.0 && time.is_finite())
        {
            return Some(format!(
                "a request for {} cannot have waited {time}",
                name()
            ));
        }
        let complaint = refuse_priority(self.priority?, entry.discipline(env))?;
        Some(format!("{} {complaint}", name()))
    }
}

/// Grants a request that was in service before the model began.
#[track_caller]
fn seat(env: &mut Env, entry: Entry) {
    let claim = entry.get(env);
    let fits = |share: &Share| share.resource.shortfall(env, share.units) == 0;
    let (fits, share) = if claim.needs_all {
        (claim.shares.iter().all(fits), None)
    } else {
        let share = claim.shares.iter().position(fits);
        (share.is_some(), share)
    };
    if !fits {
        let message = format!(
            "this request cannot be in service, as there is no room for it in {}; start those in \
             service before any newcomer, and no more of them than there are units",
            entry.get(env).hold.subject(env)
        );
        env.raise(ErrorKind::BadArgument, message);
    }
    entry.take(env, Choice { entry, share });
    entry.each_share(env, |env, _, share| {
        if env[share.resource.0].is_shut() {
            share.resource.review_later(env);
        }
    });
}

impl<W: Wanted, D: Clone + Send + 'static> Scoped for Request<W, D> {
    type Bound = Hold;

    #[inline]
    fn enter(self, env: &mut Env) -> Hold {
        self.make(env, true)
    }
}

/// An explicit request, which is released unless the process is given it.
#[derive(Clone)]
pub struct Requesting(Hold);

impl<W: Wanted, D: Clone + Send + 'static> Wait for Request<W, D> {
    type Armed = Requesting;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Requesting {
        let hold = self.make(env, false);
        hold.arm(env, waiter);
        Requesting(hold)
    }
}

impl Armed for Requesting {
    type Output = Hold;
    type Partial = Option<Hold>;

    #[inline]
    fn output(self, _: &mut Env, _: Waiter) -> Hold {
        self.0
    }

    #[inline]
    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<Hold> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        // Somebody else may have cleared the line.
        if self.0.is_open(env) {
            self.0.release(env);
        }
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.0.is_open(env) {
            f.write_str(&self.0.subject(env))
        } else {
            f.write_str("a request that has been released")
        }
    }
}
