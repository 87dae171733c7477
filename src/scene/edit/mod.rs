//! Changes a scene's file in place. A `Draft` lays a designer's changes over a scene, and writes them as the fewest
//! changes to its text.

pub mod address;
mod describe;
mod draft;
mod rewrite;
pub mod schema;
pub mod sheet;
mod splice;

pub use describe::describe;
pub use draft::{Change, Draft, Part, Slot, blueprint_of};
