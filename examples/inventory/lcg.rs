//! The generator of Law's book, which its published figures depend on. A model of your own is
//! better served by the `Env`'s streams.

/// A multiplicative congruential generator, which counts its draws.
#[derive(Clone, Copy)]
pub struct Lcg {
    state: u64,
    pub draws: u32,
}

impl Lcg {
    /// The start of the book's first stream.
    pub const START: Self = Self {
        state: 1_973_272_912,
        draws: 0,
    };

    pub fn uniform(&mut self) -> f64 {
        self.draws += 1;
        self.state = self.state * 630_360_016 % ((1 << 31) - 1);
        (self.state >> 7 | 1) as f64 / f64::from(1 << 24)
    }

    pub fn exp(&mut self, mean: f64) -> f64 {
        -mean * self.uniform().ln()
    }
}
