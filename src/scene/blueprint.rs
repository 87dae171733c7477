use std::rc::Rc;

use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::base::{Color, Name, Place, Result, limits};
use crate::data::{Entry, Field, Node, Reader, RecordInfo, Value, record};
use crate::frame::{Camera, Emitter, Light, Material, Mesh};
use crate::scene::{Body, Collider};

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

/// An entity as its files describe it, with prefabs and inherited scenes merged in.
#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    pub fields: Fields,
    pub children: Vec<Rc<Blueprint>>,
    /// The name of the prefab that it starts from.
    pub prefab: Option<Name>,
    /// Each pair of brackets that contributes to it, from the deepest prefab up.
    pub written: Vec<Place>,
    /// Where `script` was written.
    pub script_place: Place,
    /// How many entities lie below it.
    pub descendants: usize,
    /// How many levels lie below it.
    pub height: usize,
}

impl Blueprint {
    /// The fields that shape the tree, beside `Fields::NAMES`.
    pub const STRUCTURE: [&str; 3] = ["prefab", "children", "remove"];

    /// These entities and all below them. A prefab's children are shared, and come once.
    pub fn with_descendants(entities: &[Rc<Self>]) -> impl Iterator<Item = &Rc<Self>> {
        let (mut pending, mut seen): (Vec<_>, FxHashSet<_>) = (entities.iter().collect(), FxHashSet::default());
        std::iter::from_fn(move || {
            let entity = pending.pop()?;
            pending.extend(entity.children.iter().filter(|child| seen.insert(Rc::as_ptr(child))));
            Some(entity)
        })
    }

    /// A clone that reuses the lists of `spare`.
    pub(super) fn copy_into(&self, spare: Self) -> Self {
        let Self { mut children, mut written, .. } = spare;
        children.clone_from(&self.children);
        written.clone_from(&self.written);
        let (fields, prefab, script_place) = (self.fields.clone(), self.prefab.clone(), self.script_place.clone());
        Self { fields, children, prefab, written, script_place, ..*self }
    }
}

impl Fields {
    /// Lays the fields in `node` over these. Those in `Blueprint::STRUCTURE` and in `also` are the caller's.
    pub fn lay(&mut self, node: &Node, reader: &mut Reader, also: &[&str]) {
        let entries = match node.entries() {
            Ok(entries) => entries,
            Err(problem) if node.place.source().is_none() => {
                return reader.note("", problem.help("name each field, as in `{ position = vec(0, 1, 0) }`"));
            }
            Err(problem) => {
                return reader.note("", problem.help("an entity is written like (name: \"box\", mesh: \"cube\")"));
            }
        };
        for entry in entries {
            let name = entry.name();
            if !self.read_entry(entry, reader) && !Blueprint::STRUCTURE.contains(&name) && !also.contains(&name) {
                unknown_field(entry, reader);
            } else if name == "rotation" && node.get("look_at").is_none() {
                self.look_at = None;
            } else if name == "script" && self.script.is_none() && node.get("props").is_none() {
                self.props = None;
            } else if name == "mesh" && !matches!(self.mesh, Some(Mesh::Model(_))) && node.get("animation").is_none() {
                self.animation = None;
            }
        }
    }

    /// The component that has a field of this name.
    pub fn component_with(field: &str) -> Option<&'static str> {
        let components = [
            ("body", Body::NAMES),
            ("material", Material::NAMES),
            ("collider", Collider::NAMES),
            ("camera", Camera::NAMES),
        ];
        components.into_iter().find(|(_, names)| names.contains(&field)).map(|(component, _)| component)
    }

    pub fn props(&self) -> &[Entry] {
        self.props.as_deref().map_or(&[], Vec::as_slice)
    }
}

fn unknown_field(entry: &Entry, reader: &mut Reader) {
    let help = match (entry.name(), Fields::component_with(entry.name())) {
        ("size", _) => "use `scale`; a collider's `size` goes inside `collider`".into(),
        (_, Some(component)) => format!("it goes inside `{component}`"),
        ("alpha", _) => {
            "it is the fourth part of `color`, as in \"#ffffff80\"; a script can also assign `entity.alpha`".into()
        }
        ("x" | "y" | "z", _) => "it is one of the three numbers of `position`".into(),
        _ => return reader.unknown(entry, "an entity", Fields::NAMES.iter().copied().chain(Blueprint::STRUCTURE)),
    };
    reader.note("", entry.key.error(format!("unknown field `{}` in an entity", entry.name())).help(help));
}

/// Three sizes, which one number can give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub Vec3);

impl Default for Scale {
    fn default() -> Self {
        Self(Vec3::ONE)
    }
}

impl Field for Scale {
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        self.0 = if matches!(node.value, Value::Number(_)) { Vec3::splat(node.float()?) } else { node.vector()? };
        Ok(())
    }

    fn write(&self) -> Value {
        self.0.write()
    }

    fn luau(_: &mut Vec<RecordInfo>) -> String {
        "number | vector".into()
    }
}

/// An entity's tags. Reading adds to them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags(Option<Rc<[Name]>>);

impl Tags {
    pub fn names(&self) -> &[Name] {
        self.0.as_deref().unwrap_or(&[])
    }

    pub fn has(&self, tag: &str) -> bool {
        self.names().iter().any(|name| name == tag)
    }

    pub fn without(&self, tag: &str) -> Self {
        Self(Some(self.names().iter().filter(|name| *name != tag).cloned().collect()))
    }
}

impl Field for Tags {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        let (mut added, mut names) = (Vec::<Name>::new(), self.names().to_vec());
        added.read(node, reader)?;
        for name in added {
            if names.contains(&name) {
                continue;
            }
            if names.len() == limits::TAGS {
                return Err(node.error(format!("an entity is limited to {} tags", limits::TAGS)));
            }
            names.push(name);
        }
        self.0 = (!names.is_empty()).then(|| names.into());
        Ok(())
    }

    fn write(&self) -> Value {
        self.names().to_vec().write()
    }

    fn luau(records: &mut Vec<RecordInfo>) -> String {
        Vec::<Name>::luau(records)
    }
}
