//! Merges `entities` and `children` lists with the entities that they inherit.
//!
//! An entry that has the name of an inherited entity overrides it, or removes it with `remove: true`. Any other entry
//! adds an entity. Two entries of the same list are never merged with each other, even if they share a name.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Library;
use crate::base::{Diagnostic, Name, advice};
use crate::data::{Node, Reader};
use crate::scene::Blueprint;

/// One entity of the merged list, before it is read: what it inherits, and the entries that apply to it.
struct PendingEntity<'a> {
    inherited: Option<Rc<Blueprint>>,
    /// The entries that describe it, at most one from each list.
    entries: SmallVec<[&'a Node; 1]>,
}

/// The merged list so far. A removed entity leaves a `None`, so that the indices of the others stay valid.
type PendingList<'a> = Vec<Option<PendingEntity<'a>>>;

impl Library {
    /// Merges `lists`, one after another, into the `inherited` entities. Problems go to `reader`.
    pub(super) fn merge_lists<'a>(
        &self,
        inherited: &[Rc<Blueprint>],
        lists: impl Iterator<Item = &'a Node>,
        reader: &mut Reader,
    ) -> Vec<Rc<Blueprint>> {
        let mut pending: PendingList = inherited
            .iter()
            .map(|entity| Some(PendingEntity { inherited: Some(entity.clone()), entries: SmallVec::new() }))
            .collect();

        for list in lists {
            self.merge_list(&mut pending, list, reader);
        }

        pending.into_iter().flatten().map(|entity| self.read_pending(entity, reader)).collect()
    }

    /// Assigns each entry of `list` to the entity in `pending` that it overrides, or to a new one.
    fn merge_list<'a>(&self, pending: &mut PendingList<'a>, list: &'a Node, reader: &mut Reader) {
        // The index is made before any entry is added, so entries of this list cannot match each other. A name is taken
        // out when it is matched, so a second entry with that name adds an entity.
        let mut unmatched = self.index_by_name(pending);
        let entries = match list.items() {
            Ok(entries) => entries,
            Err(problem) => {
                reader.report(problem.help("entities go in a list"));
                return;
            }
        };

        for entry in entries {
            let name = name_in_entry(entry);
            let matched_index = name.and_then(|name| unmatched.remove(name));

            let mut is_removal = false;
            if let Some(flag) = entry.get("remove") {
                reader.read("remove", &mut is_removal, flag);
            }

            match matched_index {
                Some(index) if is_removal => pending[index] = None,
                Some(index) => {
                    if let Some(entity) = &mut pending[index] {
                        entity.entries.push(entry);
                    }
                }
                None if is_removal => reader.report(nothing_to_remove_error(entry, &unmatched)),
                None => pending.push(Some(PendingEntity { inherited: None, entries: smallvec![entry] })),
            }
        }
    }

    /// Returns the index in `pending` of the first entity with each name.
    fn index_by_name(&self, pending: &PendingList) -> FxHashMap<Name, usize> {
        let mut indices = FxHashMap::default();
        // Going backwards lets the first of several entities with one name overwrite the others.
        for (index, entity) in pending.iter().enumerate().rev() {
            if let Some(entity) = entity
                && let Some(name) = self.name_of(entity)
            {
                indices.insert(name, index);
            }
        }
        indices
    }

    /// Returns an entity's name, which comes from its entries, from the inherited entity, or from its prefab.
    fn name_of(&self, entity: &PendingEntity) -> Option<Name> {
        if let Some(name) = entity.entries.iter().find_map(|entry| name_in_entry(entry)) {
            return Some(name.clone());
        }
        if let Some(inherited) = &entity.inherited
            && let Some(name) = &inherited.fields.name
        {
            return Some(name.clone());
        }
        let prefab_name = entity.entries.first()?.get("prefab")?;
        let prefab = self.prefab(prefab_name).ok()?;
        prefab.fields.name.clone()
    }

    fn read_pending(&self, entity: PendingEntity, reader: &mut Reader) -> Rc<Blueprint> {
        match entity.inherited {
            // An entity that nothing overrides stays shared with the prefab that it comes from.
            Some(inherited) if entity.entries.is_empty() => inherited,
            inherited => Rc::new(self.read_entity(inherited.as_deref(), &entity.entries, reader)),
        }
    }
}

fn name_in_entry(entry: &Node) -> Option<&Name> {
    entry.get("name")?.text().ok()
}

/// Returns the error for an entry with `remove: true` whose name is not among the `removable` ones.
fn nothing_to_remove_error(entry: &Node, removable: &FxHashMap<Name, usize>) -> Diagnostic {
    let name = name_in_entry(entry).map_or("", Name::as_str);
    let mut removable_names: Vec<&Name> = removable.keys().collect();
    removable_names.sort();

    let problem = entry.error(format!("there is no inherited entity named {name:?} to remove"));
    problem.help(advice(name, removable_names))
}
