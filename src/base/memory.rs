//! Counts the process's memory. Luau's heap has a limit of its own, but a script can also make Rust hold data for it,
//! such as the props of a million entities, and this one limit covers every such way.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Diagnostic, Result, limits};

static HELD: AtomicUsize = AtomicUsize::new(0);

/// An allocator that keeps the count. Without one installed, the limit never applies.
pub struct Counted<A>(pub A);

// SAFETY: each call goes unchanged to the inner allocator.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Counted<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.fetch_add(layout.size(), Relaxed);
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        HELD.fetch_add(layout.size(), Relaxed);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        HELD.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        unsafe { self.0.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { self.0.dealloc(pointer, layout) }
    }
}

/// Call it before taking on data whose size a script decides.
#[inline]
pub fn check() -> Result<()> {
    if HELD.load(Relaxed) <= limits::MEMORY {
        return Ok(());
    }
    let problem =
        Diagnostic::new(format!("the game is out of memory: the limit is {} MiB in all", limits::MEMORY >> 20));
    Err(problem.help("look for large props or assets on many entities"))
}
