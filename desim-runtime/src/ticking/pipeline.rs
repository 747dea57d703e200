//! Pipelines: a fixed latency with stalls.

use super::buffer::Buffer;
use crate::{Env, ErrorKind};

/// The most places, which are all made at once.
const MOST_PLACES: usize = 1 << 24;

/// Lanes of stages that each hold one item, and that empty into a [`Buffer`].
///
/// It is part of a component's state, and moves only when that calls [`tick`](Self::tick).
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::ticking::{Buffer, Pipeline};
///
/// let mut env = Env::new();
/// let done = Buffer::new(&mut env, 2);
/// let mut pipeline = Pipeline::new(&mut env, 1, 3, done);
/// pipeline.accept(&mut env, 'a');
/// for _ in 0..3 {
///     assert!(done.is_empty(&env) && pipeline.tick(&mut env));
/// }
/// assert_eq!(done.pop(&mut env), Some('a'));
/// ```
#[derive(Clone, Debug)]
pub struct Pipeline<T> {
    /// Stage by stage, and within a stage lane by lane.
    places: Vec<Option<Staged<T>>>,
    width: usize,
    /// How long an item counts down in each stage.
    dwell: u64,
    len: usize,
    sink: Buffer<T>,
}

#[derive(Clone, Debug)]
struct Staged<T> {
    item: T,
    countdown: u64,
}

impl<T: Send + 'static> Pipeline<T> {
    /// An empty pipeline of `width` lanes, at least 1. An item that is not stalled reaches `sink`
    /// after `stages` ticks. With no stages it goes straight there.
    #[track_caller]
    pub fn new(env: &mut Env, width: usize, stages: usize, sink: Buffer<T>) -> Self {
        if width == 0 {
            let message = "a pipeline's width must be at least 1";
            env.reject(ErrorKind::BadArgument, message);
        }
        let mut places = width.saturating_mul(stages);
        if places > MOST_PLACES {
            let message = format_args!(
                "a pipeline can have at most {MOST_PLACES} places, not {width} lanes of {stages} stages"
            );
            env.reject(ErrorKind::BadArgument, message);
            places = 0;
        }
        Self {
            places: (0..places).map(|_| None).collect(),
            width,
            dwell: 0,
            len: 0,
            sink,
        }
    }

    /// Makes each stage take `cycles` ticks, at least 1.
    #[must_use]
    #[track_caller]
    pub fn with_cycles_per_stage(mut self, env: &mut Env, cycles: u64) -> Self {
        match cycles.checked_sub(1) {
            Some(dwell) => self.dwell = dwell,
            None => env.reject(ErrorKind::BadArgument, "a stage takes at least 1 cycle"),
        }
        self
    }

    /// How many items are in its stages.
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether none is.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn free_lane(&self) -> Option<usize> {
        let mut first_stage = self.places.iter().take(self.width);
        first_stage.position(Option::is_none)
    }

    /// Whether the first stage has a free lane.
    #[must_use]
    #[track_caller]
    pub fn can_accept(&self, env: &Env) -> bool {
        self.free_lane().is_some() || (self.places.is_empty() && self.sink.can_push(env))
    }

    /// Puts an item in the first stage of the lowest free lane. It is an error if there is none.
    #[track_caller]
    pub fn accept(&mut self, env: &mut Env, item: T) {
        self.accept_with_delay(env, item, 0);
    }

    /// As [`accept`](Self::accept), for an item that stays `delay` more ticks in the first stage.
    #[track_caller]
    pub fn accept_with_delay(&mut self, env: &mut Env, item: T, delay: u64) {
        if let Some(lane) = self.free_lane() {
            let countdown = self.dwell.saturating_add(delay);
            self.places[lane] = Some(Staged { item, countdown });
            self.len += 1;
        } else if !self.places.is_empty() {
            let message = "this pipeline has no free lane; ask `can_accept` first";
            env.reject(ErrorKind::Misuse, message);
        } else if delay > 0 {
            let message = "a pipeline with no stages cannot delay an item";
            env.reject(ErrorKind::BadArgument, message);
        } else {
            self.sink.push(env, item);
        }
    }

    /// Moves each item on if there is room, last stage first. It says whether any item moved or
    /// counted down.
    #[track_caller]
    pub fn tick(&mut self, env: &mut Env) -> bool {
        if self.is_empty() {
            return false;
        }
        let mut has_progressed = false;
        for stage in (0..self.places.len()).step_by(self.width).rev() {
            for place in stage..stage + self.width {
                has_progressed |= self.advance(env, place);
            }
        }
        has_progressed
    }

    #[track_caller]
    fn advance(&mut self, env: &mut Env, place: usize) -> bool {
        let (here, ahead) = self.places[place..].split_at_mut(1);
        let Some(staged) = &mut here[0] else {
            return false;
        };
        if staged.countdown > 0 {
            staged.countdown -= 1;
            return true;
        }
        let next = ahead.get_mut(self.width - 1);
        let has_room = match &next {
            Some(next) => next.is_none(),
            None => self.sink.can_push(env),
        };
        let Some(Staged { item, .. }) = here[0].take_if(|_| has_room) else {
            return false;
        };
        if let Some(next) = next {
            let countdown = self.dwell;
            *next = Some(Staged { item, countdown });
        } else {
            self.len -= 1;
            self.sink.push(env, item);
        }
        true
    }
}
