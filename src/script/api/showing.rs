//! The natives that show values and tell the `Observer` what the kernel does. All of them only read the heap.

use rustc_hash::FxHashMap;

use super::{Entry, describe, private};
use crate::base::Result;
use crate::script::host::{Host, Shared};
use crate::script::observer::copy_calls;
use crate::script::raw::{Item, Peek, Stack};
use crate::script::show::{Style, Text};
use crate::stage::Stage;

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
pub const ENTRIES: &[Entry] = describe! {
    /// Stops the game after this tick, and opens the overlay on the caller's stack and locals. With no overlay it does
    /// nothing.
    "debug.pause": "() -> ()" = pause => "() -> ()", "if entity.position.y < -100 then debug.pause() end";
};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Returns whether a table has a `__tostring`, even behind a protected metatable.
    "has_tostring": "(table: unknown) -> boolean" = has_tostring;
    /// Returns the tables inside a table that `print` shows by their `__tostring`.
    "tables_with_tostring": "(table: unknown) -> { Table }" = tables_with_tostring;
    /// Returns a table as `print` shows it. `texts` has the text of each of `tables_with_tostring` that gave one.
    "table_text": "(table: unknown, texts: { [Table]: string }) -> string" = table_text;
    /// Shows a result in the overlay's console.
    "console_result": "(value: unknown) -> ()" = console_result;
    /// Shows an error in the overlay's console.
    "console_error": "(text: string) -> ()" = console_error;
    /// Gives the time from now on to a script, or to none, in the overlay's profile.
    "now_running": "(script: string?) -> ()" = now_running;
    /// Adds an event that has no handler to the overlay's log. `start_emit` adds the others.
    "note_unheard_event": "(name: string, ...unknown) -> ()" = note_unheard_event;
};

/// How many levels of tables are shown in a result of the console, and in an argument of an event.
const CONSOLE_TABLE_DEPTH: usize = 3;
const EVENT_TABLE_DEPTH: usize = 1;

/// The most characters of a line in the log of events, and the most arguments in it.
const LOG_LINE_LENGTH: usize = 400;
const LOGGED_ARGUMENTS: usize = 16;

fn pause(host: &mut Host, stack: &mut Stack) -> Result<()> {
    if host.observer.wants_pause() {
        let errors = host.errors.borrow();
        let frames = copy_calls(stack.calls(), &host.stage.world, |call| errors.place_of(&call.frame));
        host.observer.note_pause(frames);
    }
    Ok(())
}

fn has_tostring(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let is_missing = stack.peek(1).metatable().field("__tostring").is_nil();
    stack.give(!is_missing)
}

fn tables_with_tostring(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.push_found(1, |table| {
        let mut found = Vec::new();
        Text::with_custom(table, Style::PRINT, &host.stage.world, &mut |inner| {
            found.push(inner);
            Some(String::new())
        });
        found
    });
    Ok(())
}

fn table_text(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let arguments = stack.peek_from(1);
    let [table, texts] = arguments[..] else { return Err(stack.argument_error(2, "a table")) };
    let texts: FxHashMap<_, Peek> = texts.entries().map(|(inner, text)| (inner.address(), text)).collect();

    let mut custom_text = |inner: Peek| texts.get(&inner.address())?.text();
    let text = Text::with_custom(table, Style::PRINT, &host.stage.world, &mut custom_text);
    stack.give(&*text)
}

fn console_result(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let text = Text::of(stack.peek(1), Style::brief(CONSOLE_TABLE_DEPTH), &host.stage.world);
    host.stage.output.reply_is_error = false;
    host.stage.output.replies.push(text);
    Ok(())
}

fn console_error(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.output.reply_is_error = true;
    host.stage.output.replies.push(stack.display_text(1)?.into());
    Ok(())
}

fn now_running(host: &mut Host, stack: &mut Stack) -> Result<()> {
    if host.observer.is_profiling() {
        host.observer.switch_script(stack.argument(1));
    }
    Ok(())
}

fn note_unheard_event(host: &mut Host, stack: &mut Stack) -> Result<()> {
    if host.observer.is_profiling()
        && let [name, arguments @ ..] = &stack.peek_from(1)[..]
    {
        host.observer.log_event(host.stage.clock.tick, || event_text(&host.stage, *name, arguments));
    }
    Ok(())
}

/// Adds the event of a call of `host.start_emit` to the overlay's log.
pub fn log_emit(shared: &Shared, stack: &mut Stack) {
    let Ok(host) = shared.host.try_borrow() else { return };
    let [.., count, first, second, name] = stack.peek_from(1)[..] else { return };

    // Up to two arguments come as `first` and `second`. If there are more, `first` is a list of them all.
    let count = count.number().unwrap_or_default() as usize;
    let arguments: Vec<Peek> = match count {
        0..=2 => [first, second][..count].into(),
        _ => (1..=count.min(LOGGED_ARGUMENTS)).map(|position| first.at(Item::Number(position as f64))).collect(),
    };
    shared.observer.log_event(host.stage.clock.tick, || event_text(&host.stage, name, &arguments));
}

fn event_text(stage: &Stage, name: Peek, arguments: &[Peek]) -> String {
    let show = |argument: &Peek| Text::of(*argument, Style::brief(EVENT_TABLE_DEPTH), &stage.world);
    let arguments: Vec<String> = arguments.iter().take(LOGGED_ARGUMENTS).map(show).collect();
    let text = format!("{}({})", name.text().unwrap_or_default(), arguments.join(", "));
    text.chars().take(LOG_LINE_LENGTH).collect()
}
