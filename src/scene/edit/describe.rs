//! The shortest fields that turn one entity into another, spelled as a person would write them.

use super::schema::{self, Kind, Member};
use super::sheet::{self, at, entries, items, same};
use crate::base::Color;
use crate::data::{Entry, Node, Value, read_as};
use crate::scene::{Blueprint, Library};

/// What to write for a field so that `from` becomes `to`.
pub(super) fn spelled(member: &Member, from: &Value, to: &Value) -> Value {
    match (&member.kind, to) {
        (_, Value::Nil) => Value::Bool(false),
        (Kind::Record(members), _) if *from == Value::Nil => {
            Value::Map(difference(members, &schema::defaults(members), to))
        }
        (Kind::Record(members), _) => Value::Map(difference(members, from, to)),
        (Kind::Free, _) => {
            let is_new = |entry: &&Entry| !same(at(from, &[entry.name()]), &entry.value.value);
            Value::Map(entries(to).iter().filter(is_new).cloned().collect())
        }
        (Kind::Sizes, Value::Vector(sizes)) if sizes.min_element() == sizes.max_element() => Value::Number(sizes.x),
        (Kind::Color, _) => {
            let exact =
                read_as(&to.clone().into()).ok().filter(|color: &Color| Color::parse(&color.to_hex()) == Some(*color));
            exact.map_or(to.clone(), |color| Value::Text(color.to_hex().into()))
        }
        _ if member.name == "tags" => {
            Value::List(items(to).iter().filter(|tag| !items(from).contains(tag)).cloned().collect())
        }
        _ => to.clone(),
    }
}

pub(super) fn difference(members: &[Member], from: &Value, to: &Value) -> Vec<Entry> {
    let differs = |name: &str| !same(at(from, &[name]), at(to, &[name]));
    // A `rotation` that is written alone ends an inherited `look_at`.
    let is_needed = |name: &str| match name {
        "look_at" if differs("rotation") => *at(to, &[name]) != Value::Nil,
        _ => differs(name),
    };
    let entry =
        |member: &Member| Entry::new(member.name, spelled(member, at(from, &[member.name]), at(to, &[member.name])));
    members.iter().filter(|member| is_needed(member.name)).map(entry).collect()
}

/// An entity as a new entry in a list: its prefab, and all in which it differs from that.
pub fn describe(library: &Library, entity: &Blueprint) -> Value {
    let prefab = entity.prefab.as_ref().and_then(|name| library.prefab_named(name).ok());
    let mut fields = changes(library, &prefab.as_deref().cloned().unwrap_or_default(), entity);
    if let Some(name) = entity.prefab.clone().filter(|_| prefab.is_some()) {
        let after_name = usize::from(fields.first().is_some_and(|first| first.name() == "name"));
        fields.insert(after_name, Entry::new("prefab", Value::Text(name)));
    }
    Value::Map(fields)
}

/// The entry that changes an inherited entity, or with no `wanted` removes it. None if there is nothing to say.
pub(super) fn overriding(library: &Library, base: &Blueprint, wanted: Option<&Blueprint>) -> Option<Value> {
    let name = Entry::new("name", Value::Text(base.fields.name.clone()?));
    let removal = || vec![Entry::new("remove", Value::Bool(true))];
    let mut fields = wanted.map_or_else(removal, |wanted| changes(library, base, wanted));
    fields.retain(|entry| entry.name() != "name");
    (!fields.is_empty()).then(|| Value::Map([vec![name], fields].concat()))
}

fn changes(library: &Library, base: &Blueprint, wanted: &Blueprint) -> Vec<Entry> {
    let (from, to) = (sheet::of_entity(&base.fields), sheet::of_entity(&wanted.fields));
    let mut fields = difference(schema::members(false), &from, &to);
    let (mut own, mut children) = (wanted.children.iter().peekable(), Vec::<Node>::new());
    for inherited in &base.children {
        let kept = own.next_if(|child| stems_from(child, inherited));
        children.extend(overriding(library, inherited, kept.map(|child| &**child)).map(Node::from));
    }
    children.extend(own.map(|child| describe(library, child).into()));
    fields.extend((!children.is_empty()).then(|| Entry::new("children", Value::List(children))));
    fields
}

fn stems_from(child: &Blueprint, inherited: &Blueprint) -> bool {
    let place = inherited.written.last().map(ToString::to_string);
    child.written.iter().any(|written| Some(written.to_string()) == place)
}
