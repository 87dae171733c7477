//! Rebuilds when a bundled game changes, and gives Windows the stack size that other systems have.

fn main() {
    for path in ["game.ron", "scenes", "scripts", "shaders", "assets", "tests/games", "templates"] {
        println!("cargo::rerun-if-changed={path}");
    }
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
}
