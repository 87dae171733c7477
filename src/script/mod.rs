//! The Luau VM: its sandbox, its API, and the kernel that runs scripts, tasks and events.
//!
//! `api` holds the functions that touch the stage; none of them calls Lua. `kernel` holds, in Luau, everything that
//! calls game code. So no borrow of the stage is ever held across a script.
//!
//! The runtime runs scripts through the methods of `Vm`, which call the functions in `kernel/entry_points.luau`.
//!
//! Only the game may change Luau's heap, or a run would depend on who watches it. `inspect`, `observer` and `show` read
//! it in place, and `snapshot` copies it. The exception is a live edit, which is part of the run: `editing` reads the
//! heap as a `graph`, and writes it back.

pub mod api;
mod boot;
mod compile;
mod culprit;
pub mod definitions;
mod editing;
mod ending;
mod entry_points;
mod errors;
pub mod foreign;
pub mod graph;
mod host;
mod inspect;
pub mod listing;
mod observer;
mod raw;
mod show;
mod snapshot;
pub mod syntax;
pub mod units;
mod vm;
mod watchdog;

pub use compile::{check_syntax, locate_module};
pub use editing::LoopSites;
pub use entry_points::{ResourceCounts, Startup, TestProgress};
pub use host::{TestRequest, Testing};
pub use inspect::StateRow;
pub use observer::{EmittedEvent, Observer, StackFrame};
pub use show::Variable;
pub use snapshot::VmSnapshot;
pub use vm::{Phase, Vm};
