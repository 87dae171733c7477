//! The integration tests, as one binary.

mod allocations;
mod assets;
mod audio;
mod commands;
mod physics;
mod project;
mod render;
mod runtime;
mod ui;
mod window;
