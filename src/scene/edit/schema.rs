//! The kind of each field, worked out from what `record!` says of it. A new field needs no line here.

use std::sync::LazyLock;

use crate::data::{Entry, Field, RecordInfo, Value};
use crate::frame::Environment;
use crate::scene::{Fields, Settings};

pub struct Member {
    pub name: &'static str,
    pub summary: &'static str,
    pub kind: Kind,
    /// Whether `false` drops it.
    pub is_optional: bool,
    pub default: Value,
}

pub enum Kind {
    Flag,
    Number,
    Text,
    Vector,
    /// A vector that one number can give.
    Sizes,
    Color,
    Texts,
    Choice(Vec<String>),
    Record(Vec<Member>),
    /// Any values, merged by name.
    Free,
    /// What can only be typed as RON.
    Other,
}

static ENTITY: LazyLock<Vec<Member>> = LazyLock::new(members_of::<Fields>);
static SCENE: LazyLock<Vec<Member>> = LazyLock::new(|| {
    let summary = "Values for the props that its scripts declare.";
    let props = Member { name: "props", summary, kind: Kind::Free, is_optional: false, default: Value::Nil };
    members_of::<Settings>().into_iter().chain(members_of::<Environment>()).chain([props]).collect()
});

/// The fields of a scene, or of an entity.
pub fn members(is_scene: bool) -> &'static [Member] {
    if is_scene { &SCENE } else { &ENTITY }
}

pub fn defaults(members: &[Member]) -> Value {
    Value::Map(members.iter().map(|member| Entry::new(member.name, member.default.clone())).collect())
}

fn members_of<T: Field>() -> Vec<Member> {
    let mut records = Vec::new();
    match kind_of(&T::luau(&mut records), &records) {
        Kind::Record(members) => members,
        _ => Vec::new(),
    }
}

fn kind_of(luau: &str, records: &[RecordInfo]) -> Kind {
    match luau {
        "boolean" => Kind::Flag,
        "number" => Kind::Number,
        "string" => Kind::Text,
        "vector" => Kind::Vector,
        "number | vector" => Kind::Sizes,
        "Color" => Kind::Color,
        "{ string }" => Kind::Texts,
        "{ [string]: any }" => Kind::Free,
        _ if luau.starts_with('"') => {
            Kind::Choice(luau.split(" | ").map(|name| name.trim_matches('"').into()).collect())
        }
        _ => records.iter().find(|record| luau.split(' ').next() == Some(record.name)).map_or(Kind::Other, |record| {
            let members = record.fields.iter().map(|field| {
                let required = field.luau.strip_suffix(" | false");
                Member {
                    name: field.name,
                    summary: field.summary,
                    kind: kind_of(required.unwrap_or(&field.luau), records),
                    is_optional: required.is_some(),
                    default: field.default.clone(),
                }
            });
            Kind::Record(members.collect())
        }),
    }
}
