//! The runtime's own screens: the player's mods, and the earlier saves. The game stands still while one is open.
//!
//! They belong to the runtime so that no script can switch a mod or hide the way to a save. Shift+F1 opens them in any
//! game, and so does `game.show_mods()`.

mod mods;
mod mods_layout;
mod saves;
mod widgets;
mod words;

use std::rc::Rc;

use self::mods::ModsPage;
use self::saves::SavesPage;
use self::words::Words;
use crate::base::{Diagnostic, Problems};
use crate::frame::ui::{Anchor, Theme, Ui};
use crate::input::{Event, WidgetChange};
use crate::runtime::{ModFolder, SaveCopy, Session};

/// The open screens. The page of earlier saves is reached from the page of mods, and leads back to it.
pub struct Screens {
    mods: ModsPage,
    /// The page of earlier saves. While it is open, it shows in place of `mods`.
    saves: Option<SavesPage>,
    /// The screens' text, in the player's language.
    words: &'static Words,
    /// The game's own theme. A mod's could make these screens unreadable.
    pub theme: Theme,
    /// The widgets of the page that shows.
    pub ui: Rc<Ui>,
}

/// How the player has left the screens.
pub enum Exit {
    Done,
    /// By picking an earlier save to go back to.
    Restore(SaveCopy),
}

impl Screens {
    /// Opens the page of mods. `folder` holds the choice that the game was started with.
    pub fn open(folder: &ModFolder, session: &Session) -> Self {
        let mut screens = Self {
            mods: ModsPage::open(folder, session),
            saves: None,
            words: words::of(&session.runtime().stage()),
            theme: session.own_manifest().theme,
            ui: Rc::default(),
        };
        screens.lay_out();
        screens
    }

    /// Takes a tick's input. Returns how the player has left, or `None` while the screens stay open.
    pub fn take_input(&mut self, input: &[Event], session: &mut Session) -> Option<Exit> {
        for event in input {
            let exit = match event {
                Event::Widget { id, change } => self.use_widget(id, change, session),
                // `false` is the button's release. Leaving on the press would return to the game with the key still
                // held.
                Event::Button(button, false) if ["escape", "pad_b"].contains(&button.name()) => self.go_back(),
                _ => continue,
            };
            if exit.is_some() {
                return exit;
            }
            self.lay_out();
        }
        None
    }

    fn use_widget(&mut self, id: &str, change: &WidgetChange, session: &mut Session) -> Option<Exit> {
        if id == widgets::BACK {
            return self.go_back();
        }
        if let Some(saves) = &mut self.saves {
            return saves.press(id, session).map(Exit::Restore);
        }
        if id == mods::SHOW_SAVES {
            self.saves = Some(SavesPage::open(session));
        } else {
            self.mods.use_widget(id, change);
        }
        None
    }

    /// Goes from the page of saves to the page of mods, or leaves the page of mods.
    fn go_back(&mut self) -> Option<Exit> {
        match self.saves.take() {
            Some(_) => None,
            None => Some(Exit::Done),
        }
    }

    /// Rebuilds `ui` for the page that shows.
    fn lay_out(&mut self) {
        let style = widgets::Style { theme: &self.theme, words: self.words };
        // The UI knows a panel by its anchor, so with two anchors each page keeps a scroll position of its own.
        let page = match &self.saves {
            Some(saves) => widgets::page(Anchor::Top, saves.lay_out(&style)),
            None => widgets::page(Anchor::Center, self.mods.lay_out(&style)),
        };
        self.ui = Rc::new(page);
    }

    /// Closes the screens. Restarts the game if the player has changed the mods or picked an earlier save. Returns the
    /// new choice of mods.
    pub fn close(self, exit: Exit, session: &mut Session) -> ModFolder {
        let mut new_files = None;
        let mut problems = Problems::default();
        if self.mods.has_changed() {
            let (files, left_out) = self.mods.folder.apply(session.files());
            new_files = Some(files);
            problems = left_out;
        }
        let result = match (exit, new_files) {
            (Exit::Restore(copy), new_files) => session.restart_from_copy(&copy, new_files),
            (Exit::Done, Some(files)) => session.restart_with(files),
            (Exit::Done, None) => Ok(()),
        };
        if let Err(problem) = result {
            session.reporter.report(problem);
        }
        // A restart clears the problems on screen, so these are reported after it.
        session.reporter.report(problems);
        self.mods.folder
    }
}

/// Returns a problem's place and message, without its excerpt and help.
fn one_line(problem: &Diagnostic) -> String {
    match problem.place.line() {
        Some(_) => format!("{}: {}", problem.place, problem.message),
        None => problem.message.clone(),
    }
}
