//! The command line: one file for each command.

mod check;
mod completions;
mod extract;
mod game;
mod manifest;
mod new;
mod pack;
mod packed;
mod run;
mod test;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::base::{Diagnostic, Problems, closest};

#[derive(Parser)]
#[command(name = "coracle", version, about, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Arguments,
}

const EXAMPLES: &str = "Examples:
  coracle                                Play the bundled games
  coracle new my-game                    Start a game
  coracle my-game                        Play it, and see each edit as you save it
  coracle check my-game                  Find its mistakes
  coracle test my-game                   Run its tests
  coracle pack my-game -o my-game.zip    Ship it

The exit status is 0 for success, 1 for a fault in the game, and 2 for a wrong call.";

#[derive(Subcommand)]
enum Command {
    /// Play a game. Saved edits apply at once
    Run(run::Arguments),
    /// Start a game or a mod
    New(new::Arguments),
    /// Report every problem in a game, without playing it
    Check(check::Arguments),
    /// Run a game's tests, with no window
    Test(test::Arguments),
    /// Check a game, and pack it into one zip or executable
    Pack(pack::Arguments),
    /// Write completions for a shell
    Completions(completions::Arguments),
}

/// Why a command did not succeed.
enum Failure {
    /// A fault in the game's files or scripts.
    Game(Problems),
    /// A wrong call.
    Usage(Diagnostic),
}

impl Failure {
    /// A fault in the game that has been written out already.
    fn reported() -> Self {
        Self::Game(Problems::default())
    }
}

impl<T: Into<Problems>> From<T> for Failure {
    fn from(problems: T) -> Self {
        Self::Game(problems.into())
    }
}

/// To standard output. A closed pipe must not change the result.
fn print(text: &str) {
    _ = std::io::stdout().write_all(text.as_bytes());
}

/// A line to standard error.
fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// A path as a game writes it on every system.
fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// A first argument can be a path, so the parser would take a mistyped command for one.
fn refuse_mistyped_command() -> Result<(), Failure> {
    let first = std::env::args_os().nth(1).filter(|word| !Path::new(word).exists());
    let Some(word) = first.and_then(|word| word.into_string().ok()).filter(|word| !word.starts_with('-')) else {
        return Ok(());
    };
    let cli = Cli::command();
    match closest(&word, cli.get_subcommands().map(clap::Command::get_name).chain(["help"])) {
        Some(command) if command != word => {
            let problem = Diagnostic::new(format!("there is no command, folder or file `{word}`"));
            Err(Failure::Usage(problem.help(format!("did you mean `coracle {command}`?"))))
        }
        _ => Ok(()),
    }
}

fn execute() -> Result<(), Failure> {
    refuse_mistyped_command()?;
    let cli = Cli::parse();
    match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(arguments) => run::execute(arguments),
        Command::New(arguments) => new::execute(&arguments),
        Command::Check(arguments) => check::execute(&arguments),
        Command::Test(arguments) => test::execute(&arguments),
        Command::Pack(arguments) => pack::execute(&arguments),
        Command::Completions(arguments) => {
            completions::execute(&arguments);
            Ok(())
        }
    }
}

pub fn main() -> ExitCode {
    let (problems, status) = match execute() {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Game(problems)) => (problems, 1),
        Err(Failure::Usage(problem)) => (problem.into(), 2),
    };
    problems.0.iter().for_each(|problem| say(&problem.to_string()));
    ExitCode::from(status)
}
