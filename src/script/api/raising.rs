//! The natives with which the kernel raises errors, describes them, and keeps them to report later.

use super::{Entry, members_of, private};
use crate::base::{Diagnostic, Place, Result, advice};
use crate::script::errors::OUT_OF_MEMORY;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Raises an error that points at the line of game code that is running.
    "fail": "(message: string, help: string?) -> never" = fail;
    /// Raises an error that points at a line of a file. Without `line`, it points at the last line.
    "fail_in": "(chunk: string, message: string, help: string, line: number?) -> never" = fail_in;
    /// Describes a value for a message.
    "describe": "(value: unknown) -> string" = describe;
    /// Raises the error for a name that a module or a handle of the API does not have.
    "unknown_member": "(owner: string, key: unknown) -> never" = unknown_member;
    /// Converts the value of an error, which may be of any type, to text.
    "error_text": "(raised: unknown) -> string" = error_text;
    /// Keeps an error to be reported later, so that the kernel can go on and find more.
    "keep_problem": "(raised: unknown) -> ()" = keep_problem;
    /// Checks an error that a script has caught, as with `pcall`. If memory ran out, it stops the script anyway.
    "note_caught_error": "(raised: unknown) -> ()" = note_caught_error;
};

/// The most characters of an unknown member's name that a message shows.
const NAME_LENGTH: usize = 100;

/// The most bytes of an error's text that are kept.
const ERROR_LENGTH: usize = 1 << 16;

fn fail(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let mut problem = Diagnostic::new(stack.display_text(1)?);
    // The help is optional.
    problem.help = stack.display_text(2).ok().map(String::from);
    Err(problem)
}

fn fail_in(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let mut problem = Diagnostic::new(stack.display_text(2)?).help(stack.display_text(3)?);
    if let Some(source) = host.chunk(stack.text(1)?) {
        let line = match stack.integer(4) {
            Ok(line) => line as usize,
            // The line was left out.
            Err(_) => source.last_line(),
        };
        problem = problem.at(&Place::on_line(&source, line));
    }
    Err(problem)
}

fn describe(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(&*stack.argument(1).describe())
}

fn unknown_member(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let owner = stack.text(1)?;
    let key: String = stack.display_text(2).unwrap_or_default().chars().take(NAME_LENGTH).collect();
    Err(Diagnostic::new(format!("`{owner}.{key}` is not part of the API")).help(advice(&key, members_of(owner))))
}

/// Returns the raised value at `index` as text. It runs no `__tostring`, which could raise in turn.
pub fn describe_error(stack: &Stack, index: usize) -> String {
    match stack.get(index) {
        Item::Text(text) => String::from_utf8_lossy(&text[..text.len().min(ERROR_LENGTH)]).into_owned(),
        other => format!("`error` was called with {} in place of a message", other.describe()),
    }
}

fn error_text(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(&*describe_error(stack, 1))
}

fn keep_problem(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let mut errors = host.errors.borrow_mut();
    let problem = errors.explain(&describe_error(stack, 1));
    errors.load_problems.push(problem);
    Ok(())
}

fn note_caught_error(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.observer.forget_error();
    let is_out_of_memory = matches!(stack.argument(1), Item::Text(text) if text.ends_with(OUT_OF_MEMORY.as_bytes()));
    if is_out_of_memory {
        // `add_frames` records running out of memory as fatal.
        host.errors.borrow_mut().add_frames(&describe_error(stack, 1), stack.frames());
        host.watchdog.abort();
    }
    Ok(())
}
