//! The command line: one file for each command.

mod game;
mod run;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::base::{Diagnostic, Problems};

#[derive(Parser)]
#[command(name = "coracle", version, about, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Arguments,
}

const EXAMPLES: &str = "Examples:
  coracle                  Play the bundled games
  coracle my-game          Play a game, and see each edit as you save it
  coracle test my-game     Run its tests";

#[derive(Subcommand)]
enum Command {
    /// Play a game. Saved edits apply at once
    Run(run::Arguments),
    /// Run a game's tests, with no window
    Test(test::Arguments),
}

/// Why a command did not succeed.
enum Failure {
    /// A fault in the game's files or scripts. There is no problem here if it has been reported already.
    Game(Problems),
    /// A wrong call.
    Usage(Diagnostic),
}

impl<T: Into<Problems>> From<T> for Failure {
    fn from(problems: T) -> Self {
        Self::Game(problems.into())
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(arguments) => run::execute(arguments),
        Command::Test(arguments) => test::execute(&arguments),
    };
    let (problems, status) = match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Game(problems)) => (problems, 1),
        Err(Failure::Usage(problem)) => (problem.into(), 2),
    };
    problems.0.iter().for_each(|problem| eprintln!("{problem}"));
    ExitCode::from(status)
}
