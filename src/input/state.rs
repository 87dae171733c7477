use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Button, Event, Stick};
use crate::base::{Diagnostic, Name, Result, advice};
use crate::data::{Entry, Field, Node, Reader, RecordInfo, Value};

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
        let (pointer, pointer_delta, aspect) = (Vec2::splat(0.5), Vec2::ZERO, 16.0 / 9.0);
        Self {
            held: 0,
            pressed: 0,
            released: 0,
            sticks: [0.0; 4],
            pointer,
            pointer_delta,
            wheel: 0.0,
            over_ui: false,
            aspect,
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

/// A game's own names for sets of buttons.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings(BTreeMap<Name, Vec<Button>>);

const EITHER_SIDE: [(&str, [&str; 2]); 3] = [
    ("shift", ["left_shift", "right_shift"]),
    ("ctrl", ["left_ctrl", "right_ctrl"]),
    ("alt", ["left_alt", "right_alt"]),
];

impl Bindings {
    /// The buttons behind a bound name or a key's name.
    pub fn buttons(&self, name: &str) -> Result<Vec<Button>> {
        let either = || EITHER_SIDE.iter().find(|(known, _)| *known == name).map(|(_, sides)| sides.map(Button::named));
        let found = self.0.get(name).cloned().or_else(|| Some(vec![Button::named(name)?]));
        found.or_else(|| either()?.into_iter().collect()).ok_or_else(|| {
            let known = self.0.keys().map(Name::as_str).chain(Button::NAMES.iter().copied());
            Diagnostic::new(format!("{name:?} is neither a key nor a name bound in game.ron")).help(advice(name, known))
        })
    }

    /// The same, as the set that `InputState` takes.
    pub fn set(&self, name: &str) -> Result<u128> {
        let bits = |buttons: &[Button]| buttons.iter().fold(0, |set, button| set | button.bit());
        match self.0.get(name).map(|bound| bits(bound)).or_else(|| Some(Button::named(name)?.bit())) {
            Some(set) => Ok(set),
            None => Ok(bits(&self.buttons(name)?)),
        }
    }
}

impl Field for Bindings {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        for entry in node.entries()? {
            let mut buttons = Vec::new();
            for item in entry.value.items().map_err(|problem| problem.help("list the keys, as in [\"space\"]"))? {
                match item.text().and_then(|name| Self::default().buttons(name)) {
                    Ok(named) => buttons.extend(named),
                    Err(problem) => reader.note(entry.name(), problem.at(&item.place)),
                }
            }
            self.0.insert(entry.key.text()?.clone(), buttons);
        }
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Map(self.0.iter().map(|(name, buttons)| Entry::new(name, buttons.write())).collect())
    }

    fn luau(_: &mut Vec<RecordInfo>) -> String {
        "{ [string]: { string } }".into()
    }
}
