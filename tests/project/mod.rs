//! The project itself: its shape, and its manual.

mod architecture;
mod generated;
