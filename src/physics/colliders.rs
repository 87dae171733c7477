//! Physics' own record of each collider, and the trees that find them.

use std::collections::VecDeque;

use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use super::sweep::slop;
use super::tree::Tree;
use super::volume::{Bounds, Volume};
use crate::base::{Entity, limits};
use crate::scene::{Body, Tags};
use crate::world::{Pose, World};

/// Corners kept of one collider's path through a tick. Later ones are cut.
const TRAIL: usize = 64;

/// Each has a tree of its own, so that no search pays for what it has no use for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Solids with no body, whether they move or not.
    Static,
    /// Solid bodies that are at rest.
    Resting,
    /// The other solid bodies.
    Flying,
    Trigger,
}

pub struct Proxy {
    pub volume: Volume,
    /// Holds the volume, and during a step its whole path.
    pub bounds: Bounds,
    /// The centre at the last step, or where it has jumped to since.
    pub from: Vec3A,
    /// From the entity's position to the centre.
    pub lever: Vec3,
    /// The corners of its path between `from` and the centre.
    pub trail: SmallVec<[Vec3; 2]>,
    pub entity: Entity,
    pub tags: Tags,
    /// None once the collider is dropped or out of reach.
    pub layer: Option<Layer>,
    /// Counts its teleports.
    pub jumps: u32,
    /// It is in `Colliders::changed`.
    pub changed: bool,
    /// It has appeared or teleported since the last step.
    pub jumped: bool,
    /// Its collider has an `ignore` list.
    pub picky: bool,
    /// It is a static solid that is known to move, so paths are not cached around it.
    pub roams: bool,
    /// For a one-way solid, how far its last move raised it, and so how deep what was on top may now lie in it.
    pub one_way: Option<f32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub id: Option<u32>,
    /// The gravity scale and the friction with which its body came to rest.
    pub rest: Option<[f32; 2]>,
}

#[derive(Default)]
pub struct Colliders {
    pub proxies: Vec<Proxy>,
    /// Those that have moved or changed in any way since the last step.
    pub changed: Vec<u32>,
    /// How many pairs this step has tested.
    pub(super) tests: usize,
    pub(super) slots: Vec<Slot>,
    pub(super) free: Vec<u32>,
    pub(super) trees: [Tree; 4],
    /// The latest changes to the static solids that do not roam, and how many there have ever been.
    pub(super) edits: VecDeque<(Bounds, Tags)>,
    pub(super) edit_count: u64,
    pub(super) moved: Vec<Entity>,
    pub(super) subtree: Vec<(Entity, usize)>,
    pub(super) poses: Vec<Pose>,
    pub(super) woken: Vec<u32>,
}

impl std::ops::Index<u32> for Colliders {
    type Output = Proxy;

    #[inline]
    fn index(&self, id: u32) -> &Proxy {
        &self.proxies[id as usize]
    }
}

impl std::ops::IndexMut<u32> for Colliders {
    #[inline]
    fn index_mut(&mut self, id: u32) -> &mut Proxy {
        &mut self.proxies[id as usize]
    }
}

impl Proxy {
    #[inline]
    pub fn travel(&self) -> Vec3A {
        self.volume.centre - self.from
    }

    #[inline]
    pub fn is_solid(&self) -> bool {
        self.layer.is_some_and(|layer| layer != Layer::Trigger)
    }

    /// Notes that its path turned here.
    pub fn pass(&mut self, centre: Vec3A) {
        if self.trail.len() < TRAIL && centre != self.trail.last().map_or(self.from, |&last| last.into()) {
            self.trail.push(centre.into());
        }
    }

    /// Holds all of its path since the last step.
    #[inline]
    pub fn swept_bounds(&self) -> Bounds {
        let now = self.volume.bounds();
        let with_corner = |all: Bounds, &corner: &Vec3| all.union(now.swept(Vec3A::from(corner) - self.volume.centre));
        self.trail.iter().fold(now.swept(-self.travel()), with_corner)
    }

    /// Whether it can stop a volume that is where this one is.
    #[inline]
    pub fn can_stop(&self, other: &Volume) -> bool {
        self.one_way.is_none_or(|rise| {
            let (own, up) = (&self.volume, self.volume.up());
            (other.centre - own.centre).dot(up) - other.extent(up) - own.extent(up) >= -rise - 4.0 * slop(other, own)
        })
    }

    /// Whether its surface that faces this way stops things.
    #[inline]
    pub fn has_face(&self, normal: Vec3A) -> bool {
        self.one_way.is_none() || normal.dot(self.volume.up()) > 0.1
    }

    /// Whether either one's `ignore` names a tag of the other.
    #[inline]
    pub fn shuns(&self, other: &Self, world: &World) -> bool {
        let ignores = |own: &Self, other: &Self| {
            own.picky && world.collider(own.entity).is_some_and(|own| own.ignore.iter().any(|tag| other.tags.has(tag)))
        };
        ignores(self, other) || ignores(other, self)
    }
}

impl Colliders {
    #[inline]
    pub fn id_of(&self, entity: Entity) -> Option<u32> {
        self.slots.get(entity.slot())?.id.filter(|&id| self[id].entity == entity)
    }

    /// Once it is, the rest of the step's work is left undone.
    #[inline]
    pub(super) fn is_overloaded(&self) -> bool {
        self.tests > limits::COLLIDER_TESTS
    }

    /// For a step that has met another limit than that on tests.
    pub(super) fn overload(&mut self) {
        self.tests += limits::COLLIDER_TESTS + 1;
    }

    /// The proxy of an entity that is still a static solid.
    #[inline]
    pub fn static_solid(&self, entity: Entity) -> Option<&Proxy> {
        self.id_of(entity).map(|id| &self[id]).filter(|proxy| proxy.layer == Some(Layer::Static))
    }

    /// Makes a layer's tree ready to search.
    #[inline]
    pub fn prepare(&mut self, layer: Layer) {
        let bounds_of = |id: u32| Some(&self.proxies[id as usize]).filter(|proxy| proxy.layer == Some(layer));
        self.trees[layer as usize].update(|id| bounds_of(id).map(|proxy| proxy.bounds));
    }

    /// As it was at the last `prepare`.
    #[inline]
    pub fn tree(&self, layer: Layer) -> &Tree {
        &self.trees[layer as usize]
    }

    #[inline]
    pub fn set_bounds(&mut self, id: u32, bounds: Bounds) {
        let proxy = &mut self.proxies[id as usize];
        proxy.bounds = bounds;
        if let Some(layer) = proxy.layer {
            self.trees[layer as usize].mark(id);
        }
    }

    #[inline]
    pub fn mark_changed(&mut self, id: u32) {
        if !std::mem::replace(&mut self[id].changed, true) {
            self.changed.push(id);
        }
    }

    pub(super) fn set_layer(&mut self, id: u32, layer: Option<Layer>) {
        for layer in [std::mem::replace(&mut self[id].layer, layer), layer].into_iter().flatten() {
            self.trees[layer as usize].mark(id);
        }
    }

    /// Whether the body in a slot is at rest, and nothing about it has been set since.
    #[inline]
    pub fn is_resting(&self, slot: usize, body: &Body) -> bool {
        self.slots.get(slot).is_some_and(|slot| slot.rest == Some([body.gravity_scale, body.friction]))
            && body.velocity == Vec3::ZERO
    }

    pub fn put_to_rest(&mut self, id: u32, body: &Body) {
        let slot = self[id].entity.slot();
        self.slots[slot].rest = Some([body.gravity_scale, body.friction]);
        self.set_layer(id, Some(Layer::Resting));
    }

    pub fn wake(&mut self, id: u32) {
        if self[id].layer == Some(Layer::Resting) {
            let slot = self[id].entity.slot();
            self.slots[slot].rest = None;
            self.set_layer(id, Some(Layer::Flying));
            self.mark_changed(id);
        }
    }

    /// Wakes the bodies that touch `bounds`.
    pub fn wake_within(&mut self, bounds: Bounds) {
        self.prepare(Layer::Resting);
        self.trees[Layer::Resting as usize].within(bounds.grown(0.01), |id| self.woken.push(id));
        while let Some(id) = self.woken.pop() {
            self.wake(id);
        }
    }

    /// Stretches the bounds of the changed colliders over their paths, and wakes the bodies
    /// that static solids went near.
    pub fn widen(&mut self) {
        for index in 0..self.changed.len() {
            let id = self.changed[index];
            self.set_bounds(id, self[id].swept_bounds());
            if self[id].layer == Some(Layer::Static) {
                self.wake_within(self[id].bounds);
            }
        }
    }

    /// Makes the present places the ones that the next sweeps start from.
    pub fn end_step(&mut self) {
        while let Some(id) = self.changed.pop() {
            let proxy = &mut self[id];
            (proxy.from, proxy.changed, proxy.jumped) = (proxy.volume.centre, false, false);
            proxy.trail.clear();
            match proxy.layer {
                Some(_) => self.set_bounds(id, self[id].volume.bounds()),
                None => self.release(id),
            }
        }
    }
}
