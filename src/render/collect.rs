//! Walks a frame: poses its models, culls, and picks the cheapest way to draw each thing.

use std::rc::Rc;

use glam::{Affine3A, Mat3A, Vec3A, Vec4};

use super::eye::Eye;
use super::instance::{Instance, linear};
use super::pipelines::feature;
use super::primitives::{self, Detail, Primitives};
use super::queue::{Queue, State};
use super::style::{Context, Style, Styles};
use crate::assets::{Bounds, ClipAt, Geometry, Model, ModelMaterial, Part, Pose, Poser};
use crate::base::Color;
use crate::frame::{ClipTime, Draw, Frame, Material, Mesh, Particle, Primitive};

/// Within this many pixels of radius, light at the vertices looks the same as light at each pixel.
const SMALL: f32 = 10.0;
/// Joints in one frame.
const JOINTS: usize = 1 << 20;
/// Vertices that one frame blends for morph targets. Past that, meshes keep their rest shape.
const MORPHED: usize = 2_000_000;

pub(super) struct Collector<'a> {
    pub eye: &'a Eye,
    pub context: Context<'a>,
    pub primitives: &'a Primitives,
    pub styles: &'a mut Styles,
    pub queue: &'a mut Queue,
    pub has_shadows: bool,
    pub has_fog: bool,
    /// Whether a triangle can take its colour from its first vertex. OpenGL takes the last.
    pub has_facets: bool,
}

/// One mesh at its place.
struct Piece<'a> {
    transform: Affine3A,
    bounds: Bounds,
    color: Color,
    shape: Shape<'a>,
    first_joint: Option<u32>,
    /// Its skin turns it inside out, as under a mirrored node.
    has_mirrored_skin: bool,
}

#[derive(Clone, Copy)]
enum Shape<'a> {
    Primitive(Primitive),
    Part(&'a Rc<Geometry>),
}

/// The last style worked out. Neighbouring draws mostly share theirs.
struct Recent {
    materials: (*const Material, *const ModelMaterial),
    style: Style,
}

impl Collector<'_> {
    pub fn collect(&mut self, frame: &Frame) {
        let (default, mut poser) = (Material::default(), Poser::default());
        let mut recent = Recent { materials: (std::ptr::null(), std::ptr::null()), style: Style::default() };
        for draw in frame.draws.iter().filter(|draw| draw.color.alpha() > 0.0) {
            let material = draw.material.as_deref().unwrap_or(&default);
            match &draw.mesh {
                &Mesh::Primitive(primitive) => {
                    let (transform, shape) = (draw.transform, Shape::Primitive(primitive));
                    let bounds = primitive.bounds().transformed(&transform);
                    let piece = Piece {
                        transform,
                        bounds,
                        color: draw.color,
                        shape,
                        first_joint: None,
                        has_mirrored_skin: false,
                    };
                    self.offer(&piece, material, None, &mut recent);
                }
                Mesh::Model(path) => {
                    if let Some(model) = self.context.problems.ok(self.context.assets.model(path)) {
                        self.model(draw, &model, material, &mut poser, &mut recent);
                    }
                }
            }
        }
        self.particles(&frame.particles);
    }

    fn model(&mut self, draw: &Draw, model: &Model, material: &Material, poser: &mut Poser, recent: &mut Recent) {
        fn at(time: &ClipTime) -> ClipAt<'_> {
            (&time.clip, time.time)
        }
        model.warnings.iter().for_each(|warning| self.context.problems.note(warning));
        let pose = draw.animation.as_ref().map_or(&model.rest, |animation| {
            let fading = animation.fading.as_ref().map(|(clip, weight)| (at(clip), *weight));
            poser.pose(model, at(&animation.playing), fading)
        });
        for part in &model.parts {
            let (first_joint, morphed) = (self.queue.joints.len(), self.morphed(model, part, pose));
            let geometry = morphed.as_ref().unwrap_or(&part.geometry);
            let (transform, bounds) = match part.skin {
                None => (draw.transform * pose.nodes[part.node], geometry.bounds),
                Some(_) if first_joint >= JOINTS => {
                    self.queue.is_overfull = true;
                    return;
                }
                Some(skin) => (draw.transform, self.skin(model, geometry, skin, &pose.nodes)),
            };
            let piece = Piece {
                transform,
                bounds: bounds.transformed(&transform),
                color: draw.color,
                shape: Shape::Part(geometry),
                first_joint: part.skin.map(|_| first_joint as u32),
                has_mirrored_skin: part.skin.is_some() && pose.nodes[part.node].matrix3.determinant() < 0.0,
            };
            if !self.offer(&piece, material, Some(&part.material), recent) {
                self.queue.joints.truncate(first_joint);
            }
        }
    }

    /// None if the part has its rest shape.
    fn morphed(&mut self, model: &Model, part: &Part, pose: &Pose) -> Option<Rc<Geometry>> {
        let morph = part.morph.as_ref();
        let morph = morph.filter(|it| pose.weights[it.weights.clone()] != model.rest.weights[it.weights.clone()])?;
        // Each blend also costs a pair of buffers, however small it is.
        self.queue.morphed += morph.cost(&pose.weights).max(1000);
        self.queue.is_overfull |= self.queue.morphed > MORPHED;
        (self.queue.morphed <= MORPHED).then(|| Rc::new(morph.blend(&pose.weights)))
    }

    /// Adds the joints of a part, and returns its bounds in that pose.
    fn skin(&mut self, model: &Model, geometry: &Geometry, skin: usize, nodes: &[Affine3A]) -> Bounds {
        let joints = model.skins[skin].iter().zip(&geometry.joint_bounds);
        let bounds = joints.filter_map(|(joint, bounds)| {
            let transform = nodes[joint.node] * joint.inverse_bind;
            let rows = glam::Mat4::from(transform).transpose();
            self.queue.joints.push([rows.x_axis, rows.y_axis, rows.z_axis]);
            bounds.map(|bounds| bounds.transformed(&transform))
        });
        bounds.reduce(Bounds::union).unwrap_or_default()
    }

    /// Returns whether the piece or its shadow is drawn.
    #[inline]
    fn offer(&mut self, piece: &Piece, material: &Material, part: Option<&ModelMaterial>, recent: &mut Recent) -> bool {
        let in_view = self.eye.sees(piece.bounds);
        if !in_view && !self.has_shadows && material.shader.is_none() {
            return false;
        }
        let materials = (std::ptr::from_ref(material), part.map_or(std::ptr::null(), std::ptr::from_ref));
        if recent.materials != materials {
            *recent = Recent { materials, style: self.styles.of(material, part, &mut self.context) };
        }
        self.add(piece, &recent.style, in_view || recent.style.moves_vertices)
    }

    #[inline]
    fn add(&mut self, piece: &Piece, style: &Style, in_view: bool) -> bool {
        let is_solid = piece.color.alpha() >= 1.0;
        let casts = self.has_shadows && style.casts_shadow && is_solid && piece.bounds.centre.is_finite();
        if !(in_view || casts) || !self.queue.has_room() {
            return false;
        }
        let radius = self.eye.radius_on_screen(piece.bounds);
        let (mut axes, mut features) = (piece.transform.matrix3, style.features);
        let (mut geometry, primitive) = match piece.shape {
            Shape::Part(geometry) => (geometry, None),
            Shape::Primitive(primitive) => {
                let detail = if style.moves_vertices { Detail::Pliable } else { Detail::of(radius) };
                (self.primitives.get(primitive, detail), Some(primitive))
            }
        };

        features |= feature::when(!is_solid, feature::BLENDED)
            | feature::when(piece.first_joint.is_some(), feature::SKINNED)
            | feature::when(primitive.is_some_and(primitives::is_flat), feature::TWO_SIDED);
        let is_mirrored = (axes.determinant() < 0.0) != piece.has_mirrored_skin;
        let mut instance = Instance {
            transform: piece.transform.to_cols_array(),
            color: (Vec4::from(style.instance.color) * linear(piece.color)).into(),
            first_joint: piece.first_joint.unwrap_or(0),
            ..style.instance
        };
        if !is_solid {
            // The shape of a cut-out must not shrink as it fades.
            instance.finish[2] = (f32::from(instance.finish[2]) * piece.color.alpha()) as u8;
        }
        if casts {
            self.add_shadow(
                piece,
                style,
                geometry,
                features | feature::when(is_mirrored, feature::MIRRORED),
                &instance,
            );
        }
        if !in_view {
            return true;
        }
        let (is_unlit, is_small) = (features & feature::UNLIT != 0, radius < SMALL);
        let is_even = if is_unlit { is_small || !self.has_fog } else { is_small && !self.has_shadows };
        features |= feature::when(style.is_plain && is_even && piece.first_joint.is_none(), feature::VERTEX_LIT);
        if primitive == Some(Primitive::Cube)
            && style.is_plain
            && features & (feature::BLENDED | feature::TWO_SIDED) == 0
            && self.turn_corner(&mut axes, piece.transform.translation)
        {
            let is_faceted = self.has_facets && features & feature::VERTEX_LIT != 0;
            geometry = if is_faceted { self.primitives.faceted_cube_corner() } else { self.primitives.cube_corner() };
            instance.transform[..9].copy_from_slice(&axes.to_cols_array());
            features |= feature::UNCULLED | feature::when(is_faceted, feature::FACETED);
        } else {
            features |= feature::when(is_mirrored, feature::MIRRORED);
        }
        self.enqueue(piece, style, geometry, features, &instance);
        true
    }

    #[inline]
    fn add_shadow(
        &mut self,
        piece: &Piece,
        style: &Style,
        geometry: &Rc<Geometry>,
        features: u32,
        instance: &Instance,
    ) {
        let is_bare = style.is_plain
            || features & feature::CUTOUT == 0 && self.styles.looks[style.look as usize].shader.is_none();
        let (look, features) = if is_bare { (0, features & feature::OF_SHAPE) } else { (style.look, features) };
        let state = State { look, features: features | feature::DEPTH_ONLY, order: 0 };
        self.queue.add_caster(geometry, state, instance, piece.bounds, style.moves_vertices);
    }

    /// Puts a piece that is in view among the solid or the sorted ones.
    #[inline]
    fn enqueue(&mut self, piece: &Piece, style: &Style, geometry: &Rc<Geometry>, features: u32, instance: &Instance) {
        let (depth, orthographic) = (self.eye.depth(piece.bounds.centre), self.eye.is_orthographic);
        let reach = || piece.bounds.reach(self.eye.forward);
        if self.has_shadows {
            self.queue.depths.add(depth, reach(), self.eye);
        }
        // Sprites overlap in one plane, so they keep their order even if they are solid.
        if features & feature::BLENDED != 0 || orthographic && matches!(piece.shape, Shape::Primitive(Primitive::Quad))
        {
            // What splashes or hovers over a sheet of water must come after all of it.
            let depth = if matches!(piece.shape, Shape::Primitive(Primitive::Plane)) { depth + reach() } else { depth };
            self.queue.add_sorted(geometry, State { look: style.look, features, order: style.order }, instance, depth);
        } else {
            let order = if orthographic { style.order } else { 0 };
            self.queue.add_solid(geometry, State { look: style.look, features, order }, instance);
        }
    }

    /// Mirrors a cube so that its +x, +y and +z faces are the ones towards the camera. Fails from inside it.
    #[inline]
    fn turn_corner(&self, axes: &mut Mat3A, centre: Vec3A) -> bool {
        let (Mat3A { x_axis: x, y_axis: y, z_axis: z }, towards) = (*axes, self.eye.towards(centre));
        let volume = x.dot(y.cross(z));
        let local = Vec3A::new(y.cross(z).dot(towards), z.cross(x).dot(towards), x.cross(y).dot(towards)) / volume;
        let signs = Vec3A::ONE.copysign(local);
        *axes = Mat3A::from_cols(x * signs.x, y * signs.y, z * signs.z);
        local.is_finite() && (self.eye.is_orthographic || local.abs().max_element() > 0.5)
    }

    fn particles(&mut self, particles: &[Particle]) {
        let (eye, quad) = (self.eye, self.primitives.get(Primitive::Quad, Detail::Low));
        for alike in particles.chunk_by(|a, b| (a.additive, a.order, &a.texture) == (b.additive, b.order, &b.texture)) {
            let style = self.styles.of_particle(&alike[0], &mut self.context);
            let state = State { look: style.look, features: style.features, order: alike[0].order };
            for particle in alike {
                let centre = particle.position.into();
                if eye.sees(Bounds { centre, half: Vec3A::splat(particle.size * 0.71) }) && self.queue.has_room() {
                    let matrix3 = Mat3A::from_cols(eye.right, eye.up, -eye.forward) * particle.size;
                    let transform = Affine3A { matrix3, translation: centre }.to_cols_array();
                    let instance = Instance { transform, color: linear(particle.color).into(), ..style.instance };
                    self.queue.add_sorted(quad, state, &instance, eye.depth(centre));
                }
            }
        }
    }
}
