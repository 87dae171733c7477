//! The three-way merge of an entity's fields, or of a scene's settings.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::base::Name;
use crate::data::{Entry, Field, Reader, Value};
use crate::scene::Fields;

/// What becomes of a value that both play and an edit have changed.
#[derive(Clone, Copy, PartialEq)]
pub enum OnConflict {
    TakeEdit,
    KeepPlay,
}

fn value_of<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Value> {
    entries.iter().find(|entry| entry.name() == name).map(|entry| &entry.value.value)
}

pub fn changed_names(before: &[Entry], after: &[Entry]) -> Vec<Name> {
    let names: BTreeSet<&str> = before.iter().chain(after).map(Entry::name).collect();
    names.into_iter().filter(|name| value_of(before, name) != value_of(after, name)).map(Name::from).collect()
}

/// Returns `present`, with what has changed from `before` to `after`.
pub fn merge(before: &Value, after: &Value, present: &Value, on_conflict: OnConflict) -> Value {
    let (Value::Map(before), Value::Map(after), Value::Map(present)) = (before, after, present) else {
        let stays = before == after || on_conflict == OnConflict::KeepPlay && present != before;
        return if stays { present.clone() } else { after.clone() };
    };
    let nil = Value::Nil;
    let merged = |name: &str| {
        let [before, after, present] = [before, after, present].map(|entries| value_of(entries, name).unwrap_or(&nil));
        Entry::new(name, merge(before, after, present, on_conflict))
    };
    let names: BTreeSet<&str> = after.iter().chain(present).map(Entry::name).collect();
    Value::Map(names.into_iter().map(merged).filter(|entry| entry.value.value != Value::Nil).collect())
}

pub fn merge_fields(before: &Fields, after: &Fields, present: &Fields, on_conflict: OnConflict) -> Fields {
    let value = merge(&before.write(), &after.write(), &present.write(), on_conflict);
    let mut merged = Fields::default();
    merged.read_over(&value.into(), &mut Reader::default(), &[]);
    // Tags that play has added stay, and props keep their places for messages.
    let kept = present.tags.names().iter().filter(|tag| !before.tags.has(tag) || after.tags.has(tag));
    let tags = kept.chain(after.tags.names().iter().filter(|tag| !before.tags.has(tag)));
    merged.tags = Default::default();
    _ = merged.tags.read(&tags.cloned().collect::<Vec<_>>().write().into(), &mut Reader::default());
    let placed = |prop: &Entry| after.props().iter().find(|written| *written == prop).unwrap_or(prop).clone();
    merged.props = merged.props.map(|props| Rc::new(props.iter().map(placed).collect()));
    merged
}
