//! Coracle, a game runtime for Luau and RON. `docs/architecture.md` maps the modules.

pub mod actions;
pub mod animation;
pub mod assets;
pub mod base;
pub mod check;
pub mod cli;
pub mod data;
pub mod files;
pub mod frame;
pub mod input;
pub mod nav;
pub mod particles;
pub mod physics;
pub mod platform;
pub mod runtime;
pub mod scene;
pub mod script;
pub mod stage;
pub mod world;

// No tick depends on what these compute, except as recorded input. So they may use the system's own maths.
#[allow(clippy::disallowed_methods)]
pub mod app;
#[allow(clippy::disallowed_methods)]
pub mod audio;
#[allow(clippy::disallowed_methods)]
pub mod editor;
#[allow(clippy::disallowed_methods)]
pub mod render;
#[allow(clippy::disallowed_methods)]
pub mod ui;
