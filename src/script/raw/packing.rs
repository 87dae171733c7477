//! Stores a chunk of the heap in few bytes, several times as fast as a general compressor would.
//!
//! It has one encoding, of the *changes* from one chunk of words to another. A chunk by itself is *packed* as a short
//! pattern, and the changes from that pattern repeated. That works because Luau fills each page with objects of one
//! size, and objects of one kind differ in only a few words. A word has 32 bits, since half of a pointer seldom changes.
//!
//! Changes are a series of *groups*, each for 64 words of which some differ. A group is its index, a mask of the words
//! that differ, and then those words.

use super::arena::CHUNK;

const WORDS_PER_CHUNK: usize = CHUNK / size_of::<u32>();
const WORDS_PER_GROUP: usize = u64::BITS as usize;
const GROUPS_PER_CHUNK: usize = WORDS_PER_CHUNK / WORDS_PER_GROUP;
/// The words that a group's index and mask take.
const GROUP_HEADER: usize = 3;

/// The longest pattern, in words. Luau's largest object that shares a page takes 1,032 bytes.
const LONGEST_PATTERN: usize = 258;
/// The length of a pattern is found by comparing this many words with those one length on.
const SAMPLED_WORDS: usize = 64;

pub type ChunkWords = [u32; WORDS_PER_CHUNK];

/// Room to work in, which is reused from chunk to chunk.
pub struct Scratch {
    /// What the words are compared with.
    expected: Box<ChunkWords>,
    output: Vec<u32>,
}

impl Scratch {
    pub fn new() -> Self {
        let most_output = 1 + LONGEST_PATTERN + GROUPS_PER_CHUNK * GROUP_HEADER + WORDS_PER_CHUNK;
        Self { expected: Box::new([0; WORDS_PER_CHUNK]), output: Vec::with_capacity(most_output) }
    }

    /// Returns a chunk in a form that stands alone: the pattern's length, the pattern, and the changes.
    pub fn pack(&mut self, words: &ChunkWords) -> &[u32] {
        let pattern = find_pattern(words);
        self.output.clear();
        self.output.push(pattern.len() as u32);
        self.output.extend_from_slice(pattern);

        repeat(pattern, &mut self.expected);
        write_changes(&self.expected, words, &mut self.output, usize::MAX);
        &self.output
    }

    /// Returns the changes from a packed chunk to `words`, or `None` if they take more than `most_words`.
    pub fn changes_since(&mut self, packed: &[u32], words: &ChunkWords, most_words: usize) -> Option<&[u32]> {
        unpack(packed, &mut self.expected);
        self.output.clear();
        write_changes(&self.expected, words, &mut self.output, most_words);
        if self.output.len() > most_words { None } else { Some(&self.output) }
    }
}

pub fn unpack(packed: &[u32], words: &mut ChunkWords) {
    let (pattern, changes) = packed[1..].split_at(packed[0] as usize);
    repeat(pattern, words);
    apply_changes(changes, words);
}

pub fn apply_changes(mut changes: &[u32], words: &mut ChunkWords) {
    let (groups, _) = words.as_chunks_mut::<WORDS_PER_GROUP>();
    while let Some((&[index, low, high], rest)) = changes.split_first_chunk::<GROUP_HEADER>() {
        let group = &mut groups[index as usize];
        let mut mask = u64::from(high) << 32 | u64::from(low);
        let (changed_words, later_groups) = rest.split_at(mask.count_ones() as usize);
        for word in changed_words {
            group[take_lowest_bit(&mut mask)] = *word;
        }
        changes = later_groups;
    }
}

/// Appends the changes from `old` to `new`. It gives up once `output` has more than `most_words`.
fn write_changes(old: &ChunkWords, new: &ChunkWords, output: &mut Vec<u32>, most_words: usize) {
    let (old_groups, _) = old.as_chunks::<WORDS_PER_GROUP>();
    let (new_groups, _) = new.as_chunks::<WORDS_PER_GROUP>();
    for (index, (old, new)) in old_groups.iter().zip(new_groups).enumerate() {
        let mut mask = differences(old, new);
        if mask == 0 {
            continue;
        }
        output.extend([index as u32, mask as u32, (mask >> 32) as u32]);
        output.extend((0..mask.count_ones()).map(|_| new[take_lowest_bit(&mut mask)]));
        if output.len() > most_words {
            return;
        }
    }
}

/// Returns a mask with a bit for each word that differs.
fn differences(old: &[u32; WORDS_PER_GROUP], new: &[u32; WORDS_PER_GROUP]) -> u64 {
    // The compiler turns each half into vector instructions, which it would not do for 64 bits at once.
    let half = |first: usize| {
        let mut mask: u32 = 0;
        for position in 0..32 {
            let differs = old[first + position] != new[first + position];
            mask |= if differs { 1 << position } else { 0 };
        }
        u64::from(mask)
    };
    half(32) << 32 | half(0)
}

/// Clears a mask's lowest bit, and returns its position.
fn take_lowest_bit(mask: &mut u64) -> usize {
    let position = mask.trailing_zeros() as usize % WORDS_PER_GROUP;
    *mask &= mask.wrapping_sub(1);
    position
}

/// Returns the stretch from a chunk's middle that is most like the rest when it is repeated.
fn find_pattern(words: &ChunkWords) -> &[u32] {
    let middle = WORDS_PER_CHUNK / 2;
    let sample = &words[middle..middle + SAMPLED_WORDS];
    let differences_at = |length: &usize| {
        let pairs = sample.iter().zip(&words[middle + length..]);
        pairs.map(|(one, other)| u32::from(one != other)).sum::<u32>()
    };

    // Sizes are multiples of eight bytes. Of equally good lengths this takes the longest, which is a multiple of the
    // others, and may cover a part of the object that the sample has missed.
    let lengths = (2..=LONGEST_PATTERN).rev().filter(|length| length % 2 == 0);
    let length = lengths.min_by_key(differences_at).unwrap_or(LONGEST_PATTERN);
    let start = middle.next_multiple_of(length);
    &words[start..start + length]
}

fn repeat(pattern: &[u32], words: &mut ChunkWords) {
    words[..pattern.len()].copy_from_slice(pattern);
    let mut filled = pattern.len();
    while filled < WORDS_PER_CHUNK {
        let count = filled.min(WORDS_PER_CHUNK - filled);
        words.copy_within(..count, filled);
        filled += count;
    }
}
