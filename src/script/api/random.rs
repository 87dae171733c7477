use super::{Entry, describe, private};
use crate::base::{Diagnostic, Random, Result};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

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

pub const PRIVATE: &[Entry] = private! {
    /// The `math.random` that games see. It follows the run's seed.
    "math_random": "(low: number?, high: number?) -> number" = math_random;
    /// The `math.randomseed` that games see.
    "math_randomseed": "(seed: number) -> ()" = math_randomseed;
};

fn range(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.random.range(stack.number_within(1, -1e300, 1e300)?, stack.number_within(2, -1e300, 1e300)?))
}

fn between(host: &mut Host, stack: &Stack, low: i64, high: i64) -> Result<()> {
    if low > high {
        return Err(
            Diagnostic::new(format!("there is no whole number from {low} to {high}")).help("put the lower one first")
        );
    }
    stack.give((low + host.stage.random.below(high.abs_diff(low) + 1) as i64) as f64)
}

fn int(host: &mut Host, stack: &mut Stack) -> Result<()> {
    between(host, stack, stack.whole(1)?, stack.whole(2)?)
}

fn pick(host: &mut Host, stack: &mut Stack) -> Result<()> {
    match stack.length(stack.table(1)?) {
        0 => stack.push(Item::Nil),
        length => _ = stack.push_item(1, host.stage.random.below(length as u64) as usize + 1),
    }
    Ok(())
}

fn shuffle(host: &mut Host, stack: &mut Stack) -> Result<()> {
    for last in (2..=stack.length(stack.table(1)?)).rev() {
        let chosen = host.stage.random.below(last as u64) as usize + 1;
        stack.push_item(1, last);
        stack.push_item(1, chosen);
        stack.pop_into_item(1, last);
        stack.pop_into_item(1, chosen);
    }
    stack.push_copy(1);
    Ok(())
}

/// As in Lua 5.1, bounds that are not whole are cut short.
fn math_random(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let bound = |index| stack.number_within(index, -9e15, 9e15).map(|bound| bound as i64);
    match stack.arguments() {
        0 => stack.give(host.stage.random.unit()),
        1 => between(host, stack, 1, bound(1)?),
        _ => between(host, stack, bound(1)?, bound(2)?),
    }
}

/// The run's own seed is mixed in, so the old habit `math.randomseed(os.time())` still gives each run its own numbers.
fn math_randomseed(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.random = Random::new(stack.number(1)?.to_bits() ^ host.stage.start.seed);
    Ok(())
}
