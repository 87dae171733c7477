//! Follows edits among makers that build on each other: a factory that extends what another returns, and a constructor
//! that overrides a field of its parent's.

use rustc_hash::FxHashMap;

use super::changes::{Change, Changes};
use super::made::Made;
use super::makers::{Maker, Makers};
use super::sources::Source;
use crate::script::graph::Value;

impl Made<'_, '_> {
    /// Returns the index of the maker whose table each factory extends, by the index of that factory.
    pub fn parents(&self, makers: &Makers) -> FxHashMap<usize, usize> {
        let mut parents = FxHashMap::default();
        let is_factory = |maker: &Maker| maker.old_recipe().is_returned && !maker.versions.is_added;
        for (index, maker) in makers.all.iter().enumerate().filter(|(_, maker)| is_factory(maker)) {
            let call = maker.versions.new_recipes.first_call_of(maker.new_index);
            if let Some((parent, _)) = call.and_then(|call| self.constructor_called(call, &maker.versions, makers)) {
                parents.insert(index, parent);
            }
        }
        parents
    }

    /// Returns what it does to a table that a maker has begun or ceased to override a field of its `parents`.
    pub fn override_changes(&mut self, maker: &Maker, parents: &[&Maker]) -> Changes {
        let (old, new) = (maker.old_recipe(), maker.new_recipe());
        let added = new.fields.iter().filter(|(key, _)| old.source_of(key).is_none());
        let removed = old.fields.iter().filter(|(key, _)| new.source_of(key).is_none());
        let mut changes = Changes::new();
        for (key, _) in added.chain(removed) {
            let mut lineage = [maker].into_iter().chain(parents.iter().copied());
            let old = lineage.clone().find_map(|maker| Some((maker, maker.old_recipe().source_of(key)?)));
            let new = lineage.find_map(|maker| Some((maker, maker.new_recipe().source_of(key)?)));
            let change = old.zip(new).and_then(|(old, new)| self.change_across(old, new));
            changes.extend(change.map(|change| (Value::clone(key), change)));
        }
        changes
    }

    fn change_across(&mut self, old: (&Maker, &Source), new: (&Maker, &Source)) -> Option<Change> {
        let old_value = self.scopes(&old.0.versions, &[])[0].evaluate(old.1);
        let new_value = self.scopes(&new.0.versions, &[])[1].evaluate(new.1);
        match old_value.zip(new_value) {
            Some((old, new)) => self.change_of_value(&old, &new),
            None => (!old.1.is_like(new.1) && !matches!(new.1, Source::Table(_) | Source::Closure(_)))
                .then_some(Change::NewInput),
        }
    }
}
