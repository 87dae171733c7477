use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{BufReader, Read};
use std::rc::Rc;

use zip::ZipArchive;

use super::layer::{File, Index};
use super::path::{check_size, is_game_file, is_litter, resolve};
use crate::base::{Diagnostic, Place, Result, limits};
use crate::platform::ReadSeek;

const REPACK: &str = "unzip it, and use the folder or zip that with `coracle pack`";

/// Lists a zip. Each file is unpacked when it is first read, and never onto the disk.
pub(super) fn index(zip: Box<dyn ReadSeek>, label: &str) -> Result<Index> {
    let problem = |message: String| Diagnostic::new(message).at(&Place::file(label));
    let damaged =
        |cause| problem(format!("this is not a readable zip: {cause}")).help("a game or mod is a folder or a zip");
    let mut zip = ZipArchive::new(BufReader::new(zip)).map_err(damaged)?;
    if zip.len() > limits::FILES {
        return Err(problem(format!("this zip is past the limit of {} files", limits::FILES)));
    }
    let mut listed = Vec::new();
    for number in 0..zip.len() {
        let entry = zip.by_index_raw(number).map_err(damaged)?;
        // Some Windows tools write backslashes.
        let name = name_of(entry.name_raw(), &entry.name().unwrap_or_default()).replace('\\', "/");
        let path = resolve("", &name).map_err(|cause| cause.at(&Place::file(label)))?;
        if name.ends_with('/') || path.split('/').any(is_litter) {
            continue;
        }
        if entry.is_symlink() {
            return Err(
                problem(format!("{path:?} is a link, which could lead outside the game")).help("zip the file itself")
            );
        }
        listed.push((path, number, entry.size()));
    }
    if listed.iter().fold(0u64, |total, (_, _, size)| total.saturating_add(*size)) > limits::UNPACKED as u64 {
        return Err(problem(format!("this zip unpacks to more than the limit of {} MiB", limits::UNPACKED >> 20)));
    }
    let top = top_folder(&listed.iter().map(|(path, ..)| path.as_str()).collect::<Vec<_>>()).ok_or_else(|| {
        problem("this zip does not hold one game or mod".into()).help("zip the folder that holds `scenes` or `scripts`")
    })?;
    let zip = Rc::new(RefCell::new(zip));
    let inside = listed.iter().filter_map(|(path, number, size)| Some((path.strip_prefix(&top)?, *number, *size)));
    let is_garbled = |path: &str| is_game_file(path) && path.contains(char::REPLACEMENT_CHARACTER);
    if let Some((path, ..)) = inside.clone().find(|(path, ..)| is_garbled(path)) {
        return Err(problem(format!("the name {path:?} in this zip is not UTF-8")).help(REPACK));
    }
    let file = |(path, number, size): (&str, usize, u64)| {
        let (zip, name) = (zip.clone(), path.to_owned());
        (path.to_owned(), File::lazy(None, move || unpack(&mut zip.borrow_mut(), number, &name, size)))
    };
    Ok(inside.filter(|(path, ..)| is_game_file(path)).map(file).collect())
}

/// macOS and Linux write UTF-8 without saying so. Windows writes its local code page, and the zip format assumes
/// the Western one, under which the names of any other come out as lines and boxes.
fn name_of<'a>(bytes: &'a [u8], as_western: &'a str) -> Cow<'a, str> {
    let is_western = || as_western.chars().all(|letter| letter.is_ascii() || letter.is_alphabetic());
    if str::from_utf8(bytes).is_err() && is_western() { as_western.into() } else { String::from_utf8_lossy(bytes) }
}

/// What stands before the game's paths: nothing, or the one folder that was zipped. Unzipping on Windows
/// puts that folder inside another, and people zip that one.
fn top_folder(paths: &[&str]) -> Option<String> {
    if paths.iter().any(|path| is_game_file(path)) {
        return Some(String::new());
    }
    (0..2).find_map(|depth| {
        let splits = paths.iter().filter_map(|path| Some(path.split_at(path.match_indices('/').nth(depth)?.0 + 1)));
        let mut tops = splits.filter(|(_, rest)| is_game_file(rest));
        let (top, _) = tops.next()?;
        Some(tops.all(|(other, _)| other == top).then(|| top.to_owned()))
    })?
}

fn unpack(
    zip: &mut ZipArchive<BufReader<Box<dyn ReadSeek>>>,
    number: usize,
    path: &str,
    size: u64,
) -> Result<super::Bytes> {
    check_size(path, size)?;
    let damaged = |cause: String| {
        Diagnostic::new(format!("cannot unpack this file: {cause}")).at(&Place::file(path)).help(REPACK)
    };
    let mut content = Vec::new();
    let entry = zip.by_index(number).map_err(|cause| damaged(cause.to_string()))?;
    entry.take(size + 1).read_to_end(&mut content).map_err(|cause| damaged(cause.to_string()))?;
    if content.len() as u64 != size {
        return Err(damaged("its size is not the one that the zip states".into()));
    }
    Ok(Rc::new(content.into()))
}
