//! The project itself: its shape, and its manual.

mod generated;
