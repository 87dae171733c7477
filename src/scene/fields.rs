//! The fields that a file or a script can give an entity, and how new values merge with inherited ones.
//!
//! In `record!`, a field is `name: Type = default`. The text after the struct's name is what messages call it.

use std::rc::Rc;

use glam::Vec3;

use super::{Blueprint, Body, Collider};
use crate::base::{Color, Name, Result, State, limits};
use crate::data::{Entry, Field, Node, Reader, RecordInfo, Value, record};
use crate::frame::{Camera, Emitter, Light, Material, Mesh};

record! {
    /// An entity's fields, the same in RON and in Lua.
    pub struct Fields("an entity") {
        /// For `scene.find`, and for merging with an inherited entity.
        name: Option<Name> = None,
        /// For `scene.tagged` and `has_tag`. They add to inherited ones.
        tags: Tags = Tags::default(),
        /// In metres, in the parent's space.
        position: Vec3 = Vec3::ZERO,
        /// Pitch, yaw and roll in degrees. Yaw applies first, then pitch, then roll.
        rotation: Vec3 = Vec3::ZERO,
        /// A point in the world to face, in place of `rotation`.
        look_at: Option<Vec3> = None,
        /// One number, or three.
        scale: Scale = Scale(Vec3::ONE),
        /// Hiding an entity hides its children. Its collider stays.
        visible: bool = true,
        /// "cube", "sphere", "cylinder", "capsule", "cone", "plane", "quad", or the path of a glTF file.
        mesh: Option<Mesh> = None,
        /// A CSS name, "#rrggbb", "#rrggbbaa", or three or four numbers from 0 to 1.
        color: Color = Color::WHITE,
        /// How its surface looks.
        material: Option<Rc<Material>> = None,
        /// A clip of its model that loops from the start.
        animation: Option<Name> = None,
        /// Its shape for clicks and physics.
        collider: Option<Rc<Collider>> = None,
        /// Makes it fall and fly.
        body: Option<Body> = None,
        /// The name of its script.
        script: Option<Name> = None,
        /// Values for the props that its script declares.
        props: Option<Rc<Vec<Entry>>> = None,
        /// Makes it a camera.
        camera: Option<Rc<Camera>> = None,
        /// Makes it a light.
        light: Option<Rc<Light>> = None,
        /// Makes it give off particles.
        particles: Option<Rc<Emitter>> = None,
    }
}

impl Fields {
    /// Reads the map `node` over these fields. Those that it does not name keep their values. Problems go to `reader`.
    ///
    /// The keys in `Blueprint::STRUCTURE_KEYS` and in `extra_keys` are skipped, for the caller to read.
    pub fn read_over(&mut self, node: &Node, reader: &mut Reader, extra_keys: &[&str]) {
        let entries = match node.entries() {
            Ok(entries) => entries,
            Err(problem) => {
                reader.report(problem.help(syntax_help(node)));
                return;
            }
        };

        for entry in entries {
            let name = entry.name();
            if self.read_entry(entry, reader) {
                self.clear_dependent_field(name, node);
            } else if !Blueprint::STRUCTURE_KEYS.contains(&name) && !extra_keys.contains(&name) {
                report_unknown_field(entry, reader);
            }
        }
    }

    /// Clears an inherited field that makes no sense beside the new value of the field `changed`, such as `props` when
    /// the script is dropped. If `node` sets both fields, both stay.
    fn clear_dependent_field(&mut self, changed: &str, node: &Node) {
        let has_model = matches!(self.mesh, Some(Mesh::Model(_)));
        match changed {
            "rotation" if node.get("look_at").is_none() => self.look_at = None,
            "script" if self.script.is_none() && node.get("props").is_none() => self.props = None,
            "mesh" if !has_model && node.get("animation").is_none() => self.animation = None,
            _ => {}
        }
    }

    /// Returns the name of the component that has a field named `field`, such as `body` for `velocity`.
    pub fn component_with(field: &str) -> Option<&'static str> {
        let components = [
            ("body", Body::NAMES),
            ("material", Material::NAMES),
            ("collider", Collider::NAMES),
            ("camera", Camera::NAMES),
        ];
        let (component, _) = components.into_iter().find(|(_, field_names)| field_names.contains(&field))?;
        Some(component)
    }

    /// Returns the props, which are empty if the field is absent.
    pub fn props(&self) -> &[Entry] {
        match &self.props {
            Some(props) => props,
            None => &[],
        }
    }
}

/// Returns an example of an entity's fields in the language that `node` came from: RON or Lua.
fn syntax_help(node: &Node) -> &'static str {
    if node.place.source().is_some() {
        "an entity is written like (name: \"box\", mesh: \"cube\")"
    } else {
        "name each field, as in `{ position = vec(0, 1, 0) }`"
    }
}

fn report_unknown_field(entry: &Entry, reader: &mut Reader) {
    let name = entry.name();
    if let Some(help) = help_for_common_mistake(name) {
        let problem = entry.key.error(format!("unknown field `{name}` in an entity"));
        reader.report(problem.help(help));
    } else {
        let known_names = Fields::NAMES.iter().copied().chain(Blueprint::STRUCTURE_KEYS);
        reader.report_unknown_field(entry, "an entity", known_names);
    }
}

/// Returns help for a name that people expect an entity to have, but that belongs somewhere else.
fn help_for_common_mistake(name: &str) -> Option<String> {
    if name == "size" {
        return Some("use `scale`; a collider's `size` goes inside `collider`".into());
    }
    if let Some(component) = Fields::component_with(name) {
        return Some(format!("it goes inside `{component}`"));
    }
    let help = match name {
        "alpha" => "it is the fourth part of `color`, as in \"#ffffff80\"; a script can also assign `entity.alpha`",
        "x" | "y" | "z" => "it is one of the three numbers of `position`",
        _ => return None,
    };
    Some(help.into())
}

/// A size along each axis. It may be written as one number for all three.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub Vec3);

impl Default for Scale {
    fn default() -> Self {
        Self(Vec3::ONE)
    }
}

impl Field for Scale {
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        self.0 = match node.value {
            Value::Number(_) => Vec3::splat(node.float()?),
            _ => node.vector()?,
        };
        Ok(())
    }

    fn write(&self) -> Value {
        self.0.write()
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "number | vector".into()
    }
}

/// An entity's tags, in the order in which they were added. Reading a list adds to them, and never removes one.
///
/// Clones share one list, and an entity that was never tagged allocates none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags(Option<Rc<[Name]>>);

impl State for Tags {
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        self.0.is_same(&other.0)
    }

    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }
}

impl Tags {
    pub fn names(&self) -> &[Name] {
        self.0.as_deref().unwrap_or(&[])
    }

    pub fn has(&self, tag: &str) -> bool {
        self.names().iter().any(|name| name == tag)
    }

    /// Returns a copy that lacks `tag`.
    pub fn without(&self, tag: &str) -> Self {
        let others = self.names().iter().filter(|name| *name != tag);
        Self(Some(others.cloned().collect()))
    }
}

impl Field for Tags {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        let mut added = Vec::<Name>::new();
        added.read(node, reader)?;

        let mut names = self.names().to_vec();
        for name in added {
            if names.contains(&name) {
                continue;
            }
            if names.len() == limits::TAGS {
                return Err(node.error(format!("an entity is limited to {} tags", limits::TAGS)));
            }
            names.push(name);
        }

        self.0 = if names.is_empty() { None } else { Some(names.into()) };
        Ok(())
    }

    fn write(&self) -> Value {
        self.names().to_vec().write()
    }

    fn luau_type(records: &mut Vec<RecordInfo>) -> String {
        Vec::<Name>::luau_type(records)
    }
}
