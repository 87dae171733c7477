//! The globals, and the modules `time` and `game`.

use glam::Vec3;

use super::{Entry, describe};
use crate::base::Result;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
pub const GLOBALS: &[Entry] = describe! {
    /// Makes a vector. Luau's `vector` library has `magnitude`, `normalize`, `dot`, `cross` and more.
    "vec": "(x: number, y: number, z: number?) -> vector" = vector, "local up = vec(0, 1, 0)";
    /// Writes a line to standard output. A table shows its contents, unless it has a `__tostring`.
    "print": "(...any) -> ()" = print => "(line: string) -> ()", r#"print("position", entity.position)"#;
};

pub const ENTRIES: &[Entry] = describe! {
    /// Seconds of game time since the scene began.
    "time.now": "() -> number" = now => "() -> number", "local bob = math.sin(time.now())";
    /// Ticks since the scene began, paused ones too. The first is 1, and `init` sees 0.
    "time.tick": "() -> number" = tick, "local blink = time.tick() % 60 < 30";
    /// What `dt` is multiplied by.
    "time.scale": "() -> number" = scale, "local paused = time.scale() == 0";
    /// Sets the number that `dt` is multiplied by, from the next tick. At 0 only `input`, `ui` and `time.tick` go on.
    /// Loading a scene resets it.
    "time.set_scale": "(scale: number) -> ()" = set_scale, "time.set_scale(0.5)";
    /// Closes the game at the end of this tick.
    "game.quit": "() -> ()" = quit, "if input.pressed(\"q\") then game.quit() end";
    /// The player's language, as a tag such as "en-GB" or "zh-CN".
    "game.locale": "() -> string" = locale, r#"local chinese = game.locale():sub(1, 2) == "zh""#;
    /// Asks for full screen, or for a window.
    "game.set_fullscreen": "(on: boolean) -> ()" = set_fullscreen, "game.set_fullscreen(false)";
    /// Whether the game last asked for full screen.
    "game.fullscreen": "() -> boolean" = fullscreen, "local on = game.fullscreen()";
    /// Opens the runtime's screen that lists, orders and switches the player's mods.
    "game.show_mods": "() -> ()" = show_mods, "if input.pressed(\"m\") then game.show_mods() end";
};

/// The highest scale that `time.set_scale` accepts.
const MAX_TIME_SCALE: f64 = 1000.0;

/// The global `vec`. With no arguments it returns the zero vector. Otherwise only z may be left out.
fn vector(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let part = |index| match stack.argument(index) {
        Item::Number(number) => Ok(number as f32),
        Item::Nil if index == 3 || stack.argument_count() == 0 => Ok(0.0),
        _ => Err(stack.argument_error(index, "a number")),
    };
    stack.give(Vec3::new(part(1)?, part(2)?, part(3)?))
}

/// Takes one line, which the kernel has made from all the arguments of the call.
fn print(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Item::Text(line) = stack.argument(1) else { return Err(stack.argument_error(1, "a string")) };
    host.stage.output.print(&String::from_utf8_lossy(line))
}

fn now(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.clock.now())
}

fn tick(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.clock.tick)
}

fn scale(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.clock.scale)
}

fn set_scale(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.clock.scale = stack.number_within(1, 0.0, MAX_TIME_SCALE)?;
    Ok(())
}

fn quit(host: &mut Host, _: &mut Stack) -> Result<()> {
    host.stage.output.quit = true;
    Ok(())
}

fn locale(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(&host.stage.start.locale)
}

fn set_fullscreen(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.output.fullscreen = stack.boolean(1)?;
    Ok(())
}

fn fullscreen(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.output.fullscreen)
}

fn show_mods(host: &mut Host, _: &mut Stack) -> Result<()> {
    host.stage.output.show_mods = true;
    Ok(())
}
