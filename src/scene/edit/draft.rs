//! A [`Draft`] is a scene together with the editor's changes that are not yet in its files.
//!
//! This file applies changes to a draft, and refuses those that could not be saved. `rewrite` turns a draft into text.
//!
//! - A draft is a tree of [`Part`]s: one for the scene, and one for each entity that has been changed or looked up. A
//!   part holds its fields as a [`sheet`], which is one map of them all.
//! - An *address* leads from the scene down to one entity, with one [`AddressStep`] for each level. The empty address
//!   is the scene.
//! - A save writes one file, the scene's *own file*. Whatever comes from a prefab or an extended scene is *inherited*.

use std::rc::Rc;

use super::address::text_hash;
use super::own_file::{OwnFile, UNSAVED_PATH, check_keeps_inherited};
use super::part::{ChildId, Part};
use super::schema::SheetKind;
use super::sheet;
use crate::base::{Diagnostic, Place, Result, Source};
use crate::data::{Value, parse};
use crate::input::AddressStep;
use crate::scene::{Blueprint, Library, Scene};

/// One edit to the scene or to an entity. It is always passed with an address, which says what it applies to.
#[derive(Clone, Debug)]
pub enum Change {
    /// Gives a field a new value.
    Set {
        /// The field's name, after the names of those that it is nested in, as in `["collider", "radius"]`.
        path: Vec<String>,
        value: Value,
        /// The field's value when the edit was made. If the file later gives another, the two conflict.
        before: Value,
    },
    /// Adds the entity that this RON text describes, or brings back a removed one.
    Add(String),
    /// Removes the entity and its descendants.
    Remove,
}

/// What happens to a change when the file has changed the same thing since the edit was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    /// The change fails, and the file's version stays.
    Fail,
    /// The change replaces the file's version. A save drops a change whose entity is no longer in the file.
    Overwrite,
}

/// Which file a save of a draft writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveMode {
    /// It edits the scene's own file.
    InPlace,
    /// It writes a new file that extends the scene.
    Extend,
}

/// A scene as its author wants it: what its files say, with unsaved changes applied.
pub struct Draft {
    pub(super) library: Rc<Library>,
    /// The scene without the changes.
    pub(super) scene: Rc<Scene>,
    pub(super) own_file: OwnFile,
    /// The part for the scene itself. The parts for its entities are below it.
    pub root: Part,
}

/// Whether a part is looked up only to be read, or to be changed. Not every entity can be changed.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Change,
}

/// Reads an entity from the text of a [`Change::Add`].
pub fn blueprint_of(library: &Library, text: &str) -> Result<Rc<Blueprint>> {
    let node = parse(&Source::new(UNSAVED_PATH, text))?;
    let blueprint = library.blueprint(None, &node)?;
    Ok(Rc::new(blueprint))
}

impl Draft {
    /// Returns a draft with no changes.
    pub fn new(library: Rc<Library>, scene: Rc<Scene>, save_mode: SaveMode) -> Self {
        let own_file = match scene.places.last().and_then(Place::source) {
            Some(source) if save_mode == SaveMode::InPlace => OwnFile::Existing(source.clone()),
            _ => OwnFile::New,
        };

        // The scene poses as an entity whose children are the top-level entities, so that all parts are alike.
        let stand_in =
            Blueprint { children: scene.entities.clone(), places: scene.places.clone(), ..Blueprint::default() };
        let scene_sheet = sheet::of_scene(&scene.settings, &scene.environment, &scene.props);
        let root = Part::new(Rc::new(stand_in), scene_sheet);

        Self { library, scene, own_file, root }
    }

    /// Returns the part at `address`, or fails if the entity cannot be found. The part is made on first use.
    pub fn part(&mut self, address: &[AddressStep]) -> Result<&mut Part> {
        descend(&mut self.root, address, &self.own_file, Access::Read)
    }

    /// Does the same as [`Draft::part`], but also fails if a change to the entity could not be saved, because the
    /// scene's own file has no way to refer to it.
    pub fn part_to_change(&mut self, address: &[AddressStep]) -> Result<&mut Part> {
        descend(&mut self.root, address, &self.own_file, Access::Change)
    }

    /// Applies a change to the entity at `address`, or to the scene if the address is empty.
    ///
    /// It fails, and says why, if no text in the scene's own file could express the change.
    pub fn apply(&mut self, address: &[AddressStep], change: &Change, on_conflict: OnConflict) -> Result<()> {
        match change {
            Change::Set { path, value, before } => self.set_field(address, path, value, before, on_conflict),
            Change::Add(text) => self.add_entity(address, text),
            Change::Remove => self.remove_entity(address, on_conflict),
        }
    }

    /// Adds the entity that `text` describes. `address` is that of the new entity, not of its parent.
    fn add_entity(&mut self, address: &[AddressStep], text: &str) -> Result<()> {
        if let Some((AddressStep::Added(key), parent_address)) = address.split_last() {
            let parent = descend(&mut self.root, parent_address, &self.own_file, Access::Change)?;
            let blueprint = blueprint_of(&self.library, text)?;
            parent.add_child(*key, Part::for_entity(&blueprint));
        } else {
            // The entity is in the files, so this undoes its removal.
            let part = descend(&mut self.root, address, &self.own_file, Access::Change)?;
            part.is_removed = false;
        }
        Ok(())
    }

    fn remove_entity(&mut self, address: &[AddressStep], on_conflict: OnConflict) -> Result<()> {
        let part = descend(&mut self.root, address, &self.own_file, Access::Change)?;

        // The address holds a hash of the entity's RON text as it was when the edit was made. Deleting an entity whose
        // text has been edited since is a conflict.
        if on_conflict == OnConflict::Fail
            && let Some(AddressStep::Written(sibling)) = address.last()
            && sibling.text_hash != text_hash(&part.blueprint)
        {
            return Err(conflict_error(&entity_label(&part.blueprint)));
        }

        part.is_removed = true;
        Ok(())
    }

    fn set_field(
        &mut self,
        address: &[AddressStep],
        path: &[String],
        value: &Value,
        before: &Value,
        on_conflict: OnConflict,
    ) -> Result<()> {
        let sheet_kind = if address.is_empty() { SheetKind::Scene } else { SheetKind::Entity };
        let part = descend(&mut self.root, address, &self.own_file, Access::Change)?;

        // It is a conflict if the file has changed the field since the edit, unless it changed it to the same value.
        // An edit may set only some axes of a vector, and `masked_at` leaves the other axes out of the comparison.
        let current = sheet::masked_at(&part.sheet, path, value);
        if on_conflict == OnConflict::Fail && !sheet::same(&current, before) && !sheet::same(&current, value) {
            let label = match sheet_kind {
                SheetKind::Scene => "the scene".into(),
                SheetKind::Entity => entity_label(&part.blueprint),
            };
            return Err(conflict_error(&format!("`{}` of {label}", path.join("."))));
        }

        let new_sheet = sheet::with_value(&part.sheet, sheet_kind, path, value)?;

        if path == ["name"] && self.own_file.is_inherited(&self.library, &part.blueprint) {
            return Err(Diagnostic::new("an inherited entity is found by its name, so it keeps it")
                .help("rename it in the file that it comes from"));
        }

        // A scene has no tags and no material, so it can lose something inherited only when a prop is cleared.
        let may_lose_inherited = sheet_kind == SheetKind::Entity || *value == Value::Nil;
        if may_lose_inherited {
            let inherited = self.own_file.inherited_sheet(&part.blueprint, sheet_kind)?;
            check_keeps_inherited(&inherited, &new_sheet)?;
        }

        part.sheet = new_sheet;
        Ok(())
    }
}

/// Follows `address` down from `root`, and makes a part for each entity on the way that has none yet.
fn descend<'a>(
    root: &'a mut Part,
    address: &[AddressStep],
    own_file: &OwnFile,
    access: Access,
) -> Result<&'a mut Part> {
    let mut part = root;
    for step in address {
        let id = part.child_id(step).ok_or_else(|| not_found_error(step))?;
        if let ChildId::InFile(index) = id {
            let siblings = &part.blueprint.children;
            if access == Access::Change {
                own_file.check_can_override(siblings, index)?;
            }
            part.child_parts.entry(id).or_insert_with(|| Part::for_entity(&siblings[index]));
        }
        part = part.child_parts.get_mut(&id).ok_or_else(|| not_found_error(step))?;
    }
    Ok(part)
}

/// Returns what to call an entity in a message.
fn entity_label(entity: &Blueprint) -> String {
    match &entity.fields.name {
        Some(name) => format!("`{name}`"),
        None => "an entity".into(),
    }
}

fn not_found_error(step: &AddressStep) -> Diagnostic {
    let AddressStep::Written(sibling) = step else {
        return Diagnostic::new("it was added where no file can hold it");
    };
    let label = match &sibling.name {
        Some(name) => format!("`{name}`"),
        None => "an unnamed entity".into(),
    };
    Diagnostic::new(format!("{label} has an edit, but the file has changed and it can no longer be found there"))
}

fn conflict_error(what: &str) -> Diagnostic {
    Diagnostic::new(format!("{what} was changed both here and in the file"))
}
