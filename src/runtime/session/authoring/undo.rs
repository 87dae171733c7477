//! Does, undoes and redoes a step, in the game and in the list of what a save would write.

use super::{Book, Session, Subject, made_by_script};
use crate::base::{Diagnostic, Result};
use crate::data::Value;
use crate::input::{Address, Edit};
use crate::scene::edit::address::is_within;
use crate::scene::edit::{Change, sheet};

#[derive(Clone)]
pub struct Entry {
    id: u64,
    pub label: String,
    forward: Vec<Move>,
    backward: Vec<Move>,
    /// Why it lasts for this run only, if it does.
    pub passing: Option<Diagnostic>,
}

#[derive(Clone)]
pub struct Move {
    pub subject: Subject,
    pub act: Act,
}

#[derive(Clone)]
pub enum Act {
    /// The two differ in an undo: the game gets back what it had, and the file what it had.
    Set {
        path: Vec<String>,
        live: Value,
        written: Value,
    },
    Add {
        text: String,
        parent: Subject,
    },
    Remove,
}

impl Entry {
    pub fn new(label: String, forward: Vec<Move>, backward: Vec<Move>) -> Self {
        Self { id: 0, label, forward, backward, passing: None }
    }

    fn subjects(&mut self) -> impl Iterator<Item = &mut Subject> {
        self.forward.iter_mut().chain(&mut self.backward).map(|step| &mut step.subject)
    }
}

impl Book {
    pub(super) fn subjects(&mut self) -> impl Iterator<Item = &mut Subject> {
        self.done.iter_mut().chain(&mut self.undone).flat_map(Entry::subjects).chain([&mut self.selected])
    }
}

impl Session {
    pub(super) fn begin_entry(&mut self, mut entry: Entry) -> Result<()> {
        entry.id = self.next_number();
        entry.passing = self.changes_of(&entry.forward).err();
        if let Err(problem) = self.perform(&mut entry, true) {
            _ = self.perform(&mut entry, false);
            return Err(problem);
        }
        self.book().undone.clear();
        self.book().done.push(entry);
        Ok(())
    }

    /// A step whose entity is gone is still taken back from what a save would write. Returns the step's name.
    pub fn undo(&mut self) -> Result<String> {
        self.turn_back(false)
    }

    pub fn redo(&mut self) -> Result<String> {
        self.turn_back(true)
    }

    fn turn_back(&mut self, forward: bool) -> Result<String> {
        self.end_drag()?;
        self.prepare_to_edit()?;
        let book = self.book();
        let (entry, verb) = if forward { (book.undone.pop(), "redo") } else { (book.done.pop(), "undo") };
        let mut entry = entry.ok_or_else(|| Diagnostic::new(format!("there is nothing to {verb}")))?;
        let result = self.perform(&mut entry, forward).map(|()| entry.label.clone());
        if forward { &mut self.book().done } else { &mut self.book().undone }.push(entry);
        result
    }

    /// What a save would write for these moves, or why it cannot.
    fn changes_of(&mut self, moves: &[Move]) -> Result<Vec<(Address, Change)>> {
        let (mut draft, mut changes) = (self.draft(), Vec::new());
        for Move { subject, act } in moves {
            let Subject::Placed(address) = subject else { return Err(made_by_script()) };
            let change = match act {
                Act::Set { path, written, .. } => {
                    let before = sheet::masked(sheet::at(&draft.reach(address, true)?.sheet, path), written);
                    Change::Set { path: path.clone(), value: written.clone(), before }
                }
                Act::Add { text, .. } => Change::Add(text.clone()),
                Act::Remove => Change::Remove,
            };
            draft.apply(address, &change, true)?;
            changes.push((address.clone(), change));
        }
        Ok(changes)
    }

    fn perform(&mut self, entry: &mut Entry, forward: bool) -> Result<()> {
        let (id, mut moves) = (entry.id, if forward { entry.forward.clone() } else { entry.backward.clone() });
        let (lasts, mut result) = (entry.passing.is_none(), Ok(()));
        if self.book().unsaved.last().is_some_and(|(last, ..)| *last == id) {
            self.book().unsaved.retain(|(own, ..)| *own != id);
            self.yield_to_files(&mut moves);
        } else if lasts {
            result = self.changes_of(&moves).map(|changes| {
                self.book().unsaved.extend(changes.into_iter().map(|(address, change)| (id, address, change)));
            });
        }
        let mut edits: Vec<Edit> = Vec::new();
        for Move { subject, act } in moves.iter().flat_map(|step| self.with_later_changes(step)).collect::<Vec<_>>() {
            let (edit, outcome) = self.act(&subject, &act, lasts);
            edits.extend(edit.filter(|_| lasts));
            if let (Subject::Spawned { .. }, Act::Add { text, parent }, Ok(())) = (&subject, &act, &outcome) {
                let renewed = self.newest_like(text, parent);
                let stale = self.book().subjects().chain(entry.subjects()).filter(|known| **known == subject);
                stale.for_each(|known| *known = renewed.clone());
            }
            result = result.and(outcome);
        }
        if !edits.is_empty() {
            self.book().log.push((id, edits));
        }
        let subject = entry.forward.first().map(|step| step.subject.clone()).unwrap_or_default();
        self.select(if self.locate(&subject).is_some() { subject } else { Subject::SCENE });
        result
    }

    /// Where the text has changed since an edit, taking the edit back gives the game the text's value.
    fn yield_to_files(&mut self, moves: &mut [Move]) {
        let mut draft = self.draft();
        for Move { subject, act } in moves {
            if let (Subject::Placed(address), Act::Set { path, live, written }) = (subject, act)
                && let Ok(part) = draft.reach(address, false)
            {
                let now = sheet::masked(sheet::at(&part.sheet, path), written);
                if !sheet::same(&now, written) {
                    *live = now;
                }
            }
        }
    }

    /// An entity that is brought back comes from its file, so it needs its unsaved changes again.
    fn with_later_changes(&mut self, step: &Move) -> Vec<Move> {
        let (Subject::Placed(top), Act::Add { .. }) = (&step.subject, &step.act) else { return vec![step.clone()] };
        let within = self.book().unsaved.iter().filter(|(_, address, _)| is_within(address, top));
        let redone = within.map(|(_, address, change)| Move {
            subject: Subject::Placed(address.clone()),
            act: match change.clone() {
                Change::Set { path, value, .. } => Act::Set { path, live: value.clone(), written: value },
                Change::Add(text) => Act::Add { text, parent: Subject::SCENE },
                Change::Remove => Act::Remove,
            },
        });
        let mut moves: Vec<Move> = redone.collect();
        let adds_itself = |first: &Move| matches!(first.act, Act::Add { .. }) && first.subject == step.subject;
        if !moves.first().is_some_and(adds_itself) {
            moves.insert(0, step.clone());
        }
        moves
    }

    /// The entity that was just made from `text`. Its script may have made others since.
    fn newest_like(&self, text: &str, parent: &Subject) -> Subject {
        let (stage, parent) = (self.runtime.stage(), self.locate(parent));
        let name =
            crate::scene::edit::blueprint_of(&stage.library, text).ok().and_then(|made| made.fields.name.clone());
        let is_like = |entity: &_| stage.world.parent(*entity) == parent && stage.world.name(*entity) == name.as_ref();
        let newest = stage.world.entities().filter(is_like).max_by_key(|entity| stage.world.serial(*entity));
        newest.map_or(Subject::SCENE, |entity| self.subject(entity))
    }
}
