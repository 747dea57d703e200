//! The random choices of the generator and of the bodies that it writes.

use desim_runtime::DefaultRng;
use desim_runtime::rand::{RngExt, SeedableRng};

#[derive(Clone)]
pub struct Dice(DefaultRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(DefaultRng::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.below(choices.len())])
    }

    /// One of the choices, each of which follows its weight.
    pub fn weighted<T: Copy>(&mut self, choices: &[(usize, T)]) -> T {
        let mut roll = self.below(choices.iter().map(|it| it.0).sum());
        for &(weight, choice) in choices {
            if roll < weight {
                return choice;
            }
            roll -= weight;
        }
        unreachable!("the roll is below the sum")
    }
}
