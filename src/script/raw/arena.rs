//! The memory that holds a VM's whole heap, and the allocator that divides it.
//!
//! The arena is a few large *segments*. Its record of what is free lies outside them, and can be cloned. A clone keeps
//! its segments alive at their addresses, so the clone and a copy of the bytes in use are enough to restore the heap.
//!
//! Luau packs small objects into pages by itself, so every block here is a kilobyte or more.

use std::alloc::Layout;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

/// The unit in which the arena is copied, in bytes. A segment is a whole number of chunks.
pub const CHUNK: usize = 16 << 10;

/// The alignment of every block, and the unit of its size.
const ALIGNMENT: usize = 16;
const SMALLEST_SEGMENT: usize = 1 << 20;
/// A segment of this size or more goes back to the system as soon as it is empty.
const LARGE_SEGMENT: usize = 32 << 20;
/// The segments together may be this many times the limit. Only a script that sets out to fragment them gets there.
const MOST_OVERHEAD: usize = 4;

/// How many freed blocks are kept aside, and the largest size of one. Luau often frees a page and then wants another.
const RECENT_BLOCKS: usize = 8;
const LARGEST_RECENT_BLOCK: usize = 32 << 10;

#[derive(Clone)]
pub struct Arena {
    /// In the order of their addresses.
    segments: Vec<Rc<Segment>>,
    /// The size of all the segments that this arena and its clones keep alive.
    all_segment_bytes: Rc<Cell<usize>>,
    /// The end of each free range, by its start.
    free_by_start: BTreeMap<usize, usize>,
    /// The size and the start of each free range.
    free_by_size: BTreeSet<(usize, usize)>,
    /// Blocks that Luau has freed, and that have not yet been added to the free ranges.
    recent: SmallVec<[Range<usize>; RECENT_BLOCKS]>,
    /// The bytes that Luau holds.
    used: usize,
    /// The most bytes that Luau may hold.
    pub limit: usize,
}

/// Memory from the system, all of which is initialised.
struct Segment {
    start: usize,
    layout: Layout,
    /// The total that this segment's size is part of.
    total: Rc<Cell<usize>>,
}

impl Segment {
    fn new(size: usize, total: &Rc<Cell<usize>>) -> Option<Self> {
        let layout = Layout::from_size_align(size.checked_next_multiple_of(CHUNK)?, ALIGNMENT).ok()?;
        // SAFETY: The size is not zero. The system zeroes a page only when it is first used, so spare room is free.
        let memory = unsafe { std::alloc::alloc_zeroed(layout) };
        if memory.is_null() {
            return None;
        }
        total.set(total.get() + layout.size());
        Some(Self { start: memory.expose_provenance(), layout, total: total.clone() })
    }

    /// Returns the addresses that blocks may have. The end is left out, so that two segments' ranges never join.
    fn usable(&self) -> Range<usize> {
        self.start..self.start + self.layout.size() - ALIGNMENT
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        self.total.set(self.total.get() - self.layout.size());
        // SAFETY: `new` allocated this memory with this layout.
        unsafe { std::alloc::dealloc(pointer_to(self.start), self.layout) }
    }
}

/// Returns a pointer to an address in a segment.
pub fn pointer_to(address: usize) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address)
}

/// Returns the size of the block for a request. Luau's pages are a few bytes short of one or two chunks.
fn block_size(requested: usize) -> usize {
    const SHORTFALL_OF_A_PAGE: usize = 24;
    let is_page = (requested + SHORTFALL_OF_A_PAGE).is_multiple_of(CHUNK);
    requested.next_multiple_of(if is_page { CHUNK } else { ALIGNMENT })
}

impl Arena {
    pub fn new(limit: usize) -> Self {
        Self {
            segments: Vec::new(),
            all_segment_bytes: Rc::default(),
            free_by_start: BTreeMap::new(),
            free_by_size: BTreeSet::new(),
            recent: SmallVec::new(),
            used: 0,
            limit,
        }
    }

    /// Returns the bytes that Luau holds.
    pub fn used(&self) -> usize {
        self.used
    }

    fn segment_bytes(&self) -> usize {
        self.segments.iter().map(|segment| segment.layout.size()).sum()
    }

    /// Returns the size of the segments that only this arena's clones keep alive.
    pub fn bytes_kept_by_clones(&self) -> usize {
        self.all_segment_bytes.get() - self.segment_bytes()
    }

    /// Estimates the memory that a clone takes.
    pub fn clone_bytes(&self) -> usize {
        const BYTES_PER_RANGE: usize = 64;
        size_of::<Self>() + self.free_by_start.len() * BYTES_PER_RANGE
    }

    /// Does the work of Luau's `lua_Alloc`: it allocates if `old_size` is 0, frees if `new_size` is 0, and otherwise
    /// moves the block. Returns null after freeing, and if there is no room, in which case the old block stays.
    ///
    /// # Safety
    /// Unless `old_size` is 0, `old` is a block of that size which this arena has given out.
    pub unsafe fn reallocate(&mut self, old: *mut u8, old_size: usize, new_size: usize) -> *mut u8 {
        let used_after = (self.used - old_size).saturating_add(new_size);
        if new_size > old_size && used_after > self.limit {
            return std::ptr::null_mut();
        }

        let mut new = std::ptr::null_mut();
        if new_size > 0 {
            let Some(start) = self.allocate(block_size(new_size)) else { return new };
            new = pointer_to(start);
        }
        if old_size > 0 {
            if new_size > 0 {
                // SAFETY: Both blocks are in use, so they do not overlap, and each has at least this many bytes.
                unsafe { new.copy_from_nonoverlapping(old, old_size.min(new_size)) };
            }
            self.free(old.addr()..old.addr() + block_size(old_size));
        }
        self.used = used_after;
        new
    }

    /// Takes a block from the smallest free range that can hold it, and returns its start.
    fn allocate(&mut self, size: usize) -> Option<usize> {
        if let Some(index) = self.recent.iter().rposition(|block| block.len() == size) {
            return Some(self.recent.remove(index).start);
        }

        let range = match self.free_by_size.range((size, 0)..).next() {
            Some(&(length, start)) => {
                self.remove_free(start..start + length);
                start..start + length
            }
            None => self.add_segment(size)?,
        };
        // Pages come from the start of a range and other blocks from its end, so most pages line up with chunks. A chunk
        // with only one kind of object in it takes less room in an image.
        let (start, rest) = if size.is_multiple_of(CHUNK) {
            (range.start, range.start + size..range.end)
        } else {
            (range.end - size, range.start..range.end - size)
        };
        if !rest.is_empty() {
            self.add_free(rest);
        }
        Some(start)
    }

    /// Adds a segment that can hold a block of this size. Returns its range, which is not yet listed as free.
    fn add_segment(&mut self, wanted: usize) -> Option<Range<usize>> {
        // An empty segment is too small for this block. Keeping them all would waste much as a string grows and grows.
        self.release_empty_segments(0);

        let total = self.segment_bytes();
        let size = (wanted + wanted / 4).max(total / 2).max(SMALLEST_SEGMENT);
        if total.saturating_add(size) / MOST_OVERHEAD > self.limit {
            return None;
        }
        let segment = Segment::new(size, &self.all_segment_bytes)?;
        let range = segment.usable();
        let position = self.segments.partition_point(|other| other.start < segment.start);
        self.segments.insert(position, Rc::new(segment));
        Some(range)
    }

    fn free(&mut self, block: Range<usize>) {
        if block.len() > LARGEST_RECENT_BLOCK {
            self.join_free(block);
            return;
        }
        if self.recent.len() == RECENT_BLOCKS {
            let oldest = self.recent.remove(0);
            self.join_free(oldest);
        }
        self.recent.push(block);
    }

    /// Lists a range as free, joined with the free ranges on either side of it.
    fn join_free(&mut self, mut range: Range<usize>) {
        if let Some(&end) = self.free_by_start.get(&range.end) {
            self.remove_free(range.end..end);
            range.end = end;
        }
        if let Some((&start, &end)) = self.free_by_start.range(..range.start).next_back()
            && end == range.start
        {
            self.remove_free(start..end);
            range.start = start;
        }

        let is_large = range.len() >= LARGE_SEGMENT;
        self.add_free(range);
        if is_large {
            self.release_empty_segments(LARGE_SEGMENT);
        }
    }

    fn release_empty_segments(&mut self, smallest_size: usize) {
        for segment in std::mem::take(&mut self.segments) {
            let range = segment.usable();
            let is_empty = self.free_by_start.get(&range.start) == Some(&range.end);
            if is_empty && range.len() >= smallest_size {
                self.remove_free(range);
            } else {
                self.segments.push(segment);
            }
        }
    }

    fn add_free(&mut self, range: Range<usize>) {
        self.free_by_start.insert(range.start, range.end);
        self.free_by_size.insert((range.len(), range.start));
    }

    fn remove_free(&mut self, range: Range<usize>) {
        self.free_by_start.remove(&range.start);
        self.free_by_size.remove(&(range.len(), range.start));
    }

    /// Returns the start of each chunk that holds a part of a block, in the order of their addresses.
    pub fn chunks_in_use(&self) -> Vec<usize> {
        let mut chunks = Vec::new();
        let mut free_ranges = self.free_by_start.iter().peekable();
        for segment in &self.segments {
            let usable = segment.usable();
            for chunk in usable.clone().step_by(CHUNK) {
                // Skip the free ranges that lie before this chunk.
                while free_ranges.next_if(|(_, end)| **end <= chunk).is_some() {}

                let chunk_end = usable.end.min(chunk + CHUNK);
                let is_free = free_ranges.peek().is_some_and(|(start, end)| **start <= chunk && chunk_end <= **end);
                if !is_free {
                    chunks.push(chunk);
                }
            }
        }
        chunks
    }
}
