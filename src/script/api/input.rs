//! `input`: what the keys, the pointer and the pad are doing in this tick.

use super::{Entry, describe};
use crate::base::Result;
use crate::script::host::Host;
use crate::script::raw::Stack;

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
pub const ENTRIES: &[Entry] = describe! {
    /// Whether a key, a mouse or pad button, or a name bound in `game.ron` is held.
    "input.down": "(name: string) -> boolean" = down, r#"local running = input.down("shift")"#;

    /// Whether the button went down in this tick.
    "input.pressed": "(name: string) -> boolean" = pressed,
        r#"if input.pressed("space") then entity.velocity = vec(0, 5, 0) end"#;

    /// Whether the button came up in this tick.
    "input.released": "(name: string) -> boolean" = released, r#"local let_go = input.released("mouse_left")"#;

    /// From -1 to 1, unsmoothed. "horizontal" and "vertical" are WASD, the arrows and the left stick;
    /// "look_horizontal" and "look_vertical" are the right stick. Right and up are positive.
    "input.axis": "(name: string) -> number" = axis, r#"entity:move(vec(input.axis("horizontal"), 0, 0) * 0.1)"#;

    /// Where the pointer is: x and y from 0 to 1, from the top left.
    "input.pointer": "() -> (number, number)" = pointer, "local origin, direction = camera.ray(input.pointer())";

    /// How far the pointer moved in this tick: x and y, in the units of `input.pointer`. While it is locked, the screen
    /// counts as 720 pixels high at any size.
    "input.pointer_delta": "() -> (number, number)" = pointer_delta, "local dx, dy = input.pointer_delta()";

    /// Hides the pointer and holds it in the middle, for mouse look. Loading a scene frees it.
    "input.lock_pointer": "(on: boolean) -> ()" = lock_pointer, "input.lock_pointer(true)";

    /// The notches that the wheel turned in this tick. Away from the user is positive.
    "input.wheel": "() -> number" = wheel, "local zoom = 1.1 ^ input.wheel()";

    /// Whether the pointer is over the UI.
    "input.over_ui": "() -> boolean" = over_ui, "local aiming = not input.over_ui()";
};

/// Reads argument 1 as the name of a button or a binding, and returns the buttons that it means, one bit for each.
fn button_set(host: &Host, stack: &Stack) -> Result<u128> {
    let bindings = &host.stage.manifest.input;
    bindings.bit_set(stack.text(1)?)
}

fn down(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let buttons = button_set(host, stack)?;
    stack.give(host.stage.input.down(buttons))
}

fn pressed(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let buttons = button_set(host, stack)?;
    stack.give(host.stage.input.pressed(buttons))
}

fn released(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let buttons = button_set(host, stack)?;
    stack.give(host.stage.input.released(buttons))
}

fn axis(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = stack.text(1)?;
    stack.give(host.stage.input.axis(name)?)
}

fn pointer(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let pointer = host.stage.input.pointer;
    stack.give(pointer.x)?;
    stack.give(pointer.y)
}

fn pointer_delta(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let delta = host.stage.input.pointer_delta;
    stack.give(delta.x)?;
    stack.give(delta.y)
}

fn lock_pointer(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.output.pointer_locked = stack.boolean(1)?;
    Ok(())
}

fn wheel(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.input.wheel)
}

fn over_ui(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.input.over_ui)
}
