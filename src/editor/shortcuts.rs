//! Turns the overlay's keys into commands. The window handles F1 and F2 itself, as they work in any state.

use egui::{Context, Key, Modifiers};

use super::authoring::{Authoring, Subject};
use super::gizmo::Tool;
use super::{Drawer, Editor, Mode, timeline};
use crate::runtime::Session;

/// What a key with no modifier does.
#[derive(Clone, Copy)]
enum Shortcut {
    UseTool(Tool),
    FrameSelection,
    Delete,
    TogglePause,
    StepBack,
    StepForward,
    ToggleSidePanels,
    ToggleConsole,
}

const PLAIN_KEYS: [(Key, Shortcut); 11] = [
    (Key::W, Shortcut::UseTool(Tool::Move)),
    (Key::E, Shortcut::UseTool(Tool::Turn)),
    (Key::R, Shortcut::UseTool(Tool::Scale)),
    (Key::F, Shortcut::FrameSelection),
    (Key::Delete, Shortcut::Delete),
    (Key::Backspace, Shortcut::Delete),
    (Key::Space, Shortcut::TogglePause),
    (Key::Comma, Shortcut::StepBack),
    (Key::Period, Shortcut::StepForward),
    (Key::Tab, Shortcut::ToggleSidePanels),
    (Key::Backtick, Shortcut::ToggleConsole),
];

/// Returns whether a key was pressed in this pass, and keeps it from the widgets.
pub(super) fn consume_key(context: &Context, modifiers: Modifiers, key: Key) -> bool {
    context.input_mut(|input| input.consume_key(modifiers, key))
}

/// Takes the keyboard's focus from whichever widget has it.
pub(super) fn drop_focus(context: &Context) {
    if let Some(id) = context.memory(|memory| memory.focused()) {
        context.memory_mut(|memory| memory.surrender_focus(id));
    }
}

impl Editor {
    /// Runs the shortcuts that were pressed in this pass, except Ctrl+S. Returns whether that was pressed, so that the
    /// caller can save after the panels have committed any half-typed text.
    pub(super) fn handle_keys(&mut self, context: &Context, session: &mut Session) -> bool {
        let wants_save = consume_key(context, Modifiers::COMMAND, Key::S);
        // While the right button is down, the letters fly the camera.
        let is_flying = context.input(|input| input.pointer.secondary_down());
        if !wants_save && (self.is_typing || is_flying) {
            return false;
        }
        // A button that kept the focus would take the space bar. On Ctrl+S, this also makes a text field commit.
        drop_focus(context);

        // Check redo first: egui ignores an extra Shift, so Ctrl+Z would also match Ctrl+Shift+Z.
        let wants_redo = consume_key(context, Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)
            || consume_key(context, Modifiers::COMMAND, Key::Y);
        if wants_redo {
            self.redo(session);
        } else if consume_key(context, Modifiers::COMMAND, Key::Z) {
            self.undo(session);
        } else if consume_key(context, Modifiers::COMMAND, Key::D) {
            self.run_on_selection(session, Authoring::duplicate);
        }

        if self.mode == Mode::Edit {
            self.handle_plain_keys(context, session);
        }
        wants_save
    }

    /// Runs the shortcuts that have no modifier. While a mouse button is down, only Escape works.
    fn handle_plain_keys(&mut self, context: &Context, session: &mut Session) {
        // An open menu takes Escape for itself.
        let is_escape = !egui::Popup::is_any_open(context) && consume_key(context, Modifiers::NONE, Key::Escape);
        let pressed = PLAIN_KEYS.into_iter().find(|(key, _)| consume_key(context, Modifiers::NONE, *key));

        if is_escape {
            self.escape(session);
        } else if let Some((_, shortcut)) = pressed
            && !context.input(|input| input.pointer.any_down())
        {
            self.run_shortcut(context, session, shortcut);
        }
    }

    /// Cancels a search or a drag if there is one, and otherwise selects the scene.
    fn escape(&mut self, session: &mut Session) {
        if session.is_searching() {
            session.cancel_search();
        } else if self.gizmo.is_held() || self.authoring.is_dragging() {
            self.gizmo.release();
            self.authoring.cancel_drag(session);
        } else {
            self.authoring.select(session, Subject::SCENE);
        }
    }

    fn run_shortcut(&mut self, context: &Context, session: &mut Session, shortcut: Shortcut) {
        match shortcut {
            Shortcut::UseTool(tool) => self.gizmo.tool = tool,
            Shortcut::FrameSelection => self.frame_selection(session),
            Shortcut::Delete => self.run_on_selection(session, Authoring::delete),
            Shortcut::TogglePause => session.set_paused(!session.timeline().is_paused),
            Shortcut::StepBack => timeline::step_back(session),
            Shortcut::StepForward => session.step(),
            Shortcut::ToggleSidePanels => self.hides_side_panels = !self.hides_side_panels,
            Shortcut::ToggleConsole => {
                // The console must not start with a backtick typed into it.
                context.input_mut(|input| input.events.retain(|event| !matches!(event, egui::Event::Text(_))));
                self.toggle_drawer(Drawer::Console);
            }
        }
    }
}
