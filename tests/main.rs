//! The integration tests, as one binary.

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
