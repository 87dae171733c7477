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

/// The ways to reach the system without a `Platform`, as paths and as methods of `Path`.
const SYSTEM_PATHS: &[&str] = &["fs::", "thread::", "process::", "env::", "net::"];
const SYSTEM_WORDS: &[&str] = &["Instant", "SystemTime", "UNIX_EPOCH", "JoinHandle"];
const SYSTEM_METHODS: &[&str] = &[
    "exists",
    "try_exists",
    "is_dir",
    "is_file",
    "is_symlink",
    "metadata",
    "symlink_metadata",
    "canonicalize",
    "read_dir",
];

/// The first thing in some Rust code that reaches the system directly.
fn system_use(code: &str) -> Option<String> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    // These two are constants, and the third is a method of a zip's entry.
    let code = lines.collect::<Vec<_>>().join("\n").replace("env::consts", "").replace("env!", "");
    let code = code.replace("entry.is_symlink()", "");
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let starts_a_word = |text: &str| code.match_indices(text).any(|(at, _)| !code[..at].ends_with(is_in_word));

    let imported = code.split("use std::").skip(1).map(|rest| rest.split(';').next().unwrap());
    let imported: Vec<&str> = imported.flat_map(|names| names.split(|letter| !is_in_word(letter))).collect();
    let path = SYSTEM_PATHS.iter().find(|path| starts_a_word(path) || imported.contains(&path.trim_end_matches(':')));
    let word = SYSTEM_WORDS.iter().find(|word| code.split(|letter| !is_in_word(letter)).any(|used| used == **word));
    let method = SYSTEM_METHODS.iter().find(|method| code.contains(&format!(".{method}()")));
    path.or(word).or(method).map(ToString::to_string)
}

#[test]
fn only_the_adapters_reach_the_disk_the_clock_threads_and_the_process() {
    for (path, module, text) in sources() {
        if path.ends_with(".rs") && !["app", "cli", "audio"].contains(&&*module) {
            let without_tests = text.split("#[cfg(test)]").next().unwrap();
            assert_eq!(system_use(without_tests), None, "in {path}: go through `Platform`");
        }
    }
}

#[test]
fn each_way_of_reaching_the_system_is_noticed() {
    let cases = [
        "std::fs::read(path)",
        "use std::{fmt, fs as files};",
        "use std::thread;",
        "std::thread::spawn(job)",
        "use std::time::{Duration, Instant};",
        "std::process::exit(1)",
        "use std::process::exit;",
        "if path.is_dir() {}",
    ];
    for code in cases {
        assert!(system_use(code).is_some(), "{code}");
    }
    assert_eq!(system_use("// An Instant.\nlet refs = disk.metadata(path); stack.new_thread();"), None);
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
