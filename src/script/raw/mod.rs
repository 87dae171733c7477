//! The script layer's `unsafe` code: a checked view of a Luau stack, and the C functions that Luau calls.
//!
//! mlua owns the VM, but its callbacks cost several times what a game's inner loop can afford, and raise errors that
//! are not strings. So the API's functions work on Luau's stack directly, through [`Stack`].
//!
//! # Invariants
//!
//! The `SAFETY` comments rely on these:
//!
//! - A `Stack` exists only inside a call from Luau. So its thread is alive and running, and a Luau error, which is a
//!   C++ exception, is always caught above it. Every frame between is Rust or `C-unwind`, and so runs its destructors.
//! - Every index is checked against the frame, every value's type is checked before it is used, and every push makes
//!   room first. No sequence of safe calls can corrupt the VM.
//! - Borrowed text and steps live as long as their stack slot, which only `&mut self` methods can overwrite or pop.
//! - `layout` mirrors four structs of the Luau version that `Cargo.toml` pins. [`install`] compares them with the C
//!   API, and a VM in which they differ does not start.
//! - The main thread's data points at a `Shared` that the VM keeps alive. [`install`] sets that up before Luau can call
//!   any function here.

mod calls;
mod debug;
mod frames;
mod install;
mod item;
mod layout;
mod layout_check;
mod load;
mod natives;
mod stack;
mod steps;
mod tables;

pub use frames::ScriptFrame;
pub use install::install;
pub use item::Item;
pub use natives::Native;
pub use stack::Stack;

/// A Luau thread, as the C API takes it. A thread is a coroutine with a stack of its own, and not the system's.
type State = *mut mlua::ffi::lua_State;
