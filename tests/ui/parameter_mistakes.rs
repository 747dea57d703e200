use desim_runtime::prelude::*;

#[derive(Parameters)]
struct Shop {
    #[param(default = 1, min = 1)]
    tills: usize,
    mean: f64,
}

#[derive(Choice)]
enum Order {
    Key(u32),
}

fn main() {
    Study::new(|_, _: &Shop| ()).main();
}
