//! `coracle-typecheck DEFINITIONS FILE...` checks each file against the API's type definitions.
//!
//! A file is strict if it says `--!strict`, and otherwise nonstrict, as `.luaurc` has it for editors.

use std::error::Error;
use std::process::ExitCode;

use luau_analyze::Checker;

/// The checker reads one file at a time, so what another file returns can be anything.
const REQUIRE: &str = "declare require: (name: string) -> any";

fn read(path: &str) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|cause| format!("cannot read {path}: {cause}"))
}

/// As in `Rules.State`, where `Rules` is a required module.
fn is_about_another_file(message: &str) -> bool {
    message.strip_prefix("Unknown type '").is_some_and(|name| name.contains('.'))
}

/// Prints a file's errors, and returns how many there were.
fn check(checker: &mut Checker, path: &str) -> Result<usize, Box<dyn Error>> {
    let text = read(path)?;
    let is_strict = text.lines().take_while(|line| line.starts_with("--")).any(|line| line == "--!strict");
    let result = checker.check(&format!("{}\n{text}", if is_strict { "" } else { "--!nonstrict" }))?;
    let errors: Vec<_> = result.errors().into_iter().filter(|error| !is_about_another_file(&error.message)).collect();
    for error in &errors {
        // Lines count from 0, which the added line makes up for.
        eprintln!("{path}:{}:{}: error: {}", error.line, error.col + 1, error.message);
    }
    Ok(errors.len())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some((definitions, files)) = arguments.split_first().filter(|(_, files)| !files.is_empty()) else {
        eprintln!("usage: coracle-typecheck DEFINITIONS FILE...");
        return Ok(ExitCode::from(2));
    };
    let mut checker = Checker::new()?;
    checker.add_definitions(&read(definitions)?)?;
    checker.add_definitions_with_name(REQUIRE, "require")?;
    let errors = files.iter().map(|path| check(&mut checker, path)).sum::<Result<usize, _>>()?;
    eprintln!("{} files checked, {errors} type errors", files.len());
    Ok(if errors == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
