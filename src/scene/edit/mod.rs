//! Edits a scene's file in place, for the overlay.
//!
//! A [`Draft`] holds a scene together with a designer's unsaved [`Change`]s. Saving one takes three steps:
//!
//! 1. [`Draft::text`] makes the smallest edits to the file's text that express the changes. Comments and layout stay.
//! 2. The caller loads that text as a scene, and [`Draft::verify_saved`] confirms that it is the scene that was wanted.
//! 3. [`Draft::translate`] updates the addresses of entities, so that they point into the saved scene.
//!
//! Words that these files use:
//!
//! - An [`address`] leads from the scene down to one entity, with one step for each level.
//! - An entity's *entry* is the `(...)` that describes it in a file's list of entities.
//! - The scene's *own file* is the one that a save writes. What comes from any other file is *inherited*.
//! - A [`sheet`] is all the fields of an entity or a scene, as one map. A *path* names one field in it.
//! - A [`Part`] is one node of a draft's tree: the scene or an entity, with its unsaved changes.

pub mod address;
mod describe;
mod draft;
mod own_file;
mod part;
mod rewrite;
pub mod schema;
pub mod sheet;
mod splice;
mod translate;
mod verify;

pub use describe::describe;
pub use draft::{Change, Draft, OnConflict, SaveMode, blueprint_of};
pub use part::{ChildId, ChildRef, Part};
