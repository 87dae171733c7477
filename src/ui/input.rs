//! The `Gui`'s methods for the pointer and the keys. The window offers each input here first, and passes on to the game
//! only what the UI does not take.

use egui::Order;
use glam::Vec2;

use super::{Gui, KeyPress};
use crate::input::{Button, Event};

/// How far one notch of the wheel scrolls a panel, in ems.
const WHEEL_SCROLL: f32 = 4.0;

impl Gui {
    /// Takes the widget events for the next tick. That tick's widgets must reach `set_ui` before the next pass, or a
    /// control would show its old value for a frame.
    pub fn take_events(&mut self) -> Vec<Event> {
        let events = self.controls.take_events();
        if !events.is_empty() {
            self.needs_repaint = true;
        }
        events
    }

    /// Moves the pointer. `at` is in fractions of the window, and is `None` when the pointer is locked or has left.
    pub fn move_pointer(&mut self, at: Option<Vec2>) {
        let hovered_before = self.controls.hovered(&self.layout).cloned();
        self.controls.pointer = at.map(|at| self.to_points(at));

        let is_dragging = self.controls.drag(&mut self.layout, &self.style);
        if is_dragging || self.controls.hovered(&self.layout) != hovered_before.as_ref() {
            self.needs_repaint = true;
        }
    }

    /// Handles a mouse button going down. Returns whether the UI took the press.
    pub fn press_pointer(&mut self, button: Button) -> bool {
        if button == Button::MOUSE_LEFT && !self.is_over_overlay() {
            if self.is_over_messages() {
                self.messages.toggle_collapsed();
            } else {
                // A press takes the focus away, even if it goes on to the game.
                self.needs_repaint |= self.controls.focus.is_some();
                self.controls.press(&mut self.layout, &self.style);
            }
        }

        let is_taken = self.wants_pointer();
        self.needs_repaint |= is_taken;
        is_taken
    }

    /// Handles a mouse button coming up, which completes a click.
    pub fn release_pointer(&mut self, button: Button) {
        if button == Button::MOUSE_LEFT && self.controls.held.is_some() {
            self.controls.release(&self.layout);
            self.needs_repaint = true;
        }
    }

    /// Lets go of what the pointer holds, without clicking it.
    pub fn cancel_pointer(&mut self) {
        if self.controls.held.is_some() {
            self.controls.held = None;
            self.needs_repaint = true;
        }
    }

    /// Scrolls the panel under the pointer. `notches` is positive away from the user. Returns whether the UI took it.
    pub fn scroll_wheel(&mut self, notches: f32) -> bool {
        if self.is_over_overlay() {
            return true;
        }
        let Some(pointer) = self.controls.pointer else { return self.wants_pointer() };
        let panel = self.layout.active_panels().rfind(|panel| panel.can_scroll() && panel.rect.contains(pointer));
        let Some(panel) = panel else { return self.wants_pointer() };

        let distance_up = notches * self.style.em() * WHEEL_SCROLL;
        self.layout.scroll_by(panel.id, -distance_up);
        true
    }

    /// Handles a key or a pad button going down. Returns whether the UI took it.
    pub fn press_key(&mut self, button: Button, press: KeyPress) -> bool {
        if self.is_typing_in_overlay() {
            return true;
        }
        let focus_before = self.controls.focus.clone();
        let is_taken = self.controls.press_key(&mut self.layout, button, press);
        if is_taken || self.controls.focus != focus_before {
            self.needs_repaint = true;
        }
        is_taken
    }

    /// Returns whether the pointer belongs to the UI, and not to the game. Under a modal panel, it always does.
    pub fn wants_pointer(&self) -> bool {
        self.controls.captures_pointer(&self.layout) || self.is_over_messages() || self.is_over_overlay()
    }

    pub fn has_modal(&self) -> bool {
        self.layout.has_modal()
    }

    /// Returns whether the arrow keys and the pad navigate the UI at present.
    pub fn is_navigating(&self) -> bool {
        self.has_modal() || self.controls.focused(&self.layout).is_some()
    }

    /// Returns whether one of the game's text fields has the focus. egui edits it, so each key then needs a pass.
    pub fn is_typing(&self) -> bool {
        self.controls.is_typing(&self.layout)
    }

    fn is_over_messages(&self) -> bool {
        self.controls.pointer.is_some_and(|pointer| self.messages.contains(pointer))
    }

    /// Returns whether the pointer is over an egui window that `run_pass`'s `overlay` added. The game's UI is on
    /// egui's background layer, so any other layer is the overlay's.
    fn is_over_overlay(&self) -> bool {
        let layer = self.controls.pointer.and_then(|pointer| self.context.layer_id_at(pointer));
        layer.is_some_and(|layer| layer.order != Order::Background)
    }

    /// Returns whether a text field in one of the overlay's windows has egui's focus.
    pub(super) fn is_typing_in_overlay(&self) -> bool {
        let Some(id) = self.context.memory(|memory| memory.focused()) else { return false };
        let Some(focused) = self.context.read_response(id) else { return false };
        self.context.text_edit_focused() && focused.layer_id.order != Order::Background
    }
}
