//! The [`Field`] trait, which converts between a Rust type and plain data.
//!
//! A *record* is a struct declared with `record!`. [`RecordInfo`] describes one, for generating the reference and the
//! Luau type definitions.

use super::{Node, Reader, Value};
use crate::base::Result;

/// A type that can be written in a RON file or a Lua table.
pub trait Field {
    /// Updates `self` from `node`. Named fields are merged, so those that `node` leaves out keep their values. Anything
    /// else is replaced whole.
    ///
    /// An error means that `node` as a whole is unusable. A problem in one field of a record goes to `reader` instead,
    /// and the other fields are still read.
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()>;

    /// Returns a value that [`Field::read`] would turn back into `self`.
    fn write(&self) -> Value;

    /// Returns the Luau type that scripts use for this type, and adds each record that it mentions to `records`.
    fn luau_type(records: &mut Vec<RecordInfo>) -> String;
}

/// The description of a struct that was declared with `record!`.
pub struct RecordInfo {
    pub name: &'static str,
    /// The struct's doc comment.
    pub summary: &'static str,
    pub fields: Vec<FieldInfo>,
}

/// The description of one field of a record.
pub struct FieldInfo {
    pub name: &'static str,
    /// The field's doc comment.
    pub summary: &'static str,
    /// The field's Luau type.
    pub luau_type: String,
    pub default: Value,
}

impl FieldInfo {
    /// Returns the name that data uses for a Rust field: its identifier without any `r#`, so `r#loop` is `loop`.
    pub const fn name_of(identifier: &'static str) -> &'static str {
        // `str::strip_prefix` is not a `const fn`.
        match identifier.as_bytes() {
            [b'r', b'#', ..] => identifier.split_at("r#".len()).1,
            _ => identifier,
        }
    }
}
