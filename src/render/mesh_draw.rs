//! Decides how one mesh is drawn: with which geometry, which pipeline features and which instance data. `collect`
//! calls this for each mesh that survives culling.

use std::rc::Rc;

use glam::{Affine3A, Mat3A, Vec3A, Vec4};

use super::camera::RenderCamera;
use super::features::Features;
use super::instance::{Instance, to_linear};
use super::materials::ResolvedMaterial;
use super::primitives::{self, Detail, Primitives};
use crate::assets::{Bounds, Geometry};
use crate::base::Color;
use crate::frame::Primitive;

/// A primitive, or one part of a model, at its place in the world.
pub(super) struct PlacedMesh<'a> {
    pub source: MeshSource<'a>,
    pub transform: Affine3A,
    /// In the world.
    pub bounds: Bounds,
    /// The entity's colour, which multiplies the material's.
    pub color: Color,
    /// For a skinned mesh, where its joints start in `DrawQueue::joints`.
    pub first_joint: Option<u32>,
    /// Whether its skin turns it inside out, as under a mirrored node.
    pub has_mirrored_skin: bool,
}

/// Where a mesh's triangles come from.
#[derive(Clone, Copy)]
pub(super) enum MeshSource<'a> {
    Primitive(Primitive),
    ModelPart(&'a Rc<Geometry>),
}

impl PlacedMesh<'_> {
    /// Returns which primitive it is, or `None` for a part of a model.
    #[inline]
    pub fn primitive(&self) -> Option<Primitive> {
        match self.source {
            MeshSource::Primitive(primitive) => Some(primitive),
            MeshSource::ModelPart(_) => None,
        }
    }

    /// Returns whether the entity's colour is fully opaque.
    #[inline]
    pub fn has_opaque_color(&self) -> bool {
        self.color.alpha() >= 1.0
    }
}

/// How a mesh is to be drawn.
pub(super) struct MeshDraw<'a> {
    pub geometry: &'a Rc<Geometry>,
    pub features: Features,
    pub instance: Instance,
}

impl<'a> MeshDraw<'a> {
    /// Combines a mesh with its material. `screen_radius`, in pixels, chooses a primitive's level of detail.
    #[inline]
    pub fn new(
        mesh: &PlacedMesh<'a>,
        material: &ResolvedMaterial,
        screen_radius: f32,
        primitives: &'a Primitives,
    ) -> Self {
        let geometry = match mesh.source {
            MeshSource::ModelPart(geometry) => geometry,
            MeshSource::Primitive(primitive) => {
                let detail =
                    if material.moves_vertices { Detail::Subdivided } else { Detail::for_screen_radius(screen_radius) };
                primitives.get(primitive, detail)
            }
        };

        let has_mirrored_transform = mesh.transform.matrix3.determinant() < 0.0;
        let mut features = material.features;
        features.insert_if(!mesh.has_opaque_color(), Features::BLENDED);
        features.insert_if(mesh.first_joint.is_some(), Features::SKINNED);
        features.insert_if(mesh.primitive().is_some_and(primitives::is_flat), Features::TWO_SIDED);
        // Two mirrorings cancel out.
        features.insert_if(has_mirrored_transform != mesh.has_mirrored_skin, Features::MIRRORED);

        let mut instance = Instance {
            transform: mesh.transform.to_cols_array(),
            color: (Vec4::from(material.instance.color) * to_linear(mesh.color)).into(),
            first_joint: mesh.first_joint.unwrap_or(0),
            ..material.instance
        };
        if !mesh.has_opaque_color() {
            // The entity's alpha multiplies each pixel's. Scale the cutoff too, so that a fading cutout keeps its
            // shape.
            let cutoff = &mut instance.factors.alpha_cutoff;
            *cutoff = (f32::from(*cutoff) * mesh.color.alpha()) as u8;
        }
        Self { geometry, features, instance }
    }

    /// Replaces a cube with a *half cube*: only the three faces that point towards the camera, which halves its
    /// triangles. It does nothing if the other faces can be seen too.
    #[inline]
    pub fn try_half_cube(
        &mut self,
        transform: &Affine3A,
        camera: &RenderCamera,
        primitives: &'a Primitives,
        supports_flat_shading: bool,
    ) {
        if self.features.has_any(Features::BLENDED | Features::TWO_SIDED) {
            return;
        }
        let Some(axes) = axes_towards_camera(transform, camera) else { return };
        // The first nine numbers are the axes. The translation stays.
        self.instance.transform[..9].copy_from_slice(&axes.to_cols_array());

        // The faces may now wind either way. With no culling, all half cubes share a pipeline.
        self.features.remove(Features::MIRRORED);
        self.features |= Features::UNCULLED;
        if supports_flat_shading && self.features.has(Features::VERTEX_LIT) {
            self.features |= Features::FLAT_SHADED;
            self.geometry = primitives.flat_shaded_half_cube();
        } else {
            self.geometry = primitives.half_cube();
        }
    }
}

/// Returns a cube's axes, each flipped if need be so that the +x, +y and +z faces are those towards the camera.
/// Returns `None` if the camera is inside the cube, or the cube has no volume.
#[inline]
fn axes_towards_camera(transform: &Affine3A, camera: &RenderCamera) -> Option<Mat3A> {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
    let to_camera = camera.vector_to_camera(transform.translation);

    // Find that vector in the cube's own space, by Cramer's rule.
    let volume = x.dot(y.cross(z));
    let local = Vec3A::new(y.cross(z).dot(to_camera), z.cross(x).dot(to_camera), x.cross(y).dot(to_camera)) / volume;
    let is_outside = camera.is_orthographic || local.abs().max_element() > 0.5;
    if !local.is_finite() || !is_outside {
        return None;
    }

    let signs = Vec3A::ONE.copysign(local);
    Some(Mat3A::from_cols(x * signs.x, y * signs.y, z * signs.z))
}
