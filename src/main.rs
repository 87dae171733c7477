use coracle::base::memory::Counted;
use mimalloc::MiMalloc;

/// Luau allocates through this too, and games that spawn in bulk spend much of their time there.
#[global_allocator]
static ALLOCATOR: Counted<MiMalloc> = Counted(MiMalloc);

fn main() -> std::process::ExitCode {
    coracle::cli::main()
}
