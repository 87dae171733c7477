//! Gamepads. They are found and read on a thread of their own, and all of them act as one.

use std::sync::mpsc::{Receiver, channel};

use gilrs::{Axis, EventType, Gilrs};

use super::collector::Collector;
use crate::input::{Button, Stick};
use crate::ui::{Gui, Stroke};

pub struct Pads(Receiver<EventType>);

impl Pads {
    pub fn start() -> Self {
        let (sender, events) = channel();
        std::thread::spawn(move || {
            // A system that offers no pads, such as a container, is nothing to warn about.
            let Ok(mut pads) = Gilrs::new() else { return };
            while pads.next_event_blocking(None).is_none_or(|event| sender.send(event.event).is_ok()) {}
        });
        Self(events)
    }

    /// A pad is heard by every program, so it counts only while the window has the focus.
    pub fn deliver(&self, collector: &mut Collector, gui: &mut Gui, has_focus: bool) {
        for event in self.0.try_iter().filter(|_| has_focus) {
            apply(event, collector, gui);
        }
    }
}

fn apply(event: EventType, collector: &mut Collector, gui: &mut Gui) -> Option<()> {
    match event {
        EventType::ButtonPressed(pressed, _) => collector.press_key(gui, button(pressed)?, Stroke::default()),
        EventType::ButtonReleased(released, _) => collector.release(gui, button(released)?),
        EventType::AxisChanged(axis, value, _) => collector.move_stick(gui, stick(axis)?, value),
        EventType::Disconnected => collector.release_all(gui, |button| button.name().starts_with("pad_")),
        _ => {}
    }
    Some(())
}

fn button(button: gilrs::Button) -> Option<Button> {
    use gilrs::Button::*;
    Button::named(match button {
        South => "pad_a",
        East => "pad_b",
        West => "pad_x",
        North => "pad_y",
        DPadUp => "pad_up",
        DPadDown => "pad_down",
        DPadLeft => "pad_left",
        DPadRight => "pad_right",
        Start => "pad_start",
        Select => "pad_select",
        LeftTrigger => "pad_left_bumper",
        RightTrigger => "pad_right_bumper",
        LeftTrigger2 => "pad_left_trigger",
        RightTrigger2 => "pad_right_trigger",
        LeftThumb => "pad_left_stick",
        RightThumb => "pad_right_stick",
        _ => return None,
    })
}

fn stick(axis: Axis) -> Option<Stick> {
    match axis {
        Axis::LeftStickX => Some(Stick::LeftX),
        Axis::LeftStickY => Some(Stick::LeftY),
        Axis::RightStickX => Some(Stick::RightX),
        Axis::RightStickY => Some(Stick::RightY),
        _ => None,
    }
}
