//! Builds Luau, rebuilds when a bundled game changes, and gives Windows the stack size that other systems have.

mod luau;
mod luau_source;

fn main() {
    for path in ["game.ron", "scenes", "scripts", "shaders", "assets", "tests/games", "templates", "luau"] {
        println!("cargo::rerun-if-changed={path}");
    }
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }

    // Clippy links nothing, so it need not wait for the C++ compiler.
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    if std::env::var_os("CLIPPY_ARGS").is_none() {
        luau::build();
    }
}
