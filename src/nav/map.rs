//! The obstacles for one walker, which is whatever will follow the path. This file finds them through physics' search
//! tree, and tests points and lines against them.
//!
//! Nothing is computed until a search needs it. `visibility`, `search` and `nearest_free` add more methods to [`Map`].

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::rect::Rect;
use super::visibility::{CornerId, Neighbours};
use super::walker::Walker;
use crate::base::{State, limits};
use crate::physics::{Colliders, Layer, ProxyId};

// Work is counted in units of one test of a bounding box.
const WORK_PER_LOOKUP: usize = 2;
const WORK_PER_NEW_SIDE: usize = 10;

// These are rough sizes of the entries of a cache, without the lists that they own.
const BYTES_PER_OBSTACLE: usize = 128;
const BYTES_PER_CORNER: usize = 64;

/// A solid that is in the walker's way.
#[derive(Clone)]
pub struct Obstacle {
    pub outline: Rc<Outline>,
    /// The indices of the sides that start at a corner where a path can bend. `visibility` fills it in on first use.
    pub usable_corners: OnceCell<Vec<u32>>,
}

/// What has been computed about one set of obstacles. It is valid until any of them changes.
#[derive(Default)]
pub struct MapCache {
    obstacles: RefCell<FxHashMap<ProxyId, Rc<Obstacle>>>,
    /// The edges of the visibility graph, for the corners that searches have reached.
    neighbours: RefCell<FxHashMap<CornerId, Neighbours>>,
    bytes: Cell<usize>,
}

impl Clone for MapCache {
    /// Copies each obstacle too. A search fills in `usable_corners` and is charged for that work, so a shared obstacle
    /// would let play change a snapshot.
    fn clone(&self) -> Self {
        let Self { obstacles, neighbours, bytes } = self;
        let obstacles = obstacles.borrow();
        let copies = obstacles.iter().map(|(&id, obstacle)| (id, Rc::new(Obstacle::clone(obstacle))));
        Self { obstacles: RefCell::new(copies.collect()), neighbours: neighbours.clone(), bytes: bytes.clone() }
    }
}

impl State for MapCache {
    fn is_same(&self, other: &Self) -> bool {
        let Self { obstacles, neighbours, bytes } = self;
        let obstacles = obstacles.borrow();
        let other_obstacles = other.obstacles.borrow();
        let is_in_other = |(id, obstacle): (&ProxyId, &Rc<Obstacle>)| {
            let Obstacle { outline, usable_corners } = &**obstacle;
            let Some(found) = other_obstacles.get(id) else { return false };
            Rc::ptr_eq(outline, &found.outline) && *usable_corners == found.usable_corners
        };
        *bytes == other.bytes
            && obstacles.len() == other_obstacles.len()
            && obstacles.iter().all(is_in_other)
            && neighbours.borrow().is_same(&other.neighbours.borrow())
    }

    fn heap_bytes(&self) -> usize {
        self.bytes()
    }
}

impl MapCache {
    /// Returns roughly how much memory the cache takes.
    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    pub fn neighbours_of(&self, corner: CornerId) -> Option<Neighbours> {
        self.neighbours.borrow().get(&corner).cloned()
    }

    pub fn store_neighbours(&self, corner: CornerId, neighbours: Neighbours) {
        self.add_bytes(BYTES_PER_CORNER + size_of_val(&*neighbours));
        self.neighbours.borrow_mut().insert(corner, neighbours);
    }

    fn add_bytes(&self, bytes: usize) {
        self.bytes.set(self.bytes.get() + bytes);
    }
}

/// How a map treats the static solids that are known to move.
#[derive(Clone, Copy)]
pub enum MobileSolids<'a> {
    /// No moving solid is an obstacle, so the map's cache stays valid while they move.
    Ignored,
    /// Every moving solid is an obstacle, except those listed.
    AvoidedExcept(&'a [ProxyId]),
}

/// A view of the static solids as flat obstacles, for the length of one request for a path.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    pub colliders: &'a Colliders,
    pub walker: &'a Walker,
    pub mobile: MobileSolids<'a>,
    pub cache: &'a MapCache,
    /// The work that the request has done so far, on all its maps.
    pub work: &'a Cell<usize>,
}

impl Map<'_> {
    pub fn add_work(&self, work: usize) {
        self.work.set(self.work.get() + work);
    }

    /// Returns whether the request has done more work than it may. From then on every method gives up early, and its
    /// answers mean nothing.
    pub fn is_over_budget(&self) -> bool {
        self.work.get() > limits::PATH_TESTS
    }

    /// Calls `visit` on each obstacle, until that returns `Break`. `accepts` prunes the search: it is given the
    /// rectangle around an obstacle or a group of them, and returns false to skip those.
    pub fn visit_obstacles(
        &self,
        accepts: impl Fn(&Rect) -> bool,
        mut visit: impl FnMut(ProxyId, &Rc<Obstacle>) -> ControlFlow<()>,
    ) {
        self.colliders.tree(Layer::Static).search(
            |bounds| {
                self.add_work(1);
                self.walker.is_level_with(bounds) && accepts(&Rect::around(bounds, self.walker.radius))
            },
            |id| {
                if self.is_over_budget() {
                    return ControlFlow::Break(());
                }
                if !self.is_obstacle(id) {
                    return ControlFlow::Continue(());
                }
                visit(id, &self.obstacle(id))
            },
        );
    }

    /// Returns whether a static solid is an obstacle on this map.
    fn is_obstacle(&self, id: ProxyId) -> bool {
        let solid = &self.colliders[id];
        let is_on_map = match self.mobile {
            MobileSolids::Ignored => !solid.is_mobile,
            MobileSolids::AvoidedExcept(exempt) => !solid.is_mobile || !exempt.contains(&id),
        };
        is_on_map && self.walker.avoids(&solid.bounds, &solid.tags)
    }

    /// Returns the obstacle of a solid, from the cache if it is there.
    pub fn obstacle(&self, id: ProxyId) -> Rc<Obstacle> {
        self.add_work(WORK_PER_LOOKUP);
        let mut obstacles = self.cache.obstacles.borrow_mut();
        obstacles.entry(id).or_insert_with(|| self.build_obstacle(id)).clone()
    }

    fn build_obstacle(&self, id: ProxyId) -> Rc<Obstacle> {
        let outline = Outline::new(&self.colliders[id].volume, self.walker.radius);
        self.add_work(WORK_PER_NEW_SIDE * outline.sides.len());
        self.cache.add_bytes(BYTES_PER_OBSTACLE + size_of_val(outline.sides.as_slice()));
        Rc::new(Obstacle { outline: Rc::new(outline), usable_corners: OnceCell::new() })
    }

    /// Returns whether the walker can stand at a point.
    pub fn is_free(&self, point: DVec2) -> bool {
        self.is_line_clear(point, point)
    }

    /// Returns whether the walker can go straight from one point to another.
    pub fn is_line_clear(&self, from: DVec2, to: DVec2) -> bool {
        let mut is_clear = true;
        self.visit_obstacles(
            |rect| rect.intersects_segment(from, to),
            |_, obstacle| {
                // The ray's direction is the whole line, so the line ends at `t = 1`.
                let max_t = 1.0;
                if obstacle.outline.cast_ray(from, to - from, max_t).is_some() {
                    is_clear = false;
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(())
            },
        );
        is_clear
    }

    /// Returns whether the walker can go from `start` through each of `points` in turn.
    pub fn is_path_clear(&self, start: DVec2, points: &[DVec2]) -> bool {
        let mut from = start;
        for &to in points {
            if !self.is_line_clear(from, to) {
                return false;
            }
            from = to;
        }
        true
    }
}
