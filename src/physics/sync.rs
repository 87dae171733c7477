//! Copies changes from the world into the proxies. Every step, move and query begins with this.
//!
//! A *proxy* is physics' own record of one collider. Its *path* is the way that it has moved since the last step, which
//! triggers and pushes are tested against. A teleport starts a new path, from a point called the *arrival*.

use glam::{Vec3, Vec3A};

use super::colliders::Colliders;
use super::proxy::{Layer, Proxy};
use super::volume::{Volume, is_within_world_limit};
use crate::base::{Bounded, Entity, impl_state_by_copy};
use crate::scene::{Collider, Tags};
use crate::world::{Pose, World};

/// Buffers that are kept between calls so that syncing does not allocate.
#[derive(Clone, Default)]
pub struct SyncScratch {
    /// The entities that the world reports as changed.
    moved: Vec<Entity>,
    /// The descendants of the entity that is being synced, parents first, each with its depth below that entity.
    descendants: Vec<(Entity, usize)>,
    /// The world poses of the current descendant's ancestors, indexed by depth.
    pose_stack: Vec<Pose>,
}

impl_state_by_copy!(SyncScratch);

impl Colliders {
    /// Brings the proxies up to date with the world. It costs nothing if no collider has changed since the last call.
    #[inline]
    pub fn sync(&mut self, world: &mut World) {
        if world.has_moved() {
            self.sync_moved(world);
        }
    }

    fn sync_moved(&mut self, world: &mut World) {
        let mut moved = std::mem::take(&mut self.sync_scratch.moved);
        world.take_moved(&mut moved);

        // Syncing an entity syncs its descendants too, so an entity is skipped if one of its ancestors is also in the
        // list. The list is sorted so that ancestors can be found by binary search.
        let may_be_nested = moved.len() > 1 && moved.iter().any(|&entity| world.parent(entity).is_some());
        if may_be_nested {
            moved.sort_unstable();
        }
        for &entity in &moved {
            let has_listed_ancestor =
                may_be_nested && world.ancestors(entity).any(|ancestor| moved.binary_search(&ancestor).is_ok());
            if !has_listed_ancestor {
                self.sync_subtree(world, entity);
            }
        }

        moved.clear();
        self.sync_scratch.moved = moved;
    }

    /// Syncs an entity and all its descendants.
    fn sync_subtree(&mut self, world: &mut World, root: Entity) {
        let root_pose = world.pose(root);
        self.sync_entity(world, root, &root_pose);

        let scratch = &mut self.sync_scratch;
        scratch.pose_stack.clear();
        scratch.pose_stack.push(root_pose);
        scratch.descendants.clear();
        scratch.descendants.extend(world.subtree(root).skip(1));

        for index in 0..self.sync_scratch.descendants.len() {
            let (entity, depth) = self.sync_scratch.descendants[index];
            let pose_stack = &mut self.sync_scratch.pose_stack;
            let pose = pose_stack[depth - 1].then(&world.local_pose(entity));
            pose_stack.truncate(depth);
            pose_stack.push(pose);
            self.sync_entity(world, entity, &pose);
        }
    }

    /// Creates, updates or deactivates the proxy of one entity, whose world pose is `pose`.
    fn sync_entity(&mut self, world: &mut World, entity: Entity, pose: &Pose) {
        let arrival = world.take_arrival(entity);
        let existing_id = self.id_of(entity);
        let Some(state) = ColliderState::read(world, entity, pose, arrival) else {
            if let Some(id) = existing_id {
                self.deactivate(id);
            }
            return;
        };
        let id = existing_id.unwrap_or_else(|| self.allocate(entity, state.volume));
        let change = Change::between(&self[id], &state);

        // Waking and the first record in the log need the proxy's old bounds, so they come before the copy.
        if change.uncovers_space {
            self.wake_within(self[id].swept_bounds());
        }
        if change.is_edit {
            self.record_edit(id);
        }

        self.set_layer(id, Some(state.layer));
        self.mark_changed(id);
        self[id].copy_state(&state, &change);
        if change.is_teleport {
            self[id].restart_path(world, &state);
        }
        // The second record in the log has the new bounds.
        if change.is_edit {
            self.record_edit(id);
        }
    }
}

/// What the world says about one collider.
struct ColliderState<'a> {
    collider: &'a Collider,
    volume: Volume,
    layer: Layer,
    tags: &'a Tags,
    /// The entity's position in world space.
    position: Vec3,
    /// The world position that the entity has appeared at or teleported to since the last sync, if any.
    arrival: Option<Vec3>,
    /// Whether the collider has only just been added. A move then sets where it starts, and makes no path.
    is_placing: bool,
}

impl<'a> ColliderState<'a> {
    /// Returns `None` if the entity has no collider, or one that is past the world's limit.
    fn read(world: &'a World, entity: Entity, pose: &Pose, arrival: Option<Vec3>) -> Option<Self> {
        let collider = world.collider(entity)?;
        let volume = Volume::new(collider, pose)?;
        let layer = if collider.trigger {
            Layer::Trigger
        } else if world.bodies.get(entity.slot()).is_some() {
            Layer::Awake
        } else {
            Layer::Static
        };
        Some(Self {
            collider,
            volume,
            layer,
            tags: world.tags(entity),
            position: pose.position(),
            arrival,
            is_placing: world.is_placing(entity),
        })
    }
}

/// The ways in which a collider differs from its proxy.
struct Change {
    /// It has appeared or teleported, so it has no path from its old place.
    is_teleport: bool,
    is_retagged: bool,
    /// Its volume, layer or tags differ, which may make the caches of `nav` invalid.
    is_edit: bool,
    /// It has moved or changed shape after it was first put in place.
    becomes_mobile: bool,
    /// It was a static solid, and has left some space without moving through it: by a teleport, a rotation, a resize or
    /// a change of kind. Bodies that sleep on it there must be woken.
    uncovers_space: bool,
}

impl Change {
    fn between(old: &Proxy, new: &ColliderState) -> Self {
        let is_new = !old.is_active() || new.is_placing;
        let is_teleport = is_new || new.arrival.is_some();
        let is_retagged = old.tags != *new.tags;
        let has_other_volume = old.volume != new.volume;

        // A second teleport before any step has run counts as setting the collider up, not as moving it.
        let is_being_placed = is_new || (old.has_teleported && new.arrival.is_some());
        let is_rotated_or_resized = old.volume.moved_to(new.volume.centre) != new.volume;
        Self {
            is_teleport,
            is_retagged,
            is_edit: has_other_volume || old.layer != Some(new.layer) || is_retagged,
            becomes_mobile: has_other_volume && !is_being_placed,
            uncovers_space: old.is_static() && (is_teleport || new.layer != Layer::Static || is_rotated_or_resized),
        }
    }
}

impl Proxy {
    /// Copies all of a collider's state but its layer, which `Colliders` must set.
    fn copy_state(&mut self, state: &ColliderState, change: &Change) {
        self.volume = state.volume;
        self.bounds = state.volume.bounds();
        self.centre_offset = Vec3::from(state.volume.centre) - state.position;
        self.has_ignore_list = !state.collider.ignore.is_empty();
        self.one_way_rise = if !state.collider.one_way {
            None
        } else if change.is_teleport {
            Some(0.0)
        } else {
            Some(self.displacement().dot(state.volume.up()).at_least(0.0))
        };

        if change.becomes_mobile {
            self.is_mobile = true;
        }
        if change.is_retagged {
            self.tags = state.tags.clone();
        }
    }

    /// Starts a new path after a teleport. Call it after [`Self::copy_state`].
    fn restart_path(&mut self, world: &World, state: &ColliderState) {
        self.path_start = self.volume.centre;
        self.waypoints.clear();
        self.has_teleported = true;
        self.teleport_count = self.teleport_count.wrapping_add(1);

        // The entity may have moved again since the teleport. If so, its path starts at the arrival.
        if let Some(arrival) = state.arrival
            && !state.is_placing
            && arrival != world.world_position(self.entity)
        {
            let centre_on_arrival = Vec3A::from(arrival + self.centre_offset);
            if is_within_world_limit(centre_on_arrival) {
                self.path_start = centre_on_arrival;
            }
        }
    }
}
