//! Holds the source to the table in `docs/architecture.md`.

use std::path::Path;

struct Module {
    name: String,
    /// The row that it stands in.
    row: usize,
    only_user_of: Vec<String>,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn modules() -> Vec<Module> {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let quoted = |cell: &str| cell.split('`').skip(1).step_by(2).map(String::from).collect::<Vec<_>>();
    let rows = page.lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').collect::<Vec<_>>());
    let in_row = |(row, cells): (usize, Vec<&str>)| {
        let only_user_of = quoted(cells[3]);
        quoted(cells[1]).into_iter().map(move |name| Module { name, row, only_user_of: only_user_of.clone() })
    };
    rows.enumerate().flat_map(in_row).collect()
}

/// Each file under `src`, with its module and its text.
fn sources() -> Vec<(String, String, String)> {
    let source = root().join("src");
    let files = walkdir::WalkDir::new(&source)
        .min_depth(2)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|ending| ending == "rs" || ending == "luau"));
    let describe = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(&source).unwrap();
        let module = path.iter().next().unwrap().to_string_lossy().into_owned();
        (path.display().to_string(), module, std::fs::read_to_string(entry.path()).unwrap())
    };
    files.map(describe).collect()
}

/// The modules that `crate::a` and `crate::{a, b::c}` name.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let paths = text.split("crate::").skip(1);
    let grouped = paths.flat_map(|rest| {
        rest.strip_prefix('{').map_or(vec![rest], |group| group.split('}').next().unwrap().split(',').collect())
    });
    grouped.filter_map(|path| path.trim_start().split(|letter: char| !letter.is_alphanumeric()).next())
}

#[test]
fn modules_import_only_those_in_rows_above() {
    let modules = modules();
    let row = |name: &str| {
        modules.iter().find(|module| module.name == name).unwrap_or_else(|| panic!("`{name}` is not in the table")).row
    };
    for (path, module, text) in sources() {
        let is_adapter = ["render", "audio", "ui"].contains(&&*module);
        let limit = if is_adapter { row("frame") + 1 } else { row(&module) };
        for imported in imports(&text).filter(|imported| *imported != module) {
            assert!(row(imported) < limit, "{path} imports `{imported}`");
        }
    }
}

#[test]
fn each_heavy_library_has_its_own_users() {
    let modules = modules();
    for (path, module, text) in sources() {
        let allowed = &modules.iter().find(|known| known.name == module).unwrap().only_user_of;
        let names =
            |library: &&String| text.contains(&format!(" {library}::")) || text.contains(&format!("({library}::"));
        let mut stray = modules
            .iter()
            .flat_map(|known| &known.only_user_of)
            .filter(names)
            .filter(|library| !allowed.contains(library));
        assert_eq!(stray.next(), None, "in {path}");
    }
}

#[test]
fn the_runtime_knows_no_bundled_game() {
    for (path, _, text) in sources() {
        let text = text.to_lowercase();
        let mut words = text.split(|letter: char| !letter.is_alphabetic()).map(|word| word.trim_end_matches('s'));
        assert_eq!(
            words.find(|word| ["priest", "devil", "boat", "river", "saucer", "ufo", "patrol"].contains(word)),
            None,
            "in {path}"
        );
    }
}
