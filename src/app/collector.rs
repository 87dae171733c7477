//! Gathers what the devices do between two ticks. The UI is asked first, and what it takes never reaches the game.
//! Only changes become events, as every event is recorded.

use glam::Vec2;

use crate::input::{Button, Click, Event, InputState, Stick, TickInput};
use crate::ui::{Gui, Stroke};

/// How far a stick leans to count as a press of the direction pad in the UI.
const LEAN: f32 = 0.6;
/// The ticks after which a held direction on a pad first repeats, and between repeats.
const REPEAT_DELAY: u32 = 24;
const REPEAT_GAP: u32 = 5;

pub struct Collector {
    queue: Vec<Event>,
    /// What the game has been told is down.
    held: Vec<Button>,
    sticks: [f32; 4],
    pointer: Option<Vec2>,
    aspect: f32,
    is_over_ui: bool,
    /// The direction that a pad holds in the UI, and for how many ticks it has.
    steering: Option<(Button, u32)>,
    pub is_locked: bool,
    /// That of the frame on screen.
    pub blend: f32,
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
            steering: None,
            is_locked: false,
            blend: 1.0,
        }
    }
}

impl Collector {
    pub fn resize(&mut self, [width, height]: [u32; 2]) {
        let aspect = width as f32 / height as f32;
        if aspect.is_normal() && std::mem::replace(&mut self.aspect, aspect) != aspect {
            self.push(Event::Aspect(aspect));
        }
    }

    /// A key or a pad button.
    pub fn press_key(&mut self, gui: &mut Gui, button: Button, stroke: Stroke) {
        // A key that the game holds stays the game's, so that running into a menu does not steer it.
        if self.held.contains(&button) {
            return;
        }
        if !gui.press_key(button, stroke) {
            self.set(button, !stroke.repeat);
        } else if ["pad_up", "pad_down", "pad_left", "pad_right"].contains(&button.name()) {
            self.steering = Some((button, 0));
        }
    }

    pub fn press_pointer(&mut self, gui: &mut Gui, button: Button) {
        if !gui.press_pointer(button) {
            let at =
                self.pointer.filter(|_| !self.is_locked).map(|at| gui.on_game_screen(at)).unwrap_or(Vec2::splat(0.5));
            self.set(button, true);
            self.push(Event::Click(Click { button, at, aspect: self.aspect, blend: self.blend }));
        }
    }

    pub fn release(&mut self, gui: &mut Gui, button: Button) {
        gui.release_pointer(button);
        self.steering.take_if(|(steered, _)| *steered == button);
        self.set(button, false);
    }

    /// `at` is in screen fractions.
    pub fn move_pointer(&mut self, gui: &mut Gui, at: Vec2) {
        let before = self.pointer.replace(at);
        if self.is_locked {
            return;
        }
        gui.move_pointer(Some(at));
        if before != Some(at) {
            let (at, before) = (gui.on_game_screen(at), before.map(|before| gui.on_game_screen(before)));
            self.push(Event::Pointer(at));
            if let Some(before) = before {
                self.push(Event::PointerDelta(at - before));
            }
        }
    }

    /// A locked pointer is in the middle of the screen, and the UI does not see it.
    pub fn lock_pointer(&mut self, gui: &mut Gui, locks: bool) {
        if std::mem::replace(&mut self.is_locked, locks) != locks {
            let free = self.pointer.filter(|_| !locks);
            gui.move_pointer(free);
            self.push(Event::Pointer(free.map_or(Vec2::splat(0.5), |at| gui.on_game_screen(at))));
        }
    }

    /// The mouse's own movement, in screen fractions. It counts only while the pointer cannot move.
    pub fn move_mouse(&mut self, delta: Vec2) {
        if self.is_locked && delta != Vec2::ZERO {
            self.push(Event::PointerDelta(delta));
        }
    }

    pub fn turn_wheel(&mut self, gui: &mut Gui, notches: f32) {
        if notches != 0.0 && !gui.turn_wheel(notches) {
            self.push(Event::Wheel(notches));
        }
    }

    pub fn move_stick(&mut self, gui: &mut Gui, stick: Stick, value: f32) {
        let before = std::mem::replace(&mut self.sticks[stick as usize], value);
        if before != value {
            self.push(Event::Stick(stick, value));
        }
        let direction = |value: f32| match stick {
            _ if value.abs() < LEAN => None,
            Stick::LeftX => Button::named(if value < 0.0 { "pad_left" } else { "pad_right" }),
            Stick::LeftY => Button::named(if value < 0.0 { "pad_down" } else { "pad_up" }),
            _ => None,
        };
        if direction(before) != direction(value) {
            self.steering.take_if(|(steered, _)| Some(*steered) == direction(before));
            if let Some(button) = direction(value).filter(|&button| gui.press_key(button, Stroke::default())) {
                self.steering = Some((button, 0));
            }
        }
    }

    /// Lets go of the buttons that `which` picks, and centres the sticks: their releases will not be heard.
    pub fn release_all(&mut self, gui: &mut Gui, which: impl Fn(Button) -> bool) {
        gui.cancel_pointer();
        self.steering = None;
        self.held.clone().into_iter().filter(|&button| which(button)).for_each(|button| self.set(button, false));
        for stick in [Stick::LeftX, Stick::LeftY, Stick::RightX, Stick::RightY] {
            self.move_stick(gui, stick, 0.0);
        }
    }

    /// The input of the next tick.
    pub fn take(&mut self, gui: &mut Gui) -> TickInput {
        self.repeat_steering(gui);
        let mut events: Vec<_> = self.queue.drain(..first_tick_of(&self.queue)).collect();
        if self.is_over_ui != gui.is_under_pointer() {
            self.is_over_ui = gui.is_under_pointer();
            events.push(Event::OverUi(self.is_over_ui));
        }
        events.extend(gui.take_events());
        events
    }

    fn repeat_steering(&mut self, gui: &mut Gui) {
        self.steering.take_if(|_| !gui.is_steered());
        let Some((button, ticks)) = &mut self.steering else { return };
        *ticks += 1;
        if *ticks >= REPEAT_DELAY && *ticks % REPEAT_GAP == 0 {
            gui.press_key(*button, Stroke { repeat: true, shift: false });
        }
    }

    fn set(&mut self, button: Button, down: bool) {
        if self.held.contains(&button) != down {
            self.held.retain(|held| *held != button);
            self.held.extend(down.then_some(button));
            self.queue.push(Event::Button(button, down));
        }
    }

    /// Merges movement into the event of its kind since the last button: a mouse reports a thousand times a second.
    fn push(&mut self, event: Event) {
        for earlier in self.queue.iter_mut().rev().take_while(|earlier| !matches!(earlier, Event::Button(..))) {
            match (earlier, &event) {
                (Event::Pointer(old), Event::Pointer(new)) => *old = *new,
                (Event::PointerDelta(old), Event::PointerDelta(new)) => *old += *new,
                (Event::Wheel(old), Event::Wheel(new)) => *old += *new,
                (Event::Aspect(old), Event::Aspect(new)) => *old = *new,
                (Event::Stick(stick, old), Event::Stick(same, new)) if stick == same => *old = *new,
                _ => continue,
            }
            return;
        }
        self.queue.push(event);
    }
}

/// How many events one tick can hold. It sees one press of each button, so a second tap waits for the next tick.
fn first_tick_of(events: &[Event]) -> usize {
    let mut pressed = Vec::new();
    let mut end = 0;
    for (index, event) in events.iter().enumerate() {
        match *event {
            Event::Button(button, true) if pressed.contains(&button) => return end,
            Event::Button(button, true) => pressed.push(button),
            Event::Button(..) | Event::Click(_) => {}
            _ => continue,
        }
        end = index + 1;
    }
    events.len()
}
