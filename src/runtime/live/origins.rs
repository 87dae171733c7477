//! Finds the record that an object was built from, as in `self.damage = def.damage`, so that it follows that record.
//!
//! The call that made the object is long over. So each record of the scene's start is tried in the recipe, and the one
//! that gives the object's values is its *origin*.

use rustc_hash::{FxHashMap, FxHashSet};

use super::made::Made;
use super::makers::Maker;
use super::merge::Merge;
use super::recipes::Origin;
use super::sources::{Binding, Root, Source};
use crate::script::graph::{Id, Role, Value};

/// The most records that are tried for one root.
const MOST_CANDIDATES: usize = 1000;

/// The records that one open root of a recipe may have been.
pub struct Choice {
    /// The keys of the fields that read the root.
    pub keys: Vec<Value>,
    pub candidates: Vec<Candidate>,
}

pub struct Candidate {
    pub binding: Binding,
    /// The record itself and its key in a table, as ours holds them. An object that holds one says where it is from.
    marks: Vec<Value>,
    /// What each of the choice's fields was with this record, as ours holds it.
    old_values: Vec<Option<Value>>,
    /// What the paths in each of those fields give now, if the edit has changed that.
    edits: Vec<Option<Vec<Option<Value>>>>,
}

pub enum Verdict {
    /// The index of the candidate.
    Found(usize),
    /// The indices of the fields that some likely records have had edited.
    Unsure(Vec<usize>),
}

/// The tables of the scene's start, by the names of their fields.
pub struct Catalogue {
    by_key: FxHashMap<Value, Vec<Id>>,
    /// The key under which each is held first.
    names: FxHashMap<Id, Value>,
    edited_keys: FxHashSet<Value>,
}

impl Catalogue {
    pub fn of(merge: &Merge) -> Self {
        let (by_key, names, edited_keys) = Default::default();
        let mut catalogue = Self { by_key, names, edited_keys };
        for triple in merge.triples().into_iter().filter(|triple| merge.base.role(triple.base) == Role::Plain) {
            let entries = merge.base.entries(triple.base);
            for (key, value) in entries.iter().filter(|(key, _)| key.as_text().is_some()) {
                catalogue.by_key.entry(key.clone()).or_default().push(triple.base);
                if let Some(held) = value.id() {
                    catalogue.names.entry(held).or_insert_with(|| key.clone());
                }
            }
            if merge.is_table_edited(triple) {
                catalogue.edited_keys.extend(catalogue.names.get(&triple.base).cloned());
                let keys = entries.iter().chain(merge.theirs.entries(triple.theirs)).map(|(key, _)| key);
                catalogue.edited_keys.extend(keys.cloned());
            }
        }
        catalogue
    }
}

impl Made<'_, '_> {
    /// Returns a choice for each open root of a recipe on which the edit may bear.
    pub fn choices_of(&self, maker: &Maker, catalogue: &Catalogue) -> Vec<Choice> {
        let is_code_edited = maker.versions.old.hash != maker.versions.new.hash;
        let mut roots: Vec<&Root> = Vec::new();
        for path in maker.new_recipe().fields.iter().flat_map(|(_, source)| source.paths()) {
            let Source::Path(root, fields) = path else { continue };
            let is_own = *root == Root::Parameter(0) && maker.new_recipe().origin == Origin::Receiver;
            let is_data_edited = fields.last().is_none_or(|key| catalogue.edited_keys.contains(key));
            if root.is_open() && !is_own && (is_code_edited || is_data_edited) && !roots.contains(&root) {
                roots.push(root);
            }
        }
        let choices = roots.into_iter().map(|root| self.choice_of(root, maker, catalogue));
        choices.filter(|choice| choice.candidates.iter().any(|one| one.edits.iter().any(Option::is_some))).collect()
    }

    fn choice_of(&self, root: &Root, maker: &Maker, catalogue: &Catalogue) -> Choice {
        let fields: Vec<_> = maker.new_recipe().fields.iter().filter(|(_, source)| source.reads(root)).collect();
        let candidate = |(name, values): (Option<Value>, [Value; 2])| {
            let bindings = [Binding { root: root.clone(), values }];
            let [base, theirs] = self.scopes(&maker.versions, &bindings);
            let (mut old_values, mut edits) = (Vec::new(), Vec::new());
            for (key, new) in &fields {
                let old = maker.old_recipe().source_of(key);
                old_values.push(old.and_then(|old| self.merge.base_in_ours(&base.evaluate(old)?)));
                let is_edited = old != Some(new) || self.reads_edited_value(new, [base, theirs]);
                edits.push(is_edited.then(|| new.paths().into_iter().map(|path| theirs.evaluate(path)).collect()));
            }
            let [binding] = bindings;
            let record = self.merge.base_in_ours(&binding.values[0]).filter(|record| record.id().is_some());
            Candidate { binding, marks: record.into_iter().chain(name).collect(), old_values, edits }
        };

        let records = match root {
            Root::Item(parts) if let Some(entries) = self.entries_of(&parts[0], maker) => entries,
            _ => self.records_like(root, maker, catalogue),
        };
        let keys = fields.iter().map(|(key, _)| key.clone()).collect();
        Choice { keys, candidates: records.into_iter().map(candidate).collect() }
    }

    /// Returns the entries of a table of the start, each with its name, and its value in base and in theirs.
    fn entries_of(&self, holder: &Source, maker: &Maker) -> Option<Vec<(Option<Value>, [Value; 2])>> {
        let [base, theirs] = self.scopes(&maker.versions, &[]);
        let (old_holder, new_holder) = (base.evaluate(holder)?.id()?, theirs.evaluate(holder)?.id()?);
        let entry = |(key, old): &(Value, Value)| {
            let moved = old.id().and_then(|_| self.merge.base_in_theirs(old));
            let new = moved.unwrap_or_else(|| theirs.graph.get(new_holder, key).clone());
            (new != Value::Nil).then(|| (key.as_text().map(|_| key.clone()), [old.clone(), new]))
        };
        Some(base.graph.entries(old_holder).iter().take(MOST_CANDIDATES).filter_map(entry).collect())
    }

    /// Returns the tables of the start that have a field which the recipe reads from a root, in the same form.
    fn records_like(&self, root: &Root, maker: &Maker, catalogue: &Catalogue) -> Vec<(Option<Value>, [Value; 2])> {
        let recipes = [maker.old_recipe(), maker.new_recipe()];
        let paths = recipes.into_iter().flat_map(|recipe| &recipe.fields).flat_map(|(_, source)| source.paths());
        let first_keys = paths.filter_map(|path| match path {
            Source::Path(own, fields) if own == root => fields.first(),
            _ => None,
        });
        let mut seen = FxHashSet::default();
        let tables = first_keys.filter_map(|key| catalogue.by_key.get(key)).flatten().filter(|id| seen.insert(**id));
        let record = |id: &Id| {
            let values = [Value::Object(*id), Value::Object(self.merge.matching.newer[*id]?)];
            Some((catalogue.names.get(id).cloned(), values))
        };
        tables.take(MOST_CANDIDATES).filter_map(record).collect()
    }

    pub fn choose(&self, table: Id, choice: &Choice) -> Verdict {
        let ours = &*self.merge.ours;
        let held: FxHashSet<&Value> = ours.entries(table).iter().map(|(_, value)| value).collect();
        let present: Vec<&Value> = choice.keys.iter().map(|key| ours.get(table, key)).collect();
        let evidence = |candidate: &Candidate| {
            let fits = |(old, present): &(&Option<Value>, &&Value)| {
                **present != &Value::Nil && old.as_ref() == Some(**present)
            };
            let is_marked = candidate.marks.iter().any(|mark| held.contains(mark));
            (is_marked, candidate.old_values.iter().zip(&present).filter(fits).count())
        };
        let scores: Vec<(bool, usize)> = choice.candidates.iter().map(evidence).collect();
        let (is_marked, fitting) = scores.iter().copied().max().unwrap_or_default();
        let best = || (0..scores.len()).filter(|index| scores[*index] == (is_marked, fitting));
        let Some(first) = best().next() else { return Verdict::Unsure(Vec::new()) };

        // One value that fits may be chance, unless the code itself has said which table the record is in.
        let Candidate { binding, edits, old_values, .. } = &choice.candidates[first];
        let least = if matches!(binding.root, Root::Item(_)) { 1 } else { 2 };
        let is_unanimous = best().all(|index| choice.candidates[index].edits == *edits);
        if (is_marked || fitting >= least) && is_unanimous {
            return Verdict::Found(first);
        }
        let is_unrelated = !is_marked && fitting == 0 && old_values.iter().any(Option::is_some);
        let is_edited = |field: &usize| best().any(|index| choice.candidates[index].edits[*field].is_some());
        Verdict::Unsure((0..choice.keys.len()).filter(|_| !is_unrelated).filter(is_edited).collect())
    }
}
