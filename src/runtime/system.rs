//! The parts of a tick, and the time spent in each.

use std::time::Duration;

/// One part of a tick.
#[derive(Clone, Copy, PartialEq)]
pub enum System {
    /// Tells scripts of the tick's clicks.
    Input,
    /// Resumes the tasks whose wait is over.
    Tasks,
    Update,
    /// Advances tweens and the other actions.
    Actions,
    Physics,
    /// Tells scripts of collisions and triggers.
    Contacts,
    LateUpdate,
    Ui,
}

impl System {
    /// Every system, in the order that a tick runs them.
    pub const ALL: [Self; 8] = [
        Self::Input,
        Self::Tasks,
        Self::Update,
        Self::Actions,
        Self::Physics,
        Self::Contacts,
        Self::LateUpdate,
        Self::Ui,
    ];

    /// Returns the name that the overlay's profile shows.
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Tasks => "tasks",
            Self::Update => "update",
            Self::Actions => "actions",
            Self::Physics => "physics",
            Self::Contacts => "contacts",
            Self::LateUpdate => "late_update",
            Self::Ui => "ui",
        }
    }

    /// Whether its callbacks simply run again in the next tick, so that an error in one leaves no work half done.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Update | Self::LateUpdate | Self::Ui)
    }
}

/// The time spent in each system over some ticks.
#[derive(Default)]
pub struct Profile {
    pub ticks: u64,
    /// In the order of `System::ALL`.
    pub times: [Duration; System::ALL.len()],
}
