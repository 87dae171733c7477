//! The corners that a walker can turn at, and which of them see each other. It is filled in only where searches go.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::horizon::Horizon;
use super::outline::{Area, Outline, Side};
use super::walker::Walker;
use crate::base::limits;
use crate::physics::{Bounds, Colliders, Layer};

/// A solid's proxy, and a side of its outline: the corner is where that side starts.
pub type Corner = (u32, u32);
pub type Sights = Rc<[(Corner, DVec2)]>;

pub struct Obstacle {
    pub outline: Outline,
    /// The sides that start at a corner worth turning at, once that is known.
    corners: std::cell::OnceCell<Vec<u32>>,
}

/// What has been learnt about one set of obstacles.
#[derive(Default)]
pub struct Memory {
    obstacles: RefCell<FxHashMap<u32, Rc<Obstacle>>>,
    sights: RefCell<FxHashMap<Corner, Sights>>,
    /// Roughly, in bytes.
    pub size: Cell<usize>,
}

#[derive(Clone, Copy)]
pub struct Map<'a> {
    pub colliders: &'a Colliders,
    pub walker: &'a Walker,
    /// The roaming solids are obstacles too, but for these. None leaves them all out.
    pub spared: Option<&'a [u32]>,
    pub memory: &'a Memory,
    pub work: &'a Cell<usize>,
}

/// A corner's two sides.
#[derive(Clone, Copy)]
pub struct Turn {
    sides: [Side; 2],
    give: f64,
}

impl Turn {
    fn of(outline: &Outline, side: u32) -> Self {
        let before = (side as usize).checked_sub(1).unwrap_or(outline.sides.len() - 1);
        Self { sides: [outline.sides[before], outline.sides[side as usize]], give: outline.give }
    }

    pub fn point(&self) -> DVec2 {
        self.sides[1].start
    }

    /// Whether the line from a point only grazes the corner. No shortest path takes any other.
    pub fn is_grazed_from(&self, point: DVec2) -> bool {
        let [first, second] = self.sides.map(|side| side.distance_to(point));
        first.min(second) <= 2.0 * self.give && first.max(second) >= -2.0 * self.give
    }

    /// Whether `is_grazed_from` can hold for a point of an area.
    fn may_graze(&self, area: &Area) -> bool {
        let half = (area.max - area.min) / 2.0;
        let spread = |side: &Side| half.dot(side.normal.abs()) + 2.0 * self.give;
        self.sides.iter().any(|side| side.distance_to(area.min + half) <= spread(side))
            && self.sides.iter().any(|side| side.distance_to(area.min + half) >= -spread(side))
    }
}

impl Map<'_> {
    pub fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work);
    }

    /// Once it is, answers mean nothing.
    pub fn is_exhausted(&self) -> bool {
        self.work.get() > limits::PATH_TESTS
    }

    /// Visits the obstacles whose areas `admits` lets in, until `visit` gives false.
    pub fn obstacles(&self, admits: impl Fn(&Area) -> bool, mut visit: impl FnMut(u32, &Rc<Obstacle>) -> bool) {
        let admits = |bounds: &Bounds| {
            self.spend(1);
            self.walker.is_level_with(bounds) && admits(&Area::around(bounds, self.walker.radius))
        };
        self.colliders.tree(Layer::Static).search(admits, |id| {
            let proxy = &self.colliders[id];
            let counts = !proxy.roams || self.spared.is_some_and(|spared| !spared.contains(&id));
            let is_obstacle = counts && self.walker.avoids(&proxy.bounds, &proxy.tags);
            !self.is_exhausted() && (!is_obstacle || visit(id, &self.obstacle(id)))
        });
    }

    fn obstacle(&self, id: u32) -> Rc<Obstacle> {
        self.spend(2);
        let make = || {
            let outline = Outline::new(&self.colliders[id].volume, self.walker.radius);
            self.spend(10 * outline.sides.len());
            self.memory.size.update(|size| size + 128 + size_of_val(&outline.sides[..]));
            Rc::new(Obstacle { outline, corners: Default::default() })
        };
        self.memory.obstacles.borrow_mut().entry(id).or_insert_with(make).clone()
    }

    pub fn is_free(&self, point: DVec2) -> bool {
        self.is_clear(point, point)
    }

    pub fn is_clear(&self, from: DVec2, to: DVec2) -> bool {
        let mut is_clear = true;
        let check = |_, obstacle: &Rc<Obstacle>| {
            is_clear = obstacle.outline.entry(from, to - from, 1.0).is_none();
            is_clear
        };
        self.obstacles(|area| area.meets_line(from, to), check);
        is_clear
    }

    pub fn turn(&self, (id, side): Corner) -> Turn {
        Turn::of(&self.obstacle(id).outline, side)
    }

    /// A corner is of no use if one of its sides runs straight into another obstacle, as at every seam of a wall.
    fn corners<'o>(&self, obstacle: &'o Obstacle) -> &'o [u32] {
        let outline = &obstacle.outline;
        let is_open = |&side: &u32| {
            let turn = Turn::of(outline, side);
            let ways = [-turn.sides[0].normal.perp(), turn.sides[1].normal.perp()];
            let step = (4.0 * outline.give).min(self.walker.radius);
            self.is_free(turn.point()) && ways.into_iter().all(|way| self.is_free(turn.point() + way * step))
        };
        obstacle.corners.get_or_init(|| (0..outline.sides.len() as u32).filter(is_open).collect())
    }

    /// The corners that a shortest path can go on to from a corner.
    pub fn sights_of(&self, corner: Corner) -> Sights {
        if let Some(sights) = self.memory.sights.borrow().get(&corner) {
            return sights.clone();
        }
        let turn = self.turn(corner);
        let sights = self.look_around(turn.point(), Some(turn));
        self.memory.size.update(|size| size + 64 + size_of_val(&*sights));
        self.memory.sights.borrow_mut().insert(corner, sights.clone());
        sights
    }

    /// Looks in ever wider rings, so that near walls hide far ones before those are reached.
    pub fn look_around(&self, eye: DVec2, turn: Option<Turn>) -> Sights {
        let (mut horizon, mut seen, mut ring) = (Horizon::new(eye), Vec::new(), Vec::new());
        let (mut inner, mut outer) = (-1.0, 4.0 * self.walker.radius.max(0.5));
        while outer.is_finite() && !self.is_exhausted() {
            let beyond = Cell::new(f64::INFINITY);
            let is_near = |area: &Area| {
                let distance = area.distance_to(eye);
                if distance > outer {
                    beyond.set(beyond.get().min(distance));
                }
                distance <= outer
            };
            let gather = |id, obstacle: &Rc<Obstacle>| {
                let distance = obstacle.outline.area.distance_to(eye);
                if is_near(&obstacle.outline.area) && distance > inner {
                    ring.push((distance, id, obstacle.clone()));
                }
                true
            };
            self.obstacles(
                |area| turn.is_none_or(|turn| turn.may_graze(area)) && !horizon.hides(area) && is_near(area),
                gather,
            );
            ring.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for (_, id, obstacle) in ring.drain(..) {
                if !horizon.hides(&obstacle.outline.area) {
                    self.spend(horizon.add(&obstacle.outline));
                    seen.push((id, obstacle));
                }
            }
            (inner, outer) = (outer, beyond.get().max(2.0 * outer));
        }
        seen.sort_unstable_by_key(|(id, _)| self.colliders[*id].entity);
        let turns = seen.iter().flat_map(|(id, obstacle)| {
            self.spend(obstacle.outline.sides.len());
            self.corners(obstacle).iter().map(|&side| ((*id, side), Turn::of(&obstacle.outline, side)))
        });
        let in_sight = turns.filter(|(_, other)| {
            let point = other.point();
            (other.is_grazed_from(eye) && turn.is_none_or(|turn| turn.is_grazed_from(point) && point != eye))
                && !horizon.hides_point(point)
                && self.is_clear(eye, point)
        });
        in_sight.map(|(corner, turn)| (corner, turn.point())).collect()
    }
}
