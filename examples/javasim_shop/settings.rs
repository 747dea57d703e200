//! The shop's random times, from JavaSim's generator or from desim's streams.

use std::ops::Range;

use desim_runtime::prelude::*;

use super::generator::JavaSimRng;
use super::model::{Setting, Time};

const MEAN_GAP: f64 = 8.0;
const MEAN_SERVICE: f64 = 8.0;
const UP_TIME: Range<f64> = 200.0..500.0;
const REPAIR_TIME: Range<f64> = 10.0..100.0;

/// One source for all, so that breaks change the arrivals too.
impl Setting for Stream<JavaSimRng> {
    fn draw(self, env: &mut Env, time: Time) -> f64 {
        // `exp` uses a ziggurat, where JavaSim inverts the distribution.
        match time {
            Time::Gap => -MEAN_GAP * self.uniform(env, 0.0..1.0_f64).ln(),
            Time::Service => -MEAN_SERVICE * self.uniform(env, 0.0..1.0_f64).ln(),
            Time::Up => self.uniform(env, UP_TIME),
            Time::Repair => self.uniform(env, REPAIR_TIME),
        }
    }
}

/// A stream for each kind of time.
#[derive(Clone, Copy)]
pub struct Streams([Stream; 4]);

impl Streams {
    pub fn new(env: &mut Env) -> Self {
        Self(["gap", "service", "up", "repair"].map(|name| env.stream(name)))
    }
}

impl Setting for Streams {
    fn draw(self, env: &mut Env, time: Time) -> f64 {
        let stream = self.0[time as usize];
        match time {
            Time::Gap => stream.exp(env, MEAN_GAP),
            Time::Service => stream.exp(env, MEAN_SERVICE),
            Time::Up => stream.uniform(env, UP_TIME),
            Time::Repair => stream.uniform(env, REPAIR_TIME),
        }
    }
}
