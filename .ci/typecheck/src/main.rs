//! `coracle-typecheck DEFINITIONS FILE...` checks each file against the API's type definitions.
//!
//! A file is strict if it says `--!strict`, and otherwise nonstrict, as `.luaurc` has it for editors.
//!
//! With `--linked` before the other arguments, the files are the modules of one folder, and each `require("./name")`
//! has the type of what that module returns. Without it, what another file returns can be anything.

mod link;

use std::error::Error;
use std::process::ExitCode;

use luau_analyze::{Checker, Diagnostic};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const UNTYPED_REQUIRE: &str = "declare require: (name: string) -> any";

/// Linking replaces each `require` that it can follow, so this makes any other a type error.
const REFUSED_REQUIRE: &str = "declare require: nil";

fn read(path: &str) -> Result<String> {
    Ok(std::fs::read_to_string(path).map_err(|cause| format!("cannot read {path}: {cause}"))?)
}

/// Returns the type errors of a text, with lines that count from 1.
fn find_errors(checker: &mut Checker, text: &str) -> Result<Vec<Diagnostic>> {
    let is_strict = text.lines().take_while(|line| line.starts_with("--")).any(|line| line == "--!strict");
    // The checker counts lines from 0, which this added line makes up for.
    let first_line = if is_strict { "" } else { "--!nonstrict" };
    let result = checker.check(&format!("{first_line}\n{text}"))?;
    Ok(result.errors().into_iter().cloned().collect())
}

fn print_errors(path: &str, errors: &[Diagnostic]) {
    for error in errors {
        eprintln!("{path}:{}:{}: error: {}", error.line, error.col + 1, error.message);
    }
}

/// Returns whether an error is about a name such as `Rules.State`, where `Rules` is a required module.
fn is_about_another_file(error: &Diagnostic) -> bool {
    error.message.strip_prefix("Unknown type '").is_some_and(|name| name.contains('.'))
}

/// Checks each file by itself. Prints the errors, and returns how many there were.
fn check_separately(checker: &mut Checker, paths: &[String]) -> Result<usize> {
    checker.add_definitions_with_name(UNTYPED_REQUIRE, "require")?;
    let mut count = 0;
    for path in paths {
        let mut errors = find_errors(checker, &read(path)?)?;
        errors.retain(|error| !is_about_another_file(error));
        print_errors(path, &errors);
        count += errors.len();
    }
    Ok(count)
}

/// Checks modules that require one another, and stops at the first that has errors, as later ones need its types.
/// Prints the errors, and returns how many there were.
fn check_linked(checker: &mut Checker, paths: &[String]) -> Result<usize> {
    checker.add_definitions_with_name(REFUSED_REQUIRE, "require")?;
    let modules = paths.iter().map(|path| link::Module::read(path)).collect::<Result<Vec<_>>>()?;
    for module in link::in_dependency_order(&modules)? {
        let text = module.linked_text(&modules);
        let errors = find_errors(checker, &text)?;
        if !errors.is_empty() {
            print_errors(&module.path, &errors);
            return Ok(errors.len());
        }
        if modules.iter().any(|other| other.requires(module)) {
            checker.add_definitions_with_name(&module.definitions(&text)?, &module.path)?;
        }
    }
    Ok(0)
}

fn run(arguments: &[String]) -> Result<usize> {
    let is_linked = arguments.first().is_some_and(|first| first == "--linked");
    let arguments = if is_linked { &arguments[1..] } else { arguments };
    let Some((definitions, paths)) = arguments.split_first().filter(|(_, paths)| !paths.is_empty()) else {
        return Err("usage: coracle-typecheck [--linked] DEFINITIONS FILE...".into());
    };

    let mut checker = Checker::new()?;
    checker.add_definitions(&read(definitions)?)?;
    let errors = if is_linked { check_linked(&mut checker, paths)? } else { check_separately(&mut checker, paths)? };
    eprintln!("{} files, {errors} type errors", paths.len());
    Ok(errors)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::from(2)
        }
    }
}
