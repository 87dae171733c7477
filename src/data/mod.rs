//! Plain data from a RON file or a Lua table, and the one set of readers that checks both.
//!
//! [`parse()`] turns RON text into a tree of [`Node`]s, and `script` turns a Lua table into the same kind of tree. A
//! [`Reader`] then reads that tree into any Rust type that implements [`Field`]. Most such types are structs declared
//! with `record!`, or enums declared with `choice!`.

pub mod asset;
mod containers;
mod field;
mod node;
mod parse;
mod primitives;
mod print;
mod reader;
mod record;

pub use asset::{AssetKind, AssetPath, AssetReference};
pub use field::{Field, FieldInfo, RecordInfo};
pub use node::{Entry, Node, Value, merge_entries};
pub use parse::parse;
pub use reader::{Reader, read_as};
pub(crate) use record::{choice, record};
