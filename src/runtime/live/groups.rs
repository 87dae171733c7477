//! Names the groups whose filter is new or edited, where a library reads that filter in a way of its own, as nata does.
//! `selections` cannot ask such a filter, so the group keeps the members that play has given it.

use rustc_hash::FxHashMap;

use super::merge::{Merge, Triple};
use super::naming::name_place;
use super::slots::list_of;
use crate::script::graph::{Id, Value};

impl Merge<'_> {
    /// Call it before anything is merged.
    pub fn name_old_groups(&self) -> Vec<String> {
        let theirs = self.theirs;
        let triples = self.triples();
        let by_theirs: FxHashMap<Id, Triple> = triples.iter().map(|triple| (triple.theirs, *triple)).collect();
        let mut names = Vec::new();
        for holder in &triples {
            for (key, group) in theirs.entries(holder.theirs).iter().filter_map(|(key, value)| Some((key, value.id()?)))
            {
                if !self.has_new_filter(group, &by_theirs) {
                    continue;
                }
                let holder_value = Value::Object(holder.theirs);
                let mut siblings = theirs.members(&holder_value).filter_map(|id| by_theirs.get(&id));
                if siblings.any(|sibling| self.has_gained_members(*sibling, group)) {
                    let name = name_place(theirs, holder.theirs, key);
                    names.push(format!("the members of {name}, whose filter has not seen what play has added"));
                }
            }
        }
        names
    }

    fn has_new_filter(&self, group: Id, by_theirs: &FxHashMap<Id, Triple>) -> bool {
        let is_filter = |(key, _): &&(Value, Value)| matches!(key.as_text(), Some("filter" | "_filter"));
        let Some((key, filter)) = self.theirs.entries(group).iter().find(is_filter) else { return false };
        let function = filter.id().and_then(|id| self.theirs.function(id));
        if function.is_some_and(|function| function.parameter_count == 2) {
            return false;
        }
        let Some(group) = by_theirs.get(&group) else { return true };
        let is_edited = |filter: &Triple| {
            let old_function = self.base.function(filter.base);
            self.is_table_edited(*filter) || old_function.map(|old| old.hash) != function.map(|new| new.hash)
        };
        let triple = filter.id().and_then(|id| by_theirs.get(&id));
        !self.is_same(self.base.get(group.base, key), filter) || triple.is_some_and(is_edited)
    }

    /// Whether play has put objects in a list of `sibling`, under a key at which `group` has a table too.
    fn has_gained_members(&self, sibling: Triple, group: Id) -> bool {
        self.theirs.entries(group).iter().filter(|(key, value)| key.as_text().and(value.id()).is_some()).any(
            |(key, _)| {
                let (old, present) = (self.base.get(sibling.base, key).id(), self.ours.get(sibling.ours, key).id());
                old.zip(present).is_some_and(|(old, present)| {
                    !self.is_untouched(old, present)
                        && list_of(self.ours, present).iter().any(|item| item.id().is_some())
                })
            },
        )
    }
}
