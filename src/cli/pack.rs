use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::check::{Format, conclude};
use super::game::{Game, Selection};
use super::{Failure, manifest, packed};
use crate::app::native_platform;
use crate::assets::kind_of;
use crate::base::{Diagnostic, Result, limits};
use crate::check::check;
use crate::files::{Bytes, Files, Layer, is_text};
use crate::scene::Library;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A game or a mod
    path: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write one executable: this binary, with the game in place of the bundled ones
    #[arg(long)]
    exe: bool,
    /// Pack PATH as a mod of this game, and not of the bundled ones
    #[arg(long = "for", value_name = "GAME", conflicts_with = "exe")]
    game: Option<PathBuf>,
}

const EXAMPLES: &str = "Examples:
  coracle pack my-game -o my-game.zip
  coracle pack my-game -o play-my-game --exe
  coracle pack my-mod -o my-mod.zip --for my-game";

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { path, output, exe, game } = arguments;
    let mods = game.iter().map(|_| path.clone()).collect();
    let Game { files, unopened, .. } = Selection { path: Some(game.as_ref().unwrap_or(path).clone()), mods }.open()?;
    let files = unopened.or(files)?;
    let top = files.layers().len() - 1;
    let (layer, is_mod) = (&files.layers()[top], top > 0);
    let own_path = path_within(layer, output);
    let wrong = |message: String, help| Err(Failure::Usage(Diagnostic::new(message).help(help)));
    if is_mod && *exe {
        return wrong(format!("{} is a mod, which cannot run alone", path.display()), "leave out `--exe`");
    }
    if output.is_dir() || own_path.as_ref().is_some_and(|path| is_text(path) || kind_of(path).is_some()) {
        let message = format!("{} is a folder or one of the game's own files", output.display());
        return wrong(message, "name a new file, as in `-o game.zip`");
    }
    conclude(&check(&native_platform(), &files, Vec::new()), Format::Text)?;
    if *exe {
        let library = Library::new(files.clone());
        library.scene(&library.manifest()?.start)?;
    }

    let paths = layer.paths().filter(|path| Some(*path) != own_path.as_deref());
    let mut contents = paths.map(|path| Ok((path, layer.bytes(path)?))).collect::<Result<Vec<_>>>()?;
    if let Some(text) = manifest_with_id(&files)?.filter(|_| !is_mod) {
        contents.retain(|(path, _)| *path != "game.ron");
        contents.push(("game.ron", Rc::new(text.into_bytes().into())));
    }
    contents.sort_by_key(|(path, _)| *path);
    if contents.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() > limits::UNPACKED {
        let message = format!("this game is larger than the limit of {} MiB for a pack", limits::UNPACKED >> 20);
        return Err(Diagnostic::new(message).into());
    }
    let size = write(output, &contents, *exe)
        .map_err(|cause| Diagnostic::new(format!("cannot write {}: {cause}", output.display())))?;
    super::say(&format!("packed {} files into {} ({} KiB)", contents.len(), output.display(), size.div_ceil(1024)));
    Ok(())
}

/// The path that the game has for a file, if that exists and lies inside it.
fn path_within(layer: &Layer, file: &Path) -> Option<String> {
    let file = file.canonicalize().ok()?;
    file.strip_prefix(layer.folder()?).ok().map(super::with_slashes)
}

/// A game with no id saves under its file's name, and would lose its save each time that the pack is renamed.
fn manifest_with_id(files: &Files) -> Result<Option<String>> {
    if Library::new(files.clone()).manifest()?.id.is_some() {
        return Ok(None);
    }
    let text = if files.exists("game.ron") { files.text("game.ron")?.text.clone() } else { "()\n".into() };
    manifest::with_field(&text, "id", &manifest::id_from(&files.layers()[0].name)).map(Some)
}

/// This binary, without any game that is packed into it. Returns its length.
fn copy_binary(into: &mut File) -> io::Result<u64> {
    let path = std::env::current_exe()?;
    io::copy(&mut File::open(&path)?.take(packed::binary_length(&path).unwrap_or(u64::MAX)), into)
}

/// Nothing of the time, the user or the system goes in, so the same files give the same bytes. Returns how many.
fn write(output: &Path, contents: &[(&str, Bytes)], is_executable: bool) -> io::Result<u64> {
    let output = std::path::absolute(output)?;
    let folder = output.parent().unwrap_or(Path::new("/"));
    std::fs::create_dir_all(folder)?;
    let mut open = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut open, if is_executable { 0o777 } else { 0o666 });
    let mut file = tempfile::Builder::new().make_in(folder, |path| open.write(true).create_new(true).open(path))?;
    let binary_length = is_executable.then(|| copy_binary(file.as_file_mut())).transpose()?;

    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(0o644);
    let mut zip = ZipWriter::new(BufWriter::new(file.as_file()));
    for (path, bytes) in contents {
        zip.start_file(*path, options)?;
        io::Write::write_all(&mut zip, bytes)?;
    }
    zip.set_comment(binary_length.map(packed::comment).unwrap_or_default())?;
    zip.finish()?.into_inner()?.sync_all()?;
    Ok(file.persist(output)?.metadata()?.len())
}
