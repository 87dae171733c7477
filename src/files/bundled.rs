use include_dir::{Dir, include_dir};

use super::layer::{File, Index};
use super::path::is_game_file;

static FOLDERS: [(&str, Dir); 5] = [
    ("scenes", include_dir!("$CARGO_MANIFEST_DIR/scenes")),
    ("scripts", include_dir!("$CARGO_MANIFEST_DIR/scripts")),
    ("shaders", include_dir!("$CARGO_MANIFEST_DIR/shaders")),
    ("assets", include_dir!("$CARGO_MANIFEST_DIR/assets")),
    ("tests/games", include_dir!("$CARGO_MANIFEST_DIR/tests/games")),
];

pub(super) fn index() -> Index {
    let mut index = Index::from([("game.ron".into(), File::holding(include_bytes!("../../game.ron").into()))]);
    for (top, folder) in &FOLDERS {
        add(&mut index, top, folder);
    }
    index
}

fn add(index: &mut Index, top: &str, folder: &'static Dir) {
    for file in folder.files() {
        let path = format!("{top}/{}", file.path().to_string_lossy().replace('\\', "/"));
        if is_game_file(&path) {
            index.insert(path, File::holding(file.contents().into()));
        }
    }
    folder.dirs().for_each(|inner| add(index, top, inner));
}
