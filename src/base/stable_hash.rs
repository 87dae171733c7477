//! A fast hash that is the same on every system, for the checksums in replays.
//!
//! It is the algorithm of `rustc-hash` 2.1 on 64 bits. That crate gives other values on 32 bits, and may change them in
//! any release. Stored replays hold these hashes, so they must never change.

const MULTIPLIER: u64 = 0xf135_7aea_2e62_a9c5;
const FINAL_ROTATION: u32 = 26;
/// These three are digits of pi.
const SEEDS: [u64; 2] = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344];
const NONZERO_MASK: u64 = 0xa409_3822_299f_31d0;

/// The byte that ends a text. UTF-8 never has it.
const END_OF_TEXT: u64 = 0xff;

/// A hash in progress. It is no `Hasher`, because what `Hash` feeds to one depends on the system.
#[derive(Default)]
pub struct StableHash(u64);

impl StableHash {
    #[inline]
    pub fn add_number(&mut self, number: u64) {
        self.0 = self.0.wrapping_add(number).wrapping_mul(MULTIPLIER);
    }

    #[inline]
    pub fn add_bytes(&mut self, bytes: &[u8]) {
        self.add_number(bytes.len() as u64);
        self.add_number(digest(bytes));
    }

    pub fn add_optional_text(&mut self, text: Option<&str>) {
        self.add_number(u64::from(text.is_some()));
        if let Some(text) = text {
            self.add_number(digest(text.as_bytes()));
            self.add_number(END_OF_TEXT);
        }
    }

    #[inline]
    pub fn finish(self) -> u64 {
        self.0.rotate_left(FINAL_ROTATION)
    }
}

/// Reduces any number of bytes to one number.
#[inline]
fn digest(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    let [mut first, mut second] = SEEDS;
    match length {
        0 => {}
        1..4 => {
            first ^= u64::from(bytes[0]);
            second ^= u64::from(bytes[length - 1]) << 8 | u64::from(bytes[length / 2]);
        }
        4..8 => {
            first ^= little_endian(&bytes[..4]);
            second ^= little_endian(&bytes[length - 4..]);
        }
        8..=16 => {
            first ^= little_endian(&bytes[..8]);
            second ^= little_endian(&bytes[length - 8..]);
        }
        _ => {
            for block in bytes[..length - 1].chunks_exact(16) {
                let mixed = mix(first ^ little_endian(&block[..8]), NONZERO_MASK ^ little_endian(&block[8..]));
                first = second;
                second = mixed;
            }
            first ^= little_endian(&bytes[length - 16..length - 8]);
            second ^= little_endian(&bytes[length - 8..]);
        }
    }
    mix(first, second) ^ length as u64
}

/// Reads up to eight bytes as a number.
#[inline]
fn little_endian(bytes: &[u8]) -> u64 {
    let mut padded = [0; 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(padded)
}

/// Multiplies two numbers, and folds the two halves of the product together.
#[inline]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> u64::BITS) as u64
}
