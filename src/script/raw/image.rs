//! An *image*: a copy of a VM's heap, from which the heap can be restored at the same addresses.
//!
//! Images share memory. Each chunk of the arena is stored as a *base*, which an earlier image may have made, and the
//! changes since then. No image depends on another, so any of them can be dropped.

use std::cell::Cell;
use std::rc::Rc;

use super::arena::{Arena, pointer_to};
use super::packing::{self, ChunkWords, Scratch};

/// A chunk gets a new base when its changes take more words than this, and more than a new base is likely to.
const MOST_WORDS_OF_CHANGES: usize = 256;

/// What the system's allocator and an `Rc` add to each `Packed`, roughly.
const BYTES_OF_OVERHEAD: usize = 80;

/// The bytes that the chunks of all of one VM's images take.
pub type Tally = Rc<Cell<usize>>;

pub struct Image {
    arena: Arena,
    /// In the order of their addresses.
    chunks: Vec<Chunk>,
    tally: Tally,
}

struct Chunk {
    address: usize,
    base: Rc<Packed>,
    changes: Option<Rc<Packed>>,
}

/// Words from `packing`, which count in a tally as long as they exist.
struct Packed {
    words: Box<[u32]>,
    tally: Tally,
}

impl Packed {
    fn new(words: &[u32], tally: &Tally) -> Rc<Self> {
        tally.set(tally.get() + size_of_val(words) + BYTES_OF_OVERHEAD);
        Rc::new(Self { words: words.into(), tally: tally.clone() })
    }
}

impl Drop for Packed {
    fn drop(&mut self) {
        self.tally.set(self.tally.get() - size_of_val(&*self.words) - BYTES_OF_OVERHEAD);
    }
}

impl Image {
    /// Copies an arena. The more alike `previous` is, the less memory the copy takes.
    ///
    /// # Safety
    /// Nothing writes to the arena meanwhile.
    pub(super) unsafe fn of(arena: &Arena, previous: Option<&Self>, tally: &Tally) -> Self {
        let addresses = arena.chunks_in_use();
        let mut earlier_chunks = previous.map_or(&[][..], |image| &image.chunks).iter().peekable();
        let mut scratch = Scratch::new();

        let mut chunks = Vec::with_capacity(addresses.len());
        for address in addresses {
            // SAFETY: The chunk lies in a segment, which is aligned and initialised, and nothing writes to it.
            let words: &ChunkWords = unsafe { &*pointer_to(address).cast() };
            while earlier_chunks.next_if(|earlier| earlier.address < address).is_some() {}

            let earlier = earlier_chunks.next_if(|earlier| earlier.address == address);
            let changed = earlier.and_then(|earlier| earlier.changed_to(words, &mut scratch, tally));
            chunks.push(changed.unwrap_or_else(|| Chunk::new(address, words, &mut scratch, tally)));
        }

        let image = Self { arena: arena.clone(), chunks, tally: tally.clone() };
        tally.set(tally.get() + image.own_bytes());
        image
    }

    /// Writes the copy back, and returns the arena as it was.
    ///
    /// # Safety
    /// Nothing reads or writes the arena's memory meanwhile, and no reference into it is used afterwards.
    pub(super) unsafe fn restore(&self) -> Arena {
        for chunk in &self.chunks {
            // SAFETY: The image's clone of the arena has kept the chunk's segment alive, and nothing else uses it.
            let words: &mut ChunkWords = unsafe { &mut *pointer_to(chunk.address).cast() };
            packing::unpack(&chunk.base.words, words);
            if let Some(changes) = &chunk.changes {
                packing::apply_changes(&changes.words, words);
            }
        }
        self.arena.clone()
    }

    /// Whether this image counts in that tally, and so is of the same VM.
    pub(super) fn counts_in(&self, tally: &Tally) -> bool {
        Rc::ptr_eq(&self.tally, tally)
    }

    fn own_bytes(&self) -> usize {
        size_of_val(&*self.chunks) + self.arena.clone_bytes()
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        self.tally.set(self.tally.get() - self.own_bytes());
    }
}

impl Chunk {
    fn new(address: usize, words: &ChunkWords, scratch: &mut Scratch, tally: &Tally) -> Self {
        Self { address, base: Packed::new(scratch.pack(words), tally), changes: None }
    }

    /// Returns a chunk with this one's base and these contents, or `None` if they differ too much from the base.
    fn changed_to(&self, words: &ChunkWords, scratch: &mut Scratch, tally: &Tally) -> Option<Self> {
        let most_words = MOST_WORDS_OF_CHANGES.max(self.base.words.len() * 3 / 4);
        let changes = scratch.changes_since(&self.base.words, words, most_words)?;
        let changes = match &self.changes {
            _ if changes.is_empty() => None,
            Some(same) if *same.words == *changes => Some(same.clone()),
            _ => Some(Packed::new(changes, tally)),
        };
        Some(Self { address: self.address, base: self.base.clone(), changes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    fn below(random: &mut Random, count: usize) -> usize {
        random.below(count as u64) as usize
    }

    /// A block that the arena has given out, and what it should hold.
    #[derive(Clone)]
    struct Block {
        pointer: *mut u8,
        contents: Vec<u8>,
    }

    impl Block {
        fn bytes(&self) -> &[u8] {
            // SAFETY: The test reads only the blocks that are in use.
            unsafe { std::slice::from_raw_parts(self.pointer, self.contents.len()) }
        }

        fn write(&mut self, random: &mut Random, count: usize) {
            for _ in 0..count {
                let position = below(random, self.contents.len());
                self.contents[position] = random.bits() as u8;
            }
            // SAFETY: The block is in use, and has this size.
            unsafe { self.pointer.copy_from(self.contents.as_ptr(), self.contents.len()) };
        }
    }

    #[test]
    fn any_image_restores_every_block_whatever_was_done_and_dropped_since() {
        for seed in 0..8 {
            let mut random = Random::new(seed);
            let tally = Tally::default();
            let mut arena = Arena::new(64 << 20);
            let mut blocks: Vec<Block> = Vec::new();
            let mut images: Vec<(Image, Vec<Block>)> = Vec::new();

            for _ in 0..600 {
                let block = below(&mut random, blocks.len().max(1));
                let image = below(&mut random, images.len().max(1));
                let size = [1025, 16_360, 1025 + below(&mut random, 40_000), 1025 + below(&mut random, 1_500_000)];
                let size = size[below(&mut random, 7) / 2];
                // SAFETY: Each block is passed back with its size, and no reference outlives a step.
                unsafe {
                    match below(&mut random, 12) {
                        0..=3 => {
                            let pointer = arena.reallocate(std::ptr::null_mut(), 0, size);
                            let mut block = Block { pointer, contents: vec![random.bits() as u8; size] };
                            block.write(&mut random, 10);
                            blocks.push(block);
                        }
                        4..=5 if !blocks.is_empty() => {
                            let block = blocks.swap_remove(block);
                            arena.reallocate(block.pointer, block.contents.len(), 0);
                        }
                        6 if !blocks.is_empty() => {
                            let block = &mut blocks[block];
                            block.pointer = arena.reallocate(block.pointer, block.contents.len(), size);
                            block.contents.truncate(size);
                            assert!(block.bytes() == block.contents);
                            block.contents.resize(size, 7);
                            block.write(&mut random, 0);
                        }
                        7..=8 if !blocks.is_empty() => blocks[block].write(&mut random, size / 20),
                        9 => {
                            let previous = images.get(image).map(|(image, _)| image);
                            images.push((Image::of(&arena, previous, &tally), blocks.clone()));
                        }
                        10 if !images.is_empty() => {
                            arena = images[image].0.restore();
                            blocks.clone_from(&images[image].1);
                        }
                        11 if images.len() > 4 => drop(images.swap_remove(image)),
                        _ => {}
                    }
                }
                assert!(blocks.iter().all(|block| block.bytes() == block.contents), "seed {seed}");
                assert_eq!(arena.used(), blocks.iter().map(|block| block.contents.len()).sum::<usize>());
            }

            assert!(tally.get() > 0);
            images.clear();
            assert_eq!((tally.get(), arena.bytes_kept_by_clones()), (0, 0));
        }
    }
}
