//! Stores the proxies, the trees that find them by position, and the state of sleeping bodies.
//!
//! A *proxy* is physics' own record of one collider. Each active proxy is in one [`Layer`] (static, sleeping, awake or
//! trigger), and each layer has its own tree. A proxy's *path* is the way that it has moved since the last step.
//!
//! `sync` adds the methods that copy changes in from the world.

use std::ops::{Index, IndexMut};

use glam::Vec3;

use super::bounds::Bounds;
use super::edit_log::EditLog;
use super::proxy::{Layer, Proxy, ProxyId};
use super::sync::SyncScratch;
use super::tree::Tree;
use super::volume::Volume;
use crate::base::{Entity, impl_state, limits};
use crate::scene::{Body, Tags};

/// A sleeping body wakes when a solid moves within this many metres of it.
const WAKE_MARGIN: f32 = 0.01;

/// All the proxies, indexed by [`ProxyId`].
#[derive(Clone, Default)]
pub struct Colliders {
    proxies: Vec<Proxy>,
    /// The ids that are free to be used again.
    free_ids: Vec<ProxyId>,
    /// What is known of each entity, indexed by its slot in the world.
    slots: Vec<Slot>,
    /// One tree for each layer.
    trees: [Tree; Layer::COUNT],
    /// The proxies that have moved or changed in any way since the last step.
    pub(super) changed: Vec<ProxyId>,
    /// How many pairs of colliders this step has tested.
    pub(super) test_count: usize,
    pub edits: EditLog,
    pub(super) sync_scratch: SyncScratch,
    /// Scratch space for `wake_within`.
    to_wake: Vec<ProxyId>,
}

impl_state!(Colliders { proxies, free_ids, slots, trees, changed, test_count, edits, sync_scratch, to_wake });

/// What is known of the entity in one slot of the world.
#[derive(Clone, Copy, Default)]
struct Slot {
    id: Option<ProxyId>,
    /// The settings with which its body fell asleep, while it sleeps.
    asleep_with: Option<RestSettings>,
}

impl_state!(Slot { id, asleep_with });

/// The fields of a body that decide whether it stays at rest.
#[derive(Clone, Copy, PartialEq)]
struct RestSettings {
    gravity_scale: f32,
    friction: f32,
}

impl_state!(RestSettings { gravity_scale, friction });

impl RestSettings {
    #[inline]
    fn of(body: &Body) -> Self {
        Self { gravity_scale: body.gravity_scale, friction: body.friction }
    }
}

impl Index<ProxyId> for Colliders {
    type Output = Proxy;

    #[inline]
    fn index(&self, id: ProxyId) -> &Proxy {
        &self.proxies[id as usize]
    }
}

impl IndexMut<ProxyId> for Colliders {
    #[inline]
    fn index_mut(&mut self, id: ProxyId) -> &mut Proxy {
        &mut self.proxies[id as usize]
    }
}

/// Finding proxies.
impl Colliders {
    /// Returns how many proxies there are, inactive ones included. Every id is below this.
    pub fn proxy_count(&self) -> usize {
        self.proxies.len()
    }

    /// Returns the id of an entity's proxy, which may be inactive.
    #[inline]
    pub fn id_of(&self, entity: Entity) -> Option<ProxyId> {
        let id = self.slots.get(entity.slot())?.id?;
        (self[id].entity == entity).then_some(id)
    }

    /// Returns the id of an entity's proxy, if that is active.
    #[inline]
    pub fn active_id_of(&self, entity: Entity) -> Option<ProxyId> {
        self.id_of(entity).filter(|&id| self[id].is_active())
    }

    /// Returns an entity's proxy, if it is a static solid.
    #[inline]
    pub fn static_solid(&self, entity: Entity) -> Option<&Proxy> {
        let proxy = &self[self.id_of(entity)?];
        proxy.is_static().then_some(proxy)
    }

    /// Brings a layer's tree up to date. Call it before searching that tree.
    #[inline]
    pub fn update_tree(&mut self, layer: Layer) {
        self.trees[layer as usize].update(|id| {
            let proxy = &self.proxies[id as usize];
            (proxy.layer == Some(layer)).then_some(proxy.bounds)
        });
    }

    /// Returns a layer's tree as the last [`Self::update_tree`] left it.
    #[inline]
    pub fn tree(&self, layer: Layer) -> &Tree {
        &self.trees[layer as usize]
    }
}

/// Adding, changing and removing proxies.
impl Colliders {
    /// Gives an entity an inactive proxy, reusing a free one if it can. The caller must fill it in.
    pub(super) fn allocate(&mut self, entity: Entity, volume: Volume) -> ProxyId {
        let id = match self.free_ids.pop() {
            Some(id) => id,
            None => {
                self.proxies.push(Proxy::new(entity, volume));
                self.proxies.len() as ProxyId - 1
            }
        };
        self[id].entity = entity;
        self[id].is_mobile = false;

        if self.slots.len() <= entity.slot() {
            self.slots.resize(entity.slot() + 1, Slot::default());
        }
        self.slots[entity.slot()] = Slot { id: Some(id), asleep_with: None };
        id
    }

    /// Takes a collider out of play. Its proxy stays until [`Self::release`], for the triggers to report its exits.
    pub(super) fn deactivate(&mut self, id: ProxyId) {
        if self[id].is_static() {
            self.wake_within(self[id].swept_bounds());
        }
        self.record_edit(id);
        self.set_layer(id, None);
        self.mark_changed(id);
    }

    /// Frees an inactive proxy for reuse. Releasing it a second time does nothing.
    pub(super) fn release(&mut self, id: ProxyId) {
        let slot = self[id].entity.slot();
        if self.slots[slot].id == Some(id) {
            self.slots[slot] = Slot::default();
            self.free_ids.push(id);
            // The entity's tags no longer count against any limit, so nothing may keep them.
            self[id].tags = Tags::default();
        }
    }

    /// Sets a proxy's bounds. Its layer's tree takes them in at the next [`Self::update_tree`].
    #[inline]
    pub(super) fn set_bounds(&mut self, id: ProxyId, bounds: Bounds) {
        self[id].bounds = bounds;
        if let Some(layer) = self[id].layer {
            self.trees[layer as usize].mark_stale(id);
        }
    }

    /// Moves a proxy to a layer, or to none, and forgets any settings that its body slept with.
    pub(super) fn set_layer(&mut self, id: ProxyId, layer: Option<Layer>) {
        if let Some(old_layer) = self[id].layer {
            self.trees[old_layer as usize].mark_stale(id);
        }
        if let Some(new_layer) = layer {
            self.trees[new_layer as usize].mark_stale(id);
        }
        self[id].layer = layer;

        let slot = self[id].entity.slot();
        self.slots[slot].asleep_with = None;
    }

    /// Lists a proxy in `changed`, unless it is there already.
    #[inline]
    pub(super) fn mark_changed(&mut self, id: ProxyId) {
        if !self[id].is_changed {
            self[id].is_changed = true;
            self.changed.push(id);
        }
    }

    /// Marks a solid as one that moves, which takes it out of the caches of `nav`.
    pub fn mark_mobile(&mut self, id: ProxyId) {
        self.record_edit(id);
        self[id].is_mobile = true;
    }

    /// Logs a proxy's current bounds and tags in `edits`, by which `nav` checks its caches.
    pub(super) fn record_edit(&mut self, id: ProxyId) {
        self.edits.record(&self.proxies[id as usize]);
    }
}

/// Sleeping and waking.
impl Colliders {
    /// Returns whether the body in a slot of the world is asleep. It is not if its velocity, gravity scale or friction
    /// has been changed since it fell asleep.
    #[inline]
    pub(super) fn is_asleep(&self, slot: usize, body: &Body) -> bool {
        let Some(slot) = self.slots.get(slot) else {
            return false;
        };
        slot.asleep_with == Some(RestSettings::of(body)) && body.velocity == Vec3::ZERO
    }

    pub(super) fn put_to_sleep(&mut self, id: ProxyId, body: &Body) {
        self.set_layer(id, Some(Layer::Sleeping));
        let slot = self[id].entity.slot();
        self.slots[slot].asleep_with = Some(RestSettings::of(body));
    }

    /// Wakes a proxy if it is a sleeping body.
    pub(super) fn wake(&mut self, id: ProxyId) {
        if self[id].layer == Some(Layer::Sleeping) {
            self.set_layer(id, Some(Layer::Awake));
            self.mark_changed(id);
        }
    }

    pub(super) fn wake_all(&mut self) {
        for id in 0..self.proxies.len() {
            self.wake(id as ProxyId);
        }
    }

    /// Wakes the bodies in or next to `bounds`.
    pub(super) fn wake_within(&mut self, bounds: Bounds) {
        self.update_tree(Layer::Sleeping);
        let sleeping = &self.trees[Layer::Sleeping as usize];
        sleeping.visit_intersecting(bounds.grown(WAKE_MARGIN), |id| self.to_wake.push(id));
        while let Some(id) = self.to_wake.pop() {
            self.wake(id);
        }
    }
}

/// The bookkeeping of a step.
impl Colliders {
    /// Returns whether this step has passed a limit. The rest of its work is then left undone.
    #[inline]
    pub(super) fn is_overloaded(&self) -> bool {
        self.test_count > limits::COLLIDER_TESTS
    }

    /// Makes this step count as overloaded, for when it passes some other limit than that on tests.
    pub(super) fn mark_overloaded(&mut self) {
        self.test_count += limits::COLLIDER_TESTS + 1;
    }

    /// Widens the bounds of the changed proxies to contain their paths, and wakes the bodies near the static ones.
    pub(super) fn widen_bounds_to_paths(&mut self) {
        // Waking appends to `changed`. Those bodies have not moved, so the loop need not reach them.
        for index in 0..self.changed.len() {
            let id = self.changed[index];
            self.set_bounds(id, self[id].swept_bounds());
            if self[id].is_static() {
                self.wake_within(self[id].bounds);
            }
        }
    }

    /// Starts a new path for each changed proxy from where it is, and releases the inactive ones.
    pub(super) fn end_step(&mut self) {
        while let Some(id) = self.changed.pop() {
            let proxy = &mut self[id];
            proxy.path_start = proxy.volume.centre;
            proxy.waypoints.clear();
            proxy.is_changed = false;
            proxy.has_teleported = false;

            if proxy.is_active() {
                self.set_bounds(id, self[id].volume.bounds());
            } else {
                self.release(id);
            }
        }
    }
}
