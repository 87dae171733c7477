//! Plain data from a RON file or a Lua table, and the one set of readers that checks both.

mod field;
mod node;
mod parse;
mod print;
mod reader;
mod record;

pub use field::{AssetPath, Field, FieldInfo, RecordInfo, asset};
pub use node::{Entry, Node, Value, merge_entries};
pub use parse::parse;
pub use reader::{AssetKind, Reader, Reference, read_as};
pub(crate) use record::{choice, record};
