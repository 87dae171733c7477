//! The Luau VM: its sandbox, its API, and the kernel that runs scripts, tasks and events.
//!
//! `api` holds the functions that touch the stage; none of them calls Lua. `kernel` holds, in Luau, everything that
//! calls game code. So no borrow of the stage is ever held across a script.
//!
//! The runtime runs scripts through the methods of `Vm`, which call the functions in `kernel/entry_points.luau`.

pub mod api;
mod compile;
mod culprit;
mod ending;
mod entry_points;
mod errors;
pub mod foreign;
mod host;
mod patch;
mod raw;
pub mod syntax;
mod trace;
mod vm;
mod watchdog;

pub use compile::{check_syntax, locate_module};
pub use entry_points::{ResourceCounts, Startup, StateRow, TestProgress};
pub use host::{TestRequest, Testing};
pub use patch::{Definition, LiveFunction, LoadedModule, ModulePatch, NewProps};
pub use trace::Trace;
pub use vm::{Phase, Vm};
