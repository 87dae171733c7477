//! The description of a whole scene: its settings, its scripts and its entities. A `Library` reads one from files.
//!
//! In `record!`, a field is `name: Type = default`. The text after the struct's name is what messages call it.

use std::rc::Rc;

use glam::Vec3;

use super::Blueprint;
use crate::base::{Name, Place, Shared, impl_state_by_copy};
use crate::data::{Entry, Field, Reader, Value, record};
use crate::frame::Environment;

/// A scene as its files describe it, with all that it extends merged in.
#[derive(Debug, Default)]
pub struct Scene {
    pub name: Name,
    pub settings: Settings,
    pub environment: Environment,
    /// The scene's own script, then those that mods attach.
    pub scripts: Vec<SceneScript>,
    /// Whether the scene has a script of its own, which is then the first of `scripts`.
    pub has_script: bool,
    /// Values for the props that its scripts declare.
    pub props: Vec<Entry>,
    /// The entities that have no parent.
    pub entities: Vec<Rc<Blueprint>>,
    /// The place of the outer brackets in each file that it is made from: those that it extends, then its own.
    pub places: Vec<Place>,
}

impl Shared for Scene {}

/// A script that runs for a whole scene, rather than for one entity.
#[derive(Clone, Debug)]
pub struct SceneScript {
    pub name: Name,
    /// Where the scene's file or a mod's manifest names it.
    pub place: Place,
}

/// A scene as a menu shows it.
pub struct Listing {
    pub name: Name,
    pub title: Name,
}

record! {
    /// The scene's settings that affect play.
    pub struct Settings("a scene") {
        /// Its name in menus. It is not inherited, and the default is the scene's name.
        title: Name = Name::default(),
        /// `scene.list` sorts by this, and then by name. It is not inherited.
        order: Option<f64> = None,
        /// The acceleration of bodies.
        gravity: Vec3 = Vec3::new(0.0, -9.81, 0.0),
    }
}

impl Settings {
    /// Reads one entry of a scene's file, or of a call to `scene.set`, into these settings or into `environment`.
    ///
    /// The keys in `extra_keys` are skipped, for the caller to read. Any other unknown key is reported to `reader`.
    pub fn read_with(
        &mut self,
        environment: &mut Environment,
        entry: &Entry,
        reader: &mut Reader,
        extra_keys: &[&str],
    ) {
        let was_read = self.read_entry(entry, reader) || environment.read_entry(entry, reader);
        if !was_read && !extra_keys.contains(&entry.name()) {
            let known_names = [extra_keys, Self::NAMES, Environment::NAMES].concat();
            reader.report_unknown_field(entry, "a scene", known_names);
        }
    }

    /// Returns these settings and `environment` as one map, as a scene's file has them.
    pub fn write_with(&self, environment: &Environment) -> Value {
        let mut all_entries = Vec::new();
        for record in [self.write(), environment.write()] {
            if let Value::Map(entries) = record {
                all_entries.extend(entries);
            }
        }
        Value::Map(all_entries)
    }
}

impl_state_by_copy!(Settings);
