//! The seeded random number generator behind scripts' random numbers and particles.

use rand::{Rng, SeedableRng, TryRng};
use rand_pcg::Pcg64Mcg;

/// A generator whose sequence depends only on its seed.
///
/// Stored replays depend on that sequence, so only the generator's raw output is used: `rand` does not promise that
/// its distributions stay the same between versions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random(Pcg64Mcg);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// Asks the operating system for a seed, or returns 0 if that fails. The seed has 32 bits, so that it is short
    /// enough to type after `--seed`.
    pub fn fresh_seed() -> u64 {
        rand::rngs::SysRng.try_next_u32().map_or(0, u64::from)
    }

    /// Returns 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Returns a number that is at least 0 and less than 1.
    pub fn unit(&mut self) -> f64 {
        // Only as many bits are kept as an `f64` holds exactly, so the result never rounds up to 1.
        const PRECISION: u32 = f64::MANTISSA_DIGITS;
        let numerator = self.bits() >> (u64::BITS - PRECISION);
        numerator as f64 / (1u64 << PRECISION) as f64
    }

    /// Returns a number between `low` and `high`.
    pub fn range(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// Returns a whole number that is at least 0 and less than `count`.
    pub fn below(&mut self, count: u64) -> u64 {
        // This reads the bits as a fraction of 2^64, multiplies that by `count`, and keeps the whole part.
        let product = u128::from(self.bits()) * u128::from(count);
        (product >> u64::BITS) as u64
    }
}
