//! The adapters around a running game: the window, the devices, the wall clock and the file watcher.

mod clock;
mod collector;
mod keys;
mod pads;
mod settle;
mod swapchain;
mod watcher;

pub use clock::Clock;
pub use collector::Collector;
pub use watcher::Watcher;
