//! Walks a frame and fills the `DrawQueue`. It poses models, culls what cannot be seen, and picks the cheapest way to
//! draw each mesh. Nothing here touches the GPU.

use std::rc::Rc;

use glam::{Affine3A, Mat3A, Mat4, Vec3A};

use super::camera::RenderCamera;
use super::features::Features;
use super::instance::{Instance, to_linear};
use super::materials::{MaterialContext, MaterialId, MaterialTable, ResolvedMaterial};
use super::mesh_draw::{MeshDraw, MeshSource, PlacedMesh};
use super::primitives::{Detail, Primitives};
use super::queue::{DrawQueue, DrawState};
use crate::assets::{Bounds, ClipAt, Geometry, Model, ModelMaterial, Part, Pose, Poser};
use crate::frame::{ClipTime, Draw, Frame, Material, Mesh, Particle, Primitive};

/// Below this radius on the screen, in pixels, lighting each vertex looks the same as lighting each pixel.
const VERTEX_LIT_RADIUS: f32 = 10.0;
/// The most joints in one frame.
const MAX_JOINTS: usize = 1 << 20;
/// The most vertices that one frame blends for morph targets. Past that, meshes keep their rest shape.
const MAX_MORPHED_VERTICES: usize = 2_000_000;
/// Each morphed mesh counts as at least this many vertices, as even the smallest needs its own GPU buffers.
const MIN_MORPH_COST: usize = 1000;
/// The distance from a particle's centre to its corner, as a multiple of its width.
const PARTICLE_HALF_DIAGONAL: f32 = 0.71;

/// Borrows, for one frame, all that filling the queue needs.
pub(super) struct Collector<'a> {
    pub camera: &'a RenderCamera,
    pub context: MaterialContext<'a>,
    pub primitives: &'a Primitives,
    pub materials: &'a mut MaterialTable,
    pub queue: &'a mut DrawQueue,
    /// Whether the frame has a sun that casts shadows.
    pub has_shadows: bool,
    pub has_fog: bool,
    /// Whether the device can draw with `Features::FLAT_SHADED`.
    pub supports_flat_shading: bool,
}

/// The material that was resolved last. Consecutive draws usually have the same material, so this saves most of the
/// work.
#[derive(Default)]
struct LastMaterial {
    /// The addresses of the two materials that it was resolved from. They are only compared, and are null at first.
    entity_material: *const Material,
    model_material: *const ModelMaterial,
    resolved: ResolvedMaterial,
}

impl Collector<'_> {
    /// Queues every mesh and particle of the frame that is in view, and every mesh that casts a shadow.
    pub fn collect(&mut self, frame: &Frame) {
        let default_material = Material::default();
        let mut poser = Poser::default();
        let mut last = LastMaterial::default();

        for draw in frame.draws.iter().filter(|draw| draw.color.alpha() > 0.0) {
            let material = draw.material.as_deref().unwrap_or(&default_material);
            match &draw.mesh {
                Mesh::Primitive(primitive) => self.add_primitive(draw, *primitive, material, &mut last),
                Mesh::Model(path) => {
                    if let Some(model) = self.context.problems.ok_or_report(self.context.assets.model(path)) {
                        let pose = current_pose(draw, &model, &mut poser);
                        self.add_model(draw, &model, pose, material, &mut last);
                    }
                }
            }
        }
        self.add_particles(&frame.particles);
    }

    #[inline]
    fn add_primitive(&mut self, draw: &Draw, primitive: Primitive, material: &Material, last: &mut LastMaterial) {
        let mesh = PlacedMesh {
            source: MeshSource::Primitive(primitive),
            transform: draw.transform,
            bounds: primitive.bounds().transformed(&draw.transform),
            color: draw.color,
            first_joint: None,
            has_mirrored_skin: false,
        };
        let model_material = None;
        self.cull_and_add(&mesh, material, model_material, last);
    }

    fn add_model(&mut self, draw: &Draw, model: &Model, pose: &Pose, material: &Material, last: &mut LastMaterial) {
        for warning in &model.warnings {
            self.context.problems.report(warning);
        }

        for part in &model.parts {
            let morphed = self.morphed_geometry(model, part, pose);
            let geometry = morphed.as_ref().unwrap_or(&part.geometry);
            let node_transform = pose.nodes[part.node];
            let first_joint = self.queue.joints.len();

            let is_skinned = part.skin.is_some();
            if is_skinned && first_joint >= MAX_JOINTS {
                self.queue.has_overflowed = true;
                return;
            }

            // A skinned part is placed by its joints, and any other by its node.
            let (transform, local_bounds) = match part.skin {
                Some(skin) => (draw.transform, self.add_joints(model, skin, geometry, pose)),
                None => (draw.transform * node_transform, geometry.bounds),
            };

            let mesh = PlacedMesh {
                source: MeshSource::ModelPart(geometry),
                transform,
                bounds: local_bounds.transformed(&transform),
                color: draw.color,
                first_joint: is_skinned.then_some(first_joint as u32),
                has_mirrored_skin: is_skinned && node_transform.matrix3.determinant() < 0.0,
            };
            let was_queued = self.cull_and_add(&mesh, material, Some(&part.material), last);
            if !was_queued {
                // The joints had to be added to find the bounds, but nothing will read them.
                self.queue.joints.truncate(first_joint);
            }
        }
    }

    /// Blends a part's morph targets for a pose. Returns `None` if the part keeps its rest shape.
    fn morphed_geometry(&mut self, model: &Model, part: &Part, pose: &Pose) -> Option<Rc<Geometry>> {
        let morph = part.morph.as_ref()?;
        if pose.weights[morph.weights.clone()] == model.rest_pose.weights[morph.weights.clone()] {
            return None;
        }

        self.queue.morphed_vertices += morph.cost(&pose.weights).max(MIN_MORPH_COST);
        if self.queue.morphed_vertices > MAX_MORPHED_VERTICES {
            self.queue.has_overflowed = true;
            return None;
        }
        Some(Rc::new(morph.blend(&pose.weights)))
    }

    /// Queues the joints that move a geometry, and returns its bounds in this pose, in the model's space.
    fn add_joints(&mut self, model: &Model, skin: usize, geometry: &Geometry, pose: &Pose) -> Bounds {
        let mut all_bounds: Option<Bounds> = None;
        for (joint, joint_bounds) in model.skins[skin].iter().zip(&geometry.joint_bounds) {
            let transform = pose.nodes[joint.node] * joint.inverse_bind;
            let rows = Mat4::from(transform).transpose();
            self.queue.joints.push([rows.x_axis, rows.y_axis, rows.z_axis]);

            let Some(joint_bounds) = joint_bounds else { continue };
            let moved = joint_bounds.transformed(&transform);
            all_bounds = Some(match all_bounds {
                Some(so_far) => so_far.union(moved),
                None => moved,
            });
        }
        all_bounds.unwrap_or_default()
    }

    /// Queues a mesh if it is in view, and its shadow if it casts one. Returns whether either was queued.
    #[inline]
    fn cull_and_add(
        &mut self,
        mesh: &PlacedMesh,
        material: &Material,
        model_material: Option<&ModelMaterial>,
        last: &mut LastMaterial,
    ) -> bool {
        // A mesh outside the view matters only if it casts a shadow into it, or a shader moves it there.
        let bounds_in_view = self.camera.sees(mesh.bounds);
        if !bounds_in_view && !self.has_shadows && material.shader.is_none() {
            return false;
        }

        let material = self.resolve_material(material, model_material, last);
        let is_visible = bounds_in_view || material.moves_vertices;
        let casts_shadow =
            self.has_shadows && material.casts_shadow && mesh.has_opaque_color() && mesh.bounds.centre.is_finite();
        if !is_visible && !casts_shadow {
            return false;
        }
        if !self.queue.check_room() {
            return false;
        }

        let screen_radius = self.camera.screen_radius(mesh.bounds);
        let mut draw = MeshDraw::new(mesh, material, screen_radius, self.primitives);
        if casts_shadow {
            self.add_shadow(mesh, material, &draw);
        }
        if is_visible {
            if self.can_light_vertices(material, draw.features, screen_radius) {
                draw.features |= Features::VERTEX_LIT;
            }
            // A half cube is mirrored to face the camera. That would flip a texture, so the material must be plain.
            if mesh.primitive() == Some(Primitive::Cube) && material.is_plain {
                draw.try_half_cube(&mesh.transform, self.camera, self.primitives, self.supports_flat_shading);
            }
            self.add_to_picture(mesh, material, &draw);
        }
        true
    }

    /// Resolves a material, unless it is the same as the last.
    #[inline]
    fn resolve_material<'last>(
        &mut self,
        material: &Material,
        model_material: Option<&ModelMaterial>,
        last: &'last mut LastMaterial,
    ) -> &'last ResolvedMaterial {
        let entity_address = std::ptr::from_ref(material);
        let model_address = model_material.map_or(std::ptr::null(), std::ptr::from_ref);
        if last.entity_material != entity_address || last.model_material != model_address {
            last.entity_material = entity_address;
            last.model_material = model_address;
            last.resolved = self.materials.resolve(material, model_material, &mut self.context);
        }
        &last.resolved
    }

    /// Returns whether shading only the vertices of a mesh would look the same as shading each pixel.
    #[inline]
    fn can_light_vertices(&self, material: &ResolvedMaterial, features: Features, screen_radius: f32) -> bool {
        if !material.is_plain || features.has(Features::SKINNED) {
            return false;
        }
        let is_small = screen_radius < VERTEX_LIT_RADIUS;
        if features.has(Features::UNLIT) {
            // Only fog varies across an unlit surface.
            is_small || !self.has_fog
        } else {
            // The vertex stage does not sample the shadow maps.
            is_small && !self.has_shadows
        }
    }

    /// Queues a mesh for the shadow maps.
    #[inline]
    fn add_shadow(&mut self, mesh: &PlacedMesh, material: &ResolvedMaterial, draw: &MeshDraw) {
        let mut state = DrawState { material: material.id, features: draw.features, order: 0 };

        // Only a cutout or a shader changes the outline of a shadow. Any other mesh casts its shadow with the plain
        // material, so that more casters share a draw call.
        let has_plain_outline = material.is_plain
            || (!draw.features.has(Features::CUTOUT) && self.materials.shared(material.id).shader.is_none());
        if has_plain_outline {
            state.material = MaterialId::PLAIN;
            state.features = draw.features & Features::SILHOUETTE;
        }

        state.features |= Features::DEPTH_ONLY;
        self.queue.add_shadow_caster(draw.geometry, state, &draw.instance, mesh.bounds, material.moves_vertices);
    }

    /// Queues a mesh that is in view, among the opaque or the sorted instances.
    #[inline]
    fn add_to_picture(&mut self, mesh: &PlacedMesh, material: &ResolvedMaterial, draw: &MeshDraw) {
        let camera = self.camera;
        let mut depth = camera.depth(mesh.bounds.centre);
        if self.has_shadows {
            self.queue.visible_depths.add(depth, mesh.bounds.extent_along(camera.forward), camera);
        }

        let mut state = DrawState { material: material.id, features: draw.features, order: material.order };
        // Sprites overlap in one plane, so they are sorted even if they are opaque.
        let is_sprite = camera.is_orthographic && mesh.primitive() == Some(Primitive::Quad);
        if draw.features.has(Features::BLENDED) || is_sprite {
            // A plane sorts by its far edge, so that things above it, such as splashes on water, are drawn after it.
            if mesh.primitive() == Some(Primitive::Plane) {
                depth += mesh.bounds.extent_along(camera.forward);
            }
            self.queue.add_sorted(draw.geometry, state, &draw.instance, depth);
        } else {
            // In perspective, `order` has no effect on opaque meshes, and must not split their batches.
            if !camera.is_orthographic {
                state.order = 0;
            }
            self.queue.add_opaque(draw.geometry, state, &draw.instance);
        }
    }

    /// Queues the particles that are in view, as quads that face the camera.
    fn add_particles(&mut self, particles: &[Particle]) {
        let camera = self.camera;
        let quad = self.primitives.get(Primitive::Quad, Detail::Low);
        let facing_camera = Mat3A::from_cols(camera.right, camera.up, -camera.forward);

        for run in particles.chunk_by(have_same_material) {
            let material = self.materials.resolve_particle(&run[0], &mut self.context);
            let state = DrawState { material: material.id, features: material.features, order: run[0].order };
            for particle in run {
                let centre = particle.position.into();
                let bounds = Bounds { centre, half_size: Vec3A::splat(particle.size * PARTICLE_HALF_DIAGONAL) };
                if !camera.sees(bounds) || !self.queue.check_room() {
                    continue;
                }
                let transform = Affine3A { matrix3: facing_camera * particle.size, translation: centre };
                let instance = Instance {
                    transform: transform.to_cols_array(),
                    color: to_linear(particle.color).into(),
                    ..material.instance
                };
                self.queue.add_sorted(quad, state, &instance, camera.depth(centre));
            }
        }
    }
}

/// Returns the pose that a draw's animation gives its model, or the rest pose if it has no animation.
fn current_pose<'a>(draw: &Draw, model: &'a Model, poser: &'a mut Poser) -> &'a Pose {
    let Some(animation) = &draw.animation else { return &model.rest_pose };
    let fading = animation.fading.as_ref().map(|(clip, weight)| (clip_at(clip), *weight));
    poser.pose(model, clip_at(&animation.playing), fading)
}

fn clip_at(clip_time: &ClipTime) -> ClipAt<'_> {
    ClipAt { name: &clip_time.clip, time: clip_time.time }
}

fn have_same_material(a: &Particle, b: &Particle) -> bool {
    a.additive == b.additive && a.order == b.order && a.texture == b.texture
}
