//! A published treatment centre, defects and all, as a study. For a model to copy, see `clinic`.

#[path = "../tests/integration/treatment_centre/model.rs"]
mod model;

use desim_runtime::prelude::*;

fn main() {
    let study = Study::new(model::build).run_length(model::RUN_LENGTH);
    study.replications(50).main();
}
