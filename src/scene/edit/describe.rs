//! Works out the shortest RON that describes an entity, or a change to one.
//!
//! An entity *inherits* fields from its prefab or from an extended scene, so its *entry* in a file's list of entities
//! needs only the fields that differ. Each value is *spelled* as a person would write it, such as `2` for a scale of
//! `(2, 2, 2)`:
//!
//! ```text
//! the prefab "crate"   (mesh: "cube", scale: (1, 1, 1))
//! the entity           (mesh: "cube", scale: (2, 2, 2))
//! its entry            (prefab: "crate", scale: 2)
//! ```
//!
//! The results are [`Value`]s, which print as RON. `rewrite` puts them into the file's text. A [`Member`] describes one
//! field: its name and its kind.

use super::schema::{self, Kind, Member, SheetKind};
use super::sheet::{self, entries, field, items, same};
use crate::base::Color;
use crate::data::{Entry, Node, Value, read_as};
use crate::scene::{Blueprint, Library};

/// Returns the entry that adds `entity` to a list: its prefab, and the fields in which it differs from that prefab.
pub fn describe(library: &Library, entity: &Blueprint) -> Value {
    if let Some(prefab_name) = &entity.prefab
        && let Ok(prefab) = library.prefab_named(prefab_name)
    {
        let mut fields = entity_difference(library, &prefab, entity);
        // `prefab` goes first, or just after `name`.
        let starts_with_name = fields.first().is_some_and(|first| first.name() == "name");
        let index = if starts_with_name { 1 } else { 0 };
        fields.insert(index, Entry::new("prefab", Value::Text(prefab_name.clone())));
        return Value::Map(fields);
    }
    Value::Map(entity_difference(library, &Blueprint::default(), entity))
}

/// Returns the entry that turns an inherited entity into `wanted`, or that removes it if `wanted` is `None`.
///
/// There is no such entry if the two do not differ, or if the inherited entity has no name to refer to it by.
pub(super) fn override_entry(library: &Library, inherited: &Blueprint, wanted: Option<&Blueprint>) -> Option<Value> {
    let name = inherited.fields.name.clone()?;
    let mut fields = match wanted {
        Some(wanted) => entity_difference(library, inherited, wanted),
        None => vec![Entry::new("remove", Value::Bool(true))],
    };

    // The name says which entity is overridden, so it cannot be one of the changes.
    fields.retain(|entry| entry.name() != "name");
    if fields.is_empty() {
        return None;
    }
    fields.insert(0, Entry::new("name", Value::Text(name)));
    Some(Value::Map(fields))
}

/// Returns the fields to write over `base` to get `wanted`, with `children` among them if those differ.
fn entity_difference(library: &Library, base: &Blueprint, wanted: &Blueprint) -> Vec<Entry> {
    let base_sheet = sheet::of_entity(&base.fields);
    let wanted_sheet = sheet::of_entity(&wanted.fields);
    let mut fields = difference(SheetKind::Entity.members(), &base_sheet, &wanted_sheet);

    let children = children_difference(library, base, wanted);
    if !children.is_empty() {
        fields.push(Entry::new("children", Value::List(children)));
    }
    fields
}

/// Returns the entries of a `children` list that turns the children of `base` into those of `wanted`.
fn children_difference(library: &Library, base: &Blueprint, wanted: &Blueprint) -> Vec<Node> {
    let mut list = Vec::new();

    // `wanted` lists the inherited children that it has kept first, in their old order. So an inherited child that is
    // not next in `wanted` has been removed.
    let mut wanted_children = wanted.children.iter().map(|child| child.as_ref()).peekable();
    for inherited in &base.children {
        let kept = wanted_children.next_if(|child| derives_from(child, inherited));
        if let Some(entry) = override_entry(library, inherited, kept) {
            list.push(entry.into());
        }
    }

    for added in wanted_children {
        list.push(describe(library, added).into());
    }
    list
}

/// Returns whether `child` is `inherited`, or an override of it.
fn derives_from(child: &Blueprint, inherited: &Blueprint) -> bool {
    let Some(inherited_place) = inherited.places.last() else { return false };

    // Places are compared as `path:line:column`, as the two may come from separate readings of a file.
    let inherited_place = inherited_place.to_string();
    child.places.iter().any(|place| place.to_string() == inherited_place)
}

/// Returns the entries to write over the map `from` to get the map `to`. `members` are the fields of both.
pub(super) fn difference(members: &[Member], from: &Value, to: &Value) -> Vec<Entry> {
    let mut changed = Vec::new();
    for member in members {
        if must_write(member.name, from, to) {
            let value = spell_change(member, field(from, member.name), field(to, member.name));
            changed.push(Entry::new(member.name, value));
        }
    }
    changed
}

/// Returns whether the field `name` needs an entry, for the map `from` to become the map `to`.
fn must_write(name: &str, from: &Value, to: &Value) -> bool {
    // Writing `rotation` without `look_at` clears an inherited `look_at`. So when the rotation changes, a `look_at`
    // that is to stay must be written again, and one that is to go needs no entry.
    if name == "look_at" && differs_in("rotation", from, to) {
        return *field(to, "look_at") != Value::Nil;
    }
    differs_in(name, from, to)
}

fn differs_in(name: &str, from: &Value, to: &Value) -> bool {
    !same(field(from, name), field(to, name))
}

/// Returns the shortest value to write for the field `member`, so that its value `from` becomes `to`.
pub(super) fn spell_change(member: &Member, from: &Value, to: &Value) -> Value {
    match (&member.kind, to) {
        // A file drops an optional field by writing `false`.
        (_, Value::Nil) => Value::Bool(false),
        (Kind::Record(members), _) if *from == Value::Nil => {
            Value::Map(difference(members, &schema::defaults(members), to))
        }
        (Kind::Record(members), _) => Value::Map(difference(members, from, to)),
        (Kind::Map, _) => changed_entries(from, to),
        (Kind::Scale, Value::Vector(sizes)) if sizes.min_element() == sizes.max_element() => Value::Number(sizes.x),
        (Kind::Color, _) => spell_color(to),
        _ if member.name == "tags" => added_tags(from, to),
        _ => to.clone(),
    }
}

/// Returns the entries of the map `to` that the map `from` lacks, or has with another value.
fn changed_entries(from: &Value, to: &Value) -> Value {
    let changed = entries(to).iter().filter(|entry| !same(field(from, entry.name()), &entry.value.value));
    Value::Map(changed.cloned().collect())
}

/// Returns the tags of `to` that `from` lacks. The tags in a file add to inherited ones.
fn added_tags(from: &Value, to: &Value) -> Value {
    let added = items(to).iter().filter(|tag| !items(from).contains(tag));
    Value::List(added.cloned().collect())
}

/// Returns a colour as hex text if that reads back exactly, and as it is otherwise.
fn spell_color(value: &Value) -> Value {
    if let Ok(color) = read_as::<Color>(&value.clone().into()) {
        let hex = color.to_hex();
        if Color::parse(&hex) == Some(color) {
            return Value::Text(hex.into());
        }
    }
    value.clone()
}
