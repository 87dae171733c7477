//! A sheet is every field of an entity or a scene as one map, each in the form that its reader writes back.
//!
//! A change to a vector is sparse: it is a list that holds nothing for the parts that stay.

use crate::base::{Result, Source};
use crate::data::{Entry, Field, Node, Reader, Value, parse};
use crate::frame::Environment;
use crate::scene::{Fields, Settings};

static NIL: Value = Value::Nil;

pub fn of_entity(fields: &Fields) -> Value {
    Fields { props: fields.props.clone().filter(|props| !props.is_empty()), ..fields.clone() }.write()
}

pub fn of_scene(settings: &Settings, environment: &Environment, props: &[Entry]) -> Value {
    let mut sheet = settings.write_with(environment);
    put(&mut sheet, &["props"], Value::Map(props.into()));
    sheet
}

/// Lays maps of an entity's fields over the defaults.
pub fn read_entity(nodes: &[Node]) -> Result<Fields> {
    let (mut fields, mut reader) = (Fields::default(), Reader::default());
    nodes.iter().for_each(|node| fields.lay(node, &mut reader, &[]));
    Ok(reader.problems.or(fields)?)
}

/// Lays maps of a scene's fields over the defaults.
pub fn read_scene(nodes: &[Node]) -> Result<(Settings, Environment, Vec<Entry>)> {
    let (mut settings, mut environment, mut props) = (Settings::default(), Environment::default(), Vec::new());
    let mut reader = Reader::default();
    for entry in nodes.iter().flat_map(|node| node.entries().unwrap_or_default()) {
        match entry.name() {
            "props" => reader.read("props", &mut props, &entry.value),
            _ => settings.read_with(&mut environment, entry, &mut reader, &["extends", "script", "entities"]),
        }
    }
    Ok(reader.problems.or((settings, environment, props))?)
}

pub fn read(is_scene: bool, nodes: &[Node]) -> Result<Value> {
    if is_scene {
        read_scene(nodes).map(|(settings, environment, props)| of_scene(&settings, &environment, &props))
    } else {
        read_entity(nodes).map(|fields| of_entity(&fields))
    }
}

/// A value that was typed, and belongs to no file.
pub fn typed(text: &str) -> Result<Value> {
    parse(&Source::new("overlay", text)).map(|node| node.unplaced().value)
}

pub fn entries(map: &Value) -> &[Entry] {
    if let Value::Map(entries) = map { entries } else { &[] }
}

pub fn items(list: &Value) -> &[Node] {
    if let Value::List(items) = list { items } else { &[] }
}

pub fn at<'a>(sheet: &'a Value, path: &[impl AsRef<str>]) -> &'a Value {
    path.iter().fold(sheet, |map, key| {
        entries(map).iter().find(|entry| entry.name() == key.as_ref()).map_or(&NIL, |entry| &entry.value.value)
    })
}

/// Putting nothing takes the entry out.
pub fn put(sheet: &mut Value, path: &[impl AsRef<str>], value: Value) {
    let Some((key, rest)) = path.split_first() else { return *sheet = value };
    let mut entries = if let Value::Map(entries) = std::mem::take(sheet) { entries } else { Vec::new() };
    let index = entries.iter().position(|entry| entry.name() == key.as_ref()).unwrap_or_else(|| {
        entries.push(Entry::new(key.as_ref(), Value::Nil));
        entries.len() - 1
    });
    put(&mut entries[index].value.value, rest, value);
    if entries[index].value.value == Value::Nil {
        entries.remove(index);
    }
    *sheet = Value::Map(entries);
}

/// The sheet with one value changed, checked as a file's would be.
pub fn with(sheet: &Value, is_scene: bool, path: &[impl AsRef<str>], value: &Value) -> Result<Value> {
    let mut changed = sheet.clone();
    put(&mut changed, path, filled(value, at(sheet, path)));
    read(is_scene, &[Node::from(changed).unplaced()])
}

/// Equal, whatever the order of their fields. A field that holds nothing is the same as none.
pub fn same(one: &Value, other: &Value) -> bool {
    let covers =
        |entries: &[Entry], map: &Value| entries.iter().all(|entry| same(&entry.value.value, at(map, &[entry.name()])));
    match (one, other) {
        _ if one == other => true,
        (Value::Map(these), Value::Map(those)) => covers(these, other) && covers(those, one),
        _ => false,
    }
}

fn parts(vector: glam::DVec3, keep: impl Fn(usize) -> bool) -> Value {
    if (0..3).all(&keep) {
        return Value::Vector(vector);
    }
    Value::List((0..3).map(|axis| if keep(axis) { Value::Number(vector[axis]) } else { Value::Nil }.into()).collect())
}

/// `after`, without the parts of a vector that `before` has too.
pub fn sparse(before: &Value, after: &Value) -> Value {
    match (before, after) {
        (Value::Vector(before), Value::Vector(after)) => parts(*after, |axis| before[axis] != after[axis]),
        _ => after.clone(),
    }
}

/// `value`, with just the parts that `like` has.
pub fn masked(value: &Value, like: &Value) -> Value {
    match (value, items(like)) {
        (Value::Vector(vector), like @ [_, _, _]) => parts(*vector, |axis| like[axis].value != Value::Nil),
        _ => value.clone(),
    }
}

/// `value`, with the parts that it lacks taken from `base`.
pub fn filled(value: &Value, base: &Value) -> Value {
    match (items(value), base) {
        (given @ [_, _, _], Value::Vector(base)) if given.iter().any(|part| part.value == Value::Nil) => {
            Value::Vector([0, 1, 2].map(|axis| given[axis].number().unwrap_or(base[axis])).into())
        }
        _ => value.clone(),
    }
}
