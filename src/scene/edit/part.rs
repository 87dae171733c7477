//! The tree that a draft keeps its changes in. It mirrors the scene's tree of entities, but has nodes only for
//! the entities that have been added, changed or looked up, and for their ancestors.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::address::find;
use super::sheet;
use crate::base::Result;
use crate::data::Value;
use crate::input::AddressStep;
use crate::scene::Blueprint;

/// One node of a draft's tree: the scene itself, or an entity, with its unsaved changes.
pub struct Part {
    /// The entity without the changes. For the scene, this is a stand-in whose children are the scene's entities.
    pub blueprint: Rc<Blueprint>,
    /// Its fields without the changes, as one map: see [`sheet`].
    pub(super) original_sheet: Value,
    /// Its fields with the changes.
    pub sheet: Value,
    /// A removed entity stays in the tree, so that an undo can bring it back.
    pub(super) is_removed: bool,
    /// The children that have been added, changed or looked at. The others have no part.
    pub(super) child_parts: BTreeMap<Slot, Part>,
    /// The keys of the added children, in the order in which they were added.
    added_keys: Vec<u64>,
}

/// Identifies one child of a [`Part`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// A child that is in the files, by its index in the blueprint's `children`.
    Written(usize),
    /// A child that is in no file yet, by the key that it was added under.
    Added(u64),
}

/// One child of a [`Part`], which may have no part of its own.
pub struct ChildEntry<'a> {
    pub slot: Slot,
    /// The child without the changes.
    pub blueprint: &'a Rc<Blueprint>,
    /// Its part, if it has been added, changed or looked at.
    pub part: Option<&'a Part>,
}

impl Part {
    /// Returns a part with no changes.
    pub(super) fn new(blueprint: Rc<Blueprint>, sheet: Value) -> Self {
        Self {
            blueprint,
            original_sheet: sheet.clone(),
            sheet,
            is_removed: false,
            child_parts: BTreeMap::new(),
            added_keys: Vec::new(),
        }
    }

    pub(super) fn for_entity(blueprint: &Rc<Blueprint>) -> Self {
        Self::new(blueprint.clone(), sheet::of_entity(&blueprint.fields))
    }

    /// Appends a child, or replaces the one that already has this key.
    pub(super) fn add_child(&mut self, key: u64, child: Part) {
        let replaced = self.child_parts.insert(Slot::Added(key), child);
        if replaced.is_none() {
            self.added_keys.push(key);
        }
    }

    /// Returns the child that `step` identifies, or `None` if there is no such child.
    pub(super) fn slot_of(&self, step: &AddressStep) -> Option<Slot> {
        match step {
            AddressStep::Written(sibling) => find(&self.blueprint.children, sibling).map(Slot::Written),
            AddressStep::Added(key) if self.child_parts.contains_key(&Slot::Added(*key)) => Some(Slot::Added(*key)),
            AddressStep::Added(_) => None,
        }
    }

    /// Returns the children that it will have once it is saved, in order: those in the files, then the added ones.
    pub fn children(&self) -> impl Iterator<Item = ChildEntry<'_>> {
        let written = (0..self.blueprint.children.len()).map(Slot::Written);
        let added = self.added_keys.iter().copied().map(Slot::Added);

        written.chain(added).filter_map(|slot| {
            let part = self.child_parts.get(&slot);
            if part.is_some_and(|part| part.is_removed) {
                return None;
            }
            Some(ChildEntry { slot, blueprint: self.child_blueprint(slot), part })
        })
    }

    fn child_blueprint(&self, slot: Slot) -> &Rc<Blueprint> {
        match slot {
            Slot::Written(index) => &self.blueprint.children[index],
            Slot::Added(_) => &self.child_parts[&slot].blueprint,
        }
    }

    /// Returns the entity with its changes and those of its descendants applied.
    pub fn edited(&self) -> Result<Blueprint> {
        let fields = sheet::read_entity(&[self.sheet.clone().into()])?;
        let children = self.edited_children()?;
        Ok(Blueprint { fields, children, ..(*self.blueprint).clone() })
    }

    /// Returns the children with their changes applied.
    pub(super) fn edited_children(&self) -> Result<Vec<Rc<Blueprint>>> {
        let mut children = Vec::new();
        for child in self.children() {
            match child.part {
                Some(part) => children.push(Rc::new(part.edited()?)),
                None => children.push(child.blueprint.clone()),
            }
        }
        Ok(children)
    }

    /// Returns whether a save would have anything to write for it or for its descendants.
    pub fn is_changed(&self) -> bool {
        if self.has_changed_fields() {
            return true;
        }
        self.child_parts.iter().any(|(slot, child)| match slot {
            Slot::Written(_) => child.is_removed || child.is_changed(),
            Slot::Added(_) => !child.is_removed,
        })
    }

    pub(super) fn has_changed_fields(&self) -> bool {
        !sheet::same(&self.original_sheet, &self.sheet)
    }
}
