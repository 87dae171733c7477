//! The pointer and the keys as they reach the UI: whether it takes each, and the events that come of them.

use egui::{Order, Pos2};
use glam::Vec2;

use super::{Gui, Stroke};
use crate::input::{Button, Event};

impl Gui {
    /// The events for the next tick, whose widgets must reach `set_ui` before the next pass.
    pub fn take_events(&mut self) -> Vec<Event> {
        let events = self.controls.take_events();
        self.is_dirty |= !events.is_empty();
        events
    }

    /// `at` is in screen fractions, and None when the pointer is locked or has left the window.
    pub fn move_pointer(&mut self, at: Option<Vec2>) {
        let hovered = self.controls.hovered(&self.layout).cloned();
        self.controls.pointer = at.map(|at| Pos2::new(at.x * self.layout.screen.x, at.y * self.layout.screen.y));
        let is_dragging = self.controls.drag(&mut self.layout, &self.style).is_some();
        self.is_dirty |= is_dragging || self.controls.hovered(&self.layout) != hovered.as_ref();
    }

    /// Returns whether the UI took the press.
    pub fn press_pointer(&mut self, button: Button) -> bool {
        if button == Button::MOUSE_LEFT && !self.is_over_window() {
            if self.is_over_messages() {
                self.messages.toggle();
            } else {
                self.is_dirty |= self.controls.focus.is_some();
                self.controls.press(&mut self.layout, &self.style);
            }
        }
        let is_taken = self.is_under_pointer();
        self.is_dirty |= is_taken;
        is_taken
    }

    pub fn release_pointer(&mut self, button: Button) {
        if button == Button::MOUSE_LEFT && self.controls.grip.is_some() {
            self.controls.release(&self.layout);
            self.is_dirty = true;
        }
    }

    /// Lets go of what the pointer holds, without pressing it.
    pub fn cancel_pointer(&mut self) {
        self.is_dirty |= self.controls.grip.take().is_some();
    }

    /// Returns whether the UI took the turn of the wheel. Away from the user is positive.
    pub fn turn_wheel(&mut self, notches: f32) -> bool {
        let at = self.controls.pointer.filter(|_| !self.is_over_window());
        let under =
            self.layout.live().rfind(|placed| placed.overflow > 0.0 && at.is_some_and(|at| placed.rect.contains(at)));
        let Some(slot) = under.map(|placed| placed.slot) else { return self.is_under_pointer() };
        let distance = notches * self.style.em() * 4.0;
        self.layout.scroll_to(slot, |scroll| scroll - distance);
        true
    }

    /// Returns whether the UI took the key or pad button.
    pub fn press_key(&mut self, button: Button, stroke: Stroke) -> bool {
        if self.is_typing_above() {
            return true;
        }
        let focus = self.controls.focus.clone();
        let is_taken = self.controls.key(&mut self.layout, button, stroke);
        self.is_dirty |= is_taken || focus != self.controls.focus;
        is_taken
    }

    pub fn is_under_pointer(&self) -> bool {
        self.controls.is_over(&self.layout) || self.is_over_messages() || self.is_over_window()
    }

    pub fn has_modal(&self) -> bool {
        self.layout.has_modal()
    }

    /// Whether the arrows and the pad move the focus.
    pub fn is_steered(&self) -> bool {
        self.has_modal() || self.controls.focused(&self.layout).is_some()
    }

    /// Whether one of the game's text fields has the focus. egui edits it, so each key then needs a pass.
    pub fn is_typing(&self) -> bool {
        self.controls.is_typing(&self.layout)
    }

    fn is_over_messages(&self) -> bool {
        self.messages.rect.zip(self.controls.pointer).is_some_and(|(rect, at)| rect.contains(at))
    }

    /// Whether the pointer is over an egui window that `above` added.
    fn is_over_window(&self) -> bool {
        let layer = self.controls.pointer.and_then(|at| self.context.layer_id_at(at));
        layer.is_some_and(|layer| layer.order != Order::Background)
    }

    pub(super) fn is_typing_above(&self) -> bool {
        let focused = self.context.memory(|memory| memory.focused()).and_then(|id| self.context.read_response(id));
        self.context.text_edit_focused() && focused.is_some_and(|field| field.layer_id.order != Order::Background)
    }
}
