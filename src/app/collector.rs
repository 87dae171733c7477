//! Gathers what the devices do between two ticks into the next tick's input.
//!
//! The UI is offered each press first, and what it takes never reaches the game. Only changes become events, because
//! every event goes into the recording. Positions are in screen fractions, from 0 to 1 on each axis.

use glam::Vec2;

use super::clock::BLEND_AT_LAST_TICK;
use crate::input::{Button, Click, Event, InputState, Stick, TickInput};
use crate::ui::{Gui, KeyPress};

/// How far a stick must be pushed, from 0 to 1, to count as a press of the direction pad in the UI.
const STICK_PRESS_THRESHOLD: f32 = 0.6;
/// How long a direction on a pad is held before it starts to repeat in the UI.
const REPEAT_DELAY_TICKS: u32 = 24;
const REPEAT_INTERVAL_TICKS: u32 = 5;
/// Where the pointer counts as being while it is locked, or before it has first moved.
const SCREEN_CENTER: Vec2 = Vec2::splat(0.5);

/// The queue of input for the game. Report each device event to it, and call `take` once a tick.
pub struct Collector {
    queue: Vec<Event>,
    /// The buttons that the game has been told are down.
    held: Vec<Button>,
    /// The last value of each axis, indexed by `Stick`.
    sticks: [f32; 4],
    /// The pointer's last position, in fractions of the whole window.
    pointer: Option<Vec2>,
    /// The window's width divided by its height.
    aspect: f32,
    /// Whether the game has been told that the pointer is over the UI.
    is_over_ui: bool,
    held_direction: Option<HeldDirection>,
    /// Whether the pointer is locked. Change it with `lock_pointer`.
    pub is_locked: bool,
    /// The interpolation factor of the frame on screen. A click records it, so as to hit what the player saw.
    pub blend: f32,
}

/// A direction that is held on a gamepad to move the UI's focus. The system repeats a held key but not a held gamepad
/// button, so the collector does that itself.
struct HeldDirection {
    button: Button,
    ticks_held: u32,
}

impl Default for Collector {
    fn default() -> Self {
        Self {
            queue: Vec::new(),
            held: Vec::new(),
            sticks: [0.0; 4],
            pointer: None,
            aspect: InputState::default().aspect,
            is_over_ui: false,
            held_direction: None,
            is_locked: false,
            blend: BLEND_AT_LAST_TICK,
        }
    }
}

impl Collector {
    /// Reports the window's size in pixels. An empty one, as of a minimized window, is ignored.
    pub fn resize(&mut self, [width, height]: [u32; 2]) {
        let aspect = width as f32 / height as f32;
        if aspect.is_normal() && aspect != self.aspect {
            self.aspect = aspect;
            self.push_merged(Event::Aspect(aspect));
        }
    }

    /// Reports a press of a key or a pad's button.
    pub fn press_key(&mut self, gui: &mut Gui, button: Button, press: KeyPress) {
        // If the game already holds this key, the UI must not get its repeats. Otherwise a player who is holding an
        // arrow key when a menu opens would move the menu's focus.
        if self.held.contains(&button) {
            return;
        }

        let is_taken_by_ui = gui.press_key(button, press);
        if is_taken_by_ui {
            if is_pad_direction(button) {
                self.start_repeating(button);
            }
        } else if !press.repeat {
            self.send_press(button);
        }
    }

    /// Reports a press of a mouse button.
    pub fn press_pointer(&mut self, gui: &mut Gui, button: Button) {
        let is_taken_by_ui = gui.press_pointer(button);
        if is_taken_by_ui {
            return;
        }
        let click = Click { button, at: self.pointer_on_game_screen(gui), aspect: self.aspect, blend: self.blend };
        self.send_press(button);
        self.queue.push(Event::Click(click));
    }

    /// Reports the release of any key or button.
    pub fn release(&mut self, gui: &mut Gui, button: Button) {
        gui.release_pointer(button);
        self.stop_repeating(button);
        self.send_release(button);
    }

    /// Reports the pointer's position, in fractions of the window.
    pub fn move_pointer(&mut self, gui: &mut Gui, position: Vec2) {
        let previous = self.pointer.replace(position);
        if self.is_locked {
            return;
        }
        gui.move_pointer(Some(position));
        if previous == Some(position) {
            return;
        }

        let on_game_screen = gui.window_to_game_screen(position);
        self.push_merged(Event::Pointer(on_game_screen));
        if let Some(previous) = previous {
            self.push_merged(Event::PointerDelta(on_game_screen - gui.window_to_game_screen(previous)));
        }
    }

    /// Locks or frees the pointer. A locked one is in the middle of the screen, and the UI does not see it.
    pub fn lock_pointer(&mut self, gui: &mut Gui, is_locked: bool) {
        if self.is_locked == is_locked {
            return;
        }
        self.is_locked = is_locked;
        gui.move_pointer(if is_locked { None } else { self.pointer });
        self.push_merged(Event::Pointer(self.pointer_on_game_screen(gui)));
    }

    /// Reports the mouse's raw movement, in screen fractions. It counts only while the pointer is locked.
    pub fn move_mouse(&mut self, delta: Vec2) {
        if self.is_locked && delta != Vec2::ZERO {
            self.push_merged(Event::PointerDelta(delta));
        }
    }

    /// Reports a turn of the wheel. Away from the user is positive.
    pub fn turn_wheel(&mut self, gui: &mut Gui, notches: f32) {
        if notches == 0.0 {
            return;
        }
        let is_taken_by_ui = gui.scroll_wheel(notches);
        if !is_taken_by_ui {
            self.push_merged(Event::Wheel(notches));
        }
    }

    /// Reports the value of a stick's axis, from -1 to 1. The game always gets it, and the UI gets the left stick as
    /// presses of the direction pad.
    pub fn move_stick(&mut self, gui: &mut Gui, stick: Stick, value: f32) {
        let previous = std::mem::replace(&mut self.sticks[stick as usize], value);
        if previous != value {
            self.push_merged(Event::Stick(stick, value));
        }

        let old_direction = stick_direction(stick, previous);
        let new_direction = stick_direction(stick, value);
        if old_direction == new_direction {
            return;
        }
        if let Some(button) = old_direction {
            self.stop_repeating(button);
        }
        if let Some(button) = new_direction {
            let is_taken_by_ui = gui.press_key(button, KeyPress::default());
            if is_taken_by_ui {
                self.start_repeating(button);
            }
        }
    }

    /// Releases the held buttons that `should_release` picks, and centres the sticks. Call it when their real releases
    /// will never arrive, as when the window loses the focus or a pad is unplugged.
    pub fn release_all(&mut self, gui: &mut Gui, should_release: impl Fn(Button) -> bool) {
        gui.cancel_pointer();
        self.held_direction = None;
        for button in self.held.clone() {
            if should_release(button) {
                self.send_release(button);
            }
        }
        for stick in [Stick::LeftX, Stick::LeftY, Stick::RightX, Stick::RightY] {
            self.move_stick(gui, stick, 0.0);
        }
    }

    /// Removes and returns the input of the next tick, with the UI's events.
    pub fn take(&mut self, gui: &mut Gui) -> TickInput {
        self.repeat_held_direction(gui);

        let count = count_for_one_tick(&self.queue);
        let mut events: Vec<_> = self.queue.drain(..count).collect();

        let is_over_ui = gui.wants_pointer();
        if is_over_ui != self.is_over_ui {
            self.is_over_ui = is_over_ui;
            events.push(Event::OverUi(is_over_ui));
        }
        events.extend(gui.take_events());
        events
    }

    /// Returns the pointer's position as the game sees it. The game's screen is only part of the window while the
    /// overlay is open.
    fn pointer_on_game_screen(&self, gui: &Gui) -> Vec2 {
        match self.pointer {
            Some(position) if !self.is_locked => gui.window_to_game_screen(position),
            _ => SCREEN_CENTER,
        }
    }

    fn start_repeating(&mut self, button: Button) {
        self.held_direction = Some(HeldDirection { button, ticks_held: 0 });
    }

    fn stop_repeating(&mut self, button: Button) {
        if self.held_direction.as_ref().is_some_and(|held| held.button == button) {
            self.held_direction = None;
        }
    }

    /// Counts one tick for the held direction, and presses it again in the UI if a repeat is due.
    fn repeat_held_direction(&mut self, gui: &mut Gui) {
        let Some(held) = &mut self.held_direction else { return };
        if !gui.is_navigating() {
            self.held_direction = None;
            return;
        }
        held.ticks_held += 1;
        if held.ticks_held >= REPEAT_DELAY_TICKS && held.ticks_held % REPEAT_INTERVAL_TICKS == 0 {
            gui.press_key(held.button, KeyPress { repeat: true, shift: false });
        }
    }

    /// Tells the game that a button went down, unless it is down already.
    fn send_press(&mut self, button: Button) {
        if !self.held.contains(&button) {
            self.held.push(button);
            self.queue.push(Event::Button(button, true));
        }
    }

    /// Tells the game that a button went up, if it knows that it was down.
    fn send_release(&mut self, button: Button) {
        if self.held.contains(&button) {
            self.held.retain(|held| *held != button);
            self.queue.push(Event::Button(button, false));
        }
    }

    /// Queues a movement, or merges it into a queued movement of the same kind, because a mouse can report a thousand
    /// times a second. It never merges across a button's event, so presses and movements stay in order.
    fn push_merged(&mut self, event: Event) {
        for earlier in self.queue.iter_mut().rev() {
            if matches!(earlier, Event::Button(..)) {
                break;
            }
            if try_merge(earlier, &event) {
                return;
            }
        }
        self.queue.push(event);
    }
}

/// Folds `later` into `earlier` if they are movements of one kind, and returns whether it did.
fn try_merge(earlier: &mut Event, later: &Event) -> bool {
    match (earlier, later) {
        (Event::Pointer(old), Event::Pointer(new)) => *old = *new,
        (Event::PointerDelta(old), Event::PointerDelta(new)) => *old += *new,
        (Event::Wheel(old), Event::Wheel(new)) => *old += *new,
        (Event::Aspect(old), Event::Aspect(new)) => *old = *new,
        (Event::Stick(old_stick, old), Event::Stick(new_stick, new)) if old_stick == new_stick => *old = *new,
        _ => return false,
    }
    true
}

fn is_pad_direction(button: Button) -> bool {
    ["pad_up", "pad_down", "pad_left", "pad_right"].contains(&button.name())
}

/// Returns the button of the direction pad that an axis at `value` stands for in the UI.
fn stick_direction(stick: Stick, value: f32) -> Option<Button> {
    if value.abs() < STICK_PRESS_THRESHOLD {
        return None;
    }
    match stick {
        Stick::LeftX => Button::named(if value < 0.0 { "pad_left" } else { "pad_right" }),
        Stick::LeftY => Button::named(if value < 0.0 { "pad_down" } else { "pad_up" }),
        Stick::RightX | Stick::RightY => None,
    }
}

/// Returns how many events from the front of the queue go into one tick.
///
/// A tick sees one press of each button. So a second press waits for the next tick, together with the movement that
/// led up to it.
fn count_for_one_tick(queue: &[Event]) -> usize {
    let mut pressed = Vec::new();
    let mut count_through_last_button = 0;
    for (index, event) in queue.iter().enumerate() {
        if let Event::Button(button, true) = *event {
            if pressed.contains(&button) {
                return count_through_last_button;
            }
            pressed.push(button);
        }
        if matches!(event, Event::Button(..) | Event::Click(_)) {
            count_through_last_button = index + 1;
        }
    }
    queue.len()
}
