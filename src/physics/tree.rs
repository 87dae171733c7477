//! The broad phase: a tree of boxes that is brought up to date only when someone searches it.

use glam::Vec3A;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace, TraversalAction};

use super::sweep::ROUNDING;
use super::volume::Bounds;

#[derive(Default)]
pub struct Tree {
    bvh: Bvh,
    workspace: BvhWorkspace,
    stale: Vec<u32>,
    is_stale: Vec<bool>,
    /// Counts the leaves that were ever put in or moved.
    revision: u64,
    rebuilt_at: u64,
}

impl Tree {
    /// Notes that a leaf has come, moved or gone.
    #[inline]
    pub fn mark(&mut self, id: u32) {
        if self.is_stale.len() <= id as usize {
            self.is_stale.resize(id as usize + 1, false);
        }
        if !std::mem::replace(&mut self.is_stale[id as usize], true) {
            self.stale.push(id);
        }
    }

    /// While this stays the same, a search finds nothing that the same search did not find before.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bvh.is_empty()
    }

    /// `bounds_of` gives None for a leaf that has gone.
    #[inline]
    pub fn update(&mut self, bounds_of: impl Fn(u32) -> Option<Bounds>) {
        if self.stale.is_empty() {
            return;
        }
        let before = self.revision;
        while let Some(id) = self.stale.pop() {
            self.is_stale[id as usize] = false;
            match bounds_of(id) {
                Some(bounds) => self.fit(id, bounds),
                None => self.bvh.remove(id),
            }
        }
        // Inserts leave a worse tree than a build does, so one follows a flood of them, or a long trickle.
        let leaves = u64::from(self.bvh.leaf_count());
        let is_first_flood = self.revision - before > leaves / 2 && self.rebuilt_at < leaves;
        if is_first_flood || self.revision - self.rebuilt_at > 8 * leaves {
            self.bvh.rebuild(&mut self.workspace, BvhBuildStrategy::Binned);
            self.rebuilt_at = self.revision;
        }
    }

    /// A leaf that has moved once gets room to go on the same way.
    fn fit(&mut self, id: u32, bounds: Bounds) {
        let mut leaf = bounds.grown(0.01 + ROUNDING * bounds.min.abs().max(bounds.max.abs()).max_element());
        if let Some(old) = self.bvh.leaf_node(id).map(bounds_of_node) {
            let size = (bounds.max - bounds.min).min_element().max(0.25);
            if old.holds(&bounds.grown(1e-3)) && leaf.grown(4.0 * size).holds(&old) {
                return;
            }
            let heading = (bounds.min + bounds.max - old.min - old.max).normalize_or_zero();
            leaf = leaf.grown(size / 8.0).swept(heading * size * 1.5);
            self.bvh.remove(id);
        }
        self.bvh.insert(Aabb::new(leaf.min.into(), leaf.max.into()), id);
        self.revision += 1;
    }

    /// Visits the leaves whose boxes, and whose branches' boxes, `admits` lets in, until `visit` gives false.
    #[inline]
    pub fn search(&self, mut admits: impl FnMut(&Bounds) -> bool, mut visit: impl FnMut(u32) -> bool) {
        self.bvh.traverse(|node| match admits(&bounds_of_node(node)) {
            false => TraversalAction::Prune,
            true if node.leaf_data().is_none_or(&mut visit) => TraversalAction::Continue,
            true => TraversalAction::EarlyExit,
        });
    }

    /// Visits at least the leaves that meet `bounds`.
    #[inline]
    pub fn within(&self, bounds: Bounds, mut visit: impl FnMut(u32)) {
        let visit_all = |id| {
            visit(id);
            true
        };
        self.search(|node| node.meets(&bounds), visit_all);
    }

    /// Visits leaves, nearer branches first, for as long as `distance_to` gives a distance for their boxes.
    pub fn nearest_first(&self, distance_to: impl Fn(&Bounds) -> Option<f32>, visit: impl Fn(u32)) {
        let cost = |node: &BvhNode, _| distance_to(&bounds_of_node(node)).unwrap_or(f32::MAX);
        self.bvh.find_best(f32::MAX, cost, |id, _| {
            visit(id);
            None::<f32>
        });
    }
}

#[inline]
fn bounds_of_node(node: &BvhNode) -> Bounds {
    Bounds { min: Vec3A::from(node.mins()), max: Vec3A::from(node.maxs()) }
}
