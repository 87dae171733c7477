//! The page that lists, orders and switches the installed mods. `mods_layout` turns it into widgets.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::one_line;
use crate::base::Name;
use crate::files::{Files, Layer};
use crate::input::WidgetChange;
use crate::runtime::{Choice, ModFolder, Session, mods};
use crate::scene::ModManifest;

/// The ids of the page's own buttons.
pub const SHOW_SAVES: &str = "saves";
pub const RESCAN: &str = "rescan";
/// The id of a mod's control is one of these, a slash, and the mod's file name, as in `up/extra.zip`. It has no
/// position in it, so the keyboard focus follows a mod as it moves.
pub const SWITCH: &str = "on";
pub const MOVE_UP: &str = "up";
pub const MOVE_DOWN: &str = "down";

pub struct ModsPage {
    /// The choice as it stands on the page. Each change is stored at once.
    pub folder: ModFolder,
    /// What is known of each mod, by the name of its folder or zip.
    pub details: BTreeMap<String, Details>,
    /// Why the last change could not be stored, if it could not.
    pub store_error: Option<String>,
    /// The names of the mods that this run has, which leaves out any that were dropped after an error.
    pub running: Vec<String>,
    /// The files of the mods that were switched on when the page opened, in order.
    first_choice: Vec<String>,
    /// The game's layer, and then a layer for each of `folder.mods`. The layer of a mod that is off or broken is empty.
    files: Files,
}

/// What the page shows of one mod.
pub struct Details {
    pub title: Name,
    /// Its description, author and version.
    pub about: Option<String>,
    /// `None` if it cannot be opened.
    pub layer: Option<Rc<Layer>>,
    /// The first thing that is wrong with it.
    pub error: Option<String>,
}

/// A later mod that replaces files of an earlier one.
pub struct Conflict<'a> {
    /// The title of the later mod.
    pub winner: &'a str,
    /// The first few of those files.
    pub paths: String,
}

impl ModsPage {
    pub fn open(folder: &ModFolder, session: &Session) -> Self {
        // The page tells the player to put mods in this folder, so it should exist. The page works even if creating it
        // fails.
        _ = session.platform().disk.create_folder(&folder.path);
        let mut page = Self {
            folder: folder.clone(),
            details: BTreeMap::new(),
            store_error: None,
            running: session.active_mods(),
            first_choice: switched_on(folder),
            files: session.files().with_mods([]),
        };
        page.rescan();
        page.check_mods();
        page
    }

    /// Whether the game has to restart to get the mods that are now chosen.
    pub fn has_changed(&self) -> bool {
        switched_on(&self.folder) != self.first_choice
    }

    /// Handles the use of a mod's control, or of the `RESCAN` button.
    pub fn use_widget(&mut self, id: &str, change: &WidgetChange) {
        match id.split_once('/') {
            Some((control, file)) => self.change_mod(control, file, change),
            // `Screens` handles the other buttons, so an id with no slash is `RESCAN`.
            None => self.rescan(),
        }
        self.check_mods();
    }

    /// Switches or moves a mod, and stores the new choice.
    fn change_mod(&mut self, control: &str, file: &str, change: &WidgetChange) {
        let mods = &mut self.folder.mods;
        let Some(position) = mods.iter().position(|choice| choice.file == file) else { return };
        match (control, change) {
            (SWITCH, WidgetChange::Checked(on)) => mods[position].on = *on,
            (MOVE_UP, _) if position > 0 => mods.swap(position, position - 1),
            (MOVE_DOWN, _) if position + 1 < mods.len() => mods.swap(position, position + 1),
            _ => {}
        }
        self.store_error = self.folder.store().err().as_ref().map(one_line);
    }

    /// Reads the folder and each mod in it again.
    fn rescan(&mut self) {
        self.folder.rescan();
        self.details = self.folder.mods.iter().map(|choice| (choice.file.clone(), self.read_details(choice))).collect();
    }

    fn read_details(&self, choice: &Choice) -> Details {
        let file_name = Name::from(&choice.file);
        let layer = match self.folder.open(choice) {
            Ok(layer) => layer,
            Err(problem) => {
                return Details { title: file_name, about: None, layer: None, error: Some(one_line(&problem)) };
            }
        };
        let with_only_this_mod = self.files.with_mods([layer.clone()]);
        let mod_layer = 1;
        let manifest = ModManifest::of_layer(&with_only_this_mod, mod_layer).unwrap_or_default();
        let about: Vec<Name> =
            [manifest.description, manifest.author, manifest.version].into_iter().flatten().collect();
        Details {
            title: manifest.title.unwrap_or(file_name),
            about: (!about.is_empty()).then(|| about.join(" · ")),
            layer: Some(layer),
            error: None,
        }
    }

    /// Updates `files` and each mod's `error`. A mod may attach another mod's script, so whether it is broken depends
    /// on the whole choice.
    fn check_mods(&mut self) {
        let layers = self.folder.mods.iter().map(|choice| match &self.details[&choice.file].layer {
            Some(layer) if choice.on => layer.clone(),
            // An empty layer keeps the later mods at their positions.
            _ => Rc::new(Layer::in_memory("", [])),
        });
        let all_chosen = self.files.with_mods(layers);
        self.files = all_chosen.clone();

        for (position, choice) in self.folder.mods.iter().enumerate() {
            let Some(details) = self.details.get_mut(&choice.file) else { continue };
            // A mod that cannot be opened keeps the error from `read_details`.
            if details.layer.is_none() {
                continue;
            }
            let layer = position + 1;
            details.error = mods::problems_of(&all_chosen, layer).0.first().map(one_line);
            if details.error.is_some() {
                self.files = self.files.with_mod_disabled(layer);
            }
        }
    }

    /// Returns the later mods that replace files of the mod at this position.
    pub fn conflicts(&self, position: usize) -> Vec<Conflict<'_>> {
        const SHOWN: usize = 3;
        let mut conflicts = Vec::new();
        for later in position + 1..self.folder.mods.len() {
            // A mod's layer is one past its position, as the game has the first.
            let lost = mods::replaced_by(&self.files, later + 1).filter(|file| file.losing_layer == position + 1);
            let mut paths: Vec<&str> = lost.map(|file| file.path).take(SHOWN + 1).collect();
            if let Some(one_too_many) = paths.get_mut(SHOWN) {
                *one_too_many = "…";
            }
            if !paths.is_empty() {
                let winner = &self.details[&self.folder.mods[later].file].title;
                conflicts.push(Conflict { winner, paths: paths.join(", ") });
            }
        }
        conflicts
    }
}

/// Returns the file names of the mods that are on, in order.
fn switched_on(folder: &ModFolder) -> Vec<String> {
    folder.mods.iter().filter(|choice| choice.on).map(|choice| choice.file.clone()).collect()
}
