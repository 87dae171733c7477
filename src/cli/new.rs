use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use include_dir::{Dir, include_dir};

use super::manifest::{id_from, with_field};
use super::{Failure, extract, packed};
use crate::base::{Diagnostic, Result};
use crate::data::Value;
use crate::files::{Files, Layer};
use crate::scene::Library;
use crate::script::api::reference;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// Files by their path from the new folder.
pub type Contents = BTreeMap<String, Vec<u8>>;

#[derive(clap::Args)]
#[command(after_help = examples())]
pub struct Arguments {
    /// A folder that is empty, or does not exist yet
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Copy one of the bundled games
    #[arg(long, value_name = "GAME", value_parser = PossibleValuesParser::new(extract::games()))]
    from: Option<String>,
    /// Write a mod of the bundled games, with one new level
    #[arg(long = "mod", conflicts_with = "from")]
    is_mod: bool,
}

fn examples() -> String {
    let game = extract::games().first().copied().unwrap_or("GAME");
    format!("Examples:\n  coracle new my-game\n  coracle new my-game --from {game}\n  coracle new my-mod --mod")
}

/// Names that start with a dot are kept as `dot-`, since packaging drops some of them.
fn template(name: &str) -> Contents {
    let (mut contents, mut pending) = (Contents::new(), Vec::from_iter(TEMPLATES.get_dir(name)));
    while let Some(folder) = pending.pop() {
        pending.extend(folder.dirs());
        for file in folder.files() {
            let path = super::with_slashes(file.path().strip_prefix(name).unwrap_or(file.path()));
            contents.insert(path.replace("dot-", "."), file.contents().into());
        }
    }
    contents
}

fn set_field(contents: &mut Contents, path: &str, name: &str, value: &str) -> Result<()> {
    let file = contents.entry(path.into()).or_insert_with(|| b"()\n".into());
    *file = with_field(&String::from_utf8_lossy(file), name, value)?.into();
    Ok(())
}

fn mod_contents(title: &str) -> Result<Contents> {
    let mut contents = template("mod");
    // A packed executable's mods are mods of its own game.
    if let Some(game) = packed::game()? {
        contents = template("packed-mod");
        let start = Library::new(Files::new(game)).manifest()?.start;
        set_field(&mut contents, "scenes/new_level.ron", "extends", &start)?;
    }
    set_field(&mut contents, "mod.ron", "title", title)?;
    Ok(contents)
}

fn game_contents(title: &str, from: Option<&str>) -> Result<Contents> {
    let bundled = Library::new(Files::new(Layer::bundled()));
    let mut contents = template(if from.is_some() { "copy" } else { "game" });
    if let Some(game) = from {
        extract::add_game(&bundled.files, game, &mut contents)?;
        if let Some((level, _)) = bundled.listings().iter().find(|(name, _)| name.starts_with(&format!("{game}/"))) {
            set_field(&mut contents, "game.ron", "start", level)?;
        }
        set_field(&mut contents, "scenes/main.ron", "title", title)?;
    }
    let id = id_from(title);
    let is_taken = bundled.manifest()?.id.is_some_and(|taken| taken.eq_ignore_ascii_case(&id));
    set_field(&mut contents, "game.ron", "id", &if is_taken { id + "-game" } else { id })?;
    set_field(&mut contents, "game.ron", "title", title)?;
    Ok(contents)
}

fn write(folder: &Path, contents: &Contents) -> std::io::Result<()> {
    contents.iter().try_for_each(|(path, bytes)| {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::File::create_new(path)?.write_all(bytes)
    })
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let folder = &arguments.folder;
    let is_unseen = |entry: &std::fs::DirEntry| entry.file_name() == ".git" || entry.file_name() == ".DS_Store";
    let is_empty = || folder.read_dir().is_ok_and(|entries| entries.flatten().all(|entry| is_unseen(&entry)));
    if folder.symlink_metadata().is_ok() && !is_empty() {
        let problem = Diagnostic::new(format!("{} already exists, and is not an empty folder", folder.display()));
        return Err(Failure::Usage(problem.help("nothing is ever overwritten: choose another name")));
    }
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.clone());
    let title = whole.file_name().map_or("game".into(), |name| name.to_string_lossy());
    let mut contents =
        if arguments.is_mod { mod_contents(&title)? } else { game_contents(&title, arguments.from.as_deref())? };
    contents.extend(template("editor"));
    contents.insert("types/coracle.d.luau".into(), reference::definitions().into());
    write(folder, &contents).map_err(|cause| Diagnostic::new(format!("cannot write {}: {cause}", folder.display())))?;

    let shown = folder.display().to_string();
    let shown = if shown.contains(' ') { Value::Text(shown.into()).to_string() } else { shown };
    super::say(&format!(
        "Created {shown}.\n  Play it, and edit as it runs:  coracle run {shown}\n  Run its tests:                 coracle test {shown}"
    ));
    Ok(())
}
