//! Makes a move or a velocity slide along surfaces.
//!
//! A *plane* is a surface that the moving solid is pressed against. *Clipping* a vector removes the part of it that
//! points into the planes: a fall onto a ramp becomes a slide down it.

use glam::Vec3A;
use smallvec::SmallVec;

use super::proxy::ProxyId;

/// The most surfaces that one move may hit. What is left of the move after that is dropped.
pub const MAX_IMPACTS: usize = 12;

/// A velocity with no more than this fraction of its length along a normal counts as parallel to the surface.
pub const PARALLEL_FRACTION: f32 = 1e-4;

/// Clipping treats this fraction of a vector's length as rounding error.
const CLIP_TOLERANCE: f32 = 1e-5;

/// The surface of a static solid where a mover is pressed against it.
#[derive(Clone, Copy)]
pub struct Plane {
    pub solid: ProxyId,
    /// The unit normal in world space, pointing out of the solid.
    pub normal: Vec3A,
}

/// The planes of one move: one for each impact, and the ground.
pub type Planes = SmallVec<[Plane; MAX_IMPACTS + 1]>;

/// The planes of a move that is pressed against nothing.
pub const NO_PLANES: &[Plane] = &[];

/// Returns the nearest vector to `vector` that points into none of the planes.
///
/// The answer is one of four things: the vector itself, its projection onto one plane, its projection onto the crease
/// where two planes meet, or zero in a corner. The longer a projection is, the nearer it is to the vector.
pub fn clip_to_planes(vector: Vec3A, planes: &[Plane]) -> Vec3A {
    if planes.iter().all(|plane| vector.dot(plane.normal) >= 0.0) {
        return vector;
    }

    let tolerance = CLIP_TOLERANCE * vector.length();
    let along_planes = planes.iter().map(|plane| vector.reject_from_normalized(plane.normal));
    let along_creases = creases(planes).map(|crease| vector.project_onto_normalized(crease));
    let avoids_all_planes = |projection: &Vec3A| planes.iter().all(|plane| projection.dot(plane.normal) >= -tolerance);
    let longest_allowed = along_planes
        .chain(along_creases)
        .filter(avoids_all_planes)
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));

    match longest_allowed {
        Some(projection) if projection.length() > tolerance => projection,
        _ => Vec3A::ZERO,
    }
}

/// Returns the unit direction of the line where each pair of planes meets. Parallel planes have none.
fn creases(planes: &[Plane]) -> impl Iterator<Item = Vec3A> {
    planes.iter().enumerate().flat_map(|(index, plane)| {
        let earlier_planes = &planes[..index];
        earlier_planes.iter().filter_map(|earlier| plane.normal.cross(earlier.normal).try_normalize())
    })
}
