//! Reads gamepads on a thread of their own, and passes their events to the `Collector`. All pads act as one.

use std::sync::mpsc::{Receiver, Sender, channel};

use gilrs::{Axis, EventType, Gilrs};

use super::collector::Collector;
use crate::input::{Button, Stick};
use crate::ui::{Gui, KeyPress};

/// The receiving end of the thread that reads the pads.
pub struct Pads {
    events: Receiver<EventType>,
}

impl Pads {
    /// Starts the thread, which also finds the pads.
    pub fn start() -> Self {
        let (sender, events) = channel();
        std::thread::spawn(move || forward_events(&sender));
        Self { events }
    }

    /// Passes on the events since the last call. Every program receives a pad's events, so they are dropped while the
    /// window does not have the focus.
    pub fn deliver(&self, collector: &mut Collector, gui: &mut Gui, has_focus: bool) {
        for event in self.events.try_iter() {
            if has_focus {
                handle_event(event, collector, gui);
            }
        }
    }
}

/// Sends each event of every pad, until the receiver is gone.
fn forward_events(sender: &Sender<EventType>) {
    // A system that offers no pads, such as a container, is nothing to warn about.
    let Ok(mut gilrs) = Gilrs::new() else { return };
    loop {
        let Some(event) = gilrs.next_event_blocking(None) else { continue };
        if sender.send(event.event).is_err() {
            return;
        }
    }
}

fn handle_event(event: EventType, collector: &mut Collector, gui: &mut Gui) {
    match event {
        EventType::ButtonPressed(pressed, _) => {
            if let Some(button) = pad_button(pressed) {
                collector.press_key(gui, button, KeyPress::default());
            }
        }
        EventType::ButtonReleased(released, _) => {
            if let Some(button) = pad_button(released) {
                collector.release(gui, button);
            }
        }
        EventType::AxisChanged(axis, value, _) => {
            if let Some(stick) = stick_axis(axis) {
                collector.move_stick(gui, stick, value);
            }
        }
        EventType::Disconnected => collector.release_all(gui, |button| button.name().starts_with("pad_")),
        _ => {}
    }
}

/// Returns the button that games know. The four face buttons are named by their position on an Xbox pad.
fn pad_button(button: gilrs::Button) -> Option<Button> {
    use gilrs::Button::*;
    let name = match button {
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
    };
    Button::named(name)
}

fn stick_axis(axis: Axis) -> Option<Stick> {
    match axis {
        Axis::LeftStickX => Some(Stick::LeftX),
        Axis::LeftStickY => Some(Stick::LeftY),
        Axis::RightStickX => Some(Stick::RightX),
        Axis::RightStickY => Some(Stick::RightY),
        _ => None,
    }
}
