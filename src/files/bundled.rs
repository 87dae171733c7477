//! Indexes the games that are embedded in the executable.

use include_dir::{Dir, include_dir};

use super::layer::{File, Index};
use super::path::is_game_file;

/// The embedded folders, each with its path from the game's root.
static FOLDERS: [(&str, Dir); 5] = [
    ("scenes", include_dir!("$CARGO_MANIFEST_DIR/scenes")),
    ("scripts", include_dir!("$CARGO_MANIFEST_DIR/scripts")),
    ("shaders", include_dir!("$CARGO_MANIFEST_DIR/shaders")),
    ("assets", include_dir!("$CARGO_MANIFEST_DIR/assets")),
    ("tests/games", include_dir!("$CARGO_MANIFEST_DIR/tests/games")),
];

/// Lists the embedded files. Their content is borrowed from the executable, not copied.
pub(super) fn index() -> Index {
    let mut index = Index::new();
    index.insert("game.ron".into(), File::in_memory(include_bytes!("../../game.ron").into()));
    for (prefix, folder) in &FOLDERS {
        add_folder(&mut index, prefix, folder);
    }
    index
}

/// Adds the files in and below `folder`. `prefix` is the path of the entry of `FOLDERS` that it belongs to.
fn add_folder(index: &mut Index, prefix: &str, folder: &'static Dir) {
    for file in folder.files() {
        let relative_path = file.path().to_string_lossy().replace('\\', "/");
        let path = format!("{prefix}/{relative_path}");
        if is_game_file(&path) {
            index.insert(path, File::in_memory(file.contents().into()));
        }
    }
    for subfolder in folder.dirs() {
        add_folder(index, prefix, subfolder);
    }
}
