//! Gathers the C++ of Coracle's Luau: stock Luau with the patches in `luau/patches`, and the other files in `luau`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use walkdir::WalkDir;

/// The version of the crate that carries Luau's source. `Cargo.toml` names it too, which makes Cargo download it.
const SOURCE_CRATE_VERSION: &str = "0.24.0";

/// The folder of the gathered source that holds Coracle's own files.
pub const OWN_FOLDER: &str = "Coracle";

/// The text of each file, by its path from the root of the gathered source.
pub type Sources = BTreeMap<PathBuf, String>;

/// Returns all the files. `scratch` is a folder that it may write in.
pub fn gather(scratch: &Path) -> Sources {
    let mut sources = read_folder(&find_stock_source(scratch));
    for (path, text) in read_folder(Path::new("luau")) {
        if path.starts_with("patches") {
            apply_patch(&mut sources, &path, &text);
        } else {
            sources.insert(Path::new(OWN_FOLDER).join(path), text);
        }
    }
    sources
}

/// Asks Cargo where it has unpacked Luau's source.
///
/// It asks about a package of its own making. To describe Coracle, Cargo would have to download the tests' libraries.
fn find_stock_source(scratch: &Path) -> PathBuf {
    let manifest = scratch.join("Cargo.toml");
    let text = format!(
        "[workspace]\n[package]\nname = 'probe'\nedition = '2024'\n[lib]\npath = 'none.rs'\n\
         [dependencies]\nluau0-src = '={SOURCE_CRATE_VERSION}'\n"
    );
    fs::write(&manifest, text).expect("the build's folder should be writable");

    let mut command = Command::new(env!("CARGO"));
    command.args(["metadata", "--format-version=1", "--offline", "--filter-platform"]);
    command.arg(std::env::var("HOST").expect("Cargo should name the host"));
    let output = command.arg("--manifest-path").arg(&manifest).output().expect("Cargo should run");
    assert!(output.status.success(), "cannot find Luau's source: {}", String::from_utf8_lossy(&output.stderr));

    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).expect("Cargo should print JSON");
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "luau0-src").expect("Cargo should list `luau0-src`");
    let its_manifest = package["manifest_path"].as_str().expect("a package should have a manifest");
    Path::new(its_manifest).with_file_name("luau")
}

fn read_folder(folder: &Path) -> Sources {
    let mut sources = Sources::new();
    for entry in WalkDir::new(folder) {
        let entry = entry.expect("the source should be readable");
        if entry.path().extension().is_some_and(|kind| kind == "cpp" || kind == "h" || kind == "patch") {
            let text = fs::read_to_string(entry.path()).expect("the source should be text");
            let path = entry.path().strip_prefix(folder).expect("a folder's files should be in it");
            // Git on Windows may have changed the ends of lines, and a patch must match exactly.
            sources.insert(path.into(), text.replace("\r\n", "\n"));
        }
    }
    sources
}

fn apply_patch(sources: &mut Sources, name: &Path, text: &str) {
    let name = name.display();
    for part in PatchSet::parse(text, ParseOptions::unidiff()) {
        let part = part.unwrap_or_else(|cause| panic!("cannot read {name}: {cause}"));
        // The paths start with `a/` and `b/`, as Git writes them.
        let FileOperation::Modify { modified: path, .. } = part.operation().strip_prefix(1) else {
            panic!("{name} may only change files");
        };
        let source = sources.get_mut(Path::new(&*path)).unwrap_or_else(|| panic!("{name}: Luau has no {path}"));
        let changes = part.patch().as_text().expect("a unified diff should be text");
        *source = diffy::apply(source, changes).unwrap_or_else(|cause| panic!("{name} does not fit {path}: {cause}"));
    }
}
