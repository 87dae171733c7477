use super::game::Selection;
use super::{Failure, print};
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

/// Writes a report, and fails if it has errors.
pub fn conclude(report: &Report, format: Format) -> Result<(), Failure> {
    let mut text = String::new();
    match format {
        Format::Text => text.extend(report.problems.iter().map(|problem| format!("{problem}\n\n"))),
        Format::Json => print(&report.to_json()),
    }
    super::say(&(text + &report.summary()));
    if report.errors() == 0 { Ok(()) } else { Err(Failure::reported()) }
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let report = match arguments.game.open_or_here() {
        Ok(game) => check(&native_platform(), &game.files, game.unopened.0),
        Err(Failure::Game(problems)) => Report { problems: problems.0 },
        Err(wrong_call) => return Err(wrong_call),
    };
    conclude(&report, arguments.format)
}
