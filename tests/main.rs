//! The integration tests, as one binary.

mod assets;
mod audio;
mod physics;
mod project;
mod render;
mod ui;
mod window;
