use std::alloc::System;

use coracle::base::memory::Counted;

#[global_allocator]
static ALLOCATOR: Counted<System> = Counted(System);

fn main() -> std::process::ExitCode {
    coracle::cli::main()
}
