//! The integration tests, as one binary.

mod audio;
mod physics;
mod ui;
