//! The commands that the toolbar and the keyboard shortcuts share. Each reports its outcome in the status line.

use super::authoring::{Authoring, OnConflict, Subject};
use super::status::explain;
use super::theme::{ACCENT, GOOD, HIGHLIGHT};
use super::{Editor, Mode, Selection, bounds};
use crate::base::Result;
use crate::runtime::Session;

/// A method of [`Authoring`] that works on one entity.
type EntityCommand = fn(&mut Authoring, &mut Session, &Subject) -> Result<()>;

impl Editor {
    /// Gives clicks and keys to the game, or takes them back.
    pub fn toggle_playing(&mut self) {
        self.set_mode(match self.mode {
            Mode::Edit => Mode::Play,
            Mode::Play => Mode::Edit,
        });
    }

    pub(super) fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
        self.gizmo.release();
        // The game aims clicks through its own camera, so Play mode turns the free camera off.
        if mode == Mode::Play {
            self.camera.view = None;
        }
    }

    /// Releases the gizmo. If a field is being dragged, this ends the drag and records it as one undo step.
    pub(super) fn end_drag(&mut self, session: &mut Session) {
        self.gizmo.release();
        self.status.show_if_error(self.authoring.end_drag(session));
    }

    /// Runs a command on the selected entity, if there is one.
    pub(super) fn run_on_selection(&mut self, session: &mut Session, command: EntityCommand) {
        let selection = Selection::of(&mut self.authoring, session);
        if selection.entity.is_some() {
            self.gizmo.release();
            self.status.show_if_error(command(&mut self.authoring, session, &selection.subject));
        }
    }

    pub(super) fn undo(&mut self, session: &mut Session) {
        self.gizmo.release();
        match self.authoring.undo(session) {
            Ok(label) => self.status.set(format!("Undid {label}"), ACCENT),
            Err(problem) => self.status.set_error(&problem),
        }
    }

    pub(super) fn redo(&mut self, session: &mut Session) {
        self.gizmo.release();
        match self.authoring.redo(session) {
            Ok(label) => self.status.set(format!("Redid {label}"), ACCENT),
            Err(problem) => self.status.set_error(&problem),
        }
    }

    /// Saves the current scene. The status line gives the outcome, and names the newest edit that cannot be saved.
    pub(super) fn save(&mut self, session: &mut Session, on_conflict: OnConflict) {
        self.gizmo.release();
        let outcome = match self.authoring.save_scene(session, on_conflict) {
            Ok(Some(file)) => format!("Saved {}", file.display()),
            Ok(None) => "Nothing to save".into(),
            Err(problem) => {
                self.status.set_refused_save(&problem);
                return;
            }
        };

        let unsavable = self.authoring.summary(session).unsavable;
        let Some((newest, older)) = unsavable.split_last() else {
            self.status.set(outcome, GOOD);
            return;
        };
        let more = if older.is_empty() { String::new() } else { format!(" (and {} more)", older.len()) };
        let reason = explain(&newest.reason);
        let text = format!("{outcome}\nLeft out, for this run only: {}{more}, as {reason}", newest.label);
        self.status.set(text, HIGHLIGHT);
    }

    /// Switches to Edit mode and points the free camera at the selected entity. It does nothing if none is selected.
    pub(super) fn frame_selection(&mut self, session: &Session) {
        let Some(entity) = Selection::of(&mut self.authoring, session).entity else { return };
        let stage = session.runtime().stage();
        let bounds = bounds::of_subtree(&stage, entity, self.blend).transformed(&stage.world.pose(entity).transform);

        self.mode = Mode::Edit;
        self.camera.frame(&self.view, bounds.centre.into(), bounds.half_size.length());
    }
}
