//! `coracle new`: starts a game or a mod, from a template or from one of the bundled games.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use include_dir::{Dir, include_dir};

use super::manifest::{unique_id_from, with_field};
use super::{Failure, extract, packed, with_slashes, write_stderr_line};
use crate::base::{Diagnostic, Result};
use crate::data::Value;
use crate::files::{Files, Layer};
use crate::scene::Library;
use crate::script::api::reference;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// The content of each file to write, by its path from the new folder.
pub type Contents = BTreeMap<String, Vec<u8>>;

#[derive(clap::Args)]
#[command(after_help = examples())]
pub struct Arguments {
    /// A folder that is empty, or does not exist yet
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Copy one of the bundled games
    #[arg(long, value_name = "GAME", value_parser = PossibleValuesParser::new(extract::bundled_games()))]
    from: Option<String>,
    /// Write a mod of the bundled games, with one new level
    #[arg(long = "mod", conflicts_with = "from")]
    is_mod: bool,
}

fn examples() -> String {
    let game = extract::bundled_games().first().copied().unwrap_or("GAME");
    format!("Examples:\n  coracle new my-game\n  coracle new my-game --from {game}\n  coracle new my-mod --mod")
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let folder = &arguments.folder;
    // Unlike `exists`, this also sees a broken link.
    let exists = folder.symlink_metadata().is_ok();
    if exists && !is_empty_folder(folder) {
        let problem = Diagnostic::new(format!("{} already exists, and is not an empty folder", folder.display()));
        return Err(Failure::Usage(problem.help("nothing is ever overwritten: choose another name")));
    }

    let title = folder_name(folder);
    let mut contents =
        if arguments.is_mod { mod_contents(&title)? } else { game_contents(&title, arguments.from.as_deref())? };
    // These files set up a code editor for the API.
    contents.extend(template("editor"));
    contents.insert("types/coracle.d.luau".into(), reference::definitions().into());

    let cannot_write = |cause| Diagnostic::new(format!("cannot write {}: {cause}", folder.display()));
    write_files(folder, &contents).map_err(cannot_write)?;
    write_next_steps(folder);
    Ok(())
}

/// Returns whether `path` is a folder with nothing in it but what Git or macOS put there.
fn is_empty_folder(path: &Path) -> bool {
    let Ok(entries) = path.read_dir() else { return false };
    entries.flatten().all(|entry| entry.file_name() == ".git" || entry.file_name() == ".DS_Store")
}

/// Returns a folder's own name, even if the path to it is `.`.
fn folder_name(folder: &Path) -> String {
    let resolved = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    match resolved.file_name() {
        Some(name) => name.to_string_lossy().into_owned(),
        None => "game".into(),
    }
}

/// Returns the files of a new game: the starter game, or a copy of the bundled game that `from` names.
fn game_contents(title: &str, from: Option<&str>) -> Result<Contents> {
    let mut contents = match from {
        Some(game) => copy_of_bundled_game(game, title)?,
        None => template("game"),
    };
    set_field(&mut contents, "game.ron", "id", &unique_id_from(title))?;
    set_field(&mut contents, "game.ron", "title", title)?;
    Ok(contents)
}

/// Returns the files of one bundled game, with a menu of its own. The copy starts in its first level.
fn copy_of_bundled_game(game: &str, title: &str) -> Result<Contents> {
    let bundled = Library::new(Files::new(Layer::bundled()));
    let mut contents = template("copy");
    extract::add_game(&bundled.files, game, &mut contents)?;

    let level_prefix = format!("{game}/");
    if let Some(first_level) = bundled.listings().iter().find(|listing| listing.name.starts_with(&level_prefix)) {
        set_field(&mut contents, "game.ron", "start", &first_level.name)?;
    }
    set_field(&mut contents, "scenes/main.ron", "title", title)?;
    Ok(contents)
}

/// Returns the files of a new mod. It is a mod of the game that is packed into this executable, if there is one, and
/// otherwise of the bundled games.
fn mod_contents(title: &str) -> Result<Contents> {
    let mut contents = match packed::game()? {
        Some(game) => mod_of_packed_game(game)?,
        None => template("mod"),
    };
    set_field(&mut contents, "mod.ron", "title", title)?;
    Ok(contents)
}

/// Returns the files of a mod whose one level extends the game's first scene.
fn mod_of_packed_game(game: Layer) -> Result<Contents> {
    let first_scene = Library::new(Files::new(game)).manifest()?.start;
    let mut contents = template("packed-mod");
    set_field(&mut contents, "scenes/new_level.ron", "extends", &first_scene)?;
    Ok(contents)
}

/// Returns the files in and below `templates/NAME`.
fn template(name: &str) -> Contents {
    let mut contents = Contents::new();
    let mut pending_folders = Vec::from_iter(TEMPLATES.get_dir(name));
    while let Some(folder) = pending_folders.pop() {
        pending_folders.extend(folder.dirs());
        for file in folder.files() {
            let relative_path = file.path().strip_prefix(name).unwrap_or(file.path());
            // The templates spell a leading dot as `dot-`, because packaging drops some hidden files.
            let path = with_slashes(relative_path).replace("dot-", ".");
            contents.insert(path, file.contents().into());
        }
    }
    contents
}

/// Sets a top-level field of the RON file at `path` to a string. A missing file is created.
fn set_field(contents: &mut Contents, path: &str, name: &str, value: &str) -> Result<()> {
    let file = contents.entry(path.into()).or_insert_with(|| b"()\n".into());
    *file = with_field(&String::from_utf8_lossy(file), name, value)?.into();
    Ok(())
}

/// Writes `contents` under `folder`. It fails rather than overwrite a file.
fn write_files(folder: &Path, contents: &Contents) -> std::io::Result<()> {
    for (path, bytes) in contents {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::File::create_new(path)?.write_all(bytes)?;
    }
    Ok(())
}

/// Tells the user which commands to try on the new folder.
fn write_next_steps(folder: &Path) {
    let mut path = folder.display().to_string();
    if path.contains(' ') {
        // This puts it in quotes, so that the commands can be pasted into a shell.
        path = Value::Text(path.into()).to_string();
    }
    write_stderr_line(&format!("Created {path}."));
    write_stderr_line(&format!("  Play it, and edit as it runs:  coracle run {path}"));
    write_stderr_line(&format!("  Run its tests:                 coracle test {path}"));
}
