//! The script layer's `unsafe` code: the VM and its heap, a checked view of a Luau stack, and the C functions that Luau
//! calls.
//!
//! It uses Luau's C API, as `mlua-sys` declares it. A safe wrapper would keep references to Lua's values outside the
//! heap, where a snapshot could not restore them, and its callbacks cost more than a game's inner loop can afford.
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
//! - A `Peek` exists only while its `Stack` or its `Luau` is borrowed in a way that keeps Luau from running.
//! - The addresses in a `Graph` are used only while the heap is as it was read, or while its collector is held.
//! - `layout` mirrors some of Luau's structs. `luau/bindings.cpp` does not compile if they differ.
//! - A VM is *set up* once its main thread's data points at its `Shared`. `Luau::new` does that before Luau can call
//!   any function here.

mod arena;
mod bindings;
mod boot_objects;
mod calls;
mod compile;
mod debug;
mod frames;
mod image;
mod install;
mod interrupt;
mod item;
mod layout;
mod listing;
mod load;
mod luau;
mod math;
mod natives;
mod objects;
mod packing;
mod peek;
mod reading;
mod stack;
mod steps;
mod tables;
mod watching;
mod writing;

pub use boot_objects::BootObjects;
pub use compile::{Compiling, compile};
pub use frames::ScriptFrame;
pub use image::Image;
pub use install::Roots;
pub use interrupt::Interrupt;
pub use item::Item;
pub use listing::list_functions;
pub use luau::{Execution, Luau};
pub use natives::Native;
pub use peek::{Peek, number_text};
pub use reading::GraphReader;
pub use stack::Stack;
pub use watching::Call;

/// A Luau thread, as the C API takes it. A thread is a coroutine with a stack of its own, and not the system's.
type State = *mut mlua_sys::lua_State;
