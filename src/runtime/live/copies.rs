//! Brings an edit to a *template* to the copies that play has made of it. A template is a table of the scene's start
//! that play has left as it was, such as the description of a kind of enemy, or a mixin.

use rustc_hash::FxHashMap;

use super::merge::{Merge, Triple};
use crate::script::graph::{Id, Role, Value};

/// The most templates with the same first key that a table is compared with.
const MOST_CANDIDATES: usize = 1000;

/// The named fields of a template, as ours held them before the edit.
pub struct Template {
    triple: Triple,
    fields: Vec<(Value, Value)>,
}

/// A field of a copy, with its value in ours and its template's in theirs.
pub struct CopyEdit {
    table: Id,
    key: Value,
    old: Value,
    new: Value,
}

impl Merge<'_> {
    /// Returns the templates, or none if none has been edited. Call it before anything is merged.
    pub fn templates(&self) -> Vec<Template> {
        let triples = self.triples();
        let template = |triple: &Triple| self.template(*triple);
        if !triples.iter().filter(|triple| self.is_table_edited(**triple)).any(|triple| template(triple).is_some()) {
            return Vec::new();
        }
        triples.iter().filter_map(template).collect()
    }

    fn template(&self, triple: Triple) -> Option<Template> {
        let entries = &self.base.table(triple.base).filter(|table| table.role == Role::Plain)?.entries;
        let in_ours = |(key, value): &(Value, Value)| key.as_text().and(Some((key.clone(), self.base_in_ours(value)?)));
        let fields = entries.iter().map(in_ours).collect::<Option<Vec<_>>>()?;
        // One plain value says too little of where a table is from.
        let is_telling = fields.len() > 1 || fields.iter().any(|(_, value)| value.id().is_some());
        (is_telling && self.is_untouched(triple.base, triple.ours)).then_some(Template { triple, fields })
    }

    /// Returns what the edit does to those of these tables that are copies. Call it before their makers change them,
    /// as a new value may be the old one of another template.
    pub fn edits_of_copies(&self, templates: &[Template], tables: &[Id]) -> Vec<CopyEdit> {
        let mut edits = Vec::new();
        let mut by_first_key: FxHashMap<&Value, Vec<&Template>> = FxHashMap::default();
        for template in templates {
            by_first_key.entry(&template.fields[0].0).or_default().push(template);
        }
        for table in tables.iter().copied().filter(|_| !templates.is_empty()) {
            let candidates = self.ours.entries(table).iter().filter_map(|(key, _)| by_first_key.get(key)).flatten();
            let fits = candidates
                .take(MOST_CANDIDATES)
                .filter_map(|template| Some((self.same_values(template, table)?, *template)));
            let fits: Vec<_> = fits.collect();
            let most = fits.iter().map(|(count, _)| *count).max();
            let best: Vec<_> = fits.into_iter().filter(|(count, _)| Some(*count) == most).collect();
            if let [(_, template)] = best[..]
                && self.is_table_edited(template.triple)
            {
                edits.extend(self.edits_of_copy(template, table));
            }
        }
        edits
    }

    /// Returns how many of a template's values a table has, unless it lacks a key or most of the values.
    fn same_values(&self, template: &Template, table: Id) -> Option<usize> {
        let mut count = 0;
        for (key, value) in &template.fields {
            let present = Some(self.ours.get(table, key)).filter(|present| **present != Value::Nil)?;
            // A deep copy has tables of its own.
            let is_table = |value: &Value| value.id().is_some_and(|id| self.ours.table(id).is_some());
            count += usize::from(present == value || (is_table(present) && is_table(value)));
        }
        (2 * count >= template.fields.len()).then_some(count)
    }

    /// A copy takes the new fields of its template, and each new value where it has the old.
    fn edits_of_copy(&self, template: &Template, table: Id) -> Vec<CopyEdit> {
        let mut edits = Vec::new();
        for (key, new) in self.theirs.entries(template.triple.theirs) {
            let (old, present) = (self.base.get(template.triple.base, key), self.ours.get(table, key));
            if !self.is_same(old, new) && self.base_in_ours(old).as_ref() == Some(present) {
                edits.push(CopyEdit { table, key: key.clone(), old: present.clone(), new: new.clone() });
            }
        }
        edits
    }

    /// Makes each edit, unless a maker has changed its field since.
    pub fn update_copies(&mut self, edits: Vec<CopyEdit>) {
        for CopyEdit { table, key, old, new } in edits {
            if *self.ours.get(table, &key) == old {
                let (key, value) = (self.resolve(&key), self.resolve(&new));
                let value = self.own_copy(value, 0);
                self.ours.set(table, key, value);
            }
        }
        self.fill_imports();
    }

    /// Returns a value that a copy can change without changing its template: new data is copied, and all else shared.
    fn own_copy(&mut self, value: Value, depth: usize) -> Value {
        self.fill_imports();
        let is_new_data = |id: &Id| {
            self.ours.address(*id).is_none()
                && self.ours.table(*id).is_some_and(|table| table.role == Role::Plain && table.metatable == Value::Nil)
        };
        let Some(id) = value.id().filter(is_new_data).filter(|_| depth < DEEPEST_COPY) else { return value };
        let copy = self.ours[id].clone().map(|inner| self.own_copy(inner.clone(), depth + 1));
        Value::Object(self.ours.add(copy))
    }
}

/// Tables that lie deeper in a new field are shared with the template.
const DEEPEST_COPY: usize = 3;
