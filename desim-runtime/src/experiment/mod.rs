//! Studies: scenarios, replications, intervals, files and a command line. Start with [`Study`].

// Each module imports only from those in its own group and the groups above.

// What a study is.
mod error;
mod manifest;
mod options;
pub(crate) mod parameters;
mod precision;
mod record;
mod scenario_file;
mod scenarios;
mod table;
pub(crate) mod value;

// Running it, and keeping what it gives.
mod folder;
mod journal;
mod observing;
mod plan;
mod recovery;
mod runner;
mod trial;

// What it found.
mod analysis;
mod csv;
mod printout;
mod report;
mod results;
mod warm_up;

// The ways in.
mod program;
mod session;
mod slurm;
mod study;

pub use error::{StudyError, StudyErrorKind};
pub use manifest::{Fingerprint, Manifest, Parameter, Runs, Scenario};
pub use parameters::{Field, Parameters};
pub use precision::Precision;
pub use results::{
    Estimate, FailedRun, MeasureResults, Points, Pooled, Results, ScenarioResults, WarmUp,
    WarmUpCurve,
};
pub use study::{Built, Study};
pub use value::{Numbers, Value};
