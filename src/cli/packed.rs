//! The format of an executable with a game packed into it, as `coracle pack --exe` writes it.
//!
//! The file is Coracle's binary followed by the game's zip. A zip is read from its end, so the whole file opens as
//! one. The zip's comment, which is the last thing in the file, marks it as packed and says where the binary ends.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::app::native_platform;
use crate::base::Result;
use crate::files::Layer;

const COMMENT_PREFIX: &str = "coracle game at ";
/// How many hexadecimal digits follow the prefix. They give the binary's length in bytes.
const LENGTH_DIGITS: usize = 16;
const COMMENT_BYTES: usize = COMMENT_PREFIX.len() + LENGTH_DIGITS;

/// Returns the comment for a zip that follows a binary of this many bytes.
pub fn zip_comment(binary_length: u64) -> String {
    format!("{COMMENT_PREFIX}{binary_length:0LENGTH_DIGITS$x}")
}

/// Returns the length of the binary alone, or `None` if no game is packed into this file.
pub fn binary_length(executable: &Path) -> Option<u64> {
    let mut file = File::open(executable).ok()?;
    let mut comment = [0; COMMENT_BYTES];
    file.seek(SeekFrom::End(-(COMMENT_BYTES as i64))).ok()?;
    file.read_exact(&mut comment).ok()?;

    let digits = str::from_utf8(&comment).ok()?.strip_prefix(COMMENT_PREFIX)?;
    u64::from_str_radix(digits, 16).ok()
}

/// Opens the game that is packed into the running executable, if there is one.
pub fn game() -> Result<Option<Layer>> {
    let Ok(executable) = std::env::current_exe() else { return Ok(None) };
    if binary_length(&executable).is_none() {
        return Ok(None);
    }
    Layer::open(&native_platform().disk, &executable).map(Some)
}
