//! Recording a run for a Gantt chart.

mod chart;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use self::chart::Chart;
use super::equipment::State;
use super::floor::{Factory, Machine, Status};
use super::log::Span;
use crate::Env;
use crate::observe::{Happening, Kind, Observer};

const MOST_ROWS: usize = 500;

/// An observer that draws what each piece of equipment did. It keeps some tens of bytes for each
/// portion.
///
/// ```
/// use desim_runtime::factory::{Gantt, Plant};
/// use desim_runtime::prelude::*;
///
/// # let plant = Plant::from_toml(r#"
/// #     equipment = [{ name = "saw" }]
/// #     operation = [{ name = "cut", equipment = ["saw"] }]
/// #     job = [{ name = "J1", steps = [{ operation = "cut", time = 5 }] }]"#)?;
/// let mut env = Env::new();
/// let factory = plant.build(&mut env)?;
/// let gantt = env.observe(Gantt::new(&env, factory));
/// env.run()?;
/// assert!(gantt.get(&env).svg(&env).contains("J1: cut, 0 to 5"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gantt {
    factory: Factory,
    start: f64,
    /// By machine: the jobs on board, the portions and the down times, each in order of start.
    tracks: Vec<[Vec<Stay>; 3]>,
    /// By layer and id, the places of the stays that have not ended.
    open: HashMap<(usize, u64), usize>,
}

#[derive(Clone, Debug)]
struct Stay {
    from: f64,
    /// Infinite until it ends.
    to: f64,
    what: What,
}

#[derive(Clone, Debug)]
enum What {
    OnBoard,
    Portion {
        job: Box<str>,
        operation: Arc<str>,
        serial: u64,
    },
    Down(State),
}

impl Gantt {
    /// A chart of this factory from now on. Of the work and the down times that are under way, it
    /// shows the rest.
    #[must_use]
    pub fn new(env: &Env, factory: Factory) -> Self {
        let tracks = factory
            .machines(env)
            .take(MOST_ROWS)
            .map(|_| Default::default())
            .collect();
        let mut gantt = Self {
            factory,
            start: env.now(),
            tracks,
            open: HashMap::new(),
        };
        for lot in factory.lots(env) {
            if let Some(Status::OnBoard(machine)) = lot.status(env) {
                gantt.note(env, machine, Span::OnBoard(lot), true);
            }
        }
        for machine in factory.machines(env) {
            for (portion, _) in machine.get(env).portions.iter().flatten() {
                gantt.note(env, machine, Span::Portion(*portion), true);
            }
            if machine.state(env).is_down() {
                gantt.note(env, machine, Span::Down(machine.state(env)), true);
            }
        }
        gantt
    }

    fn note(&mut self, env: &Env, machine: Machine, span: Span, is_start: bool) {
        let track = self.tracks.get_mut(machine.index);
        let Some(track) = track.filter(|_| machine.factory == self.factory) else {
            return;
        };
        let (layer, what) = match span {
            Span::OnBoard(_) => (0, What::OnBoard),
            Span::Portion(portion) => {
                let lot = portion.lot.get(env);
                let operation = lot.stage().step.operation.value.clone();
                (
                    1,
                    What::Portion {
                        job: lot.name.as_str().into(),
                        operation,
                        serial: lot.serial,
                    },
                )
            }
            Span::Down(state) => (2, What::Down(state)),
        };
        let (key, stays) = ((layer, span.serial(machine)), &mut track[layer]);
        if is_start {
            self.open.insert(key, stays.len());
            stays.push(Stay {
                from: env.now(),
                to: f64::INFINITY,
                what,
            });
        } else if let Some(place) = self.open.remove(&key) {
            stays[place].to = env.now();
        }
    }

    /// The chart until now, as an SVG image that a browser opens. It has the first 500 pieces of
    /// equipment. Where bars would be too many to tell apart, it shades the share of the time.
    #[must_use]
    pub fn svg(&self, env: &Env) -> String {
        let left_out = self.factory.machines(env).count() - self.tracks.len();
        let mut chart = Chart::new(self.start, env.now(), &self.tracks, left_out);
        for (machine, track) in self.factory.machines(env).zip(&self.tracks) {
            chart.add_row(machine.name(env), track);
        }
        chart.add_ticks(|time| self.factory.date(env, time));
        chart.to_string()
    }
}

impl Observer for Gantt {
    fn observe(&mut self, env: &Env, happening: &Happening<'_>) -> io::Result<()> {
        if let Some(&(machine, span)) = happening.item_as::<(Machine, Span)>() {
            self.note(
                env,
                machine,
                span,
                matches!(happening.kind, Kind::SpanBegin(_)),
            );
        }
        Ok(())
    }
}
