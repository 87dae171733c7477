//! Names an entry in a list of entities, and finds it again after the list has been edited.

use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use crate::input::{Sibling, Step};
use crate::scene::Blueprint;

/// A hash of the last brackets that describe it.
pub fn mark(blueprint: &Blueprint) -> u64 {
    let text = blueprint.written.last().and_then(|place| place.source()?.text.get(place.span()));
    xxh3_64(text.unwrap_or_default().as_bytes())
}

fn around(list: &[Rc<Blueprint>], index: usize) -> u64 {
    let mark_at = |index: usize| list.get(index).map_or(0, |neighbour| mark(neighbour));
    mark_at(index.wrapping_sub(1)).rotate_left(1) ^ mark_at(index + 1)
}

fn matching(list: &[Rc<Blueprint>], test: impl Fn(&Blueprint) -> bool) -> Vec<usize> {
    (0..list.len()).filter(|&index| test(&list[index])).collect()
}

pub fn step_to(list: &[Rc<Blueprint>], index: usize) -> Step {
    let (name, own) = (&list[index].fields.name, mark(&list[index]));
    let is_unique = matching(list, |other| other.fields.name == *name).len() == 1;
    let twins = matching(list, |other| mark(other) == own);
    Step::Written(Sibling {
        index,
        among: list.len(),
        name: name.as_ref().filter(|_| is_unique).map(ToString::to_string),
        mark: own,
        twins: (twins.partition_point(|&twin| twin < index), twins.len()),
        around: around(list, index),
    })
}

/// By its name, by its text, or by being the one entry that changed between the same neighbours. None if it is gone, or
/// there is any doubt.
pub fn find(list: &[Rc<Blueprint>], sibling: &Sibling) -> Option<usize> {
    let in_place = (list.len() == sibling.among).then_some(sibling.index).filter(|&index| index < list.len());
    let has_neighbours = |index: &usize| around(list, *index) == sibling.around;
    if let Some(index) = in_place.filter(|&index| mark(&list[index]) == sibling.mark).filter(has_neighbours) {
        return Some(index);
    }
    if let Some(name) = &sibling.name
        && let [index] = matching(list, |other| other.fields.name.as_deref() == Some(name))[..]
    {
        return Some(index);
    }
    let twins = matching(list, |other| mark(other) == sibling.mark);
    let (rank, count) = sibling.twins;
    if twins.len() == count { twins.get(rank).copied() } else { in_place.filter(has_neighbours) }
}

/// Whether `address` is `top`, or lies below it.
pub fn is_within(address: &[Step], top: &[Step]) -> bool {
    let is_same = |(one, other): (&Step, &Step)| match (one, other) {
        (Step::Written(one), Step::Written(other)) if one.name.is_some() => one.name == other.name,
        (Step::Written(one), Step::Written(other)) => (one.mark, one.twins) == (other.mark, other.twins),
        _ => one == other,
    };
    address.len() >= top.len() && address.iter().zip(top).all(is_same)
}
