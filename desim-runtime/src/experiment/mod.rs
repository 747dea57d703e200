//! Studies: scenarios, replications, intervals, files and a command line. Start with [`Study`].

// Each module imports only from those in its own group and the groups above.

// What a study is.
mod decimal;
mod design_table;
mod error;
mod estimate;
mod grid;
mod manifest;
mod options;
pub(crate) mod parameters;
mod precision;
mod recipe;
mod record;
mod scenario_file;
mod scenarios;
mod succession;
mod table;
pub(crate) mod value;
mod wording;

// Running it, and keeping what it gives.
mod folder;
mod journal;
mod observing;
mod plan;
mod recovery;
mod rerun;
#[cfg(feature = "factory")]
mod rule;
mod runner;
mod trial;

// What it found.
mod analysis;
mod causes;
mod csv;
mod printout;
mod ranking;
mod report;
mod results;
mod rows;
mod warm_up;

// The ways in.
mod command_line;
mod program;
mod session;
mod slurm;
mod study;
mod terminal;

pub use error::{StudyError, StudyErrorKind};
pub use estimate::Estimate;
pub use parameters::Parameters;
pub use precision::Precision;
pub use results::{
    FailedRun, MeasureResults, Points, Pooled, Results, ScenarioResults, WarmUp, WarmUpCurve,
};
pub use study::{Built, Study};
pub use value::Value;
