//! Indexes a game or a mod that is a zip. Each file is unpacked when it is first read, and never onto the disk.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{BufReader, Read};
use std::rc::Rc;

use zip::ZipArchive;
use zip::result::ZipError;

use super::layer::{Bytes, File, Index};
use super::path::{check_size, is_game_file, is_ignored_name, normalize};
use crate::base::{Diagnostic, Place, Result, limits};
use crate::platform::ReadSeek;

const REPACK_HELP: &str = "unzip it, and use the folder or zip that with `coracle pack`";

/// How many folders may enclose the game inside a zip. People zip the game's folder. Unzipping on Windows puts that
/// folder inside another, and people zip that one too.
const MAX_ENCLOSING_FOLDERS: usize = 2;

type Archive = ZipArchive<BufReader<Box<dyn ReadSeek>>>;

/// A file in a zip's table of contents.
struct Entry {
    /// The normalized path from the top of the zip.
    path: String,
    /// The position in the table of contents.
    index: usize,
    /// The unpacked size in bytes, as the zip states it.
    size: u64,
}

/// Lists the game's files in a zip. `zip_name` stands for the zip in error messages.
pub(super) fn index(reader: Box<dyn ReadSeek>, zip_name: &str) -> Result<Index> {
    let mut archive = ZipArchive::new(BufReader::new(reader)).map_err(|cause| unreadable_zip(zip_name, cause))?;
    let entries = list_entries(&mut archive, zip_name)?;
    check_total_size(&entries, zip_name)?;

    let Some(root) = find_game_root(&entries) else {
        let problem = error_in(zip_name, "this zip does not hold one game or mod");
        return Err(problem.help("zip the folder that holds `scenes` or `scripts`"));
    };

    let archive = Rc::new(RefCell::new(archive));
    let mut index = Index::new();
    for entry in &entries {
        let Some(path) = entry.path.strip_prefix(root) else { continue };
        if !is_game_file(path) {
            continue;
        }
        // `decode_name` leaves this character where it could not decode the name.
        if path.contains(char::REPLACEMENT_CHARACTER) {
            return Err(error_in(zip_name, format!("the name {path:?} in this zip is not UTF-8")).help(REPACK_HELP));
        }
        index.insert(path.to_owned(), lazy_file(archive.clone(), entry, path.to_owned()));
    }
    Ok(index)
}

/// Reads the table of contents, without the folders and the files that editors and file managers leave behind.
fn list_entries(archive: &mut Archive, zip_name: &str) -> Result<Vec<Entry>> {
    if archive.len() > limits::FILES {
        return Err(error_in(zip_name, format!("this zip is past the limit of {} files", limits::FILES)));
    }

    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|cause| unreadable_zip(zip_name, cause))?;
        // Some Windows tools write backslashes.
        let name = decode_name(entry.name_raw(), &entry.name().unwrap_or_default()).replace('\\', "/");
        let path = normalize(&name).map_err(|problem| problem.at(&Place::file(zip_name)))?;

        let is_folder = name.ends_with('/');
        if is_folder || path.split('/').any(is_ignored_name) {
            continue;
        }
        if entry.is_symlink() {
            let problem = error_in(zip_name, format!("{path:?} is a link, which could lead outside the game"));
            return Err(problem.help("zip the file itself"));
        }
        entries.push(Entry { path, index, size: entry.size() });
    }
    Ok(entries)
}

/// Decodes an entry's name. `bytes` is the raw name, and `as_cp437` is the same name decoded as code page 437. Bytes
/// that cannot be decoded become the replacement character.
///
/// macOS and Linux write UTF-8 without setting the flag for it, so that is tried first. Windows writes its local code
/// page, which the zip format assumes to be 437, the Western one. A name in another code page decodes to box-drawing
/// characters, so `as_cp437` is trusted only if its non-ASCII characters are all letters.
fn decode_name<'a>(bytes: &'a [u8], as_cp437: &'a str) -> Cow<'a, str> {
    if let Ok(name) = str::from_utf8(bytes) {
        return name.into();
    }
    let is_plausible = as_cp437.chars().all(|character| character.is_ascii() || character.is_alphabetic());
    if is_plausible { as_cp437.into() } else { String::from_utf8_lossy(bytes) }
}

fn check_total_size(entries: &[Entry], zip_name: &str) -> Result<()> {
    let total = entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add);
    if total > limits::UNPACKED as u64 {
        let limit_mib = limits::UNPACKED >> 20;
        return Err(error_in(zip_name, format!("this zip unpacks to more than the limit of {limit_mib} MiB")));
    }
    Ok(())
}

/// Returns the prefix that the game's paths have in the zip, such as `""` or `"my-game/"`. Returns `None` if the zip
/// holds no game, or several.
fn find_game_root(entries: &[Entry]) -> Option<&str> {
    for depth in 0..=MAX_ENCLOSING_FOLDERS {
        let mut roots = entries.iter().filter_map(|entry| root_at_depth(&entry.path, depth));
        if let Some(root) = roots.next() {
            let is_only_game = roots.all(|other| other == root);
            return is_only_game.then_some(root);
        }
    }
    None
}

/// Returns the first `depth` folders of `path` with their final slash, if the rest is the path of a game's file.
fn root_at_depth(path: &str, depth: usize) -> Option<&str> {
    let root_length = path.split_inclusive('/').take(depth).map(str::len).sum();
    let (root, rest) = path.split_at(root_length);
    is_game_file(rest).then_some(root)
}

/// Makes a file that unpacks `entry` when it is first read. The game knows it as `path`.
fn lazy_file(archive: Rc<RefCell<Archive>>, entry: &Entry, path: String) -> Rc<File> {
    let Entry { index, size, .. } = *entry;
    File::lazy(None, move || unpack(&mut archive.borrow_mut(), index, &path, size))
}

fn unpack(archive: &mut Archive, index: usize, path: &str, stated_size: u64) -> Result<Bytes> {
    check_size(path, stated_size)?;
    let damaged = |cause: String| error_in(path, format!("cannot unpack this file: {cause}")).help(REPACK_HELP);

    // The stated size may be false. Reading one byte more is enough to detect that, and unpacks no more than that.
    let entry = archive.by_index(index).map_err(|cause| damaged(cause.to_string()))?;
    let mut content = Vec::new();
    entry.take(stated_size + 1).read_to_end(&mut content).map_err(|cause| damaged(cause.to_string()))?;
    if content.len() as u64 != stated_size {
        return Err(damaged("its size is not the one that the zip states".into()));
    }
    Ok(Rc::new(content.into()))
}

fn unreadable_zip(zip_name: &str, cause: ZipError) -> Diagnostic {
    error_in(zip_name, format!("this is not a readable zip: {cause}")).help("a game or mod is a folder or a zip")
}

fn error_in(file: &str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(message).at(&Place::file(file))
}
