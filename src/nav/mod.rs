//! Pathfinding on the ground plane, around the static solids: A* over a visibility graph that is built on demand.
//!
//! The *walker* is whatever will follow the path. Each solid in its way becomes a convex polygon, grown by the walker's
//! radius, so that the walker can be treated as a point. A shortest path then bends only at those polygons' corners. In
//! the other files of this module, a point is a `DVec2` that holds the world's x and z, in metres.
//!
//! | File | Job |
//! |---|---|
//! | `walker` | decides which solids are in the way |
//! | `outline`, `rect` | the polygon of one solid, and bounding rectangles |
//! | `map` | finds obstacles, tests lines against them, and caches what is learnt |
//! | `visibility`, `horizon` | finds the corners that can be seen from a point |
//! | `search` | A* over those corners |
//! | `nearest_free` | moves a blocked start or goal out of the obstacles |

mod horizon;
mod map;
mod nearest_free;
mod outline;
mod rect;
mod search;
mod visibility;
mod walker;

use std::cell::Cell;

use glam::{DVec2, Vec3, Vec3Swizzles};
use map::{Map, MapCache, MobileSolids};
use walker::Walker;

use crate::base::{Diagnostic, Result, impl_state};
use crate::physics::{Colliders, Physics, WORLD_LIMIT};
use crate::world::World;

/// The most kinds of walker whose caches are kept.
const MAX_CACHES: usize = 16;
/// The most bytes that all the caches may take when a search begins.
const MAX_CACHE_BYTES: usize = 64 << 20;

/// The pathfinder of one scene. It holds only caches.
#[derive(Clone, Default)]
pub struct Nav {
    /// One cache for each kind of walker, with the most recently used last.
    caches: Vec<WalkerCache>,
}

impl_state!(Nav { caches });

/// What searches have learnt about the solids that do not move, for one kind of walker.
#[derive(Clone)]
struct WalkerCache {
    walker: Walker,
    map: MapCache,
    /// How many changes to solids physics had logged when the cache was last checked against that log.
    edits_seen: u64,
}

impl_state!(WalkerCache { walker, map, edits_seen });

impl Nav {
    /// Returns the points to walk through after `from` to reach `to`, or `None` if there is no way.
    ///
    /// The path is level, at the height of `from`, and stays `radius` metres clear of the static solids. With a `tag`,
    /// only solids that have it count. It fails if the numbers are out of range or the search costs too much.
    pub fn path(
        &mut self,
        world: &mut World,
        physics: &mut Physics,
        from: Vec3,
        to: Vec3,
        radius: f32,
        tag: Option<&str>,
    ) -> Result<Option<Vec<Vec3>>> {
        let largest_coordinate = from.abs().max(to.abs()).max_element();
        let is_in_range = largest_coordinate <= WORLD_LIMIT && radius <= WORLD_LIMIT;
        if !is_in_range {
            let message = format!("a path's ends and radius are past the limit of {WORLD_LIMIT} metres");
            return Err(Diagnostic::new(message));
        }

        // Some solids, such as the walker's own, are exempt from this one path but may block others. Marking them as
        // mobile (known to move) keeps them out of the cache, which other paths share.
        let colliders = physics.prepare_static_solids(world);
        let (walker, exempt) = Walker::infer(world, colliders, from, to, radius, tag);
        for &id in &exempt {
            colliders.mark_mobile(id);
        }

        let cache = self.cache_for(walker, colliders);
        let work = Cell::new(0);
        let fixed_map =
            Map { colliders, walker: &cache.walker, mobile: MobileSolids::Ignored, cache: &cache.map, work: &work };
        let temporary_cache = MapCache::default();
        let full_map = Map { mobile: MobileSolids::AvoidedExcept(&exempt), cache: &temporary_cache, ..fixed_map };
        let path = find_path(&fixed_map, &full_map, from.xz().as_dvec2(), to.xz().as_dvec2());

        if fixed_map.is_over_budget() {
            // A search that was cut short may have cached wrong answers. Its cache is the last in the list, so drop
            // that.
            self.caches.pop();
            let problem = Diagnostic::new("the search for this path is past the limit of what one may cost");
            return Err(problem.help("ask for a nearer goal, join small walls into long ones, or give a `tag`"));
        }

        let Some(path) = path else {
            return Ok(None);
        };
        Ok(Some(path.into_iter().map(|point| Vec3::new(point.x as f32, from.y, point.y as f32)).collect()))
    }

    /// Returns a valid cache for a walker, and makes it the most recently used. Others are evicted to make room.
    fn cache_for(&mut self, walker: Walker, colliders: &Colliders) -> &WalkerCache {
        let mut cache = match self.caches.iter().position(|cache| cache.walker == walker) {
            Some(index) => self.caches.remove(index),
            None => WalkerCache { walker, map: MapCache::default(), edits_seen: 0 },
        };

        let edits = &colliders.edits;
        let is_stale = edits.any_since(cache.edits_seen, |edit| cache.walker.avoids(&edit.bounds, &edit.tags));
        cache.edits_seen = edits.total();
        if is_stale || cache.map.bytes() > MAX_CACHE_BYTES {
            cache.map = MapCache::default();
        }

        while self.caches.len() >= MAX_CACHES || self.cached_bytes() + cache.map.bytes() > MAX_CACHE_BYTES {
            self.caches.remove(0);
        }
        self.caches.push(cache);
        &self.caches[self.caches.len() - 1]
    }

    fn cached_bytes(&self) -> usize {
        self.caches.iter().map(|cache| cache.map.bytes()).sum()
    }
}

/// Returns the points of a path after `from`.
///
/// It first searches `fixed_map`, which is cached and has only the solids that do not move. It searches `full_map`,
/// which has the mobile solids too, only if one of those blocks that path.
fn find_path(fixed_map: &Map, full_map: &Map, from: DVec2, to: DVec2) -> Option<Vec<DVec2>> {
    let start = full_map.nearest_free_point(from, to)?;
    let goal = full_map.nearest_free_point(to, start)?;

    let mut path = fixed_map.shortest_path(start, goal)?;
    if !full_map.is_path_clear(start, &path) {
        path = full_map.shortest_path(start, goal)?;
    }

    // A walker that starts inside an obstacle first steps out of it.
    if start != from && start != path[0] {
        path.insert(0, start);
    }
    Some(path)
}
