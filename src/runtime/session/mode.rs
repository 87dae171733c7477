//! What a session is doing at the moment.

use crate::runtime::rebuild::Rebuild;
use crate::stage::Start;

/// The state of a session. Pausing is not a mode: `Playback` keeps that.
#[derive(Default)]
pub enum Mode {
    /// Ticks run whenever `Playback` lets them.
    #[default]
    Running,
    /// A fault has stopped the game. The next good edit lets it go on.
    Halted(Halt),
    /// The game is replaying its way to this tick, from a snapshot.
    Seeking { target: u64 },
    /// The game stands still while a second runtime replays the scene.
    Rebuilding {
        rebuild: Box<Rebuild>,
        /// What had stopped the game before, if anything. The game stays halted for it unless the rebuild replaces the
        /// running game.
        halt: Option<Halt>,
    },
    /// The run has ended, and its save has been dealt with.
    Finished { has_failed: bool },
}

/// What has stopped the game.
pub enum Halt {
    /// The scene could not begin. It is tried again from this start.
    Load(Box<Start>),
    /// A script has failed. Its fix takes effect just before the tick that failed, which then runs again.
    Script,
    /// The game no longer matches the replay that it is playing.
    Departure,
    /// The game quit as it started, and a mod may be the cause. The window stays, so that the player can undo that.
    EarlyQuit,
}

impl Mode {
    /// Returns what has stopped the game, if anything has.
    pub fn halt(&self) -> Option<&Halt> {
        match self {
            Self::Running | Self::Seeking { .. } | Self::Finished { .. } => None,
            Self::Halted(halt) => Some(halt),
            Self::Rebuilding { halt, .. } => halt.as_ref(),
        }
    }

    /// Whether the scene has failed to begin, so that there is no running game to keep.
    pub fn has_failed_to_load(&self) -> bool {
        matches!(self.halt(), Some(Halt::Load(_)))
    }

    /// Sets or clears the fault. A rebuild goes on either way.
    pub fn set_halt(&mut self, new_halt: Option<Halt>) {
        match self {
            Self::Rebuilding { halt, .. } => *halt = new_halt,
            Self::Running | Self::Halted(_) | Self::Seeking { .. } => {
                *self = new_halt.map_or(Self::Running, Self::Halted)
            }
            Self::Finished { .. } => {}
        }
    }

    pub fn rebuild(&self) -> Option<&Rebuild> {
        match self {
            Self::Rebuilding { rebuild, .. } => Some(rebuild),
            Self::Running | Self::Halted(_) | Self::Seeking { .. } | Self::Finished { .. } => None,
        }
    }

    /// Returns the tick that the game is heading for, by a seek or by a rebuild.
    pub fn seek_target(&self) -> Option<u64> {
        match self {
            Self::Seeking { target } => Some(*target),
            _ => self.rebuild().and_then(Rebuild::seek_target),
        }
    }

    /// Starts a rebuild, in place of any that is under way.
    pub fn begin_rebuild(&mut self, rebuild: Rebuild) {
        let halt = match std::mem::take(self) {
            Self::Running | Self::Seeking { .. } | Self::Finished { .. } => None,
            Self::Halted(halt) => Some(halt),
            Self::Rebuilding { halt, .. } => halt,
        };
        *self = Self::Rebuilding { rebuild: Box::new(rebuild), halt };
    }

    /// Takes out the rebuild, if there is one, and goes back to the mode before it.
    pub fn end_rebuild(&mut self) -> Option<Rebuild> {
        match std::mem::take(self) {
            Self::Rebuilding { rebuild, halt } => {
                self.set_halt(halt);
                Some(*rebuild)
            }
            other => {
                *self = other;
                None
            }
        }
    }
}
