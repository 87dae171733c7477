//! The integration tests, as one binary.

#![allow(clippy::disallowed_methods, reason = "no tick depends on these numbers")]

mod assets;
mod audio;
mod commands;
mod editor;
mod physics;
mod project;
mod render;
mod runtime;
mod saves;
mod support;
mod ui;
mod window;
