//! The lines that the window shows above a game's problems: what is going on, and what F5 would do about it.

use std::fmt;

use super::mod_guard::quoted_list;

/// How many of the things that have stayed old are named.
const MOST_OLD_PARTS: usize = 8;

const SCREENS_HINT: &str = "Shift+F1 opens the mods and the earlier saves.";

/// A state of the session that the user should know about. `Display` gives its text.
pub enum Notice<'a> {
    /// A rebuild is taking long.
    Replaying { percent: u64 },
    /// An edit could not reach these parts of the game. F5 rebuilds the scene.
    StillOld(&'a [String]),
    /// An error lies in a file of the mod at this layer. F5 drops that mod.
    ModFailed { layer: usize, name: &'a str },
    /// The game has stopped, or quit as it started, and any of these mods may be the cause. F5 drops them all.
    StoppedWithMods { names: Vec<String>, has_quit: bool },
    /// The game quit as it started. No mod is on, but one has left values in the save.
    QuitWithModdedSave,
    /// An error has stopped a game with no mods. It stays paused after a fix if the user has paused it too.
    Stopped { has_save: bool, stays_paused: bool, was_edited: bool },
}

impl fmt::Display for Notice<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Replaying { percent } => write!(out, "Replaying this scene: {percent}%"),
            Self::StillOld(parts) => {
                let (named, others) = parts.split_at(parts.len().min(MOST_OLD_PARTS));
                write!(out, "Still old: {}", named.join("; "))?;
                if !others.is_empty() {
                    write!(out, "; and {} more", others.len())?;
                }
                write!(out, ".\nPress F5 to replay this scene under the new files.")
            }
            Self::ModFailed { name, .. } => write!(out, "Press F5 to go on without the mod `{name}`.\n{SCREENS_HINT}"),
            Self::StoppedWithMods { names, has_quit } => {
                let event = if *has_quit { "quit at once" } else { "stopped" };
                writeln!(out, "The game has {event} with mods on: {}.", quoted_list(names))?;
                write!(out, "Press F5 to start without mods.\n{SCREENS_HINT}")
            }
            Self::QuitWithModdedSave => {
                write!(out, "The game has quit at once, and mods have changed its save.\n{SCREENS_HINT}")
            }
            Self::Stopped { has_save, stays_paused, was_edited } => {
                let next = if *stays_paused { "then resume" } else { "it goes on" };
                write!(out, "The game is paused. Save a fix, and {next}.")?;
                if *was_edited {
                    write!(
                        out,
                        "\nIf it only lacks what an edit has added, F5 replays this scene under the new files."
                    )?;
                }
                // A save that a mod has changed can stop the game long after the mod is gone.
                if *has_save {
                    write!(out, "\n{SCREENS_HINT}")?;
                }
                Ok(())
            }
        }
    }
}
