//! Identifies an entity in a scene's files, and finds it again after the files have been changed in a text editor.
//!
//! An entity's *entry* is the RON text that describes it in a list of entities, such as `(name: "ball", scale: 2)`. Its
//! *address* is one [`AddressStep`] for each level from the scene down to the entity, and each step picks one entry of
//! a list. An index alone would go stale, so a step also records the entry's name, a hash of its text, and a hash of
//! its neighbours' text. That record is a [`Sibling`].

use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use crate::input::{AddressStep, Sibling};
use crate::scene::Blueprint;

/// Returns a hash of the text of the entity's entry. If entries in several files describe the entity, as when a scene
/// overrides a prefab, it hashes the one that is merged last.
pub fn text_hash(blueprint: &Blueprint) -> u64 {
    let text = last_text(blueprint).unwrap_or_default();
    xxh3_64(text.as_bytes())
}

fn last_text(blueprint: &Blueprint) -> Option<&str> {
    let place = blueprint.places.last()?;
    place.source()?.text.get(place.span())
}

/// Returns one hash of the texts of the entries before and after `index`. A missing neighbour counts as 0.
fn neighbours_hash(list: &[Rc<Blueprint>], index: usize) -> u64 {
    let previous = index.checked_sub(1).and_then(|previous| list.get(previous));
    let previous_hash = previous.map_or(0, |entry| text_hash(entry));
    let next_hash = list.get(index + 1).map_or(0, |entry| text_hash(entry));

    // The rotation makes the result change when the two neighbours swap places.
    previous_hash.rotate_left(1) ^ next_hash
}

fn indices_where(list: &[Rc<Blueprint>], predicate: impl Fn(&Blueprint) -> bool) -> Vec<usize> {
    (0..list.len()).filter(|&index| predicate(&list[index])).collect()
}

/// Returns the step that identifies `list[index]`. [`find`] turns it back into an index.
pub fn step_to(list: &[Rc<Blueprint>], index: usize) -> AddressStep {
    let entry = &list[index];

    let same_name = indices_where(list, |other| other.fields.name == entry.fields.name);
    let unique_name = match &entry.fields.name {
        Some(name) if same_name.len() == 1 => Some(name.to_string()),
        _ => None,
    };

    let entry_hash = text_hash(entry);
    let same_text = indices_where(list, |other| text_hash(other) == entry_hash);
    let rank_among_same_text = same_text.partition_point(|&other| other < index);

    AddressStep::Written(Sibling {
        index,
        list_len: list.len(),
        name: unique_name,
        text_hash: entry_hash,
        duplicates: (rank_among_same_text, same_text.len()),
        neighbours_hash: neighbours_hash(list, index),
    })
}

/// Returns the index in `list` of the entry that `sibling` was made from, or `None` if it is gone or is ambiguous.
pub fn find(list: &[Rc<Blueprint>], sibling: &Sibling) -> Option<usize> {
    // Four ways are tried, the surest first.

    // 1. Nothing has changed at or around its old index.
    if is_same_position(list, sibling) && text_hash(&list[sibling.index]) == sibling.text_hash {
        return Some(sibling.index);
    }

    // 2. Exactly one entry has its name.
    if let Some(name) = &sibling.name {
        let same_name = indices_where(list, |other| other.fields.name.as_deref() == Some(name));
        if let [index] = same_name[..] {
            return Some(index);
        }
    }

    // 3. As many entries as before have exactly its text. They are taken to be in their old order, so if it was the
    // second of three identical entries, the second is returned.
    let (rank, old_count) = sibling.duplicates;
    let same_text = indices_where(list, |other| text_hash(other) == sibling.text_hash);
    if same_text.len() == old_count {
        return same_text.get(rank).copied();
    }

    // 4. Its own text has changed, but it stands between the same neighbours.
    if is_same_position(list, sibling) { Some(sibling.index) } else { None }
}

/// Returns whether the list has its old length, and the entries on both sides of the old index have their old texts.
fn is_same_position(list: &[Rc<Blueprint>], sibling: &Sibling) -> bool {
    list.len() == sibling.list_len
        && sibling.index < list.len()
        && neighbours_hash(list, sibling.index) == sibling.neighbours_hash
}

/// Returns whether `address` leads to the entity at `ancestor`, or to one of its descendants.
pub fn is_within(address: &[AddressStep], ancestor: &[AddressStep]) -> bool {
    address.len() >= ancestor.len() && address.iter().zip(ancestor).all(|(one, other)| is_same_entity(one, other))
}

/// Returns whether two steps identify the same entry. They may have been made from different versions of a list, so
/// their indices and their neighbours are ignored.
fn is_same_entity(one: &AddressStep, other: &AddressStep) -> bool {
    match (one, other) {
        (AddressStep::Written(one), AddressStep::Written(other)) if one.name.is_some() => one.name == other.name,
        (AddressStep::Written(one), AddressStep::Written(other)) => {
            one.text_hash == other.text_hash && one.duplicates == other.duplicates
        }
        _ => one == other,
    }
}
