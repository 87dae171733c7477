//! Level editing in a running game: what is selected, what can be undone, and what is not yet saved.
//!
//! Each edit is two things. It is input, recorded at its tick like a key press. And it is a change to the level, which
//! waits for a save: going on from before it, or restarting, carries it along. A save takes it out of the recording, as
//! from then on the files give it.

mod moves;
mod recorded;
mod saving;
mod undo;

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use moves::Gesture;
use undo::Entry;

use super::Session;
use crate::base::{Diagnostic, Entity, Name};
use crate::data::{Field, Value};
use crate::files::PREFAB;
use crate::input::{Address, Edit};
use crate::runtime::author::Era;
use crate::scene::Scene;
use crate::scene::edit::address::is_within;
use crate::scene::edit::{Change, Draft, sheet};

/// The scene or an entity, named so that it outlasts a rewind, and as far as can be an edit to the files.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Placed(Address),
    Spawned { id: u64, era: Era },
}

impl Subject {
    pub const SCENE: Self = Self::Placed(Vec::new());
}

impl Default for Subject {
    fn default() -> Self {
        Self::SCENE
    }
}

#[derive(Default)]
pub struct Authoring {
    books: BTreeMap<Name, Book>,
    gesture: Option<Gesture>,
    /// The last number given to an edit, an entry or an added entity.
    counter: u64,
}

/// The edits of one scene.
#[derive(Default)]
struct Book {
    selected: Subject,
    /// The version of the scene that `selected` was worked out in.
    selected_in: Weak<Scene>,
    done: Vec<Entry>,
    undone: Vec<Entry>,
    /// What a save would write, each with the id of its entry.
    unsaved: Vec<(u64, Address, Change)>,
    /// All that has been done to the level since the last save, undoing included, by the id of its entry.
    log: Vec<(u64, Vec<Edit>)>,
}

/// What the overlay says of a scene's edits.
#[derive(Default)]
pub struct Standing {
    /// How many steps a save would write.
    pub unsaved: usize,
    /// Other scenes that have unsaved edits.
    pub elsewhere: Vec<Name>,
    /// The steps that no save can hold, and why.
    pub passing: Vec<(String, Diagnostic)>,
    pub undo: Option<String>,
    pub redo: Option<String>,
}

impl Authoring {
    /// The game waits during a drag, so that only its end need be recorded.
    pub fn is_dragging(&self) -> bool {
        self.gesture.is_some()
    }
}

impl Session {
    fn book(&mut self) -> &mut Book {
        self.authoring.books.entry(self.runtime.stage().start.scene.clone()).or_default()
    }

    fn next_number(&mut self) -> u64 {
        self.authoring.counter = self.authoring.counter.max(self.runtime.authored.serial) + 1;
        self.authoring.counter
    }

    /// The scene with its unsaved changes. One that the files now contradict wins, and one that they lack is left out.
    fn draft(&mut self) -> Draft {
        let mut draft = self.blank_draft();
        self.book().unsaved.iter().for_each(|(_, address, change)| _ = draft.apply(address, change, true));
        draft
    }

    fn blank_draft(&self) -> Draft {
        let stage = self.runtime.stage();
        Draft::new(stage.library.clone(), stage.scene.clone(), self.writable_layer().is_some())
    }

    pub fn subject(&self, entity: Entity) -> Subject {
        let spawned = || Subject::Spawned { id: entity.id(), era: self.runtime.authored.era.clone() };
        self.runtime.address_of(entity).map_or_else(spawned, Subject::Placed)
    }

    /// None for the scene, and for an entity that does not exist at this moment.
    pub fn locate(&self, subject: &Subject) -> Option<Entity> {
        match subject {
            Subject::Placed(address) => self.runtime.placed(address)?.0,
            Subject::Spawned { id, era } => {
                self.runtime.stage().world.with_id(*id).filter(|_| *era == self.runtime.authored.era)
            }
        }
    }

    pub fn select(&mut self, subject: Subject) {
        let scene = Rc::downgrade(&self.runtime.stage().scene);
        let book = self.book();
        (book.selected, book.selected_in) = (subject, scene);
    }

    pub fn selected(&mut self) -> Subject {
        let (subject, scene) = (self.book().selected.clone(), Rc::downgrade(&self.runtime.stage().scene));
        if !self.book().selected_in.ptr_eq(&scene) {
            self.select(self.locate(&subject).map_or(subject, |entity| self.subject(entity)));
        }
        self.book().selected.clone()
    }

    /// Every field of the scene or an entity as it is now, with each prop that its script declares.
    pub fn fields_of(&mut self, subject: &Subject) -> Option<Value> {
        let entity = if *subject == Subject::SCENE { None } else { Some(self.locate(subject)?) };
        let mut fields = self.runtime.sheet(entity);
        for row in self.runtime.vm.script_state(entity) {
            if let Some(value) = row.prop.and_then(|text| sheet::typed(&text).ok()) {
                sheet::put(&mut fields, &["props", &row.name], value);
            }
        }
        if let (Subject::Placed(address), Some(_)) = (subject, entity) {
            // A living entity has only the rotation that its `look_at` gave.
            let is_own = |own: &Address| own.len() == address.len() && is_within(own, address);
            let unsaved = self.book().unsaved.iter().rev().find_map(|(_, own, change)| match change {
                Change::Set { path, value, .. } if path == &["look_at"] && is_own(own) => Some(value.clone()),
                _ => None,
            });
            let written = || Some(self.runtime.placed(address)?.1.fields.look_at.write());
            sheet::put(&mut fields, &["look_at"], unsaved.or_else(written).unwrap_or_default());
        }
        Some(fields)
    }

    /// Why edits to it cannot be saved, if they cannot.
    pub fn why_unsavable(&mut self, subject: &Subject) -> Option<Diagnostic> {
        match subject {
            Subject::Placed(address) => self.draft().reach(address, true).err(),
            Subject::Spawned { .. } => Some(made_by_script()),
        }
    }

    /// In any scene.
    pub fn has_unsaved_edits(&self) -> bool {
        self.authoring.books.values().any(|book| !book.unsaved.is_empty())
    }

    /// Whether it comes from the scene's files or from its author, and not from a script. It is quicker than `subject`.
    pub fn is_authored(&self, entity: Entity) -> bool {
        let world = &self.runtime.stage().world;
        let is_entry = |entity: Entity| {
            let file = world.origin(entity).and_then(|origin| origin.written.last()?.source());
            file.is_some_and(|file| PREFAB.name_of(&file.path).is_none()) || self.runtime.authored.has_added(entity)
        };
        let is_written = |entity: &Entity| world.origin(*entity).is_some();
        is_entry(entity) || is_written(&entity) && world.ancestors(entity).any(is_entry)
    }

    pub fn standing(&self) -> Standing {
        let scene = self.runtime.stage().start.scene.clone();
        let others = self.authoring.books.iter().filter(|(name, book)| **name != scene && !book.unsaved.is_empty());
        let elsewhere = others.map(|(name, _)| name.clone()).collect();
        let Some(book) = self.authoring.books.get(&scene) else { return Standing { elsewhere, ..Standing::default() } };
        Standing {
            unsaved: book.unsaved.chunk_by(|one, other| one.0 == other.0).count(),
            elsewhere,
            passing: book.done.iter().filter_map(|entry| Some((entry.label.clone(), entry.passing.clone()?))).collect(),
            undo: book.done.last().map(|entry| entry.label.clone()),
            redo: book.undone.last().map(|entry| entry.label.clone()),
        }
    }
}

fn made_by_script() -> Diagnostic {
    Diagnostic::new("a script made or placed it, so the scene's file has no entry for it")
        .help("change its prefab, the script, or the script's props")
}
