//! The files that describe a game: scenes, prefabs and manifests. Parsed, merged and checked here.

mod blueprint;
mod components;
mod description;
pub mod edit;
mod library;
mod manifest;

pub use blueprint::{Blueprint, Fields, Scale, Tags};
pub use components::{Body, Collider, Shape};
pub use description::{Scene, Settings};
pub use library::Library;
pub use manifest::{Manifest, ModManifest, Window};
