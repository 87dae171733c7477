//! An *image*: a copy of a VM's heap, from which the heap can be restored at the same addresses.
//!
//! Images share memory. Each chunk of the arena is stored as a *base*, which is a full copy that some earlier image may
//! have made, and the words that differ from it. No image depends on another, so any of them can be dropped.

use std::cell::Cell;
use std::rc::Rc;

use super::arena::{Arena, CHUNK, pointer_to};

const WORDS_PER_CHUNK: usize = CHUNK / size_of::<u64>();
/// A *group* is as many words as one mask has bits.
const WORDS_PER_GROUP: usize = u64::BITS as usize;
const GROUPS_PER_CHUNK: usize = WORDS_PER_CHUNK / WORDS_PER_GROUP;

/// A chunk gets a new base when more words than this differ from its old one.
const MOST_CHANGED_WORDS: usize = WORDS_PER_CHUNK / 2;

/// What the system's allocator and an `Rc` add to each `Words`, roughly.
const BYTES_OF_OVERHEAD: usize = 80;

/// The bytes that the chunks of all of one VM's images take.
pub type Tally = Rc<Cell<usize>>;

pub struct Image {
    arena: Arena,
    /// In the order of their addresses.
    chunks: Vec<Chunk>,
    tally: Tally,
}

#[derive(Clone)]
struct Chunk {
    address: usize,
    base: Rc<Words>,
    /// A mask for each group, whose bits say which words differ from the base, and then those words.
    changes: Option<Rc<Words>>,
}

/// Stored words, which count in a tally as long as they exist.
struct Words {
    words: Box<[u64]>,
    tally: Tally,
}

impl Words {
    fn new(words: &[u64], tally: &Tally) -> Rc<Self> {
        tally.set(tally.get() + size_of_val(words) + BYTES_OF_OVERHEAD);
        Rc::new(Self { words: words.into(), tally: tally.clone() })
    }
}

impl Drop for Words {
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
        let mut scratch = [0; GROUPS_PER_CHUNK + WORDS_PER_CHUNK];

        let mut chunks = Vec::with_capacity(addresses.len());
        for address in addresses {
            // SAFETY: The chunk lies in a segment, which is aligned and initialised, and nothing writes to it.
            let words: &[u64] = unsafe { std::slice::from_raw_parts(pointer_to(address).cast(), WORDS_PER_CHUNK) };
            while earlier_chunks.next_if(|earlier| earlier.address < address).is_some() {}

            let earlier = earlier_chunks.next_if(|earlier| earlier.address == address);
            let changed = earlier.and_then(|earlier| earlier.changed_to(words, &mut scratch, tally));
            chunks.push(changed.unwrap_or_else(|| Chunk { address, base: Words::new(words, tally), changes: None }));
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
            let words = unsafe { std::slice::from_raw_parts_mut(pointer_to(chunk.address).cast(), WORDS_PER_CHUNK) };
            words.copy_from_slice(&chunk.base.words);
            if let Some(changes) = &chunk.changes {
                apply_changes(&changes.words, words);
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
    /// Returns a chunk with this one's base and these contents, or `None` if they differ too much from the base.
    fn changed_to(&self, words: &[u64], scratch: &mut [u64], tally: &Tally) -> Option<Self> {
        let changes = find_changes(&self.base.words, words, scratch)?;
        let changes = match &self.changes {
            _ if changes.len() == GROUPS_PER_CHUNK => None,
            Some(same) if *same.words == *changes => Some(same.clone()),
            _ => Some(Words::new(changes, tally)),
        };
        Some(Self { address: self.address, base: self.base.clone(), changes })
    }
}

/// Writes the changes from `base` to `words` into `scratch`, and returns them. Returns `None` if there are too many.
fn find_changes<'a>(base: &[u64], words: &[u64], scratch: &'a mut [u64]) -> Option<&'a [u64]> {
    let (old_groups, _) = base.as_chunks::<WORDS_PER_GROUP>();
    let (new_groups, _) = words.as_chunks::<WORDS_PER_GROUP>();

    let mut length = GROUPS_PER_CHUNK;
    for (index, (old, new)) in old_groups.iter().zip(new_groups).enumerate() {
        let mask = if old == new { 0 } else { differences(old, new) };
        scratch[index] = mask;
        for position in set_bits(mask) {
            scratch[length] = new[position];
            length += 1;
        }
        if length > GROUPS_PER_CHUNK + MOST_CHANGED_WORDS {
            return None;
        }
    }
    Some(&scratch[..length])
}

/// Returns a mask with a bit for each word that differs.
fn differences(old: &[u64; WORDS_PER_GROUP], new: &[u64; WORDS_PER_GROUP]) -> u64 {
    let mut mask = 0;
    for (old, new) in old.iter().zip(new).rev() {
        mask = mask * 2 + u64::from(old != new);
    }
    mask
}

fn apply_changes(changes: &[u64], words: &mut [u64]) {
    let (masks, changed_words) = changes.split_at(GROUPS_PER_CHUNK);
    let (groups, _) = words.as_chunks_mut::<WORDS_PER_GROUP>();
    let mut changed_words = changed_words.iter();
    for (mask, group) in masks.iter().zip(groups) {
        for (position, word) in set_bits(*mask).zip(&mut changed_words) {
            group[position] = *word;
        }
    }
}

/// Returns the positions of a mask's bits, lowest first.
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if mask == 0 {
            return None;
        }
        let position = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        Some(position)
    })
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
            assert_eq!(tally.get(), 0);
        }
    }
}
