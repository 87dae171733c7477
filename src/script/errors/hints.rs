//! Chooses the help line for a script's error: for Luau's own messages, and for a colon typed in place of a dot.

use wildmatch::WildMatch;

use crate::base::Diagnostic;

/// How Luau's own messages start, where `*` stands for any text, and the help for each. The first match wins.
const FIXES: &[(&str, &str)] = &[
    (
        "attempt to index nil",
        "the value before the `.` or `:` is nil: check its spelling, that it is set by now, and that a method is called with `:`",
    ),
    (
        "attempt to call a nil",
        "no function has this name here: check its spelling, and that a local function is defined above this line",
    ),
    ("attempt to call missing method", "check the method's spelling"),
    (
        "attempt to index vector",
        "a vector has only x, y and z, and cannot be changed: make a new one with `vec`, and use `vector.magnitude` and the like",
    ),
    (
        "attempt to index userdata with '",
        "an action only describes a change: start it with `entity:run(action)`, which gives a run",
    ),
    (
        "attempt to perform arithmetic*table",
        "a table is not a number: if it is a callback's first argument, declare the callback with a colon, as in `function Script:update(dt)`",
    ),
    ("attempt to perform arithmetic (add)*string", "join text with `..`, or put values in a `{}` string"),
    ("attempt to perform arithmetic", "check that each value is set, and is a number or a vector"),
    ("attempt to iterate over", "check that the value after `in` is set, and is a table"),
    ("attempt to get length", "check that the value after `#` is set, and is a table or a string"),
    ("attempt to compare", "check that both values are set, and are of one type"),
    ("attempt to concatenate*nil", "check its spelling, and that it is set by now"),
    ("attempt to concatenate", "write `tostring(value)`, or put the value in a `{}` string"),
    ("attempt to modify a readonly", "the API's tables cannot be changed: keep your own values in a table of your own"),
    ("stack overflow", "a function keeps calling itself: give it a case that ends"),
];

/// Returns the help for one of Luau's own messages.
pub fn likely_fix(message: &str) -> Option<&'static str> {
    for (start, fix) in FIXES {
        if WildMatch::new(&format!("{start}*")).matches(message) {
            return Some(fix);
        }
    }
    None
}

/// Returns help if a module's function refused its arguments because it was called with a colon.
///
/// The message then starts with the function's name, as in `scene.find: ...`, and the line holds `scene:find(`.
pub fn colon_in_place_of_dot(problem: &Diagnostic) -> Option<String> {
    let (function, _) = problem.message.split_once(": ")?;
    if !function.contains('.') {
        return None;
    }

    let line = problem.place.source()?.text.get(problem.place.span())?;
    let colon_call = format!("{}(", function.replace('.', ":"));
    if line.contains(&colon_call) { Some(format!("call it with a dot: `{function}(...)`")) } else { None }
}
