//! The files that describe a game: scenes, prefabs and manifests.
//!
//! A [`Library`] reads them, merges each with what it inherits, and checks the result. That gives a [`Scene`], whose
//! entities are [`Blueprint`]s for the world to spawn. [`edit`] goes the other way, and writes changes back to a file.

mod blueprint;
mod components;
mod description;
pub mod edit;
mod fields;
mod library;
mod manifest;
mod mod_manifest;
mod sizes;

pub use blueprint::Blueprint;
pub use components::{Body, Collider, Shape};
pub use description::{Listing, Scene, SceneScript, Settings};
pub use fields::{Fields, Scale, Tags};
pub use library::Library;
pub use manifest::{Manifest, Window};
pub use mod_manifest::ModManifest;
pub use sizes::label_bytes;
