//! Finds the fields, variables and strings that an edit has renamed: a name is gone, and a new one is used in the same
//! ways. A field also counts if one name has taken the place of another, though the file has other uses for either.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{Pairing, align, hash, overlap};
use crate::script::graph::Value;
use crate::script::listing::{Instruction, Kind, Listing};
use crate::script::units::{Function, Unit};

pub type Word = Rc<[u8]>;

/// The share of their uses that two names must have in common.
const LEAST_OVERLAP: f32 = 0.6;
/// The share of the uses that a field has lost, at which another must stand in its place.
const LEAST_SUBSTITUTED: f32 = 0.75;
/// How many instructions on either side of a use go into each of its features.
const REACHES: [usize; 3] = [0, 1, 3];

#[derive(Default)]
pub struct Renames {
    new_names: FxHashMap<Word, Word>,
    /// The field that stands where each of these stood.
    substitutes: FxHashMap<Word, Word>,
    /// The variable that each of these fields has become, or the other way round.
    moved: FxHashMap<Word, Word>,
    /// The old names that no file uses as a key any more.
    gone: FxHashSet<Word>,
    /// The strings in the old versions of the edited files.
    old_strings: FxHashSet<Word>,
}

impl Renames {
    /// `versions` has the old and the new version of each file that is in use, edited or not. `added` are files
    /// that have only a new one.
    pub fn between(versions: &[(Rc<Unit>, Rc<Unit>)], added: &[Rc<Unit>]) -> Self {
        let mut renames = Self::default();
        for (old, new) in versions.iter().filter(|(old, new)| old.id != new.id) {
            let old_instructions = old.listings().iter().flat_map(|listing| &listing.instructions);
            renames.old_strings.extend(old_instructions.flat_map(strings_in));
            let (old_words, new_words) = (words_of(old), words_of(new));
            let (gone, fresh) = (uses_of(old, &new_words), uses_of(new, &old_words));
            // A name that is used once was never both written and read.
            let often_used = |(_, uses): &(&Word, &Vec<u64>)| uses.len() > REACHES.len();
            let mut pairing = Pairing::new(gone.iter().filter(often_used), fresh.iter().filter(often_used));
            // A string that the file still has is not gone, and one that it had is not new.
            pairing.old.retain(|(word, _)| old_words.contains(*word) || !fresh.contains_key(*word));
            pairing.new.retain(|(word, _)| new_words.contains(*word) || !gone.contains_key(*word));
            pairing.by_score(LEAST_OVERLAP, |old, new| if old.0 == new.0 { 0.0 } else { overlap(old.1, new.1) });
            let (old_variables, new_variables) = (variables_of(old), variables_of(new));
            let is_moved = |(old, uses): &(&Word, &Vec<u64>), (new, new_uses): &(&Word, &Vec<u64>)| {
                uses.len() == new_uses.len() && old_variables.contains(*old) != new_variables.contains(*new)
            };
            for old in &pairing.old {
                if let [new] = pairing.new.iter().filter(|new| is_moved(old, new)).collect::<Vec<_>>()[..] {
                    renames.moved.insert(old.0.clone(), new.0.clone());
                }
            }
            renames.new_names.extend(pairing.pairs.into_iter().map(|(old, new)| (old.0.clone(), new.0.clone())));
            renames.substitutes.extend(substitutes_in(old, new));
        }

        renames.gone = renames.new_names.keys().cloned().collect();
        for new in versions.iter().map(|(_, new)| new).chain(added) {
            if renames.gone.is_empty() {
                break;
            }
            // A string may serve as a key too.
            for constant in
                new.listings().iter().flat_map(|listing| &listing.instructions).flat_map(|step| &step.constants)
            {
                if let Value::Text(text) = constant {
                    renames.gone.remove(text);
                }
            }
        }
        renames
    }

    /// Returns what a name has become in the file that has renamed it.
    pub fn of(&self, old: &Word) -> Option<&Word> {
        self.new_names.get(old)
    }

    /// Does what `of` does, for the name of a field. It holds only for a table that has lost the old one.
    pub fn of_field(&self, old: &Word) -> Option<&Word> {
        self.of(old).or_else(|| self.substitutes.get(old))
    }

    /// Returns the new name of a variable that has become a field, or of a field that has become a variable.
    pub fn of_moved(&self, old: &Word) -> Option<&Word> {
        self.moved.get(old).or_else(|| self.of(old))
    }

    pub fn has_substitutes(&self) -> bool {
        !self.substitutes.is_empty()
    }

    /// Returns what a name has become in every file.
    pub fn everywhere(&self, old: &Word) -> Option<&Word> {
        self.of(old).filter(|_| self.gone.contains(old))
    }

    pub fn was_string(&self, value: &Value) -> bool {
        matches!(value, Value::Text(text) if self.old_strings.contains(text))
    }

    /// Whether two functions differ in nothing but what has been renamed.
    pub fn is_same_code(&self, old: &Function, new: &Function) -> bool {
        let is_same_constant = |pair: (&Value, &Value)| match pair {
            (Value::Text(old), Value::Text(new)) => self.is_same(old, new),
            (old, new) => old == new,
        };
        let is_same_step = |(old, new): (&Instruction, &Instruction)| {
            (old.opcode, &old.sources) == (new.opcode, &new.sources)
                && old.constants.iter().zip(&new.constants).all(is_same_constant)
        };
        old.instructions.len() == new.instructions.len()
            && old.instructions.iter().zip(&new.instructions).all(is_same_step)
            && old.children().zip(new.children()).all(|(old, new)| self.is_same_code(&old, &new))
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

/// Returns the strings that an instruction uses as values, if they could be names.
fn strings_in(instruction: &Instruction) -> impl Iterator<Item = Word> {
    let is_name =
        |text: &[u8]| !text.is_empty() && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte));
    let is_value = |position: usize| {
        instruction.kind == Kind::Constant || (instruction.kind == Kind::NewTable && position % 2 == 1)
    };
    let values = instruction
        .constants
        .iter()
        .enumerate()
        .filter(move |(position, _)| is_value(*position))
        .map(|(_, value)| value);
    values
        .filter_map(move |value| if let Value::Text(text) = value { is_name(text).then(|| text.clone()) } else { None })
}

fn variables_of(unit: &Unit) -> FxHashSet<&Word> {
    unit.listings().iter().flat_map(|listing| &listing.locals).map(|local| &local.name).collect()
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
        // What an instruction does, apart from the names that are in question.
        let describe = |instruction: &Instruction| {
            let word = listing.name_in(instruction).filter(|word| known.contains(word));
            let is_plain = instruction.kind == Kind::Constant || words_in(listing, instruction).is_empty();
            hash((instruction.opcode, word, instruction.constants.first().filter(|_| is_plain)))
        };
        for line in listing.instructions.chunk_by(|one, other| one.line == other.line) {
            let descriptions: Vec<u64> = line.iter().map(describe).collect();
            for (index, instruction) in line.iter().enumerate() {
                for string in strings_in(instruction) {
                    let next = descriptions
                        .get(index + 1)
                        .filter(|_| line[index + 1..].first().is_some_and(|next| next.kind != Kind::Constant));
                    for reach in REACHES {
                        add(string.clone(), hash(next.filter(|_| reach > 0)));
                    }
                }
                for (position, word) in words_in(listing, instruction).into_iter().enumerate() {
                    let is_table = instruction.kind == Kind::NewTable;
                    let first_value = instruction.constants.get(2 * position + 1).filter(|_| is_table);
                    // Features of several widths let a use count for something when the code around it has changed.
                    for reach in REACHES {
                        let around = &descriptions[index.saturating_sub(reach)..(index + reach + 1).min(line.len())];
                        let is_alone = reach == 0;
                        add(
                            word.clone(),
                            if is_table { hash(first_value.filter(|_| !is_alone)) } else { hash(around) },
                        );
                    }
                }
            }
        }
        for local in &listing.locals {
            let declaration =
                listing.instruction_before(local.scope.start).map(|index| describe(&listing.instructions[index]));
            for reach in REACHES {
                add(local.name.clone(), hash(declaration.filter(|_| reach > 0)));
            }
        }
    }
    uses
}

/// Returns each use of a field in a unit, in order, as its opcode and its name.
fn field_uses(unit: &Unit) -> Vec<(u8, Word)> {
    let mut uses = Vec::new();
    for listing in unit.listings() {
        let is_of_field =
            |step: &&Instruction| matches!(step.kind, Kind::GetField | Kind::SetField(_) | Kind::NewTable);
        for instruction in listing.instructions.iter().filter(is_of_field) {
            uses.extend(words_in(listing, instruction).into_iter().map(|word| (instruction.opcode, word)));
        }
    }
    uses
}

/// Returns each field that has given way to one other, with that one.
fn substitutes_in(old: &Unit, new: &Unit) -> Vec<(Word, Word)> {
    let (old_uses, new_uses) = (field_uses(old), field_uses(new));
    let mut use_counts: FxHashMap<&Word, [usize; 2]> = FxHashMap::default();
    for (side, uses) in [&old_uses, &new_uses].into_iter().enumerate() {
        for (_, word) in uses {
            use_counts.entry(word).or_default()[side] += 1;
        }
    }

    // A name that has gained or lost uses is in question, so it must not decide which use is which.
    let describe = |(opcode, word): &(u8, Word)| {
        let [before, after] = use_counts[word];
        hash((opcode, (before == after).then_some(word)))
    };
    let [old_steps, new_steps] = [&old_uses, &new_uses].map(|uses| uses.iter().map(describe).collect::<Vec<_>>());
    let mut counts: BTreeMap<(&Word, &Word), usize> = BTreeMap::new();
    for ((opcode, word), position) in old_uses.iter().zip(align(&old_steps, &new_steps)) {
        let in_its_place = position.map(|position| &new_uses[position]);
        if let Some((_, other)) = in_its_place.filter(|other| other.0 == *opcode && other.1 != *word) {
            *counts.entry((word, other)).or_default() += 1;
        }
    }
    counts.retain(|(word, _), count| {
        let [before, after] = use_counts[word];
        // One use alone may be any other field, unless it was the last that had yet to be renamed.
        let is_telling = *count > 1 || after == 0;
        is_telling && before > after && *count as f32 >= LEAST_SUBSTITUTED * (before - after) as f32
    });
    counts.into_keys().map(|(old, new)| (old.clone(), new.clone())).collect()
}
