//! Writes what a session says to the terminal.

use std::io::{Write, stderr, stdout};

use crate::runtime::Message;

/// Writes what scripts print to standard output, and everything else to standard error.
pub fn write_to_terminal(message: Message) {
    // A closed pipe is no reason to stop a game.
    _ = match message {
        Message::Printed(text) => stdout().write_all(text.as_bytes()),
        Message::Problem(problem) => writeln!(stderr(), "{problem}"),
        Message::Note(note) => writeln!(stderr(), "note: {note}"),
    };
}
