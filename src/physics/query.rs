//! The raycasts and overlap queries that scripts ask for.
//!
//! Each query first updates the proxies, which are physics' own records of the colliders, so it sees every move made so
//! far. It then searches one tree for each kind of collider (each [`Layer`]).

use std::cell::Cell;
use std::ops::ControlFlow;

use glam::{Vec3, Vec3A};

use super::bounds::Bounds;
use super::numeric::without_negative_zero;
use super::proxy::{Layer, Proxy};
use super::ray::{by_distance, cast_ray};
use super::separation::separation;
use super::volume::{Volume, is_within_world_limit};
use super::{Hit, Physics};
use crate::base::{Bounded, Entity, Name};
use crate::frame::Ray;
use crate::world::World;

const SOLID_LAYERS: &[Layer] = &[Layer::Static, Layer::Sleeping, Layer::Awake];
const ALL_LAYERS: &[Layer] = &[Layer::Static, Layer::Sleeping, Layer::Awake, Layer::Trigger];

/// Chooses which colliders a query sees. The default sees every solid, and no trigger.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// If set, only entities with this tag are seen.
    pub tag: Option<Name>,
    /// These entities and their descendants are skipped.
    pub ignored: Vec<Entity>,
    /// Entities with any of these tags are skipped.
    pub ignored_tags: Vec<Name>,
    /// Whether triggers are seen as well as solids.
    pub include_triggers: bool,
}

impl Filter {
    /// Returns whether a proxy passes the filter. `include_triggers` is not checked here, since it chooses the layers.
    fn accepts(&self, world: &World, proxy: &Proxy) -> bool {
        if let Some(tag) = &self.tag
            && !proxy.tags.has(tag)
        {
            return false;
        }
        if self.ignored_tags.iter().any(|tag| proxy.tags.has(tag)) {
            return false;
        }
        !self.ignores_entity(world, proxy.entity)
    }

    fn ignores_entity(&self, world: &World, entity: Entity) -> bool {
        if self.ignored.is_empty() {
            return false;
        }
        self.ignored.contains(&entity) || world.ancestors(entity).any(|ancestor| self.ignored.contains(&ancestor))
    }
}

impl Physics {
    /// Returns the nearest hit of a ray within `max_distance` metres. Colliders that contain its origin are skipped.
    pub fn raycast(&mut self, world: &mut World, ray: Ray, max_distance: f32, filter: &Filter) -> Option<Hit> {
        let box_ray = BoxRay::new(ray);
        // Each hit shortens the ray, which prunes the rest of the search. Two closures share it, hence the cell.
        let nearest: Cell<Option<Hit>> = Cell::new(None);
        let ray_length = || nearest.get().map_or(max_distance, |hit| hit.distance);

        for &layer in self.prepare_layers(world, filter) {
            self.colliders.tree(layer).visit_nearest_first(
                |bounds| box_ray.distance_to(bounds, ray_length()),
                |id| {
                    let proxy = &self.colliders[id];
                    if let Some(hit) = cast_ray(proxy.entity, &proxy.volume, ray, ray_length())
                        && nearest.get().is_none_or(|best| by_distance(&hit, &best).is_lt())
                        && filter.accepts(world, proxy)
                    {
                        nearest.set(Some(hit));
                    }
                },
            );
        }
        nearest.get()
    }

    /// Returns every hit of a ray within `max_distance` metres, nearest first.
    pub fn raycast_all(&mut self, world: &mut World, ray: Ray, max_distance: f32, filter: &Filter) -> Vec<Hit> {
        let box_ray = BoxRay::new(ray);
        let mut hits = Vec::new();
        for &layer in self.prepare_layers(world, filter) {
            self.colliders.tree(layer).search(
                |bounds| box_ray.distance_to(bounds, max_distance).is_some(),
                |id| {
                    let proxy = &self.colliders[id];
                    if let Some(hit) = cast_ray(proxy.entity, &proxy.volume, ray, max_distance)
                        && filter.accepts(world, proxy)
                    {
                        hits.push(hit);
                    }
                    ControlFlow::Continue(())
                },
            );
        }
        hits.sort_unstable_by(by_distance);
        hits
    }

    /// Returns the entities whose colliders come within `radius` metres of `centre`, nearest surface first. Those that
    /// contain `centre` lead the list, ordered by the distance to their own centres.
    pub fn overlap_sphere(&mut self, world: &mut World, centre: Vec3, radius: f32, filter: &Filter) -> Vec<Entity> {
        let point = Volume::point(centre.into());
        if !is_within_world_limit(point.centre) {
            return Vec::new();
        }

        let mut found = Vec::new();
        for &layer in self.prepare_layers(world, filter) {
            self.colliders.tree(layer).visit_intersecting(point.bounds().grown(radius), |id| {
                let proxy = &self.colliders[id];
                let to_surface = without_negative_zero(separation(&point, &proxy.volume).distance.at_least(0.0));
                if to_surface <= radius && filter.accepts(world, proxy) {
                    found.push(Overlapped {
                        surface_distance_bits: to_surface.to_bits(),
                        centre_distance_bits: proxy.volume.centre.distance(point.centre).to_bits(),
                        entity: proxy.entity,
                    });
                }
            });
        }
        found.sort_unstable();
        found.into_iter().map(|overlapped| overlapped.entity).collect()
    }

    /// Returns the layers that a query must search, with their proxies and trees up to date.
    fn prepare_layers(&mut self, world: &mut World, filter: &Filter) -> &'static [Layer] {
        self.colliders.sync(world);
        let layers = if filter.include_triggers { ALL_LAYERS } else { SOLID_LAYERS };
        for &layer in layers {
            self.colliders.update_tree(layer);
        }
        layers
    }
}

/// One result of `overlap_sphere`. Results sort by these fields, in order. The distances are stored as bits because
/// `f32` is not `Ord`, and floats that are not negative sort in the same order as their bits.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Overlapped {
    surface_distance_bits: u32,
    centre_distance_bits: u32,
    entity: Entity,
}

/// A ray that is prepared for testing against many bounding boxes, by the slab method.
struct BoxRay {
    origin: Vec3A,
    /// The reciprocal of the direction, clamped to finite numbers so that multiplying it by zero gives no NaN.
    inverse_direction: Vec3A,
}

impl BoxRay {
    /// Distances are scaled by this, so that rounding never prunes a box that holds an equally near hit.
    const UNDERESTIMATE: f32 = 0.999_99;

    fn new(ray: Ray) -> Self {
        let inverse_direction = Vec3A::from(ray.direction).recip().max(Vec3A::MIN).min(Vec3A::MAX);
        Self { origin: ray.origin.into(), inverse_direction }
    }

    /// Returns slightly less than the distance at which the ray enters a box, if it does so within `max_distance`.
    #[inline]
    fn distance_to(&self, bounds: &Bounds, max_distance: f32) -> Option<f32> {
        let to_min_faces = (bounds.min - self.origin) * self.inverse_direction;
        let to_max_faces = (bounds.max - self.origin) * self.inverse_direction;
        let enter = to_min_faces.min(to_max_faces).max_element().at_least(0.0) * Self::UNDERESTIMATE;
        let exit = to_min_faces.max(to_max_faces).min_element();
        (enter <= exit.at_most(max_distance)).then_some(enter)
    }
}
