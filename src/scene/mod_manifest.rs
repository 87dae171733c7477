//! Reads `mod.ron`, which describes a mod and names the scripts that it attaches to scenes.
//!
//! In `record!`, a field is `name: Type = default`. The text after the struct's name is what messages call it.

use wildmatch::WildMatch;

use crate::base::{Name, Place, Problems, Result};
use crate::data::{Entry, Reader, parse, read_as, record};
use crate::files::Files;

const MOD_MANIFEST_PATH: &str = "mod.ron";

record! {
    /// The file `mod.ron`.
    pub struct ModManifest("mod.ron") {
        /// Its name in the list of mods.
        title: Option<Name> = None,
        /// A line about it in that list.
        description: Option<Name> = None,
        /// Who made it, shown in that list.
        author: Option<Name> = None,
        /// Any text, shown in that list.
        version: Option<Name> = None,
        /// Scripts to add to scenes, as in `{"levels/*": ["combo"]}`. A `*` stands for any text.
        attach: Vec<Entry> = Vec::new(),
    }
}

impl ModManifest {
    /// Reads the manifest of one layer of `files`. A layer that has none gets the default.
    pub fn of_layer(files: &Files, layer: usize) -> Result<Self, Problems> {
        if !files.layers()[layer].contains(MOD_MANIFEST_PATH) {
            return Ok(Self::default());
        }
        let node = parse(&files.text_in(MOD_MANIFEST_PATH, layer)?)?;
        let manifest: Self = read_as(&node)?;

        // The record accepts any values in `attach`, so each is read here just to check that it is a list of names.
        let mut reader = Reader::default();
        for entry in &manifest.attach {
            reader.read(entry.name(), &mut Vec::<Name>::new(), &entry.value);
        }
        reader.problems.into_result(manifest)
    }

    /// Returns the scripts that the mod attaches to the scene of this name, each with the place that names it.
    pub fn attached_to(&self, scene: &str) -> impl Iterator<Item = (Name, Place)> {
        let matching = self.attach.iter().filter(move |entry| WildMatch::new(entry.name()).matches(scene));
        let scripts = matching.flat_map(|entry| entry.value.items().unwrap_or_default());
        scripts.filter_map(|script| {
            let name = script.text().ok()?;
            Some((name.clone(), script.place.clone()))
        })
    }
}
