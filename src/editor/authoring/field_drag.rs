//! Changes a field. Every change is a drag: the game shows each value on the way, and only the last is recorded.

use super::operation::{Action, Operation};
use super::undo::UndoStep;
use super::{Authoring, Subject};
use crate::base::Result;
use crate::data::Value;
use crate::runtime::{Session, missing_entity};
use crate::scene::edit::schema::Owner;
use crate::scene::edit::sheet;

/// A field that is being dragged. The game has its value, and the recording does not.
pub struct FieldDrag {
    subject: Subject,
    path: Vec<String>,
    start: DragStart,
    value: Value,
}

/// The subject as it was when a drag began.
#[derive(Clone)]
struct DragStart {
    fields: Value,
    /// The props that it had been given. Unlike `fields`, this leaves out those that have their defaults.
    given_props: Value,
}

/// One field that a drag changes. A drag of one field can take others with it.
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
            // An entity that looks at a point is aimed again after it moves. Undo goes through the list backwards, so
            // the aiming stands at both ends.
            "position" if has_look_at => vec![
                self.change_of_other("look_at", look_at),
                self.sparse_change(),
                self.change_of_other("look_at", look_at),
            ],
            "rotation" if has_look_at => vec![self.change_of_other("look_at", &Value::Nil), self.whole_change()],
            // An entity keeps its rotation when it loses its `look_at`, and gets it back when a new one is undone.
            "look_at" if !has_look_at || self.value == Value::Nil => {
                let rotation = sheet::at(&self.start.fields, &["rotation"]);
                vec![self.change_of_other("rotation", rotation), self.whole_change()]
            }
            // The new script does not declare the props of the old one.
            "script" => {
                let before = self.start.given_props.clone();
                vec![FieldChange { path: vec!["props".into()], before, after: Value::Nil }, self.whole_change()]
            }
            // Undo gives the script the prop's default again, and then takes the prop away.
            "props" if *sheet::at(&self.start.given_props, &self.path[1..]) == Value::Nil => {
                let unset = FieldChange { path: self.path.clone(), before: Value::Nil, after: Value::Nil };
                vec![unset, self.whole_change()]
            }
            "props" | "look_at" => vec![self.whole_change()],
            _ => vec![self.sparse_change()],
        }
    }

    fn value_at_start(&self) -> &Value {
        sheet::at(&self.start.fields, &self.path)
    }

    /// Returns the change to the dragged field, with all parts of a vector.
    fn whole_change(&self) -> FieldChange {
        FieldChange { path: self.path.clone(), before: self.value_at_start().clone(), after: self.value.clone() }
    }

    /// Returns the change to the dragged field, with only the parts of a vector that differ.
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

    /// Returns the changes that the game shows during the drag. A script starts only once, so it waits for the end.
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
        session.preview_edit(&target, &action)
    }

    /// Makes the undo step of a finished drag. `written_fields` are the subject's fields in the draft, if it is there.
    fn to_undo_step(&self, session: &Session, written_fields: Option<&Value>) -> UndoStep {
        let mut forward = Vec::new();
        let mut backward = Vec::new();
        for FieldChange { path, before, after } in self.changes() {
            let written_before = match written_fields {
                Some(fields) => sheet::masked(sheet::at(fields, &path), &after),
                None => before.clone(),
            };
            // Another field that is set to what it has is there only for the game, and the file keeps its own value.
            // The exception is a rotation that takes over from a `look_at`.
            let is_only_for_game = path != self.path && before == after && self.value != Value::Nil;
            let written_after = if is_only_for_game { written_before.clone() } else { after.clone() };

            let action = Action::Set { path: path.clone(), live: after, written: written_after };
            forward.push(Operation { subject: self.subject.clone(), action });
            let action = Action::Set { path, live: before, written: written_before };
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
        let dragged = self.drag_field(session, subject, path, value);
        self.end_drag(session)?;
        dragged
    }

    /// Changes a field as `set_field` does, but the step stays open, and the game waits, until `end_drag`. After a
    /// value that is refused, the drag keeps its last good one.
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
            if let Some(previous) = &self.drag {
                _ = previous.show_preview(session);
            }
            return Err(problem);
        }

        self.drag = Some(drag);
        session.hold_for_edit();
        Ok(())
    }

    /// Checks a value as a file's would be checked, and returns the open drag, or a new one, with that value.
    fn drag_to(&self, session: &Session, subject: &Subject, path: &[&str], value: &Value) -> Result<FieldDrag> {
        let start = match &self.drag {
            Some(drag) => drag.start.clone(),
            None => {
                let fields = self.fields_of(session, subject).ok_or_else(missing_entity)?;
                let given_fields = session.runtime().fields_of(subject.entity(session));
                DragStart { fields, given_props: sheet::at(&given_fields, &["props"]).clone() }
            }
        };
        let owner = if *subject == Subject::SCENE { Owner::Scene } else { Owner::Entity };
        let changed_fields = sheet::with_value(&start.fields, owner, path, value)?;

        // A field of a component that is not there brings the component, and an undo takes that away again.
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
        let Some(drag) = self.drag.take_if(|drag| !sheet::same(drag.value_at_start(), &drag.value)) else {
            self.cancel_drag(session);
            return Ok(());
        };
        session.release_edit_hold();
        drag.hide_preview(session);

        let mut draft = self.draft(session);
        let written_fields = match &drag.subject {
            Subject::Placed(address) => draft.part(address).ok().map(|part| &part.sheet),
            Subject::Spawned { .. } => None,
        };
        let step = drag.to_undo_step(session, written_fields);
        self.do_new_step(session, step)
    }

    /// Takes back the value that is being dragged, if there is one.
    pub fn cancel_drag(&mut self, session: &mut Session) {
        let Some(drag) = self.drag.take() else { return };
        session.release_edit_hold();
        drag.hide_preview(session);

        // Physics was told that the entity jumped, so a replay must tell it too.
        for change in drag.previewed_changes().into_iter().rev() {
            let operation = Operation::set_in_game(drag.subject.clone(), change.path, change.before);
            _ = super::recording::record_temporary(session, &operation);
        }
    }
}
