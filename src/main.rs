/// Luau allocates through this too, and games that spawn in bulk spend much of their time there.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    coracle::cli::main()
}
