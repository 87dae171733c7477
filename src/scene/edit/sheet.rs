//! Sheets: all the fields of an entity or a scene as one [`Value::Map`], so that edits can treat every field alike.
//!
//! A sheet is made from the Rust structs, so each value has one canonical form, however its file spelled it. An
//! absent field is [`Value::Nil`]. A path, such as `["collider", "radius"]`, leads to a nested field.
//!
//! An edit to some axes of a vector is a *sparse vector*: a list of three, with `Nil` for each unchanged axis. Moving
//! an entity to x = 5 is `[5, Nil, Nil]`.

use glam::DVec3;

use super::schema::SheetKind;
use crate::base::{Result, Source};
use crate::data::{Entry, Field, Node, Reader, Value, parse};
use crate::frame::Environment;
use crate::scene::{Fields, Settings};

/// The value that a lookup returns a reference to when the field is absent.
static NIL: Value = Value::Nil;

/// The typed fields that a scene's sheet stands for.
pub struct SceneFields {
    pub settings: Settings,
    pub environment: Environment,
    pub props: Vec<Entry>,
}

/// Returns the sheet of an entity. An empty set of props counts as none.
pub fn of_entity(fields: &Fields) -> Value {
    let mut fields = fields.clone();
    if fields.props().is_empty() {
        fields.props = None;
    }
    fields.write()
}

/// Returns the sheet of a scene.
pub fn of_scene(settings: &Settings, environment: &Environment, props: &[Entry]) -> Value {
    let mut sheet = settings.write_with(environment);
    put(&mut sheet, &["props"], Value::Map(props.into()));
    sheet
}

/// Reads maps of an entity's fields over the defaults. A later map overrides an earlier one.
pub(super) fn read_entity(nodes: &[Node]) -> Result<Fields> {
    let mut fields = Fields::default();
    let mut reader = Reader::default();
    for node in nodes {
        let extra_keys = &[];
        fields.read_over(node, &mut reader, extra_keys);
    }
    Ok(reader.problems.into_result(fields)?)
}

/// Reads maps of a scene's fields over the defaults. A later map overrides an earlier one.
pub fn read_scene(nodes: &[Node]) -> Result<SceneFields> {
    /// The fields of a scene's file that are no part of its sheet.
    const IGNORED: &[&str] = &["extends", "script", "entities"];

    let mut settings = Settings::default();
    let mut environment = Environment::default();
    let mut props = Vec::new();
    let mut reader = Reader::default();
    for node in nodes {
        for entry in node.entries().unwrap_or_default() {
            if entry.name() == "props" {
                reader.read("props", &mut props, &entry.value);
            } else {
                settings.read_with(&mut environment, entry, &mut reader, IGNORED);
            }
        }
    }
    Ok(reader.problems.into_result(SceneFields { settings, environment, props })?)
}

/// Reads maps of fields over the defaults, and returns the result as a sheet.
pub(super) fn read(sheet_kind: SheetKind, nodes: &[Node]) -> Result<Value> {
    match sheet_kind {
        SheetKind::Scene => {
            let SceneFields { settings, environment, props } = read_scene(nodes)?;
            Ok(of_scene(&settings, &environment, &props))
        }
        SheetKind::Entity => Ok(of_entity(&read_entity(nodes)?)),
    }
}

/// Parses RON that a person typed in the overlay. The value has no place in any file.
pub fn parse_user_input(text: &str) -> Result<Value> {
    let node = parse(&Source::new("overlay", text))?;
    Ok(node.without_places().value)
}

/// Returns the entries of a map. Any other value has none.
pub fn entries(map: &Value) -> &[Entry] {
    if let Value::Map(entries) = map { entries } else { &[] }
}

/// Returns the items of a list. Any other value has none.
pub fn items(list: &Value) -> &[Node] {
    if let Value::List(items) = list { items } else { &[] }
}

/// Returns the value that a map has for `name`, or `Nil` if it has none.
pub(super) fn field<'a>(map: &'a Value, name: &str) -> &'a Value {
    match entries(map).iter().find(|entry| entry.name() == name) {
        Some(entry) => &entry.value.value,
        None => &NIL,
    }
}

/// Returns the value at `path`, or `Nil` if there is none.
pub fn at<'a>(sheet: &'a Value, path: &[impl AsRef<str>]) -> &'a Value {
    let mut value = sheet;
    for name in path {
        value = field(value, name.as_ref());
    }
    value
}

/// Sets the value at `path`, and makes any map that is missing on the way. Putting `Nil` removes the entry.
pub fn put(sheet: &mut Value, path: &[impl AsRef<str>], value: Value) {
    let Some((name, rest_of_path)) = path.split_first() else {
        *sheet = value;
        return;
    };
    let name = name.as_ref();

    let mut entries = match std::mem::take(sheet) {
        Value::Map(entries) => entries,
        _ => Vec::new(),
    };
    let index = match entries.iter().position(|entry| entry.name() == name) {
        Some(index) => index,
        None => {
            entries.push(Entry::new(name, Value::Nil));
            entries.len() - 1
        }
    };

    let inner = &mut entries[index].value.value;
    put(inner, rest_of_path, value);
    if *inner == Value::Nil {
        entries.remove(index);
    }
    *sheet = Value::Map(entries);
}

/// Returns a copy of the sheet with `value` at `path`, or the error that a file with that value would get.
///
/// `value` may be a sparse vector.
pub fn with_value(sheet: &Value, sheet_kind: SheetKind, path: &[impl AsRef<str>], value: &Value) -> Result<Value> {
    let whole_value = filled(value, at(sheet, path));
    let mut changed = sheet.clone();
    put(&mut changed, path, whole_value);

    // Reading it back checks the new value, and puts it in its canonical form.
    read(sheet_kind, &[Node::from(changed).without_places()])
}

/// Returns whether two values are equal, whatever the order of a map's entries. An entry of `Nil` counts as absent.
pub fn same(one: &Value, other: &Value) -> bool {
    if one == other {
        return true;
    }
    match (one, other) {
        (Value::Map(entries_of_one), Value::Map(entries_of_other)) => {
            contains_all(other, entries_of_one) && contains_all(one, entries_of_other)
        }
        _ => false,
    }
}

fn contains_all(map: &Value, entries: &[Entry]) -> bool {
    entries.iter().all(|entry| same(&entry.value.value, field(map, entry.name())))
}

/// Returns a sparse vector of the axes that `keeps_axis` accepts, or the plain vector if it accepts all three.
fn sparse_vector(vector: DVec3, keeps_axis: impl Fn(usize) -> bool) -> Value {
    if (0..3).all(&keeps_axis) {
        return Value::Vector(vector);
    }
    let axes = (0..3).map(|axis| if keeps_axis(axis) { Value::Number(vector[axis]) } else { Value::Nil });
    Value::List(axes.map(Node::from).collect())
}

/// Returns the edit that turns `before` into `after`. For vectors, it holds only the axes that differ.
pub fn sparse(before: &Value, after: &Value) -> Value {
    match (before, after) {
        (Value::Vector(before), Value::Vector(after)) => sparse_vector(*after, |axis| before[axis] != after[axis]),
        _ => after.clone(),
    }
}

/// Returns `value` with only the axes that the sparse vector `mask` has, so that the two can be compared. For example,
/// `(1, 2, 3)` with the mask `[5, Nil, Nil]` gives `[1, Nil, Nil]`.
///
/// If `value` is not a vector, or `mask` is not sparse, `value` is returned whole.
pub fn masked(value: &Value, mask: &Value) -> Value {
    let mask = items(mask);
    match value {
        Value::Vector(vector) if mask.len() == 3 => sparse_vector(*vector, |axis| mask[axis].value != Value::Nil),
        _ => value.clone(),
    }
}

/// Returns the value at `path`, [`masked`] by `mask`.
///
/// Callers pass an edit's new value as `mask`, to get just the part of the old value that the edit replaces.
pub fn masked_at(sheet: &Value, path: &[impl AsRef<str>], mask: &Value) -> Value {
    masked(at(sheet, path), mask)
}

/// Returns `value`. If it is a sparse vector, the axes that it lacks are taken from `base`.
fn filled(value: &Value, base: &Value) -> Value {
    let axes = items(value);
    let is_sparse = axes.len() == 3 && axes.iter().any(|axis| axis.value == Value::Nil);
    match base {
        Value::Vector(base) if is_sparse => {
            let x = axes[0].number().unwrap_or(base.x);
            let y = axes[1].number().unwrap_or(base.y);
            let z = axes[2].number().unwrap_or(base.z);
            Value::Vector(DVec3::new(x, y, z))
        }
        _ => value.clone(),
    }
}
