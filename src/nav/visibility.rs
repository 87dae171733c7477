//! The visibility graph that `search.rs` runs on. An *outline* is the polygon around an obstacle that the walker's
//! centre must stay out of. The graph's nodes are the corners of outlines, and its edges are the clear lines between
//! them.
//!
//! It is the *reduced* graph: a shortest path is taut like a string, so only lines that are tangent to the outlines at
//! both ends are edges. A corner's edges are found when a search first reaches it, and then cached.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use glam::DVec2;

use super::horizon::Horizon;
use super::map::{Map, Obstacle};
use super::outline::{Outline, Side};
use super::rect::Rect;
use crate::base::{Bounded, impl_state_by_eq};
use crate::physics::ProxyId;

/// Obstacles are looked for in ever wider rings. This is the first ring's radius, in multiples of the walker's radius.
const FIRST_RING_RADII: f64 = 4.0;
/// For the size of that ring, a walker's radius counts as at least this many metres.
const MIN_RADIUS_FOR_RING: f64 = 0.5;

/// Names the corner where one side of a solid's outline starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CornerId {
    solid: ProxyId,
    side: u32,
}

impl_state_by_eq!(CornerId);

/// A corner that a path can go on to.
#[derive(Clone, Copy)]
pub struct Neighbour {
    pub corner: CornerId,
    pub point: DVec2,
}

/// All the corners that a path can go on to from one place.
pub type Neighbours = Rc<[Neighbour]>;

/// The shape of a corner: the side that ends there, and the side that starts there.
#[derive(Clone, Copy)]
pub struct Corner {
    incoming: Side,
    outgoing: Side,
    /// How far from a side's line a point may be and count as on it, in metres.
    tolerance: f64,
}

impl Corner {
    /// Returns the corner at which the side with this index starts.
    fn new(outline: &Outline, side: u32) -> Self {
        let side = side as usize;
        let previous = if side == 0 { outline.sides.len() - 1 } else { side - 1 };
        Self { incoming: outline.sides[previous], outgoing: outline.sides[side], tolerance: 2.0 * outline.tolerance }
    }

    pub fn point(&self) -> DVec2 {
        self.outgoing.start
    }

    /// Returns whether the line from `point` through the corner is tangent to the outline. That is so when the point
    /// is in front of one of the two sides and behind the other.
    pub fn is_tangent_from(&self, point: DVec2) -> bool {
        let to_incoming = self.incoming.distance_to(point);
        let to_outgoing = self.outgoing.distance_to(point);
        let is_behind_one = to_incoming.at_most(to_outgoing) <= self.tolerance;
        let is_in_front_of_one = to_incoming.at_least(to_outgoing) >= -self.tolerance;
        is_behind_one && is_in_front_of_one
    }

    /// Returns whether [`Self::is_tangent_from`] may be true for some point of a rectangle. A false answer is certain.
    fn may_be_tangent_from(&self, rect: &Rect) -> bool {
        let centre = rect.centre();
        let half_size = rect.half_size();
        let extent_across = |side: &Side| half_size.dot(side.normal.abs()) + self.tolerance;

        let sides = [self.incoming, self.outgoing];
        let reaches_behind_one = sides.iter().any(|side| side.distance_to(centre) <= extent_across(side));
        let reaches_in_front_of_one = sides.iter().any(|side| side.distance_to(centre) >= -extent_across(side));
        reaches_behind_one && reaches_in_front_of_one
    }
}

/// A place from which neighbours are looked for.
struct Viewpoint {
    eye: DVec2,
    /// The corner at `eye`, to which every line must be tangent. The start of a path has none.
    corner: Option<Corner>,
    /// What the obstacles found so far hide.
    horizon: Horizon,
}

impl Viewpoint {
    /// Returns whether a neighbour may lie in a rectangle. A false answer is certain.
    fn may_see(&self, rect: &Rect) -> bool {
        if let Some(corner) = &self.corner
            && !corner.may_be_tangent_from(rect)
        {
            return false;
        }
        !self.horizon.hides_rect(rect)
    }

    /// Returns whether the line to another corner is tangent at both ends.
    fn is_taut_to(&self, other: &Corner) -> bool {
        if !other.is_tangent_from(self.eye) {
            return false;
        }
        match &self.corner {
            Some(own) => own.is_tangent_from(other.point()) && other.point() != self.eye,
            None => true,
        }
    }
}

/// An obstacle that was found around a viewpoint.
struct FoundObstacle {
    /// The distance from the eye to the obstacle's bounding rectangle.
    distance: f64,
    solid: ProxyId,
    obstacle: Rc<Obstacle>,
}

/// The distances from the eye that are more than `inner` and at most `outer`, in metres.
#[derive(Clone, Copy)]
struct Ring {
    inner: f64,
    outer: f64,
}

impl Map<'_> {
    pub fn corner(&self, id: CornerId) -> Corner {
        Corner::new(&self.obstacle(id.solid).outline, id.side)
    }

    /// Returns the corners that a shortest path can go on to from a corner.
    pub fn neighbours_of_corner(&self, id: CornerId) -> Neighbours {
        if let Some(neighbours) = self.cache.neighbours_of(id) {
            return neighbours;
        }
        let corner = self.corner(id);
        let neighbours = self.find_neighbours(corner.point(), Some(corner));
        self.cache.store_neighbours(id, neighbours.clone());
        neighbours
    }

    /// Returns the corners that a shortest path can go to first from a free point. They are not cached.
    pub fn neighbours_of_point(&self, point: DVec2) -> Neighbours {
        self.find_neighbours(point, None)
    }

    fn find_neighbours(&self, eye: DVec2, corner: Option<Corner>) -> Neighbours {
        let mut viewpoint = Viewpoint { eye, corner, horizon: Horizon::new(eye) };
        let mut obstacles = self.find_unhidden_obstacles(&mut viewpoint);
        // The order of neighbours decides between paths of equal length, so it must not depend on the tree's shape.
        obstacles.sort_unstable_by_key(|found| self.colliders[found.solid].entity);

        let mut neighbours = Vec::new();
        for FoundObstacle { solid, obstacle, .. } in &obstacles {
            self.add_work(obstacle.outline.sides.len());
            for &side in self.usable_corners(obstacle) {
                let other = Corner::new(&obstacle.outline, side);
                let point = other.point();
                if viewpoint.is_taut_to(&other)
                    && !viewpoint.horizon.hides_point(point)
                    && self.is_line_clear(eye, point)
                {
                    neighbours.push(Neighbour { corner: CornerId { solid: *solid, side }, point });
                }
            }
        }
        neighbours.into()
    }

    /// Returns the obstacles that may be in view, and adds them to the viewpoint's horizon.
    ///
    /// It looks in ever wider rings, so that near walls hide far ones before the search of the tree reaches those.
    fn find_unhidden_obstacles(&self, viewpoint: &mut Viewpoint) -> Vec<FoundObstacle> {
        let mut unhidden = Vec::new();
        let mut in_ring = Vec::new();
        // A ring leaves out its inner edge, so the first starts below zero to include obstacles at a distance of zero.
        let mut ring = Ring { inner: -1.0, outer: FIRST_RING_RADII * self.walker.radius.at_least(MIN_RADIUS_FOR_RING) };

        while ring.outer.is_finite() && !self.is_over_budget() {
            let nearest_beyond = self.gather_ring(viewpoint, ring, &mut in_ring);

            in_ring.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.solid.cmp(&b.solid)));
            for found in in_ring.drain(..) {
                let outline = &found.obstacle.outline;
                if !viewpoint.horizon.hides_rect(&outline.bounds) {
                    self.add_work(viewpoint.horizon.add_occluder(outline));
                    unhidden.push(found);
                }
            }

            // The radius at least doubles, and skips any empty space. It becomes infinite when nothing is left.
            ring = Ring { inner: ring.outer, outer: nearest_beyond.at_least(2.0 * ring.outer) };
        }
        unhidden
    }

    /// Appends the obstacles in a ring that may be in view to `found`. Returns the distance to the nearest thing
    /// beyond the ring that may be in view, or infinity if there is none.
    fn gather_ring(&self, viewpoint: &Viewpoint, ring: Ring, found: &mut Vec<FoundObstacle>) -> f64 {
        let nearest_beyond = Cell::new(f64::INFINITY);
        let note_if_beyond = |distance: f64| {
            if distance > ring.outer {
                nearest_beyond.set(nearest_beyond.get().at_most(distance));
            }
        };

        self.visit_obstacles(
            |rect| {
                if !viewpoint.may_see(rect) {
                    return false;
                }
                let distance = rect.distance_to(viewpoint.eye);
                note_if_beyond(distance);
                distance <= ring.outer
            },
            |solid, obstacle| {
                let distance = obstacle.outline.bounds.distance_to(viewpoint.eye);
                note_if_beyond(distance);
                if ring.inner < distance && distance <= ring.outer {
                    found.push(FoundObstacle { distance, solid, obstacle: obstacle.clone() });
                }
                ControlFlow::Continue(())
            },
        );
        nearest_beyond.get()
    }

    /// Returns the indices of an obstacle's sides that start at a corner where a path can bend.
    fn usable_corners<'o>(&self, obstacle: &'o Obstacle) -> &'o [u32] {
        obstacle.usable_corners.get_or_init(|| {
            let sides = 0..obstacle.outline.sides.len() as u32;
            sides.filter(|&side| self.is_corner_usable(&obstacle.outline, side)).collect()
        })
    }

    /// Returns whether a path can bend at a corner. The corner must be outside every obstacle, and so must the points a
    /// short step along each of its sides. That rules out the corners at the seams of a wall, where a side runs
    /// straight into the next obstacle.
    fn is_corner_usable(&self, outline: &Outline, side: u32) -> bool {
        let corner = Corner::new(outline, side);
        let point = corner.point();
        let step = (4.0 * outline.tolerance).at_most(self.walker.radius);
        let backward = -corner.incoming.normal.perp();
        let forward = corner.outgoing.normal.perp();
        self.is_free(point) && self.is_free(point + backward * step) && self.is_free(point + forward * step)
    }
}
