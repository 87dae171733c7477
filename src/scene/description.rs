use std::rc::Rc;

use glam::Vec3;

use super::Blueprint;
use crate::base::{Name, Place};
use crate::data::{Entry, Field, Reader, Value, record};
use crate::frame::Environment;

/// A scene, with all that it extends merged in.
#[derive(Debug, Default)]
pub struct Scene {
    pub name: Name,
    pub settings: Settings,
    pub environment: Environment,
    /// Its own script, then those that mods attach, each with the place that names it.
    pub scripts: Vec<(Name, Place)>,
    /// Whether the first of `scripts` is its own.
    pub has_script: bool,
    pub props: Vec<Entry>,
    pub entities: Vec<Rc<Blueprint>>,
    /// The outer brackets of each file that it is made from, its own last.
    pub written: Vec<Place>,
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
    /// Reads one of the settings that `scene.set` can change too. Those in `also` are the caller's.
    pub fn read_with(&mut self, environment: &mut Environment, entry: &Entry, reader: &mut Reader, also: &[&str]) {
        if !self.read_entry(entry, reader) && !environment.read_entry(entry, reader) && !also.contains(&entry.name()) {
            reader.unknown(entry, "a scene", [also, Self::NAMES, Environment::NAMES].concat());
        }
    }

    pub fn write_with(&self, environment: &Environment) -> Value {
        let parts = [self.write(), environment.write()].into_iter();
        Value::Map(parts.flat_map(|part| if let Value::Map(entries) = part { entries } else { Vec::new() }).collect())
    }
}
