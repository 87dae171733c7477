//! The command line. Each command has a file with its `Arguments` and an `execute` function.
//!
//! The doc comments on the types that derive clap's traits are the text of `--help`.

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
    // With no command, the arguments are those of `run`.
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
    /// A fault in the game's files or scripts. The exit status is 1.
    Game(Problems),
    /// A mistake in the command line. The exit status is 2.
    Usage(Diagnostic),
}

impl Failure {
    /// Returns the failure for a fault in the game that has been written out already.
    fn reported() -> Self {
        Self::Game(Problems::default())
    }
}

impl<T: Into<Problems>> From<T> for Failure {
    fn from(problems: T) -> Self {
        Self::Game(problems.into())
    }
}

/// Runs the command that the process's arguments name. If it fails, this writes the reason to standard error.
pub fn main() -> ExitCode {
    match execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Game(problems)) => {
            for problem in &problems.0 {
                write_stderr_line(&problem.to_string());
            }
            ExitCode::from(1)
        }
        Err(Failure::Usage(problem)) => {
            write_stderr_line(&problem.to_string());
            ExitCode::from(2)
        }
    }
}

fn execute() -> Result<(), Failure> {
    refuse_mistyped_command()?;
    let cli = Cli::parse();
    match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(arguments) => run::execute(&arguments),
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

/// Fails if the first argument is nearly the name of a command, and no file has that name. The parser would take it
/// for the path of a game to run.
fn refuse_mistyped_command() -> Result<(), Failure> {
    let Some(first_argument) = std::env::args_os().nth(1) else { return Ok(()) };
    let Some(word) = first_argument.to_str() else { return Ok(()) };
    if word.starts_with('-') || Path::new(word).exists() {
        return Ok(());
    }

    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    match closest(word, commands) {
        Some(command) if command != word => {
            let problem = Diagnostic::new(format!("there is no command, folder or file `{word}`"));
            Err(Failure::Usage(problem.help(format!("did you mean `coracle {command}`?"))))
        }
        _ => Ok(()),
    }
}

/// Writes to standard output. Unlike `print!` it ignores a closed pipe, which must not change a command's result.
fn write_stdout(text: &str) {
    _ = std::io::stdout().write_all(text.as_bytes());
}

/// Writes a line to standard error, and ignores a closed pipe.
fn write_stderr_line(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// Returns a relative path as a game writes it, with `/` between its parts on every system.
fn with_slashes(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}
