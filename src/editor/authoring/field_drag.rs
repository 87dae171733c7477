//! Changes a field of a [`Subject`], which is the scene or an entity, from the level editor.
//!
//! Every such change is a *drag*, as of a number in the inspector. While it lasts, the game is held still and shows
//! each value as a *preview*, which is not recorded. When it ends, the last value becomes one undo step. Setting a
//! field outright is a drag with a single value.
//!
//! A subject's fields are held as one map, a [`sheet`]. A *path*, such as `["body", "bounce"]`, names one field in it.

use super::operation::{Action, Operation};
use super::undo::UndoStep;
use super::{Authoring, Subject};
use crate::base::Result;
use crate::data::Value;
use crate::runtime::{Session, missing_entity};
use crate::scene::edit::schema::SheetKind;
use crate::scene::edit::sheet;

/// A field that is being dragged. The game has its value, and the recording does not.
pub struct FieldDrag {
    subject: Subject,
    /// The names that lead to the field, such as `["body", "bounce"]`. It is never empty.
    path: Vec<String>,
    start: DragStart,
    /// The latest value.
    value: Value,
}

/// The subject as it was when a drag began.
#[derive(Clone)]
struct DragStart {
    /// All its fields, as one map.
    fields: Value,
    /// The props that it had been given. Unlike `fields`, this leaves out those that have their defaults.
    given_props: Value,
}

/// One field that a drag changes. Dragging one field can change others too.
struct FieldChange {
    path: Vec<String>,
    before: Value,
    after: Value,
}

impl FieldDrag {
    /// Returns the fields to set, in order, to go from the start of the drag to its present value.
    fn changes(&self) -> Vec<FieldChange> {
        let look_at = sheet::at(&self.start.fields, &["look_at"]);
        let has_look_at = *look_at != Value::Nil;
        match self.path[0].as_str() {
            // An entity with a `look_at` must be aimed again after it moves, which setting `look_at` does. Undo goes
            // through this list backwards, so `look_at` is set at both ends.
            "position" if has_look_at => vec![
                self.change_of_other("look_at", look_at),
                self.sparse_change(),
                self.change_of_other("look_at", look_at),
            ],
            // A `look_at` would override the new rotation, so it is cleared.
            "rotation" if has_look_at => vec![self.change_of_other("look_at", &Value::Nil), self.whole_change()],
            // `look_at` is being added or cleared. Setting `rotation` to its present value lets undo restore it in the
            // first case, and makes the entity keep facing the same way in the second.
            "look_at" if !has_look_at || self.value == Value::Nil => {
                let rotation = sheet::at(&self.start.fields, &["rotation"]);
                vec![self.change_of_other("rotation", rotation), self.whole_change()]
            }
            // The props are cleared, as they were meant for the old script.
            "script" => {
                let before = self.start.given_props.clone();
                vec![FieldChange { path: vec!["props".into()], before, after: Value::Nil }, self.whole_change()]
            }
            // The prop had its default, and was not given. Undo goes backwards: it gives the script that default again,
            // and then `unset` removes the prop from the entity.
            "props" if *sheet::at(&self.start.given_props, &self.path[1..]) == Value::Nil => {
                let unset = FieldChange { path: self.path.clone(), before: Value::Nil, after: Value::Nil };
                vec![unset, self.whole_change()]
            }
            // A script takes a prop as it is given, and a living entity keeps no `look_at`. So neither has an old value
            // that could fill in the unchanged axes of a vector.
            "props" | "look_at" => vec![self.whole_change()],
            _ => vec![self.sparse_change()],
        }
    }

    fn value_at_start(&self) -> &Value {
        sheet::at(&self.start.fields, &self.path)
    }

    /// Returns the change to the dragged field, with all three axes if it is a vector.
    fn whole_change(&self) -> FieldChange {
        FieldChange { path: self.path.clone(), before: self.value_at_start().clone(), after: self.value.clone() }
    }

    /// Returns the change to the dragged field, with only the axes that differ if it is a vector.
    fn sparse_change(&self) -> FieldChange {
        let after = sheet::sparse(self.value_at_start(), &self.value);
        let before = sheet::masked(self.value_at_start(), &after);
        FieldChange { path: self.path.clone(), before, after }
    }

    /// Returns a change to a field other than the dragged one.
    fn change_of_other(&self, name: &str, after: &Value) -> FieldChange {
        let before = sheet::at(&self.start.fields, &[name]).clone();
        FieldChange { path: vec![name.into()], before, after: after.clone() }
    }

    /// Returns the changes that the game shows during the drag. A change of script has no preview, so that the new
    /// script starts only once, when the drag ends.
    fn previewed_changes(&self) -> Vec<FieldChange> {
        if self.path == ["script"] { Vec::new() } else { self.changes() }
    }

    /// Gives the game the dragged value, and records nothing.
    fn show_preview(&self, session: &mut Session) -> Result<()> {
        for change in self.previewed_changes() {
            self.preview_field(session, change.path, change.after)?;
        }
        Ok(())
    }

    /// Takes back what `show_preview` did. It stops at a field that cannot be set, as when the entity is gone.
    fn hide_preview(&self, session: &mut Session) {
        for change in self.previewed_changes().into_iter().rev() {
            if self.preview_field(session, change.path, change.before).is_err() {
                return;
            }
        }
    }

    fn preview_field(&self, session: &mut Session, path: Vec<String>, value: Value) -> Result<()> {
        let (target, action) = Operation::set_in_game(self.subject.clone(), path, value).to_edit_action(session)?;
        session.editing().preview_edit(&target, &action)
    }

    /// Makes the undo step of a finished drag. `fields_in_file` are the subject's fields from its files and its unsaved
    /// changes, or `None` if they do not describe it.
    fn to_undo_step(&self, session: &Session, fields_in_file: Option<&Value>) -> UndoStep {
        let mut forward = Vec::new();
        let mut backward = Vec::new();
        for FieldChange { path, before, after } in self.changes() {
            let file_before = match fields_in_file {
                Some(fields) => sheet::masked_at(fields, &path, &after),
                None => before.clone(),
            };

            // `changes` sets some other fields to the values that they have, only for the effect on the game. The file
            // keeps its own value for those. But when `look_at` is cleared, the rotation must be saved in its place.
            let is_unchanged_other_field = path != self.path && before == after;
            let clears_dragged_field = self.value == Value::Nil;
            let is_only_for_game = is_unchanged_other_field && !clears_dragged_field;
            let file_after = if is_only_for_game { file_before.clone() } else { after.clone() };

            let action = Action::Set { path: path.clone(), in_game: after, in_file: file_after };
            forward.push(Operation { subject: self.subject.clone(), action });
            let action = Action::Set { path, in_game: before, in_file: file_before };
            backward.push(Operation { subject: self.subject.clone(), action });
        }
        backward.reverse();

        let label = format!("{} of {}", self.path.join("."), self.subject.label(session));
        UndoStep::new(label, forward, backward)
    }
}

impl Authoring {
    /// Changes a field of the scene or an entity, as one undo step. `path` is such as `["body", "bounce"]`.
    pub fn set_field(&mut self, session: &mut Session, subject: &Subject, path: &[&str], value: &Value) -> Result<()> {
        let drag_result = self.drag_field(session, subject, path, value);
        self.end_drag(session)?;
        drag_result
    }

    /// Begins or continues a drag: previews `value`, and holds the game still until `end_drag`. A drag of another field
    /// is ended first. If the value is refused, the drag keeps its last valid one.
    pub fn drag_field(&mut self, session: &mut Session, subject: &Subject, path: &[&str], value: &Value) -> Result<()> {
        if self.drag.as_ref().is_some_and(|drag| drag.subject != *subject || drag.path != path) {
            self.end_drag(session)?;
        }
        self.prepare_to_edit(session)?;
        let drag = self.drag_to(session, subject, path, value)?;

        if let Some(previous) = &self.drag {
            previous.hide_preview(session);
        }
        if let Err(problem) = drag.show_preview(session) {
            drag.hide_preview(session);
            match &self.drag {
                Some(previous) => _ = previous.show_preview(session),
                None => session.editing().release_game(),
            }
            return Err(problem);
        }

        self.drag = Some(drag);
        session.editing().hold_game();
        Ok(())
    }

    /// Returns a copy of the open drag, or a new drag, with this value. It fails if a file could not hold the value.
    fn drag_to(&self, session: &Session, subject: &Subject, path: &[&str], value: &Value) -> Result<FieldDrag> {
        let start = match &self.drag {
            Some(drag) => drag.start.clone(),
            None => {
                let fields = self.fields_of(session, subject).ok_or_else(missing_entity)?;
                let given_fields = session.runtime().fields_of(subject.entity(session));
                DragStart { fields, given_props: sheet::at(&given_fields, &["props"]).clone() }
            }
        };
        let sheet_kind = if *subject == Subject::SCENE { SheetKind::Scene } else { SheetKind::Entity };
        let changed_fields = sheet::with_value(&start.fields, sheet_kind, path, value)?;

        // Setting `body.bounce` on an entity with no `body` adds a body. The drag is then of the whole component, so
        // that undo removes it again.
        let adds_component = path[0] != "props" && *sheet::at(&start.fields, &path[..1]) == Value::Nil;
        let path = if adds_component { &path[..1] } else { path };
        Ok(FieldDrag {
            subject: subject.clone(),
            path: path.iter().map(ToString::to_string).collect(),
            start,
            value: sheet::at(&changed_fields, path).clone(),
        })
    }

    /// Makes the open drag, if there is one, an undo step. A drag that ends where it began is cancelled.
    pub fn end_drag(&mut self, session: &mut Session) -> Result<()> {
        let is_unchanged = self.drag.as_ref().is_some_and(|drag| sheet::same(drag.value_at_start(), &drag.value));
        if is_unchanged {
            self.cancel_drag(session);
            return Ok(());
        }
        let Some(drag) = self.drag.take() else { return Ok(()) };
        session.editing().release_game();

        let mut draft = self.draft(session);
        let fields_in_file = match &drag.subject {
            Subject::Placed(address) => draft.part(address).ok().map(|part| &part.sheet),
            Subject::Spawned { .. } => None,
        };
        let step = drag.to_undo_step(session, fields_in_file);
        self.do_new_step(session, step)
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Takes back the value that is being dragged, if there is one.
    pub fn cancel_drag(&mut self, session: &mut Session) {
        if self.drag.take().is_some() {
            session.editing().release_game();
        }
    }
}
