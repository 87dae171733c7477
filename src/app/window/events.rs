//! Routes the window's events: the runtime's hotkeys are handled here, and the rest go to the game and to egui.

use winit::event::WindowEvent;
use winit::keyboard::{KeyCode, PhysicalKey};

use super::{GameWindow, refresh_interval_of};
use crate::app::play::Play;

/// How many events may wait for egui's next pass. A still screen is not drawn, so they could pile up without end.
const MAX_QUEUED_UI_EVENTS: usize = 64;

impl GameWindow {
    /// Handles one of the window's events, and sets `play.needs_drawing` if it may change the picture.
    pub fn handle_event(&mut self, event: &WindowEvent, play: &mut Play) {
        if self.awaits_frame_callback && *event == WindowEvent::RedrawRequested {
            // This is the frame callback, which does not mean that the picture is out of date.
            self.awaits_frame_callback = false;
            return;
        }
        if let Some(key) = newly_pressed_key(event)
            && self.handle_hotkey(key, play)
        {
            return;
        }

        if !self.is_key_for_editor(event, play) {
            self.devices.handle_window_event(event, &mut play.collector, &mut play.gui);
        }
        // Any event may change how the overlay looks.
        play.needs_drawing |= play.editor.is_visible();
        // egui answers whether it has used the event. That is not needed: the `Collector` knows what the UI takes.
        _ = self.egui.on_window_event(&self.window, event);

        match event {
            WindowEvent::RedrawRequested => play.needs_drawing = true,
            WindowEvent::Resized(_) => {
                // A compositor may wait for a frame of the new size before it shows the window again.
                self.awaits_frame_callback = false;
                play.needs_drawing = true;
            }
            WindowEvent::Occluded(is_hidden) => {
                self.is_hidden = *is_hidden;
                play.needs_drawing = true;
            }
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => {
                // The window may be on another monitor.
                self.refresh_interval = refresh_interval_of(&self.window);
            }
            WindowEvent::KeyboardInput { .. } | WindowEvent::MouseInput { .. } | WindowEvent::Ime(_) => {
                // A text field must get its letters before the next key or click moves the focus.
                self.run_ui_pass(play);
            }
            _ => {
                let is_queue_full = self.egui.egui_input().events.len() > MAX_QUEUED_UI_EVENTS;
                if is_queue_full || play.gui.is_typing() {
                    self.run_ui_pass(play);
                }
            }
        }
    }

    /// Returns whether the event is a key press that the editor keeps from the game.
    fn is_key_for_editor(&self, event: &WindowEvent, play: &Play) -> bool {
        let WindowEvent::KeyboardInput { event: key, .. } = event else { return false };
        let is_shortcut = self.devices.modifiers.control_key() || self.devices.modifiers.super_key();
        key.state.is_pressed() && play.editor.takes_key(is_shortcut)
    }

    /// Acts on a key that belongs to the runtime. Returns `false` for one that is the game's at the moment.
    fn handle_hotkey(&mut self, key: KeyCode, play: &mut Play) -> bool {
        match key {
            // Shift+F1 opens the screens for mods and saves, in place of the overlay.
            KeyCode::F1 if self.devices.modifiers.shift_key() => {
                if play.editor.is_open() {
                    toggle_overlay(play);
                }
                play.open_screens();
            }
            KeyCode::F1 if play.session.has_overlay() => {
                toggle_overlay(play);
                play.needs_drawing = true;
            }
            KeyCode::F2 if play.editor.is_open() => {
                play.editor.toggle_playing();
                play.needs_drawing = true;
            }
            // The game must not restart behind the screens.
            KeyCode::F5 if play.has_screens_open() => {}
            // F5 does what the notice on screen offers, or replays a halted scene. At other times it is the game's key.
            KeyCode::F5 if play.session.notice().is_some() || play.session.is_halted() => play.session.apply_pending(),
            KeyCode::F11 => self.toggle_fullscreen(),
            _ => return false,
        }
        true
    }
}

/// Returns the key that the event presses. A repeat does not count, nor does a synthetic press, which is of a key that
/// went down in another window.
fn newly_pressed_key(event: &WindowEvent) -> Option<KeyCode> {
    let WindowEvent::KeyboardInput { event: key, is_synthetic: false, .. } = event else { return None };
    if !key.state.is_pressed() || key.repeat {
        return None;
    }
    match key.physical_key {
        PhysicalKey::Code(code) => Some(code),
        PhysicalKey::Unidentified(_) => None,
    }
}

fn toggle_overlay(play: &mut Play) {
    let window_area = play.gui.context().content_rect();
    play.editor.toggle(play.session, window_area);
}
