//! A proxy is physics' own record of one collider: where it is, its path since the last step, and what it stops.
//!
//! `colliders` stores the proxies, and `sync` fills them in from the world.
//!
//! A *one-way* solid is a ledge: it stops what lands on its top, and lets all else through. A *slop* is the distance
//! within which two surfaces count as just touching, usually 1 mm (see `numeric::slop`).

use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use super::bounds::Bounds;
use super::numeric::slop;
use super::volume::Volume;
use crate::base::{Entity, impl_state, impl_state_by_eq};
use crate::scene::Tags;
use crate::world::World;

/// The most waypoints that one proxy records between two steps. After that, its path goes straight to its end.
const MAX_WAYPOINTS: usize = 64;

/// A one-way solid still stops what lies this many slops below its top.
const ONE_WAY_SLOPS: f32 = 4.0;

/// A surface is part of a one-way solid's top if the cosine between its normal and the solid's up is above this.
const ONE_WAY_MIN_COSINE: f32 = 0.1;

/// An index into `Colliders`. It is reused after its collider has gone.
pub type ProxyId = u32;

/// The kinds of collider. Each has a search tree of its own, so that a search pays only for the kinds that it wants.
/// These have nothing to do with the layers of a game's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Solids with no body, whether scripts move them or not. Only these stop anything.
    Static,
    /// Solid bodies that are at rest, and cost nothing until they are woken.
    Sleeping,
    /// The other solid bodies.
    Awake,
    /// Triggers, with or without a body.
    Trigger,
}

impl_state_by_eq!(Layer);

impl Layer {
    pub const COUNT: usize = 4;
}

/// One collider, in world space.
///
/// Its *path* is the way that its centre has taken since the last step: from `path_start`, through `waypoints`, to
/// `volume.centre`.
#[derive(Clone)]
pub struct Proxy {
    pub volume: Volume,
    /// A box around the volume. During a step it is widened to contain the whole path.
    pub bounds: Bounds,
    /// The centre at the end of the last step, or where it has teleported to since.
    pub path_start: Vec3A,
    /// The vector from the entity's position to the volume's centre.
    pub centre_offset: Vec3,
    pub waypoints: SmallVec<[Vec3; 2]>,
    pub entity: Entity,
    /// A copy of the entity's tags.
    pub tags: Tags,
    /// The proxy's layer, or `None` if it is inactive: its collider was removed, or is past the world's limit.
    pub layer: Option<Layer>,
    /// How many times it has appeared or teleported. The count wraps.
    pub teleport_count: u32,
    /// Whether it is listed in `Colliders::changed`.
    pub is_changed: bool,
    /// Whether it has appeared or teleported since the last step.
    pub has_teleported: bool,
    /// Whether its collider's `ignore` list has any tags. This saves looking the collider up.
    pub has_ignore_list: bool,
    /// Whether it is known to move. `nav` leaves such solids out of its caches.
    pub is_mobile: bool,
    /// For a one-way solid, how many metres its last move raised it. Something that stood on it may now be that far
    /// below its top, and must still be stopped. It is `None` for every other collider.
    pub one_way_rise: Option<f32>,
}

impl_state! {
    Proxy {
        volume, bounds, path_start, centre_offset, waypoints, entity, tags, layer, teleport_count, is_changed,
        has_teleported, has_ignore_list, is_mobile, one_way_rise,
    }
}

impl Proxy {
    /// Creates an inactive proxy, for `sync` to fill in.
    pub fn new(entity: Entity, volume: Volume) -> Self {
        Self {
            volume,
            bounds: Bounds::EMPTY,
            path_start: volume.centre,
            centre_offset: Vec3::ZERO,
            waypoints: SmallVec::new(),
            entity,
            tags: Tags::default(),
            layer: None,
            teleport_count: 0,
            is_changed: false,
            has_teleported: false,
            has_ignore_list: false,
            is_mobile: false,
            one_way_rise: None,
        }
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        self.layer.is_some()
    }

    /// Returns whether it is active and not a trigger.
    #[inline]
    pub fn is_solid(&self) -> bool {
        self.layer.is_some_and(|layer| layer != Layer::Trigger)
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.layer == Some(Layer::Static)
    }

    #[inline]
    pub fn is_trigger(&self) -> bool {
        self.layer == Some(Layer::Trigger)
    }

    /// Returns the vector from the start of its path to the end.
    #[inline]
    pub fn displacement(&self) -> Vec3A {
        self.volume.centre - self.path_start
    }

    /// Records that its path passes through `centre`. Call it before each straight move, with where that starts.
    pub fn add_waypoint(&mut self, centre: Vec3A) {
        let previous = match self.waypoints.last() {
            Some(&waypoint) => Vec3A::from(waypoint),
            None => self.path_start,
        };
        if self.waypoints.len() < MAX_WAYPOINTS && centre != previous {
            self.waypoints.push(centre.into());
        }
    }

    /// Returns a box around the volume at every point of its path.
    #[inline]
    pub fn swept_bounds(&self) -> Bounds {
        let current = self.volume.bounds();
        let mut swept = current.swept(-self.displacement());
        for &waypoint in &self.waypoints {
            swept = swept.union(current.swept(Vec3A::from(waypoint) - self.volume.centre));
        }
        swept
    }

    /// Returns whether this solid can stop the volume `other`, judging by where that is now. A one-way solid stops only
    /// what is wholly above its top. Any other solid stops everything.
    #[inline]
    pub fn can_stop(&self, other: &Volume) -> bool {
        let Some(rise) = self.one_way_rise else {
            return true;
        };
        let up = self.volume.up();
        let height_above_top = (other.centre - self.volume.centre).dot(up) - other.extent(up) - self.volume.extent(up);
        height_above_top >= -rise - ONE_WAY_SLOPS * slop(other, &self.volume)
    }

    /// Returns whether the surface with this outward normal stops things. Only the top of a one-way solid does.
    #[inline]
    pub fn is_face_solid(&self, normal: Vec3A) -> bool {
        self.one_way_rise.is_none() || normal.dot(self.volume.up()) > ONE_WAY_MIN_COSINE
    }

    /// Returns whether two colliders ignore each other, as they do if the `ignore` of either names a tag of the other.
    #[inline]
    pub fn ignores(&self, other: &Self, world: &World) -> bool {
        self.lists_tag_of(other, world) || other.lists_tag_of(self, world)
    }

    /// Returns whether this collider's `ignore` list has a tag of `other`.
    #[inline]
    fn lists_tag_of(&self, other: &Self, world: &World) -> bool {
        if !self.has_ignore_list {
            return false;
        }
        world.collider(self.entity).is_some_and(|collider| collider.ignore.iter().any(|tag| other.tags.has(tag)))
    }
}
