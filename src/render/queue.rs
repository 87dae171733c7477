//! Groups a frame's instances into as few draw calls as their order allows.
//!
//! `collect` adds the instances, one for each mesh or particle. Those with the same geometry and `DrawState` belong to
//! one `Batch`. Opaque instances and shadow casters need only one call for each batch. Transparent instances must be
//! drawn back to front, so they share a call only if they are consecutive in that order.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::features::Features;
use super::instance::Instance;
use super::materials::{AssetId, MaterialId};
use super::shadows::VisibleDepths;
use crate::assets::{Bounds, Geometry};

/// The size of buffer that every device allows, in bytes.
const MAX_BUFFER_BYTES: usize = 256 << 20;
/// The most instances in one frame.
const MAX_INSTANCES: usize = MAX_BUFFER_BYTES / size_of::<Instance>();

/// The first three rows of a joint's matrix. The fourth is always the same.
pub(super) type JointRows = [Vec4; 3];

/// All that two instances must share, besides their geometry, to be drawn by one call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct DrawState {
    pub material: MaterialId,
    pub features: Features,
    /// The material's `order`, or 0 where that has no effect.
    pub order: i32,
}

/// A geometry and a state, which any number of instances share.
pub(super) struct Batch {
    pub geometry: Rc<Geometry>,
    pub state: DrawState,
}

/// One instanced draw call.
pub(super) struct DrawCall {
    /// An index into `DrawQueue::batches`.
    pub batch: u32,
    /// A range of `DrawQueue::ordered_instances`.
    pub instances: Range<u32>,
}

/// An instance that waits to be put in a draw call.
#[derive(Clone, Copy)]
pub(super) struct QueueItem {
    /// An index into `DrawQueue::batches`.
    batch: u32,
    /// An index into `DrawQueue::instances`.
    instance: u32,
}

/// An instance that casts a shadow. Each cascade picks the casters that it needs.
pub(super) struct ShadowCaster {
    pub item: QueueItem,
    pub bounds: Bounds,
    /// Its shader moves vertices, so it cannot be culled by its bounds.
    pub may_leave_bounds: bool,
}

/// An instance whose place in the drawing order matters.
struct SortedItem {
    sort_key: u64,
    item: QueueItem,
}

/// Identifies a batch by its geometry and its state.
type BatchKey = (AssetId, DrawState);

/// Which kind of pass an instance is for.
#[derive(Clone, Copy)]
enum PassKind {
    Picture,
    Shadow,
}

/// The instances of one frame. It is cleared and reused, to keep its allocations.
#[derive(Default)]
pub(super) struct DrawQueue {
    pub batches: Vec<Batch>,
    pub shadow_casters: Vec<ShadowCaster>,
    /// The joints of every skinned mesh, which `Instance::first_joint` indexes.
    pub joints: Vec<JointRows>,
    pub visible_depths: VisibleDepths,
    /// How many vertices have been blended for morph targets.
    pub morphed_vertices: usize,
    /// The contents of the instance buffer. Each method that returns draw calls appends their instances.
    pub ordered_instances: Vec<Instance>,
    /// Whether something was left out because the frame reached a limit.
    pub has_overflowed: bool,
    batch_indices: FxHashMap<BatchKey, u32>,
    /// The last batch used for each kind of pass, which saves a lookup when neighbours are alike.
    last_picture_batch: Option<(BatchKey, u32)>,
    last_shadow_batch: Option<(BatchKey, u32)>,
    /// Every instance, in the order in which it was added.
    instances: Vec<Instance>,
    opaque: Vec<QueueItem>,
    sorted: Vec<SortedItem>,
}

impl DrawQueue {
    pub fn clear(&mut self) {
        self.batches.clear();
        self.shadow_casters.clear();
        self.joints.clear();
        self.visible_depths = VisibleDepths::default();
        self.morphed_vertices = 0;
        self.ordered_instances.clear();
        self.has_overflowed = false;
        self.batch_indices.clear();
        self.last_picture_batch = None;
        self.last_shadow_batch = None;
        self.instances.clear();
        self.opaque.clear();
        self.sorted.clear();
    }

    /// Returns whether one more mesh and its shadow fit in the frame. If not, it records the overflow.
    #[inline]
    pub fn check_room(&mut self) -> bool {
        let has_room = self.instances.len() + 2 <= MAX_INSTANCES;
        if !has_room {
            self.has_overflowed = true;
        }
        has_room
    }

    /// Adds an instance that can be drawn in any order.
    #[inline]
    pub fn add_opaque(&mut self, geometry: &Rc<Geometry>, state: DrawState, instance: &Instance) {
        let item = self.add_instance(PassKind::Picture, geometry, state, instance);
        self.opaque.push(item);
    }

    /// Adds an instance that must be drawn back to front. `depth` is its distance in front of the camera, in metres.
    #[inline]
    pub fn add_sorted(&mut self, geometry: &Rc<Geometry>, state: DrawState, instance: &Instance, depth: f32) {
        let item = self.add_instance(PassKind::Picture, geometry, state, instance);
        self.sorted.push(SortedItem { sort_key: sort_key(state.order, depth), item });
    }

    #[inline]
    pub fn add_shadow_caster(
        &mut self,
        geometry: &Rc<Geometry>,
        state: DrawState,
        instance: &Instance,
        bounds: Bounds,
        may_leave_bounds: bool,
    ) {
        let item = self.add_instance(PassKind::Shadow, geometry, state, instance);
        self.shadow_casters.push(ShadowCaster { item, bounds, may_leave_bounds });
    }

    #[inline]
    fn add_instance(
        &mut self,
        pass: PassKind,
        geometry: &Rc<Geometry>,
        state: DrawState,
        instance: &Instance,
    ) -> QueueItem {
        let batch = self.batch_index(pass, geometry, state);
        self.instances.push(*instance);
        QueueItem { batch, instance: self.instances.len() as u32 - 1 }
    }

    /// Returns the index of the batch with this geometry and state, adding it if it is new.
    #[inline]
    fn batch_index(&mut self, pass: PassKind, geometry: &Rc<Geometry>, state: DrawState) -> u32 {
        let key = (AssetId::of(geometry), state);
        let last_batch = match pass {
            PassKind::Picture => &mut self.last_picture_batch,
            PassKind::Shadow => &mut self.last_shadow_batch,
        };
        if let Some((last_key, index)) = *last_batch
            && last_key == key
        {
            return index;
        }

        let index = *self.batch_indices.entry(key).or_insert_with(|| {
            self.batches.push(Batch { geometry: geometry.clone(), state });
            self.batches.len() as u32 - 1
        });
        *last_batch = Some((key, index));
        index
    }

    /// Returns the calls that draw the opaque instances.
    pub fn opaque_calls(&mut self) -> Vec<DrawCall> {
        // The list is moved out and back, as `calls_by_batch` borrows the whole queue.
        let opaque = std::mem::take(&mut self.opaque);
        let calls = self.calls_by_batch(&opaque);
        self.opaque = opaque;
        calls
    }

    /// Returns one call for each batch among `items`. It appends their instances to `ordered_instances`, grouped by a
    /// counting sort. Those that do not fit in the buffer are left out.
    pub fn calls_by_batch(&mut self, mut items: &[QueueItem]) -> Vec<DrawCall> {
        let room = MAX_INSTANCES - self.ordered_instances.len();
        if items.len() > room {
            self.has_overflowed = true;
            items = &items[..room];
        }

        let mut counts = vec![0u32; self.batches.len()];
        for item in items {
            counts[item.batch as usize] += 1;
        }

        // Give each batch a run of slots, and turn its count into a cursor at the start of that run.
        let base = self.ordered_instances.len() as u32;
        let mut calls = Vec::new();
        let mut cursors = counts;
        let mut run_start = 0;
        for (batch, cursor) in (0..).zip(&mut cursors) {
            let count = *cursor;
            if count > 0 {
                let first = base + run_start;
                calls.push(DrawCall { batch, instances: first..first + count });
                *cursor = run_start;
                run_start += count;
            }
        }

        let mut slots = vec![0; items.len()];
        for item in items {
            let cursor = &mut cursors[item.batch as usize];
            slots[*cursor as usize] = item.instance;
            *cursor += 1;
        }
        self.ordered_instances.extend(slots.iter().map(|&index| self.instances[index as usize]));

        // Calls with the same features can share a pipeline, so keep them together.
        calls.sort_by_key(|call| self.batches[call.batch as usize].state.features);
        calls
    }

    /// Returns the calls that draw the sorted instances. Instances that tie keep the order in which they were added.
    pub fn sorted_calls(&mut self) -> Vec<DrawCall> {
        self.sorted.sort_unstable_by_key(|sorted| (sorted.sort_key, sorted.item.instance));

        let mut calls = Vec::new();
        for run in self.sorted.chunk_by(|a, b| a.item.batch == b.item.batch) {
            let first = self.ordered_instances.len() as u32;
            self.ordered_instances.extend(run.iter().map(|sorted| self.instances[sorted.item.instance as usize]));
            let end = self.ordered_instances.len() as u32;
            calls.push(DrawCall { batch: run[0].item.batch, instances: first..end });
        }
        calls
    }
}

/// Returns a key that sorts by ascending `order`, and then from far to near.
#[inline]
fn sort_key(order: i32, depth: f32) -> u64 {
    // Flipping the sign bit makes signed numbers sort rightly as unsigned ones.
    let order_bits = order.cast_unsigned() ^ (1 << 31);
    // The bits of a float that is not negative rise with its value. `abs` clears the sign of -0.
    let depth_bits = depth.max(0.0).abs().to_bits();
    let far_first = !depth_bits;
    (u64::from(order_bits) << 32) | u64::from(far_first)
}
