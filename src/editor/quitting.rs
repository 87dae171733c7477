//! Asks the user about unsaved edits when the game calls `game.quit()`, or the window is closed.
//! `quit_prompt` draws the question.

use egui::Context;

use super::authoring::RefusedSave;
use super::quit_prompt::{Choice, QuitPrompt};
use super::{Editor, RunKind};
use crate::base::Name;
use crate::input::TickInput;
use crate::runtime::Session;

/// After Cancel, `game.quit()` is ignored until the game has gone this many ticks without calling it. Otherwise a game
/// that calls it in every tick would bring the prompt straight back.
const QUIET_TICKS: u32 = 15;

/// The progress of a request to quit.
#[derive(Default)]
pub enum QuitState {
    #[default]
    /// There is no request.
    Staying,
    /// The prompt is open.
    Asking(QuitPrompt),
    /// The user has cancelled.
    Cancelled {
        /// How many ticks have run since the game last called `game.quit()`.
        quiet_ticks: u32,
    },
    /// The user has chosen to quit.
    Confirmed,
}

impl Editor {
    /// Runs one tick of the session, after giving the game any unsaved edits that it lacks. No tick runs while the quit
    /// prompt is open, or after the user has chosen to quit.
    pub fn tick(&mut self, session: &mut Session, input: TickInput) {
        if matches!(self.quit, QuitState::Asking(_) | QuitState::Confirmed) {
            session.stand_by(&input);
            return;
        }
        session.tick_with(input, |session| {
            self.authoring.carry_edits(session);
            self.quit.count_tick();
        });
        self.intercept_quit(session);
    }

    /// If the game has asked to quit while there are unsaved edits, withdraws that request and opens the prompt.
    ///
    /// Call it before acting on [`Session::is_over`]. `tick` calls it too, but the console and a reload can also make
    /// the game quit.
    pub fn intercept_quit(&mut self, session: &mut Session) {
        let can_ask = matches!(self.run_kind, Some(RunKind::Interactive | RunKind::Replay));
        if !can_ask || !session.wants_quit() {
            return;
        }

        // A cancelled quit stays in the recording. Playing its tick again, in a loop or a step, must not end the game.
        let timeline = session.timeline();
        let is_rewound = self.run_kind == Some(RunKind::Interactive) && timeline.tick < timeline.length;
        let may_quit = match self.quit {
            QuitState::Staying => !is_rewound && !self.authoring.has_unsaved_edits(),
            QuitState::Asking(_) | QuitState::Cancelled { .. } => false,
            QuitState::Confirmed => true,
        };
        if may_quit {
            return;
        }

        match &mut self.quit {
            QuitState::Staying if !is_rewound => self.ask_before_quitting(session),
            QuitState::Cancelled { quiet_ticks } => *quiet_ticks = 0,
            QuitState::Staying | QuitState::Asking(_) | QuitState::Confirmed => {}
        }
        session.editing().withdraw_quit_request();
    }

    /// Returns whether the window may close. With unsaved edits, the first try only opens the prompt. A second try
    /// closes the window, and leaves the edits in the recovery file for the next start.
    pub fn lets_window_close(&mut self, session: &mut Session) -> bool {
        self.end_drag(session);
        if !self.authoring.has_unsaved_edits() || self.is_asking_to_quit() {
            return true;
        }
        self.ask_before_quitting(session);
        false
    }

    /// Returns whether the user has answered the prompt by quitting.
    pub fn has_quit(&self) -> bool {
        matches!(self.quit, QuitState::Confirmed)
    }

    pub fn is_asking_to_quit(&self) -> bool {
        matches!(self.quit, QuitState::Asking(_))
    }

    /// Retries the recovery file if its last write failed, and reports whether the unsaved edits were kept. Call it as
    /// the run ends.
    pub fn finish(&mut self, session: &mut Session) {
        self.end_drag(session);
        if self.authoring.recovery_problem().is_some() {
            self.authoring.write_recovery_file();
        }

        if let Some(problem) = self.authoring.recovery_problem() {
            session.reporter.note(&problem.message);
        }
        if let Some(file) = self.authoring.recovery_file() {
            session.reporter.note(&format!("the unsaved edits are kept for the next start, in {}", file.display()));
        } else if self.authoring.has_unsaved_edits() {
            session.reporter.note("the game has ended with edits from the overlay that were not saved");
        }
    }

    fn ask_before_quitting(&mut self, session: &mut Session) {
        self.end_drag(session);
        self.quit = QuitState::Asking(QuitPrompt::default());
        self.is_unsettled = true;
    }

    /// Shows the prompt, if it is open, and acts on the user's choice.
    pub(super) fn show_quit_prompt(&mut self, context: &Context, session: &mut Session) {
        let QuitState::Asking(prompt) = &mut self.quit else { return };
        let Some(choice) = prompt.show(context, &self.authoring) else { return };

        let refused_scene = prompt.refused_scene();
        self.is_unsettled = true;
        self.quit = match choice {
            Choice::SaveAndQuit => self.save_before_quitting(session, None),
            Choice::SaveAnywayAndQuit => self.save_before_quitting(session, refused_scene.as_ref()),
            Choice::KeepAndQuit => QuitState::Confirmed,
            Choice::QuitWithoutSaving => {
                self.authoring.discard_all(session);
                QuitState::Confirmed
            }
            Choice::Cancel => QuitState::Cancelled { quiet_ticks: 0 },
        };
    }

    /// Saves every scene. Returns the next state, which is to ask again if a save is refused. In `forced_scene` alone,
    /// the edits overwrite any conflicting change in the file.
    fn save_before_quitting(&mut self, session: &mut Session, forced_scene: Option<&Name>) -> QuitState {
        match self.authoring.save_all(session, forced_scene) {
            Ok(()) => QuitState::Confirmed,
            Err(refused) => {
                let RefusedSave { scene, problem } = &refused;
                session.reporter.note(&format!("the scene {scene} was not saved: {}", problem.message));
                QuitState::Asking(QuitPrompt::after_refusal(refused))
            }
        }
    }
}

impl QuitState {
    fn count_tick(&mut self) {
        if let Self::Cancelled { quiet_ticks } = self {
            *quiet_ticks += 1;
            if *quiet_ticks > QUIET_TICKS {
                *self = Self::Staying;
            }
        }
    }
}
