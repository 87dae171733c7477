//! [`Field`] for single values: booleans, numbers, names, vectors, colours and entities.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{Field, Node, Reader, RecordInfo, Value};
use crate::base::{Color, Entity, Name, Result, closest, limits};

/// The help for a value that is not a colour.
const COLOR_HELP: &str = "a colour is a CSS name, \"#rrggbb\", \"#rrggbbaa\", or three or four numbers from 0 to 1";

impl Field for bool {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = match node.value {
            Value::Bool(value) => value,
            _ => return Err(node.expected("`true` or `false`")),
        };
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Bool(*self)
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "boolean".into()
    }
}

impl Field for f32 {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = node.float()?;
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Number(Value::widen_f32(*self))
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "number".into()
    }
}

impl Field for f64 {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = node.number()?;
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Number(*self)
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "number".into()
    }
}

impl Field for u32 {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = read_integer(node, "a whole number of 0 or more")?;
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Number(f64::from(*self))
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "number".into()
    }
}

impl Field for i32 {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = read_integer(node, "a whole number")?;
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Number(f64::from(*self))
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "number".into()
    }
}

/// Reads a whole number that fits in `T`. `description` says in the error what was expected.
fn read_integer<T: TryFrom<i64>>(node: &Node, description: &str) -> Result<T> {
    let number = node.number()?;
    if number.fract() != 0.0 {
        return Err(node.expected(description));
    }
    T::try_from(number as i64).map_err(|_| node.expected(description))
}

impl Field for Name {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = read_name(node)?;
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Text(self.clone())
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "string".into()
    }
}

/// Reads text that is short enough to be a name, a tag or a path.
pub(super) fn read_name(node: &Node) -> Result<Name> {
    let text = node.text()?;
    if text.len() > limits::NAME_BYTES {
        return Err(node.error(format!("this text is longer than the limit of {} bytes", limits::NAME_BYTES)));
    }
    Ok(text.clone())
}

impl Field for Vec2 {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = Vec2::from_array(node.floats()?);
        Ok(())
    }

    fn write(&self) -> Value {
        write_floats(&self.to_array())
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "vector | { number }".into()
    }
}

impl Field for Vec3 {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = node.vector()?;
        Ok(())
    }

    fn write(&self) -> Value {
        let components = self.to_array().map(Value::widen_f32);
        Value::Vector(DVec3::from(components))
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "vector".into()
    }
}

impl Field for Vec4 {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = Vec4::from_array(node.floats()?);
        Ok(())
    }

    fn write(&self) -> Value {
        write_floats(&self.to_array())
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "{ number }".into()
    }
}

fn write_floats(numbers: &[f32]) -> Value {
    Value::List(numbers.iter().map(|number| Node::from(number.write())).collect())
}

impl Field for Color {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = match node.value {
            Value::Text(_) => read_color_from_text(node)?,
            _ => read_color_from_numbers(node)?,
        };
        Ok(())
    }

    fn write(&self) -> Value {
        self.0.write()
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "Color".into()
    }
}

/// Reads a CSS colour name or a hex code.
fn read_color_from_text(node: &Node) -> Result<Color> {
    let text = read_name(node)?;
    if let Some(color) = Color::parse(&text) {
        return Ok(color);
    }

    let help = match closest(&text, Color::names()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => COLOR_HELP.into(),
    };
    Err(node.error(format!("unknown colour {text:?}")).help(help))
}

/// Reads red, green, blue and an optional alpha, each from 0 to 1.
fn read_color_from_numbers(node: &Node) -> Result<Color> {
    let rgba = match &node.value {
        Value::List(items) if items.len() == 4 => Vec4::from_array(node.floats()?),
        Value::List(_) | Value::Vector(_) => {
            let rgb = node.vector().map_err(|problem| problem.help(COLOR_HELP))?;
            rgb.extend(1.0)
        }
        _ => return Err(node.expected("a colour").help(COLOR_HELP)),
    };

    if rgba.min_element() < 0.0 || rgba.max_element() > 1.0 {
        return Err(node.error("a colour's numbers run from 0 to 1").help("divide numbers that run to 255 by 255"));
    }
    Ok(Color(rgba))
}

/// An entity has no default value, so it is a field only as an `Option`.
impl Field for Option<Entity> {
    #[inline]
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        *self = match node.value {
            Value::Entity(entity) => Some(entity),
            Value::Nil | Value::Bool(false) => None,
            _ => return Err(node.expected("an entity")),
        };
        Ok(())
    }

    fn write(&self) -> Value {
        match *self {
            Some(entity) => Value::Entity(entity),
            None => Value::Nil,
        }
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "Entity".into()
    }
}
