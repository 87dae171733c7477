//! Finds the fields and variables that an edit has renamed: a name is gone, and a new one is used in the same ways.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{Pairing, hash, overlap};
use crate::script::graph::Value;
use crate::script::listing::{Instruction, Kind, Listing};
use crate::script::units::Unit;

pub type Word = Rc<[u8]>;

/// The share of their uses that two names must have in common.
const LEAST_OVERLAP: f32 = 0.6;

#[derive(Default)]
pub struct Renames {
    new_names: FxHashMap<Word, Word>,
    /// The old names that no file uses any more.
    gone: FxHashSet<Word>,
}

impl Renames {
    /// `versions` has the old and the new version of each file that is in use, edited or not.
    pub fn between(versions: &[(Rc<Unit>, Rc<Unit>)]) -> Self {
        let mut renames = Self::default();
        for (old, new) in versions.iter().filter(|(old, new)| old.id != new.id) {
            let (old_words, new_words) = (words_of(old), words_of(new));
            let (gone, fresh) = (uses_of(old, &new_words), uses_of(new, &old_words));
            // A name that is used once was never both written and read.
            let often_used = |(_, uses): &(&Word, &Vec<u64>)| uses.len() > 1;
            let mut pairing = Pairing::new(gone.iter().filter(often_used), fresh.iter().filter(often_used));
            pairing.by_score(LEAST_OVERLAP, |old, new| overlap(old.1, new.1));
            renames.new_names.extend(pairing.pairs.into_iter().map(|(old, new)| (old.0.clone(), new.0.clone())));
        }

        renames.gone = renames.new_names.keys().cloned().collect();
        for (_, new) in versions {
            if !renames.gone.is_empty() {
                let words = words_of(new);
                renames.gone.retain(|word| !words.contains(word));
            }
        }
        renames
    }

    /// Returns what a name has become in the file that has renamed it.
    pub fn of(&self, old: &Word) -> Option<&Word> {
        self.new_names.get(old)
    }

    /// Returns what a name has become in every file.
    pub fn everywhere(&self, old: &Word) -> Option<&Word> {
        self.of(old).filter(|_| self.gone.contains(old))
    }

    pub fn is_same(&self, old: &Word, new: &Word) -> bool {
        old == new || self.of(old) == Some(new)
    }
}

/// Returns the names of the fields, globals and upvalues that an instruction uses.
fn words_in(listing: &Listing, instruction: &Instruction) -> Vec<Word> {
    let keys = instruction.constants.iter().step_by(if instruction.kind == Kind::NewTable { 2 } else { 1 });
    let texts = keys.filter_map(|key| if let Value::Text(text) = key { Some(text.clone()) } else { None });
    match instruction.kind {
        Kind::Constant => Vec::new(),
        Kind::Upvalue(index) => vec![listing.upvalues[index].name.clone()],
        _ => texts.collect(),
    }
}

fn words_of(unit: &Unit) -> FxHashSet<Word> {
    let mut words = FxHashSet::default();
    for listing in unit.listings() {
        words.extend(listing.instructions.iter().flat_map(|instruction| words_in(listing, instruction)));
        words.extend(listing.locals.iter().map(|local| local.name.clone()));
    }
    words
}

/// Returns features of each use of each name that is not among those `known`.
fn uses_of(unit: &Unit, known: &FxHashSet<Word>) -> BTreeMap<Word, Vec<u64>> {
    let mut uses: BTreeMap<Word, Vec<u64>> = BTreeMap::new();
    let mut add = |word: Word, feature: u64| {
        if !known.contains(&word) {
            uses.entry(word).or_default().push(feature);
        }
    };
    for listing in unit.listings() {
        let describe = |index: Option<usize>| {
            let instruction = listing.instructions.get(index?)?;
            let word = listing.name_in(instruction).filter(|word| known.contains(word));
            let constant = instruction.constants.first().filter(|_| instruction.kind == Kind::Constant);
            Some((instruction.opcode, word, constant))
        };
        for (index, instruction) in listing.instructions.iter().enumerate() {
            let words = words_in(listing, instruction);
            for (position, word) in words.into_iter().enumerate() {
                let first_value =
                    instruction.constants.get(2 * position + 1).filter(|_| instruction.kind == Kind::NewTable);
                let surroundings = (describe(index.checked_sub(1)), describe(Some(index + 1)));
                add(word, hash((instruction.opcode, first_value, surroundings)));
            }
        }
        for local in &listing.locals {
            add(local.name.clone(), hash(describe(listing.instruction_before(local.scope.start))));
        }
    }
    uses
}
