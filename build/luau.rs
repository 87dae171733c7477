//! Compiles Coracle's Luau, which `luau/README.md` describes. `mlua-sys` only declares its functions.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::luau_source::{self, OWN_FOLDER, Sources};

/// The parts of Luau that Coracle uses. Each is a folder with `src` and `include` in it.
const PARTS: [&str; 6] = ["Ast", "Bytecode", "CodeGen", "Common", "Compiler", "VM"];

pub fn build() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo should name a folder for the build"));
    let root = out.join("luau");
    fs::create_dir_all(&root).expect("the build's folder should be writable");
    let sources = luau_source::gather(&root);
    for (path, text) in &sources {
        let path = root.join(path);
        fs::create_dir_all(path.with_file_name("")).expect("the build's folder should be writable");
        fs::write(path, text).expect("the build's folder should be writable");
    }

    let mut library = compiler(&root);
    for part in PARTS.into_iter().chain([OWN_FOLDER]) {
        library.objects(compile_part(compiler(&root), part, &sources, &root));
    }
    // The linker meets `mlua-sys` after this crate, and must not have dropped what only that calls.
    library.link_lib_modifier("+whole-archive");
    library.compile("coracle_luau");
}

fn compiler(root: &Path) -> cc::Build {
    let mut compiler = cc::Build::new();
    compiler.cpp(true).std("c++17").warnings(false);
    // An unoptimised Luau would make the tests slow.
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        compiler.opt_level(2);
    }
    // Luau's assertions check the patches, and every use of its API, as the tests run.
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        compiler.define("NDEBUG", None);
    }
    // A fused multiplication and addition rounds once where two operations round twice, and only some processors fuse.
    compiler.flag_if_supported("-ffp-contract=off");
    compiler.flag_if_supported("-fno-math-errno");

    // These are the settings that the declarations in `mlua-sys` assume.
    compiler.define("LUAI_MAXCSTACK", "1000000");
    for api in ["LUA_API", "LUACODE_API", "LUACODEGEN_API"] {
        compiler.define(api, "extern \"C\"");
    }

    compiler.includes(PARTS.map(|part| root.join(part).join("include")));
    compiler.include(root.join("VM/src")).include(root.join(OWN_FOLDER));
    compiler
}

/// Returns the object files of one part. It compiles them only if something that they depend on has changed, because
/// Cargo also runs this script after each edit to a bundled game.
fn compile_part(mut compiler: cc::Build, part: &str, sources: &Sources, root: &Path) -> Vec<PathBuf> {
    let mut hasher = DefaultHasher::new();
    let tool = compiler.get_compiler();
    (tool.path(), tool.args()).hash(&mut hasher);
    for (path, text) in sources {
        let is_header = path.extension().is_some_and(|kind| kind == "h");
        if is_header || path.starts_with(part) {
            text.hash(&mut hasher);
        }
        if !is_header && path.starts_with(part) {
            compiler.file(root.join(path));
        }
    }

    // The list starts with the hash, and has a line for each object file.
    let list_path = root.join(format!("{part}.objects"));
    let hash = format!("{:016x}\n", hasher.finish());
    let list = fs::read_to_string(&list_path).unwrap_or_default();
    if let Some(objects) = list.strip_prefix(&hash) {
        return objects.lines().map(PathBuf::from).collect();
    }

    // If the compiler is interrupted, the old list must not stand for a mixture of old and new files.
    fs::write(&list_path, "").expect("the build's folder should be writable");
    let objects = compiler.compile_intermediates();
    let lines: String = objects.iter().map(|object| format!("{}\n", object.display())).collect();
    fs::write(&list_path, hash + &lines).expect("the build's folder should be writable");
    objects
}
