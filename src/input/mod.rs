//! All that reaches a game from outside, one tick at a time. Replays store these types: add variants at the end only.

mod authored;
mod bindings;
mod button;
mod state;

pub use authored::{Address, Deed, Sibling, Step, Target};
pub use bindings::Bindings;
pub use button::Button;
use glam::Vec2;
use serde::{Deserialize, Serialize};
pub use state::InputState;

/// What happened since the last tick, in order. A tap within one frame is a `Button` down and then up.
pub type TickInput = Vec<Event>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Button(Button, bool),
    /// From -1 to 1, past the dead zone. Right and up are positive.
    Stick(Stick, f32),
    /// In screen fractions, from the top left.
    Pointer(Vec2),
    /// Movement in screen fractions, reported whether or not the pointer is locked.
    PointerDelta(Vec2),
    /// In notches. Away from the user is positive.
    Wheel(f32),
    OverUi(bool),
    /// The screen's width over its height.
    Aspect(f32),
    /// A press on the world. It comes with a `Button` event of its own.
    Click(Click),
    /// A widget of an earlier frame was used.
    Widget {
        id: String,
        change: WidgetChange,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stick {
    LeftX,
    LeftY,
    RightX,
    RightY,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Click {
    pub button: Button,
    /// In screen fractions, from the top left.
    pub at: Vec2,
    pub aspect: f32,
    /// How far from the last tick but one to the last tick the drawn frame was, from 0 to 1.
    pub blend: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WidgetChange {
    Pressed,
    Checked(bool),
    Number(f64),
    Text(String),
    /// Enter was pressed in a text field.
    Submitted,
}

/// A change made between two ticks, from the overlay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// Lua typed into the console.
    Console(String),
    /// From the level editor. `serial` counts the edits that a save would hold, and is 0 for any other.
    Author { serial: u64, target: Target, deed: Deed },
}
