//! `coracle completions`: writes the script that lets a shell complete Coracle's commands.

use clap::CommandFactory;

use super::{Cli, write_stdout};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell to write them for
    shell: clap_complete::Shell,
}

const EXAMPLES: &str = "Examples:
  source <(coracle completions bash)
  coracle completions zsh > ~/.zfunc/_coracle
  coracle completions fish > ~/.config/fish/completions/coracle.fish";

pub fn execute(arguments: &Arguments) {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "coracle", &mut script);
    write_stdout(&String::from_utf8_lossy(&script));
}
