//! The types that every other module shares: diagnostics, colours, entity handles, limits, flight under drag, seeded
//! random numbers and snapshots. It imports no other module.

mod bounded;
mod color;
mod diagnostic;
mod entity;
mod flight;
pub mod limits;
mod place;
pub mod powers;
mod random;
mod snapshot;
mod sparse;
mod stable_hash;
mod suggest;

pub use bounded::Bounded;
pub use color::Color;
pub use diagnostic::{Diagnostic, DiagnosticKind, Problems, Result};
pub use entity::Entity;
pub use flight::Flight;
pub use place::{Place, Source};
pub use random::Random;
pub use snapshot::{Shared, Snapshot, SnapshotReader, SnapshotWriter, State};
pub(crate) use snapshot::{impl_state, impl_state_by_copy, impl_state_by_eq};
pub use sparse::Sparse;
pub use stable_hash::StableHash;
pub use suggest::{advice, closest};

/// A short string that is cheap to clone: a name, a tag or a path.
pub type Name = smol_str::SmolStr;

/// The number of ticks in a second of game time.
pub const TICK_RATE: u32 = 60;
/// The length of a tick, in seconds.
pub const TICK: f64 = 1.0 / TICK_RATE as f64;
