use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Button, Event, Stick};
use crate::base::{Diagnostic, Result, advice};

/// The devices as the present tick sees them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputState {
    held: u128,
    pressed: u128,
    released: u128,
    sticks: [f32; 4],
    pub pointer: Vec2,
    pub pointer_delta: Vec2,
    pub wheel: f32,
    pub over_ui: bool,
    pub aspect: f32,
}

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
    pub fn begin_tick(&mut self, events: &[Event]) {
        (self.pressed, self.released, self.pointer_delta, self.wheel) = (0, 0, Vec2::ZERO, 0.0);
        for event in events {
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
                Event::Pointer(at) if at.is_finite() => self.pointer = at,
                Event::PointerDelta(delta) if delta.is_finite() => self.pointer_delta += delta,
                Event::Wheel(notches) if notches.is_finite() => self.wheel += notches,
                Event::OverUi(over) => self.over_ui = over,
                Event::Aspect(aspect) if aspect.is_normal() => self.aspect = aspect.abs(),
                _ => {}
            }
        }
    }

    /// Whether its numbers are ones that events could have made.
    pub fn is_sound(&self) -> bool {
        let numbers = [self.pointer.x, self.pointer.y, self.pointer_delta.x, self.pointer_delta.y, self.wheel];
        self.aspect.is_normal() && numbers.iter().chain(&self.sticks).all(|number| number.is_finite())
    }

    /// The events that bring a game that holds this state to `devices`.
    pub fn events_to_reach(&self, devices: &Self) -> Vec<Event> {
        let buttons = Button::NAMES.iter().filter_map(|name| Button::named(name));
        let differing = buttons.filter(|button| (self.held ^ devices.held) & button.bit() != 0);
        let sticks = [Stick::LeftX, Stick::LeftY, Stick::RightX, Stick::RightY];
        differing
            .map(|button| Event::Button(button, devices.held & button.bit() != 0))
            .chain(sticks.map(|stick| Event::Stick(stick, devices.sticks[stick as usize])))
            .chain([Event::Pointer(devices.pointer), Event::OverUi(devices.over_ui), Event::Aspect(devices.aspect)])
            .collect()
    }

    /// A tap that began and ended before this tick counts as down for it.
    pub fn down(&self, buttons: u128) -> bool {
        (self.held | self.pressed) & buttons != 0
    }

    pub fn pressed(&self, buttons: u128) -> bool {
        self.pressed & buttons != 0
    }

    pub fn released(&self, buttons: u128) -> bool {
        self.released & buttons != 0
    }

    pub fn axis(&self, name: &str) -> Result<f32> {
        const AXES: [&str; 4] = ["horizontal", "vertical", "look_horizontal", "look_vertical"];
        let (stick, less, more): (_, &[&str], &[&str]) = match name {
            "horizontal" => (Stick::LeftX, &["a", "left", "pad_left"], &["d", "right", "pad_right"]),
            "vertical" => (Stick::LeftY, &["s", "down", "pad_down"], &["w", "up", "pad_up"]),
            "look_horizontal" => (Stick::RightX, &[], &[]),
            "look_vertical" => (Stick::RightY, &[], &[]),
            _ => return Err(Diagnostic::new(format!("unknown axis {name:?}")).help(advice(name, AXES))),
        };
        let keys = f32::from(self.down(set_of(more))) - f32::from(self.down(set_of(less)));
        Ok((keys + self.sticks[stick as usize]).clamp(-1.0, 1.0))
    }
}

fn set_of(names: &[&str]) -> u128 {
    names.iter().filter_map(|name| Button::named(name)).fold(0, |set, button| set | button.bit())
}
