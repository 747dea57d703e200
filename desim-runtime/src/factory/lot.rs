//! What a model can ask of a job in progress, and do to it.

use std::any::Any;
use std::ops::RangeBounds;

use super::draw::Purpose;
use super::floor::{Factory, Lot, Status};
use super::job::Step;
use super::origin::Quoted;
use super::time::{Move, Window};
use crate::{Env, ErrorKind};

impl Lot {
    /// The factory that it is in.
    #[must_use]
    pub fn factory(self) -> Factory {
        self.factory
    }

    /// Where it is, or `None` once it is done or held.
    #[must_use]
    pub fn status(self, env: &Env) -> Option<Status> {
        self.find(env).map(|it| it.status)
    }

    /// Its name.
    #[must_use]
    #[track_caller]
    pub fn name(self, env: &Env) -> &str {
        &self.get(env).name
    }

    /// How many units it has.
    #[must_use]
    #[track_caller]
    pub fn quantity(self, env: &Env) -> u32 {
        self.get(env).quantity
    }

    /// Its priority. The lowest number goes first.
    #[must_use]
    #[track_caller]
    pub fn priority(self, env: &Env) -> i32 {
        self.get(env).priority
    }

    /// Changes its priority, even in a queue. Among equals it keeps its time of joining.
    #[track_caller]
    pub fn set_priority(self, env: &mut Env, priority: i32) {
        self.get(env);
        self.get_mut(env).priority = priority;
        self.rank_again(env);
    }

    /// Its [data](super::Job::data), if that is a `T`.
    #[must_use]
    #[track_caller]
    pub fn data<T: Any>(self, env: &Env) -> Option<&T> {
        self.get(env).data.as_ref()?.downcast_ref()
    }

    /// When it entered the plant.
    #[must_use]
    #[track_caller]
    pub fn released(self, env: &Env) -> f64 {
        self.get(env).released
    }

    /// The earliest of its due time and the ends of its present step's two windows. It is infinite
    /// if there are none.
    #[must_use]
    #[track_caller]
    pub fn deadline(self, env: &Env) -> f64 {
        let state = self.get(env);
        state
            .windows(state.step)
            .iter()
            .fold(state.due, |least, it| least.min(it.to))
    }

    /// All the steps of its route, past ones too.
    #[track_caller]
    pub fn route(self, env: &Env) -> impl ExactSizeIterator<Item = &Step> {
        self.get(env).route.iter().map(|it| &it.step)
    }

    /// The place of its present step in its route, from 0. While it travels, that is the step
    /// ahead.
    #[must_use]
    #[track_caller]
    pub fn step(self, env: &Env) -> usize {
        self.get(env).step
    }

    /// The name of its present step's operation.
    #[must_use]
    #[track_caller]
    pub fn operation(self, env: &Env) -> &str {
        self.get(env).stage().step.operation()
    }

    /// The time that its present step gives for its next portion, if it gives one. Asking again
    /// does not draw again.
    #[must_use]
    #[track_caller]
    pub fn step_time(self, env: &Env) -> Option<f64> {
        let time = self.get(env).stage().step.time.as_ref()?;
        Some(self.draw(env, time, Purpose::Portion))
    }

    /// A window of the step at this place in its route.
    #[must_use]
    #[track_caller]
    pub fn window(self, env: &Env, step: usize, side: Move) -> Window {
        let state = self.get(env);
        if step >= state.route.len() {
            let message = format!(
                "`{}` has no step {step}: its {} steps are numbered from 0",
                state.name,
                state.route.len()
            );
            env.raise(ErrorKind::BadArgument, message);
        }
        state.windows(step)[side as usize]
    }

    /// Keeps only the part of a window that is also in `range`. If none is, the job is held when
    /// it gets there.
    #[track_caller]
    pub fn narrow_window(
        self,
        env: &mut Env,
        step: usize,
        side: Move,
        range: impl RangeBounds<f64>,
    ) {
        let (mut window, range) = (self.window(env, step, side), Window::of(&range));
        if range.from.is_nan() || range.from == f64::INFINITY || range.to.is_nan() {
            let message = format!(
                "a window of `{}` cannot run from {} to {}",
                self.name(env),
                range.from,
                range.to
            );
            return env.reject(ErrorKind::BadTime, message);
        }
        window.narrow(range);
        *self.get_mut(env).window_mut(step, side) = window;
        self.rank_again(env);
    }

    /// Opens a window to all times. A job that was waiting for it goes on.
    #[track_caller]
    pub fn reset_window(self, env: &mut Env, step: usize, side: Move) {
        let _ = self.window(env, step, side);
        let state = self.get_mut(env);
        *state.window_mut(step, side) = Window::OPEN;
        if let Some(process) = state.sleeper.take() {
            process.interrupt(env);
        }
        self.rank_again(env);
    }

    /// Rewrites the steps after the present one. They keep the windows that they have by now. A
    /// step that the plant would have refused is an error.
    #[track_caller]
    pub fn reroute(self, env: &mut Env, rewrite: impl FnOnce(&mut Vec<Step>)) {
        let (layout, state) = (&env[self.factory.0].layout, self.get(env));
        let next = state.step + 1;
        let as_it_stands = |step: usize| Step {
            narrowed: Some(state.windows(step)),
            ..state.route[step].step.clone()
        };
        let mut steps: Vec<_> = (next..state.route.len()).map(as_it_stands).collect();
        rewrite(&mut steps);
        // They stay with this visit, and not with a step that a later re-routing may repeat.
        let narrowed: Vec<_> = (next..)
            .zip(&mut steps)
            .filter_map(|(place, step)| {
                let windows = step.narrowed.take()?;
                (windows != step.given_windows()).then_some((place, windows))
            })
            .collect();
        let owner = format_args!("the job {}", Quoted(&state.name));
        let past = state.route[..next].iter().cloned().map(Ok);
        match past
            .chain(steps.iter().map(|it| layout.stage(it, &owner)))
            .collect()
        {
            Ok(route) => {
                let state = self.get_mut(env);
                state.route = route;
                state.changed_windows.retain(|it| it.0 < next);
                state.changed_windows.extend(narrowed);
            }
            Err(error) => env.reject(ErrorKind::BadArgument, error),
        }
    }
}
