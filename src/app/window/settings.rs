//! Keeps the window's title, fullscreen mode and pointer lock as the game asks for them.

use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Fullscreen, Window};

use super::GameWindow;
use crate::app::play::Play;

/// The one kind of fullscreen that is used: a borderless window on the current monitor.
pub const FULLSCREEN: Fullscreen = Fullscreen::Borderless(None);

impl GameWindow {
    /// Applies whichever settings have changed. Call it every frame.
    pub(super) fn apply_settings(&mut self, play: &mut Play) {
        let title = window_title(play);
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }

        let wants_fullscreen = play.session.wants_fullscreen();
        if wants_fullscreen != self.game_wants_fullscreen {
            self.game_wants_fullscreen = wants_fullscreen;
            self.window.set_fullscreen(wants_fullscreen.then_some(FULLSCREEN));
        }

        self.update_pointer_lock(play);
    }

    pub(super) fn toggle_fullscreen(&self) {
        match self.window.fullscreen() {
            Some(_) => self.window.set_fullscreen(None),
            None => self.window.set_fullscreen(Some(FULLSCREEN)),
        }
    }

    /// Locks and hides the pointer while the game asks for that and nothing else needs it. A lock that fails is tried
    /// again in the next frame.
    fn update_pointer_lock(&mut self, play: &mut Play) {
        let is_needed_elsewhere = !self.devices.has_focus || play.gui.has_modal() || play.editor.needs_pointer();
        let should_lock = !is_needed_elsewhere && play.session.wants_pointer_locked();
        if should_lock == play.collector.is_locked {
            return;
        }

        let is_locked = if should_lock {
            grab_pointer(&self.window)
        } else {
            release_pointer(&self.window);
            false
        };
        play.collector.lock_pointer(&mut play.gui, is_locked);
        // X11 reports each movement of a grabbed mouse twice.
        self.devices.echoes_motion = is_on_x11(&self.window);
        self.window.set_cursor_visible(!is_locked);
    }
}

/// Returns the game's title, with a note while the overlay has unsaved edits.
pub fn window_title(play: &Play) -> String {
    let manifest = play.session.manifest();
    let title = manifest.title.as_deref().unwrap_or("Coracle");
    if play.editor.authoring.has_unsaved_edits() { format!("{title} (unsaved edits)") } else { title.into() }
}

/// Keeps the pointer in the window, and returns whether that worked. Each system has at least one of the two modes.
fn grab_pointer(window: &Window) -> bool {
    window.set_cursor_grab(CursorGrabMode::Locked).is_ok() || window.set_cursor_grab(CursorGrabMode::Confined).is_ok()
}

/// Lets the pointer leave the window. Nothing can be done if that fails.
fn release_pointer(window: &Window) {
    _ = window.set_cursor_grab(CursorGrabMode::None);
}

fn is_on_x11(window: &Window) -> bool {
    let Ok(handle) = window.window_handle() else { return false };
    matches!(handle.as_raw(), RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_))
}
