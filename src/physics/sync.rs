//! Keeps the proxies in step with the world.

use glam::{Vec3, Vec3A};

use super::colliders::{Colliders, Layer, Proxy, Slot};
use super::volume::{Bounds, Volume, is_in_reach};
use crate::base::Entity;
use crate::scene::Tags;
use crate::world::{Pose, World};

/// Edits that are remembered, for caches to learn whether any concerned them.
const EDITS: usize = 1024;

impl Colliders {
    /// Takes in every change since the last call.
    #[inline]
    pub fn sync(&mut self, world: &mut World) {
        if world.has_moved() {
            self.take_changes(world);
        }
    }

    fn take_changes(&mut self, world: &mut World) {
        let mut moved = std::mem::take(&mut self.moved);
        world.take_moved(&mut moved);
        // A subtree is refreshed once, from the highest of its entities that is listed.
        let is_nested = moved.len() > 1 && moved.iter().any(|&entity| world.parent(entity).is_some());
        if is_nested {
            moved.sort_unstable();
        }
        for &root in &moved {
            if !is_nested || !world.ancestors(root).any(|ancestor| moved.binary_search(&ancestor).is_ok()) {
                self.refresh_subtree(world, root);
            }
        }
        moved.clear();
        self.moved = moved;
    }

    fn refresh_subtree(&mut self, world: &mut World, root: Entity) {
        let pose = world.pose(root);
        self.refresh(world, root, &pose);
        self.poses.clear();
        self.poses.push(pose);
        self.subtree.clear();
        self.subtree.extend(world.subtree(root).skip(1));
        for index in 0..self.subtree.len() {
            let (entity, depth) = self.subtree[index];
            let pose = self.poses[depth - 1].then(&world.local_pose(entity));
            self.poses.truncate(depth);
            self.poses.push(pose);
            self.refresh(world, entity, &pose);
        }
    }

    fn refresh(&mut self, world: &mut World, entity: Entity, pose: &Pose) {
        let (arrival, known) = (world.take_arrival(entity), self.id_of(entity));
        let Some((collider, volume)) = world.collider(entity).and_then(|own| Some((own, Volume::new(own, pose)?)))
        else {
            if let Some(id) = known {
                self.vacate(id);
            }
            return;
        };
        let layer = match world.bodies.get(entity.slot()) {
            _ if collider.trigger => Layer::Trigger,
            Some(_) => Layer::Flying,
            None => Layer::Static,
        };
        let id = known.unwrap_or_else(|| self.occupy(entity, volume));
        let (old, tags) = (&self[id], world.tags(entity));
        let is_new = old.layer.is_none() || world.is_placing(entity);
        let (jumped, is_retagged) = (is_new || arrival.is_some(), old.tags != *tags);
        let is_edited = old.volume != volume || old.layer != Some(layer) || is_retagged;
        let is_being_placed = is_new || (old.jumped && arrival.is_some());
        let starts_roaming = !is_being_placed && old.volume != volume;
        // A sweep of its new shape will not cover the space that it leaves in any of these ways.
        let leaves_space = jumped || layer != Layer::Static || old.volume.at(volume.centre) != volume;
        if old.layer == Some(Layer::Static) && leaves_space {
            self.wake_within(old.swept_bounds());
        }
        if is_edited {
            self.note_edit(id);
        }

        self.slots[entity.slot()].rest = None;
        self.set_layer(id, Some(layer));
        self.mark_changed(id);
        let proxy = &mut self[id];
        (proxy.volume, proxy.bounds) = (volume, volume.bounds());
        proxy.lever = Vec3::from(volume.centre) - pose.position();
        proxy.picky = !collider.ignore.is_empty();
        let rise = || if jumped { 0.0 } else { proxy.travel().dot(volume.up()).max(0.0) };
        proxy.one_way = collider.one_way.then(rise);
        proxy.roams |= starts_roaming;
        if is_retagged {
            proxy.tags = tags.clone();
        }
        if jumped {
            let landing = arrival.filter(|_| !world.is_placing(entity)).map(|at| Vec3A::from(at + proxy.lever));
            let has_stayed = arrival == Some(world.world_position(entity));
            proxy.from = landing.filter(|&at| !has_stayed && is_in_reach(at)).unwrap_or(volume.centre);
            (proxy.jumped, proxy.jumps) = (true, proxy.jumps.wrapping_add(1));
            proxy.trail.clear();
        }
        if is_edited {
            self.note_edit(id);
        }
    }

    fn occupy(&mut self, entity: Entity, volume: Volume) -> u32 {
        let id = self.free.pop().unwrap_or_else(|| {
            self.proxies.push(Proxy {
                volume,
                bounds: Bounds::EMPTY,
                from: volume.centre,
                lever: Vec3::ZERO,
                trail: Default::default(),
                entity,
                tags: Tags::default(),
                layer: None,
                jumps: 0,
                changed: false,
                jumped: false,
                picky: false,
                roams: false,
                one_way: None,
            });
            self.proxies.len() as u32 - 1
        });
        (self[id].entity, self[id].roams) = (entity, false);
        if self.slots.len() <= entity.slot() {
            self.slots.resize(entity.slot() + 1, Slot::default());
        }
        self.slots[entity.slot()] = Slot { id: Some(id), rest: None };
        id
    }

    /// Takes a collider out of play. Its proxy stays until `release`, for the triggers to report their exits.
    pub(super) fn vacate(&mut self, id: u32) {
        if self[id].layer == Some(Layer::Static) {
            self.wake_within(self[id].swept_bounds());
        }
        self.note_edit(id);
        self.set_layer(id, None);
        self.mark_changed(id);
        let slot = self[id].entity.slot();
        self.slots[slot].rest = None;
    }

    /// Lets a vacant proxy be used again.
    pub(super) fn release(&mut self, id: u32) {
        let slot = self[id].entity.slot();
        if self.slots[slot].id == Some(id) {
            self.slots[slot] = Slot::default();
            self.free.push(id);
        }
    }

    fn note_edit(&mut self, id: u32) {
        let proxy = &self.proxies[id as usize];
        if proxy.layer == Some(Layer::Static) && !proxy.roams {
            if self.edits.len() == EDITS {
                self.edits.pop_front();
            }
            self.edits.push_back((proxy.volume.bounds(), proxy.tags.clone()));
            self.edit_count += 1;
        }
    }

    /// Counts a static solid among those that move.
    pub fn set_roaming(&mut self, id: u32) {
        self.note_edit(id);
        self[id].roams = true;
    }

    /// Whether any static solid that does not roam, and that `matters`, may have come, changed or gone since `seen`
    /// was last passed in.
    pub fn has_edits(&self, seen: &mut u64, matters: impl Fn(&Bounds, &Tags) -> bool) -> bool {
        let count = (self.edit_count - std::mem::replace(seen, self.edit_count)) as usize;
        count > self.edits.len() || self.edits.iter().rev().take(count).any(|(bounds, tags)| matters(bounds, tags))
    }
}
