use rand::{Rng, SeedableRng, TryRng};
use rand_pcg::Pcg64Mcg;

/// Seeded random numbers. Replays depend on the sequence, so only the generator's raw output is used: `rand` does not
/// promise that its distributions stay the same between versions.
#[derive(Clone, Debug)]
pub struct Random(Pcg64Mcg);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// A seed from the system, short enough to type after `--seed`.
    pub fn fresh_seed() -> u64 {
        rand::rngs::SysRng.try_next_u32().map_or(0, u64::from)
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// From 0 up to, but never, 1.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn range(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// From 0 up to, but never, `count`.
    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(count)) >> 64) as u64
    }
}
