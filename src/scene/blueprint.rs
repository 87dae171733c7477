//! The description of an entity and its children, from which the world spawns them.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Fields;
use crate::base::{Name, Place, Shared};

/// An entity as its files describe it, with prefabs and inherited scenes merged in.
#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    pub fields: Fields,
    /// The children that come unchanged from a prefab are shared with it.
    pub children: Vec<Rc<Blueprint>>,
    /// The name of the prefab that it starts from.
    pub prefab: Option<Name>,
    /// The place of each entry in a file that describes it, from the deepest prefab to the last override. Fields that
    /// come from a script have no place, and add nothing here.
    pub places: Vec<Place>,
    /// Where `script` was written.
    pub script_place: Place,
    /// How many entities lie below it.
    pub descendants: usize,
    /// How many levels lie below it: 0 if it has no children.
    pub height: usize,
    /// The nominal size of what scripts have put into it and its descendants. It is 0 for a blueprint from a file,
    /// which the library holds in any case.
    pub script_bytes: u64,
}

impl Shared for Blueprint {}

impl Blueprint {
    /// The keys of an entity's entry that shape the tree. The others are in `Fields::NAMES`.
    pub const STRUCTURE_KEYS: [&str; 3] = ["prefab", "children", "remove"];

    /// Iterates over `entities` and all their descendants. A child that several parents share comes only once.
    pub fn with_descendants(entities: &[Rc<Self>]) -> impl Iterator<Item = &Rc<Self>> {
        let mut stack: Vec<&Rc<Self>> = entities.iter().collect();
        let mut seen = FxHashSet::default();

        std::iter::from_fn(move || {
            let entity = stack.pop()?;
            for child in &entity.children {
                if seen.insert(Rc::as_ptr(child)) {
                    stack.push(child);
                }
            }
            Some(entity)
        })
    }

    /// Returns a clone that reuses the memory of the lists in `spare`, so that a spawn need not allocate.
    pub(super) fn clone_reusing(&self, spare: Self) -> Self {
        let Self { mut children, mut places, .. } = spare;
        children.clone_from(&self.children);
        places.clone_from(&self.places);

        Self {
            fields: self.fields.clone(),
            children,
            prefab: self.prefab.clone(),
            places,
            script_place: self.script_place.clone(),
            descendants: self.descendants,
            height: self.height,
            script_bytes: self.script_bytes,
        }
    }

    /// Replaces the children, and updates `descendants` and `height` to match.
    pub(super) fn set_children(&mut self, children: Vec<Rc<Self>>) {
        self.descendants = Self::count_with_descendants(&children);
        self.height = children.iter().map(|child| child.height + 1).max().unwrap_or(0);
        self.children = children;
    }

    /// Returns the number of `entities` and all their descendants. A shared child counts once for each parent.
    pub(super) fn count_with_descendants(entities: &[Rc<Self>]) -> usize {
        entities.iter().map(|entity| entity.descendants + 1).sum()
    }
}
