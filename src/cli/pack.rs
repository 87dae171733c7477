//! `coracle pack`: checks a game or a mod, and writes it as one zip or one executable.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::check::{Format, write_report};
use super::game::Selection;
use super::{Failure, manifest, packed, with_slashes, write_stderr_line};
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

/// The files to pack, by their path from the game's root. They go into the zip in this sorted order.
type PackContents<'a> = BTreeMap<&'a str, Bytes>;

/// What the output file is.
#[derive(Clone, Copy, PartialEq)]
enum OutputKind {
    Zip,
    /// This binary followed by a zip. See `packed`.
    Executable,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let output = &arguments.output;
    let kind = if arguments.exe { OutputKind::Executable } else { OutputKind::Zip };
    let files = open_files(arguments)?;
    // Only the top layer is packed. A mod is checked together with the game beneath it.
    let layer = &files.layers()[files.layers().len() - 1];
    let is_mod = files.layers().len() > 1;

    if is_mod && kind == OutputKind::Executable {
        let problem = Diagnostic::new(format!("{} is a mod, which cannot run alone", arguments.path.display()));
        return Err(Failure::Usage(problem.help("leave out `--exe`")));
    }
    let output_in_game = path_within(layer, output);
    let would_overwrite_source = output_in_game.as_ref().is_some_and(|path| is_text(path) || kind_of(path).is_some());
    if output.is_dir() || would_overwrite_source {
        let problem = Diagnostic::new(format!("{} is a folder or one of the game's own files", output.display()));
        return Err(Failure::Usage(problem.help("name a new file, as in `-o game.zip`")));
    }

    let report = check(&native_platform(), &files, Vec::new());
    // This fails if the report has errors, so a broken game is never packed.
    write_report(&report, Format::Text)?;
    if kind == OutputKind::Executable {
        check_first_scene(&files)?;
    }

    // An earlier pack that lies inside the game is left out of the new one.
    let mut contents = read_files(layer, output_in_game.as_deref())?;
    if !is_mod && let Some(manifest) = manifest_with_id(&files)? {
        contents.insert("game.ron", Rc::new(manifest.into_bytes().into()));
    }
    check_total_size(&contents)?;

    let cannot_write = |cause| Diagnostic::new(format!("cannot write {}: {cause}", output.display()));
    let size_kib = write_pack(output, &contents, kind).map_err(cannot_write)?.div_ceil(1024);
    write_stderr_line(&format!("packed {} files into {} ({size_kib} KiB)", contents.len(), output.display()));
    Ok(())
}

/// Opens the game or mod to pack as the top layer.
fn open_files(arguments: &Arguments) -> Result<Files, Failure> {
    let path = arguments.path.clone();
    let selection = match &arguments.game {
        Some(game) => Selection { path: Some(game.clone()), mods: vec![path] },
        None => Selection { path: Some(path), mods: Vec::new() },
    };
    let game = selection.open()?;
    Ok(game.mod_errors.into_result(game.files)?)
}

/// Returns the path of `file` from the layer's root, if the file exists and lies inside the layer's folder.
fn path_within(layer: &Layer, file: &Path) -> Option<String> {
    let file = file.canonicalize().ok()?;
    file.strip_prefix(layer.folder()?).ok().map(with_slashes)
}

/// Fails unless the game has a scene to start in, which an executable needs.
fn check_first_scene(files: &Files) -> Result<(), Failure> {
    let library = Library::new(files.clone());
    library.scene(&library.manifest()?.start)?;
    Ok(())
}

/// Reads all of a layer's files, except the one at `excluded_path`.
fn read_files<'a>(layer: &'a Layer, excluded_path: Option<&str>) -> Result<PackContents<'a>> {
    let mut contents = PackContents::new();
    for path in layer.paths() {
        if Some(path) != excluded_path {
            contents.insert(path, layer.bytes(path)?);
        }
    }
    Ok(contents)
}

/// Returns the text of `game.ron` with an id added, or `None` if it has one already. The id is the name of the game's
/// folder.
///
/// A game with no id keeps its save under the name of its folder or zip. Without this, renaming the pack would lose the
/// save.
fn manifest_with_id(files: &Files) -> Result<Option<String>> {
    if Library::new(files.clone()).manifest()?.id.is_some() {
        return Ok(None);
    }
    let text = if files.exists("game.ron") { files.text("game.ron")?.text.clone() } else { "()\n".into() };
    let id = manifest::id_from(&files.layers()[0].name);
    manifest::with_field(&text, "id", &id).map(Some)
}

/// Fails if the pack would be too large to open.
fn check_total_size(contents: &PackContents) -> Result<()> {
    let total: usize = contents.values().map(|bytes| bytes.len()).sum();
    if total > limits::UNPACKED {
        let limit_mib = limits::UNPACKED >> 20;
        return Err(Diagnostic::new(format!("this game is larger than the limit of {limit_mib} MiB for a pack")));
    }
    Ok(())
}

/// Writes the pack, and returns its size in bytes. It takes the place of `output` only once it is complete.
fn write_pack(output: &Path, contents: &PackContents, kind: OutputKind) -> io::Result<u64> {
    let output = std::path::absolute(output)?;
    let folder = output.parent().unwrap_or(Path::new("/"));
    std::fs::create_dir_all(folder)?;

    // The temporary file is opened here so that it gets ordinary permissions, limited by the user's umask.
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if kind == OutputKind::Executable { 0o777 } else { 0o666 });
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| options.open(path))?;

    let comment = match kind {
        OutputKind::Zip => String::new(),
        OutputKind::Executable => {
            let binary_length = copy_binary(temporary.as_file_mut())?;
            packed::zip_comment(binary_length)
        }
    };
    append_zip(temporary.as_file(), contents, comment)?;

    let file = temporary.persist(output)?;
    Ok(file.metadata()?.len())
}

/// Copies the running binary, without any game that is packed into it. Returns its length in bytes.
fn copy_binary(destination: &mut File) -> io::Result<u64> {
    let executable = std::env::current_exe()?;
    // If no game is packed into it, the whole file is the binary.
    let length = packed::binary_length(&executable).unwrap_or(u64::MAX);
    let mut binary = File::open(&executable)?.take(length);
    io::copy(&mut binary, destination)
}

/// Writes a zip at the file's current position, and flushes it to the disk.
fn append_zip(file: &File, contents: &PackContents, comment: String) -> io::Result<()> {
    // Nothing about the time, the user or the system goes in, so the same files always give the same bytes.
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(0o644);

    let mut zip = ZipWriter::new(BufWriter::new(file));
    for (path, bytes) in contents {
        zip.start_file(*path, options)?;
        zip.write_all(bytes)?;
    }
    zip.set_comment(comment)?;
    zip.finish()?.into_inner()?.sync_all()
}
