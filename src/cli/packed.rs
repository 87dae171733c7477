//! A game packed into an executable: the binary, then a zip whose comment says where the binary ends.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::app::native_platform;
use crate::base::Result;
use crate::files::Layer;

const MARK: &str = "coracle game at ";
const DIGITS: usize = 16;

/// The comment for a zip that follows so many bytes of binary.
pub fn comment(binary_length: u64) -> String {
    format!("{MARK}{binary_length:0DIGITS$x}")
}

/// The length of the binary alone, if a game is packed into this file.
pub fn binary_length(executable: &Path) -> Option<u64> {
    let (mut file, mut tail) = (File::open(executable).ok()?, [0; MARK.len() + DIGITS]);
    file.seek(SeekFrom::End(-(tail.len() as i64))).ok()?;
    file.read_exact(&mut tail).ok()?;
    u64::from_str_radix(str::from_utf8(&tail).ok()?.strip_prefix(MARK)?, 16).ok()
}

/// The game that is packed into the running executable, if there is one.
pub fn game() -> Result<Option<Layer>> {
    let executable = std::env::current_exe().ok().filter(|path| binary_length(path).is_some());
    executable.map(|path| Layer::open(&native_platform().disk, &path)).transpose()
}
