//! JavaSim's generator, which its printed figures depend on. A model of your own is better served
//! by the `Env`'s streams.

use std::convert::Infallible;

use desim_runtime::rand::TryRng;
use desim_runtime::rand::rand_core::utils::fill_bytes_via_next_word;

const BITS: u32 = 26;

/// A multiplicative generator, whose numbers a linear congruential one shuffles through a table.
#[derive(Clone)]
pub struct JavaSimRng {
    multiplicative: u64,
    linear: u64,
    table: [u64; 128],
}

fn step(state: &mut u64) -> u64 {
    *state = *state * 3125 % (1 << BITS);
    *state
}

impl Default for JavaSimRng {
    fn default() -> Self {
        let mut multiplicative = 772_531;
        let table = std::array::from_fn(|_| step(&mut multiplicative));
        Self {
            multiplicative,
            linear: 1_878_892_440,
            table,
        }
    }
}

impl TryRng for JavaSimRng {
    type Error = Infallible;

    /// `rand` makes a real number from the top bits, so that is exactly JavaSim's.
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.linear = (31_415_821 * self.linear + 1) % 100_000_000;
        let slot = &mut self.table[(self.linear % 128) as usize];
        Ok(std::mem::replace(slot, step(&mut self.multiplicative)) << (u64::BITS - BITS))
    }

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.try_next_u64()? >> u32::BITS) as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}
