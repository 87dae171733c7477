//! Raycasts and overlaps. They see every move made so far.

use std::cell::Cell;

use glam::{Vec3, Vec3A};

use super::colliders::{Layer, Proxy};
use super::gap::gap;
use super::volume::{Bounds, Volume, is_in_reach};
use super::{Hit, Physics, ray};
use crate::base::{Entity, Name};
use crate::frame::Ray;
use crate::world::World;

/// Which colliders a query sees.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub tag: Option<Name>,
    /// These and their descendants are skipped.
    pub ignored: Vec<Entity>,
    pub ignored_tags: Vec<Name>,
    pub triggers: bool,
}

impl Filter {
    fn admits(&self, world: &World, proxy: &Proxy) -> bool {
        let is_ignored = |entity: Entity| self.ignored.contains(&entity);
        self.tag.as_ref().is_none_or(|tag| proxy.tags.has(tag))
            && !self.ignored_tags.iter().any(|tag| proxy.tags.has(tag))
            && (self.ignored.is_empty() || !(is_ignored(proxy.entity) || world.ancestors(proxy.entity).any(is_ignored)))
    }
}

impl Physics {
    pub fn raycast(&mut self, world: &mut World, ray: Ray, distance: f32, filter: &Filter) -> Option<Hit> {
        let (nearest, probe) = (Cell::new(None::<Hit>), Probe::new(ray));
        let reach = || nearest.get().map_or(distance, |hit| hit.distance);
        for &layer in self.layers_for(world, filter) {
            let visit = |id| {
                let proxy = &self.colliders[id];
                if let Some(hit) = ray::cast(proxy.entity, &proxy.volume, ray, reach())
                    && nearest.get().is_none_or(|best| ray::by_distance(&hit, &best).is_lt())
                    && filter.admits(world, proxy)
                {
                    nearest.set(Some(hit));
                }
            };
            self.colliders.tree(layer).nearest_first(|bounds| probe.distance_to(bounds, reach()), visit);
        }
        nearest.get()
    }

    /// Nearest first.
    pub fn raycast_all(&mut self, world: &mut World, ray: Ray, distance: f32, filter: &Filter) -> Vec<Hit> {
        let (mut hits, probe) = (Vec::new(), Probe::new(ray));
        for &layer in self.layers_for(world, filter) {
            let visit = |id| {
                let proxy = &self.colliders[id];
                hits.extend(
                    ray::cast(proxy.entity, &proxy.volume, ray, distance).filter(|_| filter.admits(world, proxy)),
                );
                true
            };
            self.colliders.tree(layer).search(|bounds| probe.distance_to(bounds, distance).is_some(), visit);
        }
        hits.sort_unstable_by(ray::by_distance);
        hits
    }

    /// Nearest first, by their surfaces. Those that hold the centre come first, by their own centres.
    pub fn overlap(&mut self, world: &mut World, centre: Vec3, radius: f32, filter: &Filter) -> Vec<Entity> {
        let (point, mut found) = (Volume::sphere(centre.into(), 0.0), Vec::new());
        if !is_in_reach(point.centre) {
            return Vec::new();
        }
        for &layer in self.layers_for(world, filter) {
            self.colliders.tree(layer).within(point.bounds().grown(radius), |id| {
                let proxy = &self.colliders[id];
                let distance = gap(&point, &proxy.volume).distance.max(0.0) + 0.0;
                if distance <= radius && filter.admits(world, proxy) {
                    found.push((
                        distance.to_bits(),
                        proxy.volume.centre.distance(point.centre).to_bits(),
                        proxy.entity,
                    ));
                }
            });
        }
        // Numbers that are not negative sort as their bits do.
        found.sort_unstable();
        found.into_iter().map(|(.., entity)| entity).collect()
    }

    /// Makes ready the layers that a query looks at.
    fn layers_for(&mut self, world: &mut World, filter: &Filter) -> &'static [Layer] {
        const LAYERS: &[Layer] = &[Layer::Static, Layer::Resting, Layer::Flying, Layer::Trigger];
        let layers = &LAYERS[..if filter.triggers { 4 } else { 3 }];
        self.colliders.sync(world);
        layers.iter().for_each(|&layer| self.colliders.prepare(layer));
        layers
    }
}

/// A ray made ready for many boxes.
struct Probe {
    origin: Vec3A,
    inverse: Vec3A,
}

impl Probe {
    fn new(ray: Ray) -> Self {
        // Finite, so that no product below is NaN.
        Self { origin: ray.origin.into(), inverse: Vec3A::from(ray.direction).recip().max(Vec3A::MIN).min(Vec3A::MAX) }
    }

    /// A little less than how far along the ray a box begins, if that is within `reach`.
    #[inline]
    fn distance_to(&self, bounds: &Bounds, reach: f32) -> Option<f32> {
        let (low, high) = ((bounds.min - self.origin) * self.inverse, (bounds.max - self.origin) * self.inverse);
        let (enter, leave) = (low.min(high).max_element().max(0.0) * 0.999_99, low.max(high).min_element());
        (enter <= leave.min(reach)).then_some(enter)
    }
}
