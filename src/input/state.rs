//! Accumulates input events into the state that scripts poll, such as which keys are down.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Button, Event, Stick};
use crate::base::{Diagnostic, Result, advice, impl_state_by_copy};

/// The state of the input devices during the current tick.
///
/// A set of buttons is a `u128` with one bit for each. `Bindings::bit_set` makes one from a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputState {
    /// The buttons that are down after this tick's events.
    held: u128,
    /// The buttons that went down in this tick.
    pressed: u128,
    /// The buttons that went up in this tick.
    released: u128,
    /// The value of each `Stick`, from -1 to 1.
    sticks: [f32; 4],
    /// The pointer's position in screen fractions.
    pub pointer: Vec2,
    /// How far the mouse moved in this tick, in screen fractions.
    pub pointer_delta: Vec2,
    /// How many notches the wheel turned in this tick.
    pub wheel: f32,
    /// Whether the pointer is over the UI.
    pub over_ui: bool,
    /// The screen's width divided by its height.
    pub aspect: f32,
}

impl_state_by_copy!(InputState);

/// A value from -1 to 1 that scripts read by name. It is the sum of a stick and of some buttons.
struct Axis {
    name: &'static str,
    stick: Stick,
    /// The names of the buttons that push it to -1.
    negative: &'static [&'static str],
    /// The names of the buttons that push it to 1.
    positive: &'static [&'static str],
}

const AXES: &[Axis] = &[
    Axis {
        name: "horizontal",
        stick: Stick::LeftX,
        negative: &["a", "left", "pad_left"],
        positive: &["d", "right", "pad_right"],
    },
    Axis {
        name: "vertical",
        stick: Stick::LeftY,
        negative: &["s", "down", "pad_down"],
        positive: &["w", "up", "pad_up"],
    },
    Axis { name: "look_horizontal", stick: Stick::RightX, negative: &[], positive: &[] },
    Axis { name: "look_vertical", stick: Stick::RightY, negative: &[], positive: &[] },
];

impl Default for InputState {
    fn default() -> Self {
        Self {
            held: 0,
            pressed: 0,
            released: 0,
            sticks: [0.0; 4],
            pointer: Vec2::splat(0.5),
            pointer_delta: Vec2::ZERO,
            wheel: 0.0,
            over_ui: false,
            aspect: 16.0 / 9.0,
        }
    }
}

impl InputState {
    /// Clears what lasts for only one tick, and then applies the new tick's events.
    pub fn begin_tick(&mut self, events: &[Event]) {
        self.pressed = 0;
        self.released = 0;
        self.pointer_delta = Vec2::ZERO;
        self.wheel = 0.0;

        for event in events {
            self.apply(event);
        }
    }

    fn apply(&mut self, event: &Event) {
        match *event {
            Event::Button(button, true) => {
                self.pressed |= button.bit() & !self.held;
                self.held |= button.bit();
            }
            Event::Button(button, false) => {
                self.released |= button.bit() & self.held;
                self.held &= !button.bit();
            }
            Event::Stick(stick, value) if value.is_finite() => self.sticks[stick as usize] = value.clamp(-1.0, 1.0),
            Event::Pointer(position) if position.is_finite() => self.pointer = position,
            Event::PointerDelta(delta) if delta.is_finite() => self.pointer_delta += delta,
            Event::Wheel(notches) if notches.is_finite() => self.wheel += notches,
            Event::OverUi(over_ui) => self.over_ui = over_ui,
            Event::Aspect(aspect) if aspect.is_normal() => self.aspect = aspect.abs(),
            // These have an invalid number, which a replay from elsewhere may hold, and are ignored.
            Event::Stick(..) | Event::Pointer(_) | Event::PointerDelta(_) | Event::Wheel(_) | Event::Aspect(_) => {}
            // The stage handles these.
            Event::Click(_) | Event::Widget { .. } => {}
        }
    }

    /// Returns whether all its numbers are valid. Check this of a state that was read from a file.
    pub fn is_valid(&self) -> bool {
        self.aspect.is_normal()
            && self.pointer.is_finite()
            && self.pointer_delta.is_finite()
            && self.wheel.is_finite()
            && self.sticks.iter().all(|value| value.is_finite())
    }

    /// Returns the events that would turn this state into `target`. After a rewind, the game's state may differ from
    /// that of the real devices, and these events make the two agree.
    pub fn events_to_reach(&self, target: &Self) -> Vec<Event> {
        let mut events = Vec::new();
        for button in buttons_named(Button::NAMES) {
            if self.is_held(button) != target.is_held(button) {
                events.push(Event::Button(button, target.is_held(button)));
            }
        }
        for stick in [Stick::LeftX, Stick::LeftY, Stick::RightX, Stick::RightY] {
            events.push(Event::Stick(stick, target.sticks[stick as usize]));
        }
        events.push(Event::Pointer(target.pointer));
        events.push(Event::OverUi(target.over_ui));
        events.push(Event::Aspect(target.aspect));
        events
    }

    fn is_held(&self, button: Button) -> bool {
        self.held & button.bit() != 0
    }

    /// Returns whether any of the buttons is down. A tap too short to span a tick counts as down for one tick.
    pub fn down(&self, buttons: u128) -> bool {
        (self.held | self.pressed) & buttons != 0
    }

    /// Returns whether any of the buttons went down in this tick.
    pub fn pressed(&self, buttons: u128) -> bool {
        self.pressed & buttons != 0
    }

    /// Returns whether any of the buttons went up in this tick.
    pub fn released(&self, buttons: u128) -> bool {
        self.released & buttons != 0
    }

    /// Returns the value of a named axis, from -1 to 1.
    pub fn axis(&self, name: &str) -> Result<f32> {
        let Some(axis) = AXES.iter().find(|axis| axis.name == name) else {
            let known_names = AXES.iter().map(|axis| axis.name);
            return Err(Diagnostic::new(format!("unknown axis {name:?}")).help(advice(name, known_names)));
        };

        let mut from_buttons = 0.0;
        if self.down(Button::bit_set(buttons_named(axis.positive))) {
            from_buttons += 1.0;
        }
        if self.down(Button::bit_set(buttons_named(axis.negative))) {
            from_buttons -= 1.0;
        }
        let from_stick = self.sticks[axis.stick as usize];
        Ok((from_buttons + from_stick).clamp(-1.0, 1.0))
    }
}

fn buttons_named(names: &[&str]) -> impl Iterator<Item = Button> {
    names.iter().filter_map(|name| Button::named(name))
}
