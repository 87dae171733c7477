//! The `coracle` program. All its work is in the library.

fn main() -> std::process::ExitCode {
    coracle::cli::main()
}
