//! Gathers a frame's instances into as few draw calls as their order allows, in linear time but for sorting what is
//! transparent.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::instance::Instance;
use super::shadows::Depths;
use crate::assets::{Bounds, Geometry};

/// Instances in one frame. They fit the 256 MiB that every device allows a buffer.
const INSTANCES: usize = (256 << 20) / size_of::<Instance>();
/// Indices into `Queue::recent`.
const PICTURE: usize = 0;
const SHADOWS: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub look: u32,
    pub features: u32,
    pub order: i32,
}

/// What the instances of one draw call share.
pub(super) struct Batch {
    pub geometry: Rc<Geometry>,
    pub state: State,
}

pub(super) struct Call {
    pub batch: u32,
    pub instances: Range<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    batch: u32,
    instance: u32,
}

pub(super) struct Caster {
    pub item: Item,
    pub bounds: Bounds,
    pub leaves_bounds: bool,
}

type BatchKey = (usize, State);

#[derive(Default)]
pub(super) struct Queue {
    pub batches: Vec<Batch>,
    pub casters: Vec<Caster>,
    /// Three rows for each joint.
    pub joints: Vec<[Vec4; 3]>,
    pub depths: Depths,
    /// Vertices blended for morph targets.
    pub morphed: usize,
    /// The instances in the order of their calls.
    pub upload: Vec<Instance>,
    /// Something was left out for lack of room.
    pub is_overfull: bool,
    batch_indices: FxHashMap<BatchKey, u32>,
    /// The last batch of the picture, and of the shadows.
    recent: [Option<(BatchKey, u32)>; 2],
    instances: Vec<Instance>,
    solid: Vec<Item>,
    sorted: Vec<(u64, Item)>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.batches.clear();
        self.casters.clear();
        self.joints.clear();
        self.upload.clear();
        self.batch_indices.clear();
        self.instances.clear();
        self.solid.clear();
        self.sorted.clear();
        self.depths = Depths::default();
        self.morphed = 0;
        self.is_overfull = false;
        self.recent = [None; 2];
    }

    /// For one more thing and its shadow.
    #[inline]
    pub fn has_room(&mut self) -> bool {
        self.is_overfull |= self.instances.len() + 2 > INSTANCES;
        self.instances.len() + 2 <= INSTANCES
    }

    #[inline]
    fn item(&mut self, lane: usize, geometry: &Rc<Geometry>, state: State, instance: &Instance) -> Item {
        let key = (Rc::as_ptr(geometry).addr(), state);
        let batch = match self.recent[lane] {
            Some((recent, batch)) if recent == key => batch,
            _ => {
                let batch = *self.batch_indices.entry(key).or_insert_with(|| {
                    self.batches.push(Batch { geometry: geometry.clone(), state });
                    self.batches.len() as u32 - 1
                });
                self.recent[lane] = Some((key, batch));
                batch
            }
        };
        self.instances.push(*instance);
        Item { batch, instance: self.instances.len() as u32 - 1 }
    }

    #[inline]
    pub fn add_solid(&mut self, geometry: &Rc<Geometry>, state: State, instance: &Instance) {
        let item = self.item(PICTURE, geometry, state, instance);
        self.solid.push(item);
    }

    #[inline]
    pub fn add_sorted(&mut self, geometry: &Rc<Geometry>, state: State, instance: &Instance, depth: f32) {
        let item = self.item(PICTURE, geometry, state, instance);
        // By order, then far to near. The bits of a float that is not negative rise with it.
        let order = u64::from(state.order.cast_unsigned() ^ 1 << 31);
        self.sorted.push((order << 32 | u64::from(!depth.max(0.0).abs().to_bits()), item));
    }

    #[inline]
    pub fn add_caster(
        &mut self,
        geometry: &Rc<Geometry>,
        state: State,
        instance: &Instance,
        bounds: Bounds,
        leaves_bounds: bool,
    ) {
        let item = self.item(SHADOWS, geometry, state, instance);
        self.casters.push(Caster { item, bounds, leaves_bounds });
    }

    pub fn solid_calls(&mut self) -> Vec<Call> {
        let solid = std::mem::take(&mut self.solid);
        let calls = self.grouped_calls(&solid);
        self.solid = solid;
        calls
    }

    /// One call for each batch among the items.
    pub fn grouped_calls(&mut self, items: &[Item]) -> Vec<Call> {
        self.is_overfull |= self.upload.len() + items.len() > INSTANCES;
        let items = &items[..items.len().min(INSTANCES - self.upload.len())];
        let mut cursors = vec![0u32; self.batches.len()];
        items.iter().for_each(|item| cursors[item.batch as usize] += 1);
        let (mut calls, first, mut next) = (Vec::new(), self.upload.len() as u32, 0);
        for (batch, cursor) in (0..).zip(&mut cursors).filter(|(_, count)| **count > 0) {
            calls.push(Call { batch, instances: first + next..first + next + *cursor });
            (*cursor, next) = (next, next + *cursor);
        }
        let mut places = vec![0; items.len()];
        for item in items {
            places[cursors[item.batch as usize] as usize] = item.instance;
            cursors[item.batch as usize] += 1;
        }
        self.upload.extend(places.iter().map(|&index| self.instances[index as usize]));
        calls.sort_by_key(|call| self.batches[call.batch as usize].state.features);
        calls
    }

    /// Neighbours in the sorted order share a call if they can. What ties keeps the order of the frame.
    pub fn sorted_calls(&mut self) -> Vec<Call> {
        self.sorted.sort_unstable_by_key(|(key, item)| (*key, item.instance));
        let call = |run: &[(u64, Item)]| {
            let first = self.upload.len() as u32;
            self.upload.extend(run.iter().map(|(_, item)| self.instances[item.instance as usize]));
            Call { batch: run[0].1.batch, instances: first..self.upload.len() as u32 }
        };
        self.sorted.chunk_by(|a, b| a.1.batch == b.1.batch).map(call).collect()
    }
}
