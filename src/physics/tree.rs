//! The broad phase: a bounding volume hierarchy (BVH) that finds the colliders near a box or a ray.
//!
//! It wraps parry's `Bvh` and updates it lazily: a change is only marked, and applied before the next search.
//!
//! A *proxy* is physics' own record of one collider, and a *layer* is one kind of collider, such as the static ones.

use std::ops::ControlFlow;
use std::rc::Rc;

use glam::Vec3A;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace, TraversalAction};

use super::bounds::Bounds;
use super::numeric::ROUNDING_ERROR;
use super::proxy::ProxyId;
use crate::base::{Bounded, Shared, SnapshotReader, SnapshotWriter, State, impl_state};

/// The margin around a collider's bounds in a new leaf, in metres.
const LEAF_MARGIN: f32 = 0.01;
/// A leaf is replaced once less than this margin is left, in metres.
const MIN_LEAF_MARGIN: f32 = 1e-3;
/// The leaf of a moving collider gets extra margin, in proportion to the collider's least width. For that purpose the
/// width is at least this many metres.
const MIN_WIDTH: f32 = 0.25;
/// The tree is rebuilt when the insertions since its last rebuild number more than this many times its leaves.
const MAX_INSERTIONS_PER_LEAF: u64 = 8;

/// A BVH with one leaf for each proxy of a layer. A leaf's box is larger than its proxy's bounds (a "fat" box), so a
/// search may find proxies that are only nearly in range.
#[derive(Clone, Default)]
pub struct Tree {
    /// Two of these cannot be compared, so snapshots share it by pointer until it next changes.
    bvh: Rc<Bvh>,
    workspace: BvhWorkspace,
    /// The proxies whose leaves the next `update` must look at.
    stale: Vec<ProxyId>,
    /// Whether each proxy is in `stale`.
    is_stale: Vec<bool>,
    /// How many times a leaf has been inserted or moved.
    revision: u64,
    revision_at_rebuild: u64,
}

impl_state!(Tree { bvh, workspace, stale, is_stale, revision, revision_at_rebuild });

impl Shared for Bvh {
    fn owned_bytes(&self) -> usize {
        self.heap_memory_size()
    }
}

/// It is scratch space, which a rebuild clears before use. So snapshots leave it out.
impl State for BvhWorkspace {
    fn is_same(&self, _: &Self) -> bool {
        true
    }

    fn save(&self, _: &mut SnapshotWriter) {}

    fn restore(&mut self, _: &mut SnapshotReader) {}
}

impl Tree {
    /// Notes that a proxy has joined the tree's layer, moved, or left it.
    #[inline]
    pub fn mark_stale(&mut self, id: ProxyId) {
        let index = id as usize;
        if self.is_stale.len() <= index {
            self.is_stale.resize(index + 1, false);
        }
        if !self.is_stale[index] {
            self.is_stale[index] = true;
            self.stale.push(id);
        }
    }

    /// Returns a number that grows whenever a leaf is inserted or moved. While it stays the same, a repeated search
    /// finds nothing new, so its result can be cached.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bvh.is_empty()
    }

    /// Brings the stale leaves up to date. `bounds_of` returns `None` for a proxy that is not in the tree's layer.
    #[inline]
    pub fn update(&mut self, bounds_of: impl Fn(ProxyId) -> Option<Bounds>) {
        if self.stale.is_empty() {
            return;
        }

        let revision_before = self.revision;
        while let Some(id) = self.stale.pop() {
            self.is_stale[id as usize] = false;
            match bounds_of(id) {
                Some(bounds) => self.fit_leaf(id, bounds),
                None => Rc::make_mut(&mut self.bvh).remove(id),
            }
        }
        self.rebuild_if_degraded(self.revision - revision_before);
    }

    /// Insertions leave a worse tree than a full build does. So the tree is rebuilt when it is first filled in bulk,
    /// as when a scene loads, and again after many insertions.
    fn rebuild_if_degraded(&mut self, just_inserted: u64) {
        let leaf_count = u64::from(self.bvh.leaf_count());
        // In a bulk load, most of the leaves are new, and the tree has never been rebuilt at this size.
        let is_bulk_load = just_inserted > leaf_count / 2 && self.revision_at_rebuild < leaf_count;
        let inserted_since_rebuild = self.revision - self.revision_at_rebuild;
        if is_bulk_load || inserted_since_rebuild > MAX_INSERTIONS_PER_LEAF * leaf_count {
            Rc::make_mut(&mut self.bvh).rebuild(&mut self.workspace, BvhBuildStrategy::Binned);
            self.revision_at_rebuild = self.revision;
        }
    }

    /// Gives a proxy a leaf that contains `bounds`, unless the one that it has still fits.
    fn fit_leaf(&mut self, id: ProxyId, bounds: Bounds) {
        let largest_coordinate = bounds.min.abs().max(bounds.max.abs()).max_element();
        let mut leaf = bounds.grown(LEAF_MARGIN + ROUNDING_ERROR * largest_coordinate);

        if let Some(old_leaf) = self.bvh.leaf_node(id).map(bounds_of_node) {
            let width = bounds.size().min_element().at_least(MIN_WIDTH);
            let is_large_enough = old_leaf.contains(&bounds.grown(MIN_LEAF_MARGIN));
            let is_tight_enough = leaf.grown(4.0 * width).contains(&old_leaf);
            if is_large_enough && is_tight_enough {
                return;
            }

            // A proxy that has moved will probably keep moving. Its leaf gets extra margin, mostly ahead of it, so that
            // the leaf need not be replaced in every tick.
            let heading = (bounds.min + bounds.max - old_leaf.min - old_leaf.max).normalize_or_zero();
            leaf = leaf.grown(width / 8.0).swept(heading * width * 1.5);
            Rc::make_mut(&mut self.bvh).remove(id);
        }

        Rc::make_mut(&mut self.bvh).insert(Aabb::new(leaf.min.into(), leaf.max.into()), id);
        self.revision += 1;
    }

    /// Walks the tree and calls `visit` on each leaf, until that returns `Break`. A branch or a leaf is skipped if
    /// `accepts` returns false for its box.
    #[inline]
    pub fn search(&self, mut accepts: impl FnMut(&Bounds) -> bool, mut visit: impl FnMut(ProxyId) -> ControlFlow<()>) {
        self.bvh.traverse(|node| {
            if !accepts(&bounds_of_node(node)) {
                return TraversalAction::Prune;
            }
            let Some(id) = node.leaf_data() else {
                return TraversalAction::Continue;
            };
            match visit(id) {
                ControlFlow::Continue(()) => TraversalAction::Continue,
                ControlFlow::Break(()) => TraversalAction::EarlyExit,
            }
        });
    }

    /// Calls `visit` on every leaf that intersects `bounds`.
    #[inline]
    pub fn visit_intersecting(&self, bounds: Bounds, mut visit: impl FnMut(ProxyId)) {
        self.search(
            |node| node.intersects(&bounds),
            |id| {
                visit(id);
                ControlFlow::Continue(())
            },
        );
    }

    /// Returns whether any leaf intersects `bounds`.
    #[inline]
    pub fn intersects(&self, bounds: Bounds) -> bool {
        let mut is_found = false;
        self.search(
            |node| node.intersects(&bounds),
            |_| {
                is_found = true;
                ControlFlow::Break(())
            },
        );
        is_found
    }

    /// Calls `visit` on leaves, nearer branches first, skipping each box for which `distance_to` returns `None`.
    pub fn visit_nearest_first(&self, distance_to: impl Fn(&Bounds) -> Option<f32>, visit: impl Fn(ProxyId)) {
        // parry skips a node whose cost is no better than the best hit so far. It is never told of a hit here, because
        // the caller keeps track of that. So it skips only the nodes that are given the cost `f32::MAX`.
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
