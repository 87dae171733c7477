//! Coracle, a game runtime for Luau and RON. `docs/architecture.md` maps the modules.

pub mod actions;
pub mod animation;
pub mod app;
pub mod assets;
pub mod audio;
pub mod base;
pub mod check;
pub mod cli;
pub mod data;
pub mod editor;
pub mod files;
pub mod frame;
pub mod input;
pub mod nav;
pub mod particles;
pub mod physics;
pub mod platform;
pub mod render;
pub mod runtime;
pub mod scene;
pub mod script;
pub mod stage;
pub mod ui;
pub mod world;
