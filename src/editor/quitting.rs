//! Stands between unsaved edits and the two ways of leaving: the game's own `game.quit()`, and closing the window.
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

/// How far the user is from leaving.
#[derive(Default)]
pub enum QuitState {
    #[default]
    Staying,
    Asking(QuitPrompt),
    /// The user has cancelled, and the game has not called `game.quit()` for so many ticks.
    Cancelled {
        quiet_ticks: u32,
    },
    Confirmed,
}

impl Editor {
    /// Runs one tick of the session, with the unsaved edits carried into it. While the user is asked about quitting,
    /// the game stands still.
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

    /// Withdraws the game's request to quit, if it has made one over unsaved edits, and asks the user instead. Call it
    /// before ending the run for [`Session::is_over`], as the console and a reload can also ask to quit.
    pub fn intercept_quit(&mut self, session: &mut Session) {
        let can_ask = matches!(self.run_kind, Some(RunKind::Interactive | RunKind::Replay));
        if !can_ask || !session.wants_quit() {
            return;
        }

        // Looping or stepping over a quit that was once cancelled must not end the game.
        let timeline = session.timeline();
        let is_in_the_past = self.run_kind == Some(RunKind::Interactive) && timeline.tick < timeline.length;
        match &mut self.quit {
            QuitState::Staying if is_in_the_past => {}
            QuitState::Staying if self.authoring.has_unsaved_edits() => self.ask_before_quitting(session),
            QuitState::Staying | QuitState::Confirmed => return,
            QuitState::Asking(_) => {}
            QuitState::Cancelled { quiet_ticks } => *quiet_ticks = 0,
        }
        session.withdraw_quit_request();
    }

    /// Returns whether the window may close. The first try over unsaved edits only asks. A second try closes it, and
    /// leaves the edits for the next start.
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

    /// Makes a last try at keeping the unsaved edits, and says what has become of them. Call it as the run ends.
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

    /// Saves every scene. Returns the next state, which is to ask again if a save is refused.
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
