//! `coracle test`: runs a game's Lua tests, with no window.

use super::game::{Game, Selection};
use super::{Failure, write_stderr_line, write_stdout};
use crate::app::native_platform;
use crate::base::{Diagnostic, Problems};
use crate::runtime::testing::Suite;
use crate::scene::Library;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    game: Selection,
    /// Run only the tests whose name or path contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
}

const EXAMPLES: &str = "Examples:
  coracle test my-game --filter boss
  coracle test --mod my-mod";

/// The count of the results so far.
#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    /// Counts one result, and writes its line.
    fn record(&mut self, label: &str, result: Result<(), Problems>) {
        match result {
            Ok(()) => {
                self.passed += 1;
                write_stdout(&format!("ok   {label}\n"));
            }
            Err(problems) => {
                self.failed += 1;
                write_stdout(&format!("FAIL {label}\n"));
                write_stderr_line(&problems.to_string());
            }
        }
    }
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let game = arguments.game.open_or_here()?;
    let skipped_files = skipped_files(&game);
    // If the command line names a file of tests, only that file runs.
    let only_file = game.named_file.filter(|file| file.contains("_test.lua"));
    let filter = arguments.filter.as_deref().unwrap_or_default();

    let files = game.mod_errors.into_result(game.files)?;
    let suite = Suite::new(&native_platform(), Library::new(files))?;
    let mut tally = Tally::default();
    for file in suite.files() {
        let is_selected = only_file.as_ref().is_none_or(|only_file| *only_file == file);
        if is_selected && !skipped_files.contains(&file) {
            run_file(&suite, &file, filter, &mut tally);
        }
    }

    if tally.passed + tally.failed == 0 {
        warn_of_no_tests(filter);
    }
    write_stdout(&format!("{} passed, {} failed\n", tally.passed, tally.failed));
    if tally.failed == 0 { Ok(()) } else { Err(Failure::reported()) }
}

/// Returns the files whose tests must not run, named as `Suite::files` names them.
///
/// A mod changes the game on purpose. So when the command is about a mod, the game's own tests are skipped.
fn skipped_files(game: &Game) -> Vec<String> {
    if !game.is_mod {
        return Vec::new();
    }
    const GAME_LAYER: usize = 0;
    let game_paths = game.files.layers()[GAME_LAYER].paths();
    game_paths.map(|path| game.files.chunk_name(path, GAME_LAYER)).collect()
}

/// Runs those of a file's tests whose name or path contains `filter`. A file that does not load is one failure.
fn run_file(suite: &Suite, file: &str, filter: &str, tally: &mut Tally) {
    let names = match suite.names(file) {
        Ok(names) => names,
        Err(problem) => {
            tally.record(file, Err(problem.into()));
            return;
        }
    };
    for (index, name) in names.iter().enumerate() {
        if file.contains(filter) || name.contains(filter) {
            let result = suite.run(file, index, &mut write_stdout);
            tally.record(&format!("{file}: {name}"), result);
        }
    }
}

fn warn_of_no_tests(filter: &str) {
    let message = if filter.is_empty() {
        "there are no tests".into()
    } else {
        format!("no test's name or path contains {filter:?}")
    };
    let warning = Diagnostic::new(message).help("tests are in files named `tests/**/*_test.lua`").warning();
    write_stderr_line(&warning.to_string());
}
