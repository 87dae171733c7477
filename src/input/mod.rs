//! Everything that reaches a game from outside: each tick's `Event`s, and the overlay's `Edit`s between ticks.
//!
//! Replays store these types by the position of each field and variant. Never reorder them, and add variants only at
//! the end.
//!
//! Points on the screen are in screen fractions: (0, 0) is the top left, and (1, 1) the bottom right.

mod authored;
mod bindings;
mod button;
mod state;

pub use authored::{Address, AddressStep, EditAction, Sibling, Target};
pub use bindings::Bindings;
pub use button::Button;
use glam::Vec2;
use serde::{Deserialize, Serialize};
pub use state::InputState;

/// The events since the last tick, in order. A tap within one frame is two `Button` events: down, and then up.
pub type TickInput = Vec<Event>;

/// One change in the input devices or the window, or one use of the game's UI.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// A button went down (`true`) or up (`false`).
    Button(Button, bool),
    /// A stick's axis has a new value from -1 to 1, with the dead zone already removed. Right and up are positive.
    Stick(Stick, f32),
    /// The pointer is at this point on the screen.
    Pointer(Vec2),
    /// The mouse moved this far, in screen fractions. It is reported even while the pointer is locked.
    PointerDelta(Vec2),
    /// The wheel turned this many notches. Away from the user is positive.
    Wheel(f32),
    /// The pointer moved onto the UI (`true`) or off it (`false`).
    OverUi(bool),
    /// The screen has a new ratio of width to height.
    Aspect(f32),
    /// The player clicked on the world, and not on the UI. A `Button` event is sent for the press as well.
    Click(Click),
    /// The player used a widget that an earlier tick added.
    Widget { id: String, change: WidgetChange },
}

/// One axis of one of a gamepad's two sticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stick {
    LeftX,
    LeftY,
    RightX,
    RightY,
}

/// A click, with enough about the frame on screen to find what the player saw under the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Click {
    pub button: Button,
    /// The point on the screen.
    pub at: Vec2,
    /// The screen's width divided by its height.
    pub aspect: f32,
    /// The moment that the frame showed: 0 is the start of the last tick, and 1 is its end.
    pub blend: f32,
}

/// What the player did to a widget.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WidgetChange {
    /// A button was pressed.
    Pressed,
    /// A checkbox has this new state.
    Checked(bool),
    /// A slider has this new value.
    Number(f64),
    /// A text field has these new contents.
    Text(String),
    /// Enter was pressed in a text field.
    Submitted,
}

/// A change that the overlay makes to the game between two ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// Runs Lua that was typed into the console.
    Console(String),
    /// Applies an edit from the level editor. `serial` numbers the edits that can be saved to the scene's files, from
    /// 1. It is 0 for a temporary edit, which is never saved.
    Author { serial: u64, target: Target, action: EditAction },
}

impl Edit {
    /// Returns the serial of an edit from the level editor.
    pub fn serial(&self) -> Option<u64> {
        if let Self::Author { serial, .. } = self { Some(*serial) } else { None }
    }
}
