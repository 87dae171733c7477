//! The meshes and materials that say what an entity looks like, as scenes and scripts write them.
//!
//! In `record!`, a field is `name: Type = default => allowed range`, and the quoted text names the struct in messages.
//! `choice!` gives each variant the text that stands for it.

use glam::{Vec2, Vec3A, Vec4};

use crate::assets::Bounds;
use crate::base::{Color, Result, Shared, State, advice, impl_state_by_eq};
use crate::data::asset::{ImagePath, ModelPath, ShaderPath};
use crate::data::{Entry, Field, Node, Reader, RecordInfo, Value, choice, record};

choice! {
    /// A built-in mesh. Each is one unit across, and a capsule is two high. A plane faces +y, and a quad faces +z.
    pub enum Primitive {
        Cube = "cube",
        Sphere = "sphere",
        Cylinder = "cylinder",
        Capsule = "capsule",
        Cone = "cone",
        Plane = "plane",
        Quad = "quad",
    }
}

impl Primitive {
    /// Returns the box around the mesh, before any transform.
    #[inline]
    pub fn bounds(self) -> Bounds {
        let half_size = match self {
            Self::Plane => Vec3A::new(0.5, 0.0, 0.5),
            Self::Quad => Vec3A::new(0.5, 0.5, 0.0),
            Self::Capsule => Vec3A::new(0.5, 1.0, 0.5),
            Self::Cube | Self::Sphere | Self::Cylinder | Self::Cone => Vec3A::splat(0.5),
        };
        Bounds { centre: Vec3A::ZERO, half_size }
    }
}

/// The shape that an entity draws. It is written as a primitive's name, or as the path of a glTF file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mesh {
    Primitive(Primitive),
    Model(ModelPath),
}

impl_state_by_eq!(Mesh);

impl Default for Mesh {
    fn default() -> Self {
        Self::Primitive(Primitive::Cube)
    }
}

impl Field for Mesh {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        let name = node.text()?;
        if let Some(primitive) = Primitive::from_name(name) {
            *self = Self::Primitive(primitive);
            return Ok(());
        }

        let looks_like_path = name.contains(['/', '.']);
        if looks_like_path {
            let mut path = ModelPath::default();
            path.read(node, reader)?;
            *self = Self::Model(path);
            return Ok(());
        }

        // "box" is a likely mistake, as that is a collider's name for a cube. `advice` finds only similar spellings.
        let intended = if name == "box" { "cube" } else { name };
        Err(node.error(format!("unknown mesh {name:?}")).help(advice(intended, Primitive::NAMES)))
    }

    fn write(&self) -> Value {
        match self {
            Self::Primitive(primitive) => primitive.write(),
            Self::Model(path) => path.write(),
        }
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "string".into()
    }
}

choice! {
    /// How a texture is sampled between its pixels.
    pub enum Filter { Linear = "linear", Nearest = "nearest", }
}

record! {
    /// How a surface looks. Its colour and transparency are the entity's `color`.
    pub struct Material("a material") {
        /// A PNG or JPEG, multiplied by the colour.
        texture: Option<ImagePath> = None,
        /// The part of the texture to use: x, y, width and height in pixels, or in fractions if none is above 1.
        region: Option<Vec4> = None,
        /// Cuts the texture, or its region, into this many columns and rows of frames.
        sheet: Option<Vec2> = None,
        /// Which frame of the sheet shows, from 0, row by row. It is rounded down, and wraps round.
        frame: f32 = 0.0,
        /// Plays the sheet's frames in a loop, this many each second.
        fps: f32 = 0.0 => 0.0..=1000.0,
        /// How many frames `fps` plays, starting at `frame`. The default is the whole sheet.
        frames: Option<f32> = None => 1.0..,
        /// Mirrors the texture left to right.
        flip_x: bool = false,
        /// Mirrors the texture top to bottom.
        flip_y: bool = false,
        /// How many times the texture repeats, across and down.
        tiling: Vec2 = Vec2::ONE,
        /// "nearest" keeps pixel art crisp.
        filter: Filter = Filter::Linear,
        /// Shows the exact colour, whatever the light.
        unlit: bool = false,
        /// From polished to matt.
        roughness: f32 = 0.8 => 0.0..=1.0,
        /// From plastic to metal.
        metal: f32 = 0.0 => 0.0..=1.0,
        /// Light that the surface gives off.
        emission: Color = Color::BLACK,
        /// Multiplies the emission.
        emission_strength: f32 = 1.0 => 0.0..=1e4,
        /// Makes the surface solid where its alpha is at least this, and leaves out the rest.
        cutout: Option<f32> = None => 0.0..=1.0,
        /// Adds its light to what is behind, as a flame does.
        additive: bool = false,
        /// Draws the inside too. Planes and quads always have two sides.
        double_sided: bool = false,
        /// Whether it casts a shadow.
        shadows: bool = true,
        /// Under an orthographic camera, a higher order covers a lower one. In perspective it sorts transparent things.
        order: i32 = 0,
        /// The game's own WGSL file, such as "shaders/water.wgsl".
        shader: Option<ShaderPath> = None,
        /// Values for the shader, by name.
        params: Vec<Entry> = Vec::new(),
    }
}

impl Shared for Material {
    fn owned_bytes(&self) -> usize {
        self.params.heap_bytes()
    }
}
