//! The tree in which a [`Draft`](super::Draft) keeps the editor's unsaved changes to a scene.
//!
//! Each node is a [`Part`], and stands for the scene or for one entity. The tree mirrors the scene's tree of entities,
//! but has nodes only for the entities that have been added, changed or looked up, and for their ancestors. A part
//! holds its fields as a [`sheet`], which is one map of them all.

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
    /// The children that have been added, changed or looked up. The others have no part.
    pub(super) child_parts: BTreeMap<ChildId, Part>,
    /// The keys of the added children, in the order in which they were added.
    added_keys: Vec<u64>,
}

/// Identifies one child of a [`Part`]. An id stays the same when other children are added or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChildId {
    /// A child that is in the files, by its index in the blueprint's `children`.
    InFile(usize),
    /// A child that is in no file yet, by its *key*: the number that the editor gave it when adding it.
    Added(u64),
}

/// One child of a [`Part`], which may have no part of its own.
pub struct ChildRef<'a> {
    pub id: ChildId,
    /// The child without the changes.
    pub blueprint: &'a Rc<Blueprint>,
    /// Its part, if it has been added, changed or looked up.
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
        let replaced = self.child_parts.insert(ChildId::Added(key), child);
        if replaced.is_none() {
            self.added_keys.push(key);
        }
    }

    /// Returns the id of the child that `step` identifies, or `None` if there is no such child.
    pub(super) fn child_id(&self, step: &AddressStep) -> Option<ChildId> {
        match step {
            AddressStep::Written(sibling) => find(&self.blueprint.children, sibling).map(ChildId::InFile),
            AddressStep::Added(key) if self.child_parts.contains_key(&ChildId::Added(*key)) => {
                Some(ChildId::Added(*key))
            }
            AddressStep::Added(_) => None,
        }
    }

    /// Returns the children that it will have once it is saved, in order: those in the files, then the added ones.
    pub fn children(&self) -> impl Iterator<Item = ChildRef<'_>> {
        let in_file = (0..self.blueprint.children.len()).map(ChildId::InFile);
        let added = self.added_keys.iter().copied().map(ChildId::Added);

        in_file.chain(added).filter_map(|id| {
            let part = self.child_parts.get(&id);
            if part.is_some_and(|part| part.is_removed) {
                return None;
            }
            Some(ChildRef { id, blueprint: self.child_blueprint(id), part })
        })
    }

    fn child_blueprint(&self, id: ChildId) -> &Rc<Blueprint> {
        match id {
            ChildId::InFile(index) => &self.blueprint.children[index],
            ChildId::Added(_) => &self.child_parts[&id].blueprint,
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
        self.child_parts.iter().any(|(id, child)| match id {
            ChildId::InFile(_) => child.is_removed || child.is_changed(),
            ChildId::Added(_) => !child.is_removed,
        })
    }

    pub(super) fn has_changed_fields(&self) -> bool {
        !sheet::same(&self.original_sheet, &self.sheet)
    }
}
