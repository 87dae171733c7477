use std::ops::Deref;
use std::rc::Rc;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{AssetKind, Entry, Node, Reader, Reference, Value, merge_entries};
use crate::base::{Color, Entity, Name, Result, closest, limits};

/// A type that RON files and Lua tables can spell.
pub trait Field {
    /// Lays `node` over the present value: named fields merge, and anything else is replaced.
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()>;
    /// A value that reads back the same.
    fn write(&self) -> Value;
    /// Its Luau type. The records that the type mentions are added to `records`.
    fn luau(records: &mut Vec<RecordInfo>) -> String;
}

/// What `record!` knows of a struct.
pub struct RecordInfo {
    pub name: &'static str,
    pub summary: &'static str,
    pub fields: Vec<FieldInfo>,
}

pub struct FieldInfo {
    pub name: &'static str,
    pub summary: &'static str,
    pub luau: String,
    pub default: Value,
}

impl FieldInfo {
    /// A Rust field's name without its `r#`.
    pub const fn name_of(identifier: &'static str) -> &'static str {
        if let [b'r', b'#', ..] = identifier.as_bytes() { identifier.split_at(2).1 } else { identifier }
    }
}

macro_rules! leaf {
    ($type:ty as $luau:literal, |$node:ident| $read:expr, |$value:ident| $write:expr) => {
        impl Field for $type {
            #[inline]
            fn read(&mut self, $node: &Node, _: &mut Reader) -> Result<()> {
                *self = $read?;
                Ok(())
            }

            fn write(&self) -> Value {
                let $value = self;
                $write
            }

            fn luau(_: &mut Vec<RecordInfo>) -> String {
                $luau.into()
            }
        }
    };
}

fn list(numbers: &[f32]) -> Value {
    Value::List(numbers.iter().map(|number| number.write().into()).collect())
}

fn whole<T: TryFrom<i64>>(node: &Node, what: &str) -> Result<T> {
    let number = node.number()?;
    T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0).ok_or_else(|| node.expected(what))
}

fn flag(node: &Node) -> Result<bool> {
    if let Value::Bool(value) = node.value { Ok(value) } else { Err(node.expected("`true` or `false`")) }
}

fn entity(node: &Node) -> Result<Option<Entity>> {
    match node.value {
        Value::Entity(entity) => Ok(Some(entity)),
        Value::Nil | Value::Bool(false) => Ok(None),
        _ => Err(node.expected("an entity")),
    }
}

fn name(node: &Node) -> Result<Name> {
    let text = node.text()?;
    if text.len() > limits::NAME_BYTES {
        return Err(node.error(format!("this text is longer than the limit of {} bytes", limits::NAME_BYTES)));
    }
    Ok(text.clone())
}

fn color(node: &Node) -> Result<Color> {
    const FORMS: &str = "a colour is a CSS name, \"#rrggbb\", \"#rrggbbaa\", or three or four numbers from 0 to 1";
    let parts = match &node.value {
        Value::Text(text) => {
            let near = || closest(text, Color::names()).map_or(FORMS.into(), |name| format!("did you mean `{name}`?"));
            return Color::parse(&name(node)?)
                .ok_or_else(|| node.error(format!("unknown colour {text:?}")).help(near()));
        }
        Value::List(items) if items.len() == 4 => Vec4::from_array(node.floats()?),
        Value::List(_) | Value::Vector(_) => node.vector().map_err(|problem| problem.help(FORMS))?.extend(1.0),
        _ => return Err(node.expected("a colour").help(FORMS)),
    };
    if parts.min_element() < 0.0 || parts.max_element() > 1.0 {
        return Err(node.error("a colour's numbers run from 0 to 1").help("divide numbers that run to 255 by 255"));
    }
    Ok(Color(parts))
}

leaf!(bool as "boolean", |node| flag(node), |value| Value::Bool(*value));
leaf!(f32 as "number", |node| node.float(), |value| Value::Number(Value::shortest(*value)));
leaf!(f64 as "number", |node| node.number(), |value| Value::Number(*value));
leaf!(u32 as "number", |node| whole(node, "a whole number of 0 or more"), |value| Value::Number((*value).into()));
leaf!(i32 as "number", |node| whole(node, "a whole number"), |value| Value::Number((*value).into()));
leaf!(Name as "string", |node| name(node), |value| Value::Text(value.clone()));
leaf!(Vec2 as "vector | { number }", |node| node.floats().map(Vec2::from_array), |value| list(&value.to_array()));
leaf!(Vec4 as "{ number }", |node| node.floats().map(Vec4::from_array), |value| list(&value.to_array()));
leaf!(Vec3 as "vector", |node| node.vector(), |value| Value::Vector(DVec3::from(value.to_array().map(Value::shortest))));
leaf!(Color as "Color", |node| color(node), |value| value.0.write());
leaf!(Option<Entity> as "Entity", |node| entity(node), |value| value.map_or(Value::Nil, Value::Entity));

/// `false` or `None` drops it, and `true` gives the default.
impl<T: Field + Default> Field for Option<T> {
    #[inline]
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        match node.value {
            Value::Nil | Value::Bool(false) => *self = None,
            Value::Bool(true) if matches!(T::default().write(), Value::Map(_)) => _ = self.get_or_insert_default(),
            _ => self.get_or_insert_default().read(node, reader)?,
        }
        Ok(())
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Nil, T::write)
    }

    fn luau(records: &mut Vec<RecordInfo>) -> String {
        format!("{} | false", T::luau(records))
    }
}

/// Copied on write, so that entities from one prefab share it.
impl<T: Field + Clone> Field for Rc<T> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        Rc::make_mut(self).read(node, reader)
    }

    fn write(&self) -> Value {
        T::write(self)
    }

    fn luau(records: &mut Vec<RecordInfo>) -> String {
        T::luau(records)
    }
}

impl<T: Field + Default> Field for Vec<T> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        let items = node.items().map_err(|problem| problem.help("put it in a list, even if there is only one"))?;
        self.clear();
        for item in items {
            let mut value = T::default();
            value.read(item, reader)?;
            self.push(value);
        }
        Ok(())
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(|item| item.write().into()).collect())
    }

    fn luau(records: &mut Vec<RecordInfo>) -> String {
        format!("{{ {} }}", T::luau(records))
    }
}

/// Free names with any values, merged by name.
impl Field for Vec<Entry> {
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        let entries = node.entries()?;
        entries.iter().try_for_each(|entry| name(&entry.key).map(drop))?;
        merge_entries(self, entries);
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Map(self.clone())
    }

    fn luau(_: &mut Vec<RecordInfo>) -> String {
        "{ [string]: any }".into()
    }
}

/// The path of an asset. Reading one notes a reference, so that a missing or broken file is reported at its place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AssetPath<const KIND: usize>(pub Name);

pub mod asset {
    use super::{AssetKind, AssetPath};

    pub(super) const KINDS: [AssetKind; 5] =
        [AssetKind::Image, AssetKind::Model, AssetKind::Sound, AssetKind::Shader, AssetKind::Font];
    pub type ImagePath = AssetPath<0>;
    pub type ModelPath = AssetPath<1>;
    pub type SoundPath = AssetPath<2>;
    pub type ShaderPath = AssetPath<3>;
    pub type FontPath = AssetPath<4>;
}

impl<const KIND: usize> Deref for AssetPath<KIND> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<const KIND: usize> Field for AssetPath<KIND> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        self.0 = name(node)?;
        reader.references.push(Reference { kind: asset::KINDS[KIND], path: self.0.clone(), place: node.place.clone() });
        Ok(())
    }

    fn write(&self) -> Value {
        self.0.write()
    }

    fn luau(records: &mut Vec<RecordInfo>) -> String {
        Name::luau(records)
    }
}
