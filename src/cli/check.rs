//! `coracle check`: reports every problem in a game, without playing it.

use super::game::Selection;
use super::{Failure, write_stderr_line, write_stdout};
use crate::app::native_platform;
use crate::check::{Report, check};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    game: Selection,
    /// How to write the problems
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

const EXAMPLES: &str = "Examples:
  coracle check my-game
  coracle check my-game --mod my-mod
  coracle check my-game --format json";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// For people, on standard error
    Text,
    /// For editors: an array, on standard output
    Json,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let report = match arguments.game.open_or_here() {
        Ok(game) => check(&native_platform(), &game.files, game.mod_errors.0),
        // A game that cannot even be opened is reported in the chosen format too.
        Err(Failure::Game(problems)) => Report { problems: problems.0 },
        Err(failure @ Failure::Usage(_)) => return Err(failure),
    };
    write_report(&report, arguments.format)
}

/// Writes a report's problems and its summary. Fails if it has errors; warnings alone are a success.
pub fn write_report(report: &Report, format: Format) -> Result<(), Failure> {
    match format {
        Format::Text => {
            for problem in &report.problems {
                write_stderr_line(&format!("{problem}\n"));
            }
        }
        Format::Json => write_stdout(&report.to_json()),
    }
    write_stderr_line(&report.summary());

    if report.error_count() == 0 { Ok(()) } else { Err(Failure::reported()) }
}
