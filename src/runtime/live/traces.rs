//! Gives a blank first value to a field that an edit has added to any function, in the tables that it has run on.
//!
//! The *trace* of a function is a field that no other sets. Only a blank value is safe to give after the fact: to set
//! `self.is_jumping = true` now would be wrong.

use rustc_hash::{FxHashMap, FxHashSet};

use super::made::Made;
use super::makers::{Maker, Makers};
use super::recipes::Origin;
use super::sources::Source;
use crate::script::graph::{Role, Value};

impl Made<'_, '_> {
    pub fn add_blank_fields(&mut self, makers: &Makers) {
        let has_blanks =
            |maker: &&Maker| maker.old_recipe().origin != Origin::Literal && blanks_of(maker).next().is_some();
        let edited: Vec<&Maker> = makers.all.iter().filter(has_blanks).collect();
        if edited.is_empty() {
            return;
        }
        let mut setter_counts: FxHashMap<&[u8], usize> = FxHashMap::default();
        let functions = self.merge.code.old_functions();
        for name in functions.flat_map(|listing| listing.stored_names().collect::<FxHashSet<_>>()) {
            *setter_counts.entry(name).or_default() += 1;
        }

        let is_trace = |key: &Value| key.as_text().is_some_and(|name| setter_counts.get(name.as_bytes()) == Some(&1));
        for maker in edited.into_iter().filter(|maker| maker.old_recipe().assignments.keys().any(is_trace)) {
            let ours = &*self.merge.ours;
            let has_fields =
                |table: &usize| maker.old_recipe().assignments.keys().all(|key| *ours.get(*table, key) != Value::Nil);
            for table in ours.ids().filter(|id| ours.role(*id) == Role::Plain).filter(has_fields).collect::<Vec<_>>() {
                self.add_fields(table, maker, blanks_of(maker));
            }
        }
    }
}

/// Returns the fields that a maker has begun to set to 0, false, an empty string or an empty table.
fn blanks_of(maker: &Maker) -> impl Iterator<Item = &(Value, Source)> {
    let is_blank = |source: &Source| match source {
        Source::Constant(value) => [Value::number(0.0), Value::Bool(false), Value::text("")].contains(value),
        Source::Table(index) => *index > maker.new_index && maker.versions.new_recipes.tables[*index].fields.is_empty(),
        _ => false,
    };
    maker
        .new_recipe()
        .fields
        .iter()
        .filter(move |(key, source)| maker.old_recipe().source_of(key).is_none() && is_blank(source))
}
