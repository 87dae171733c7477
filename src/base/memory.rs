//! Counts the memory that the process has allocated, and enforces `limits::MEMORY`.
//!
//! Luau's heap has a limit of its own, but a script can also make Rust hold data for it, such as the props of a million
//! entities. One limit on the total covers every such case.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Diagnostic, Result, limits};

static ALLOCATED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Wraps an allocator and counts the bytes in use. Unless it is the `#[global_allocator]`, `check` never fails.
pub struct Counted<A>(pub A);

// SAFETY: each call goes unchanged to the inner allocator.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Counted<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED_BYTES.fetch_add(layout.size(), Relaxed);
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATED_BYTES.fetch_add(layout.size(), Relaxed);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // When the block shrinks, the difference wraps around, so that adding it subtracts.
        ALLOCATED_BYTES.fetch_add(new_size.wrapping_sub(layout.size()), Relaxed);
        unsafe { self.0.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        ALLOCATED_BYTES.fetch_sub(layout.size(), Relaxed);
        unsafe { self.0.dealloc(pointer, layout) }
    }
}

/// Fails if the process is past its memory limit. Call it before storing data whose size a script decides.
#[inline]
pub fn check() -> Result<()> {
    if ALLOCATED_BYTES.load(Relaxed) <= limits::MEMORY {
        return Ok(());
    }

    let limit_mib = limits::MEMORY >> 20;
    let message = format!("the game is out of memory: the limit is {limit_mib} MiB in all");
    Err(Diagnostic::new(message).help("look for large props or assets on many entities"))
}
