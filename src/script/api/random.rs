//! `random`, and the replacements for `math.random` and `math.randomseed`.
//!
//! All of them use the stage's one generator. A replay depends on how many numbers each call draws, and in what order.

use super::{Entry, describe, private};
use crate::base::{Diagnostic, Random, Result};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
pub const ENTRIES: &[Entry] = describe! {
    /// A number between two others. It follows the run's seed, as `math.random` does.
    "random.range": "(low: number, high: number) -> number" = range, "local x = random.range(-4, 4)";
    /// A whole number. Both ends are possible.
    "random.int": "(low: number, high: number) -> number" = int, "local roll = random.int(1, 6)";
    /// One item of a list, or nil if it is empty.
    "random.pick": "<T>(list: { T }) -> T" = pick, r#"entity.color = random.pick({ "red", "green", "blue" })"#;
    /// Shuffles a list in place, and returns it.
    "random.shuffle": "<T>(list: { T }) -> { T }" = shuffle, "local lanes = random.shuffle({ 1, 2, 3, 4 })";
};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// The `math.random` that games see. It follows the run's seed.
    "math_random": "(low: number?, high: number?) -> number" = math_random;
    /// The `math.randomseed` that games see.
    "math_randomseed": "(seed: number) -> ()" = math_randomseed;
};

/// The largest magnitude of a bound of `random.range`. The distance between two such bounds is still finite.
const MAX_RANGE_BOUND: f64 = 1e300;

/// The largest magnitude of a bound of `math.random`. A Lua number holds every whole number up to it.
const MAX_WHOLE_BOUND: f64 = 9e15;

fn range(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let low = stack.number_within(1, -MAX_RANGE_BOUND, MAX_RANGE_BOUND)?;
    let high = stack.number_within(2, -MAX_RANGE_BOUND, MAX_RANGE_BOUND)?;
    stack.give(host.stage.random.range(low, high))
}

fn int(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let low = stack.integer(1)?;
    let high = stack.integer(2)?;
    stack.give(draw_whole(&mut host.stage.random, low, high)?)
}

fn pick(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let list = stack.table(1)?;
    let length = stack.length(list);
    if length == 0 {
        return stack.give(Item::Nil);
    }

    stack.push_item(list, draw_position(&mut host.stage.random, length));
    Ok(())
}

/// Shuffles by the Fisher-Yates method.
fn shuffle(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let list = stack.table(1)?;
    for last in (2..=stack.length(list)).rev() {
        let chosen = draw_position(&mut host.stage.random, last);

        // The two items come off the stack in the opposite order, which swaps them.
        stack.push_item(list, last);
        stack.push_item(list, chosen);
        stack.pop_into_item(list, last);
        stack.pop_into_item(list, chosen);
    }
    stack.push_copy(list);
    Ok(())
}

fn math_random(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let random = &mut host.stage.random;
    let number = match stack.argument_count() {
        0 => random.unit(),
        1 => draw_whole(random, 1, truncated_bound(stack, 1)?)?,
        _ => draw_whole(random, truncated_bound(stack, 1)?, truncated_bound(stack, 2)?)?,
    };
    stack.give(number)
}

/// Reads a bound of `math.random`. As in Lua 5.1, it drops any fraction.
fn truncated_bound(stack: &Stack, index: usize) -> Result<i64> {
    Ok(stack.number_within(index, -MAX_WHOLE_BOUND, MAX_WHOLE_BOUND)? as i64)
}

fn math_randomseed(host: &mut Host, stack: &mut Stack) -> Result<()> {
    // The run's own seed is mixed in, so the old habit `math.randomseed(os.time())` still gives each run its own
    // numbers.
    let seed = stack.number(1)?.to_bits() ^ host.stage.start.seed;
    host.stage.random = Random::new(seed);
    Ok(())
}

/// Draws a whole number from `low` to `high`, both included.
fn draw_whole(random: &mut Random, low: i64, high: i64) -> Result<f64> {
    if low > high {
        let problem = Diagnostic::new(format!("there is no whole number from {low} to {high}"));
        return Err(problem.help("put the lower one first"));
    }
    let choices = high.abs_diff(low) + 1;
    let drawn = low + random.below(choices) as i64;
    Ok(drawn as f64)
}

/// Draws a position in a list, from 1 to `length`.
fn draw_position(random: &mut Random, length: usize) -> usize {
    random.below(length as u64) as usize + 1
}
