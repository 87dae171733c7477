//! `pow`, `exp` and `log` for scripts. They use only exact operations, so every system gets the same bits.
//!
//! The `libm` crate does too, but its `pow` takes three times as long as a modern C library's. These use the usual
//! method of such libraries: a table gives the answer for a nearby argument, and a short series corrects that. Unusual
//! arguments still go to `libm`. The error is under one unit in the last place, and nearly always about half of one.

/// The number of entries in each table.
const STEPS: usize = 128;
/// The bits of an `f64`'s fraction that lie below those that choose a step.
const BITS_BELOW_STEP: u32 = 45;
const FRACTION_BITS: u32 = 52;

/// The greatest logarithm of a result that is computed here. Beyond it, the errors of `pow` would grow too large.
const GREATEST_LOG: f64 = 64.0;

/// A number with more precision than an `f64` has, as the sum of two.
#[derive(Clone, Copy)]
struct Sum {
    high: f64,
    low: f64,
}

pub fn pow(base: f64, exponent: f64) -> f64 {
    if !is_usual(base) {
        return libm::pow(base, exponent);
    }

    // The product of two halves is exact.
    let log = precise_log(base);
    let log_half = upper_half(log.high);
    let exponent_half = upper_half(exponent);
    let high = exponent_half * log_half;
    let low = (exponent - exponent_half) * log_half + exponent * (log.high - log_half + log.low);
    // An exponent that is not finite makes `low` NaN.
    if high.abs() + low.abs() < GREATEST_LOG { exp_of_sum(Sum { high, low }) } else { libm::pow(base, exponent) }
}

pub fn exp(x: f64) -> f64 {
    if x.abs() < GREATEST_LOG { exp_of_sum(Sum { high: x, low: 0.0 }) } else { libm::exp(x) }
}

pub fn log(x: f64) -> f64 {
    if is_usual(x) { precise_log(x).high } else { libm::log(x) }
}

fn is_usual(x: f64) -> bool {
    (f64::MIN_POSITIVE..f64::INFINITY).contains(&x)
}

/// Keeps the first 26 significant bits.
fn upper_half(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & (u64::MAX << 27))
}

/// Adds without rounding. `larger` is zero, or at least as large as `smaller`.
fn exact_sum(larger: f64, smaller: f64) -> Sum {
    let high = larger + smaller;
    Sum { high, low: larger - high + smaller }
}

/// Writes `x` as 2^`twos` × `z`, with `z` from about 0.75 to 1.5. Then `z` × `inverse` is 1 + `r`, for a small `r`.
#[inline(always)]
fn precise_log(x: f64) -> Sum {
    const HALF_A_STEP: u64 = 1 << (BITS_BELOW_STEP - 1);
    let from_first_step = x.to_bits().wrapping_sub(FIRST_STEP - HALF_A_STEP);
    let twos = from_first_step as i64 >> FRACTION_BITS;
    let z = f64::from_bits(x.to_bits().wrapping_sub((twos << FRACTION_BITS) as u64));
    let LogStep { inverse, log } = LOG_STEPS[(from_first_step >> BITS_BELOW_STEP) as usize % STEPS];

    // `inverse` has ten bits, so both products are exact.
    let z_half = upper_half(z);
    let Sum { high: r, low: rest_of_r } = exact_sum(z_half * inverse - 1.0, (z - z_half) * inverse);

    // This is the series for log(1 + r), after its first term.
    let r2 = r * r;
    let late_terms = (-1.0 / 6.0 + r * (1.0 / 7.0)) - r2 * (1.0 / 8.0);
    let series = r2 * ((-0.5 + r * (1.0 / 3.0)) + r2 * ((-0.25 + r * 0.2) + r2 * late_terms));

    let twos = twos as f64;
    let leading = exact_sum(twos * LOG_OF_2.high + log.high, r);
    exact_sum(leading.high, (twos * LOG_OF_2.low + log.low) + (leading.low + rest_of_r) + series)
}

/// Writes `x` as a whole number of steps of log(2) / `STEPS`, and a small `r`.
#[inline(always)]
fn exp_of_sum(x: Sum) -> f64 {
    // Adding this rounds a number to a whole one, which is then in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    const STEP: Sum = Sum { high: LOG_OF_2.high / STEPS as f64, low: LOG_OF_2.low / STEPS as f64 };

    let rounded = x.high * (STEPS as f64 / std::f64::consts::LN_2) + ROUNDER;
    let steps = rounded - ROUNDER;
    let r = (x.high - steps * STEP.high) - steps * STEP.low + x.low;

    // This is the series for exp(r), after its first term.
    let r2 = r * r;
    let series = r + r2 * ((0.5 + r * (1.0 / 6.0)) + r2 * (1.0 / 24.0 + r * (1.0 / 120.0)));

    let steps = rounded.to_bits() as i32;
    let power = POWERS_OF_2[steps as usize % STEPS];
    let twos = i64::from(steps.div_euclid(STEPS as i32));
    let scale = f64::from_bits(1.0_f64.to_bits().wrapping_add_signed(twos << FRACTION_BITS));
    (power.high + (power.low + power.high * series)) * scale
}

// The tables are computed by the compiler, in whole numbers that count units of 2^-96.

const ONE: i128 = 1 << 96;
/// The bits of the middle of the first step of logarithms. The middle of a later step is exactly 1.
const FIRST_STEP: u64 = 0.75_f64.to_bits();
/// The high part of a logarithm is a multiple of 2^-38, so that its product with a count of steps or twos is exact.
const BITS_BELOW_HIGH_LOG: u32 = 96 - 38;

#[derive(Clone, Copy)]
struct LogStep {
    /// About 1 divided by the step's middle.
    inverse: f64,
    /// The logarithm of 1 / `inverse`.
    log: Sum,
}

const LOG_OF_2: Sum = split(fixed_log(2, 1), BITS_BELOW_HIGH_LOG);

static LOG_STEPS: [LogStep; STEPS] = {
    const DENOMINATOR: i128 = 512;
    let mut steps = [LogStep { inverse: 0.0, log: LOG_OF_2 }; STEPS];
    let mut index = 0;
    while index < STEPS {
        let middle = f64::from_bits(FIRST_STEP + ((index as u64) << BITS_BELOW_STEP));
        let numerator = (DENOMINATOR as f64 / middle + 0.5) as i128;
        let log = split(fixed_log(DENOMINATOR, numerator), BITS_BELOW_HIGH_LOG);
        steps[index] = LogStep { inverse: numerator as f64 / DENOMINATOR as f64, log };
        index += 1;
    }
    steps
};

/// 2 to the power of each `index` / `STEPS`.
static POWERS_OF_2: [Sum; STEPS] = {
    let mut powers = [LOG_OF_2; STEPS];
    let mut index = 0;
    while index < STEPS {
        let log = fixed_log(2, 1) * index as i128 / STEPS as i128;
        powers[index] = split(fixed_exp(log), 96 - FRACTION_BITS);
        index += 1;
    }
    powers
};

/// Returns the logarithm of a fraction, by the series for 2 atanh(`difference` / `total`).
const fn fixed_log(numerator: i128, denominator: i128) -> i128 {
    let difference = numerator - denominator;
    let total = numerator + denominator;
    let mut power = 2 * ONE * difference / total;
    let mut sum = 0;
    let mut exponent = 1;
    while power != 0 {
        sum += power / exponent;
        power = power * (difference * difference) / (total * total);
        exponent += 2;
    }
    sum
}

/// Returns e to the power of a number from 0 to 1, by its series.
const fn fixed_exp(x: i128) -> i128 {
    let mut term = ONE;
    let mut sum = 0;
    let mut count = 0;
    while term != 0 {
        sum += term;
        count += 1;
        term = fixed_product(term, x) / count;
    }
    sum
}

/// Multiplies two numbers from 0 to 1 by their halves, as the whole product would not fit.
const fn fixed_product(one: i128, other: i128) -> i128 {
    const HALF: i128 = 1 << 48;
    let crossed = (one / HALF) * (other % HALF) + (one % HALF) * (other / HALF);
    (one / HALF) * (other / HALF) + crossed / HALF
}

/// Converts a number to a sum whose low part has this many of its lowest bits.
const fn split(x: i128, low_bits: u32) -> Sum {
    let high = x >> low_bits << low_bits;
    Sum { high: high as f64 / ONE as f64, low: (x - high) as f64 / ONE as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    /// Returns how many `f64`s lie between two, counting one end.
    fn distance(one: f64, other: f64) -> u64 {
        if one.is_nan() && other.is_nan() { 0 } else { one.to_bits().abs_diff(other.to_bits()) }
    }

    /// The system's functions are the oracle. Where they round nearly every result correctly, so must these.
    #[test]
    #[expect(clippy::disallowed_methods, reason = "the test needs an implementation that shares nothing with this")]
    fn results_are_those_of_the_system_or_their_neighbours() {
        const ROUNDS: u64 = 200_000;
        let mut random = Random::new(1);
        let mut differing = 0;
        for round in 0..ROUNDS {
            let (x, y) = match round % 4 {
                0 => (random.range(0.0, 100.0), random.range(-20.0, 20.0)),
                1 => (random.range(0.98, 1.02), random.range(-3000.0, 3000.0)),
                2 => (f64::from_bits(random.bits()), random.range(-0.2, 0.2)),
                _ => (random.range(0.0, 2.0), random.range(-2.0, 2.0)),
            };
            for (own, system) in [(pow(x, y), x.powf(y)), (exp(y), y.exp()), (log(x), x.ln())] {
                assert!(distance(own, system) <= 1, "{own} for {system}, from {x} and {y}");
                differing += distance(own, system);
            }
        }
        assert!(differing < ROUNDS / 20, "{differing}");
    }

    #[test]
    fn a_result_that_a_number_can_hold_is_exact() {
        for base in 1..200_u64 {
            for (exponent, power) in (0..).map_while(|n| Some((n, base.checked_pow(n)?))).take(60) {
                if power < 1 << 53 {
                    assert_eq!(pow(base as f64, exponent.into()), power as f64);
                }
            }
            assert_eq!(pow((base * base) as f64, 1.5), (base * base * base) as f64);
            assert_eq!(pow(2.0, -(base as f64)) * pow(2.0, base as f64), 1.0);
        }
        assert_eq!((exp(0.0), log(1.0).to_bits()), (1.0, 0));
    }

    #[test]
    fn unusual_arguments_give_what_the_standard_says() {
        let unusual = [0.0, -0.0, 1.0, -1.0, -2.0, 0.5, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        for x in unusual {
            for y in unusual {
                assert!(distance(pow(x, y), libm::pow(x, y)) <= 1, "{x} and {y}");
            }
            assert!(distance(exp(x), libm::exp(x)) <= 1 && distance(log(x), libm::log(x)) <= 1, "{x}");
        }
    }
}
