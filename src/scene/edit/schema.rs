//! Lists the fields of an entity and of a scene, with the kind of value that each holds.
//!
//! The inspector picks a widget by the kind, and a save picks how to write the value, such as `scale: 2` for
//! `(2, 2, 2)`. The lists are derived from the Luau types that `record!` generates, so a new field needs no line here.

use std::sync::LazyLock;

use crate::data::{Entry, Field, FieldInfo, RecordInfo, Value};
use crate::frame::Environment;
use crate::scene::{Fields, Settings};

/// One field of an entity, of a scene, or of a record nested in either.
pub struct Member {
    pub name: &'static str,
    /// The field's description, as in `docs/fields.md`.
    pub summary: &'static str,
    pub kind: Kind,
    /// Whether the field can be absent. A file writes `false` to drop an inherited value.
    pub is_optional: bool,
    pub default: Value,
}

/// The kind of value that a field holds.
pub enum Kind {
    /// `true` or `false`.
    Bool,
    Number,
    Text,
    Vector,
    /// A vector that may be written as one number for all three axes.
    Scale,
    Color,
    /// A list of strings.
    Texts,
    /// One of these strings.
    Choice(Vec<String>),
    /// A nested set of fields, such as a collider.
    Record(Vec<Member>),
    /// A map with any names and any values, such as props. Its entries are merged by name with inherited ones.
    Map,
    /// Anything else. The inspector has no widget for it, so it is typed as RON.
    Other,
}

/// Says whether a *sheet*, which is a map of all the fields of a scene or an entity, is a scene's or an entity's.
#[derive(Clone, Copy, PartialEq)]
pub enum SheetKind {
    Scene,
    Entity,
}

impl SheetKind {
    /// Returns the fields that a sheet of this kind can have.
    pub fn members(self) -> &'static [Member] {
        match self {
            Self::Scene => &SCENE_MEMBERS,
            Self::Entity => &ENTITY_MEMBERS,
        }
    }

    /// Returns the name of the field that lists a scene's entities, or an entity's children.
    pub(super) fn children_key(self) -> &'static str {
        match self {
            Self::Scene => "entities",
            Self::Entity => "children",
        }
    }
}

static ENTITY_MEMBERS: LazyLock<Vec<Member>> = LazyLock::new(members_of::<Fields>);
static SCENE_MEMBERS: LazyLock<Vec<Member>> = LazyLock::new(scene_members);

/// Returns a map that gives each of `members` its default.
pub(super) fn defaults(members: &[Member]) -> Value {
    Value::Map(members.iter().map(|member| Entry::new(member.name, member.default.clone())).collect())
}

fn scene_members() -> Vec<Member> {
    let mut members = members_of::<Settings>();
    members.extend(members_of::<Environment>());
    members.push(Member {
        name: "props",
        summary: "Values for the props that its scripts declare.",
        kind: Kind::Map,
        is_optional: false,
        default: Value::Nil,
    });
    members
}

/// Returns the fields of a type that `record!` declared.
fn members_of<T: Field>() -> Vec<Member> {
    let mut records = Vec::new();
    let luau_type = T::luau_type(&mut records);
    match kind_of(&luau_type, &records) {
        Kind::Record(members) => members,
        _ => Vec::new(),
    }
}

/// Returns the kind for a Luau type. `records` describes the records that the type may name.
fn kind_of(luau_type: &str, records: &[RecordInfo]) -> Kind {
    match luau_type {
        "boolean" => Kind::Bool,
        "number" => Kind::Number,
        "string" => Kind::Text,
        "vector" => Kind::Vector,
        "number | vector" => Kind::Scale,
        "Color" => Kind::Color,
        "{ string }" => Kind::Texts,
        "{ [string]: any }" => Kind::Map,
        _ if luau_type.starts_with('"') => choice_kind(luau_type),
        _ => record_kind(luau_type, records),
    }
}

/// Reads a type such as `"box" | "sphere"`.
fn choice_kind(luau_type: &str) -> Kind {
    let choices = luau_type.split(" | ").map(|quoted| quoted.trim_matches('"').into());
    Kind::Choice(choices.collect())
}

/// Reads a type that starts with a record's name. A short form may follow the name, as in `Window | { number }`.
fn record_kind(luau_type: &str, records: &[RecordInfo]) -> Kind {
    let first_word = luau_type.split(' ').next();
    match records.iter().find(|record| first_word == Some(record.name)) {
        Some(record) => Kind::Record(record.fields.iter().map(|field| member_for(field, records)).collect()),
        None => Kind::Other,
    }
}

fn member_for(field: &FieldInfo, records: &[RecordInfo]) -> Member {
    // The Luau type of an `Option<T>` is `T | false`.
    let inner_type = field.luau_type.strip_suffix(" | false");
    Member {
        name: field.name,
        summary: field.summary,
        kind: kind_of(inner_type.unwrap_or(&field.luau_type), records),
        is_optional: inner_type.is_some(),
        default: field.default.clone(),
    }
}
