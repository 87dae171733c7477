//! The script layer's `unsafe` code: a checked view of a Luau stack, and the entry points that Luau calls.
//!
//! mlua owns the VM, but its callbacks cost several times what a game's inner loop can afford, and raise errors that
//! are not strings. So the API's functions work on the stack directly, through `Stack`. The invariants:
//!
//! - A `Stack` exists only inside a call from Luau, so a Luau error (a C++ exception) is always caught above it.
//!   Every frame between is `C-unwind` or Rust, and so runs its destructors.
//! - Every index is checked against the frame, every value's type is checked before it is used, and every push makes
//!   room first. No sequence of safe calls can corrupt the VM.
//! - Borrowed text and steps live as long as their stack slot, which only `&mut self` methods can overwrite or pop.
//! - `layout` mirrors four structs of the Luau version that `Cargo.toml` pins, and a test holds it to the C API.
//! - The main thread's data points at the `Shared` that the `Vm` keeps alive for longer than the VM.

mod calls;
mod debug;
mod layout;
mod stack;

pub use calls::{Native, install};
pub use debug::ScriptFrame;
pub use stack::{Item, Stack};
