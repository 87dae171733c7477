//! Paths on the ground plane around the solids that have no body: A* over the corners that see each other.

mod horizon;
mod map;
mod outline;
mod search;
mod walker;

use std::cell::Cell;

use glam::{DVec2, Vec3, Vec3Swizzles};
use map::{Map, Memory};
use walker::Walker;

use crate::base::{Diagnostic, Result};
use crate::physics::{Colliders, Physics, REACH};
use crate::world::World;

/// Kinds of walker whose maps are kept, and the bytes that those may take in all.
const MAPS: usize = 16;
const MAP_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Nav {
    /// The one used last is last.
    kept: Vec<Kept>,
}

/// A map of the solids that stay where they are.
struct Kept {
    walker: Walker,
    memory: Memory,
    edits_seen: u64,
}

impl Nav {
    /// The points to walk through after `from`, at its height, for a walker of this radius. None if there is no way.
    pub fn path(
        &mut self,
        world: &mut World,
        physics: &mut Physics,
        from: Vec3,
        to: Vec3,
        radius: f32,
        tag: Option<&str>,
    ) -> Result<Option<Vec<Vec3>>> {
        if !(from.abs().max(to.abs()).max_element() <= REACH && radius <= REACH) {
            return Err(Diagnostic::new(format!("a path's ends and radius are past the limit of {REACH} metres")));
        }
        let colliders = physics.statics(world);
        let (walker, spared) = Walker::new(world, colliders, [from, to], radius, tag);
        spared.iter().for_each(|&id| colliders.set_roaming(id));
        let kept = self.map_for(walker, colliders);
        let (work, ends) = (Cell::new(0), [from, to].map(|end| end.xz().as_dvec2()));
        let settled = Map { colliders, walker: &kept.walker, spared: None, memory: &kept.memory, work: &work };
        let whole = Map { spared: Some(&spared), memory: &Memory::default(), ..settled };

        let way = find_way(&settled, &whole, ends);
        if settled.is_exhausted() {
            self.kept.pop();
            let problem = Diagnostic::new("the search for this path is past the limit of what one may cost");
            return Err(problem.help("ask for a nearer goal, join small walls into long ones, or give a `tag`"));
        }
        Ok(way.map(|way| way.into_iter().map(|point| Vec3::new(point.x as f32, from.y, point.y as f32)).collect()))
    }

    fn map_for(&mut self, walker: Walker, colliders: &Colliders) -> &Kept {
        let known = self.kept.iter().position(|kept| kept.walker == walker).map(|index| self.kept.remove(index));
        let mut kept = known.unwrap_or(Kept { walker, memory: Memory::default(), edits_seen: 0 });
        let is_stale = colliders.has_edits(&mut kept.edits_seen, |bounds, tags| kept.walker.avoids(bounds, tags));
        if is_stale || kept.memory.size.get() > MAP_BYTES {
            kept.memory = Memory::default();
        }
        let size = |others: &[Kept]| others.iter().chain([&kept]).map(|kept| kept.memory.size.get()).sum::<usize>();
        while self.kept.len() >= MAPS || size(&self.kept) > MAP_BYTES {
            self.kept.remove(0);
        }
        self.kept.push(kept);
        &self.kept[self.kept.len() - 1]
    }
}

/// Tries the kept map first. The solids that roam cost a search of their own only when they are in the way.
fn find_way(settled: &Map, whole: &Map, [from, to]: [DVec2; 2]) -> Option<Vec<DVec2>> {
    let start = whole.nearest_free(from, to)?;
    let goal = whole.nearest_free(to, start)?;
    let mut way = settled.route(start, goal)?;
    let starts = std::iter::once(&start).chain(&way);
    if !starts.zip(&way).all(|(from, to)| whole.is_clear(*from, *to)) {
        way = whole.route(start, goal)?;
    }
    if start != from && start != way[0] {
        way.insert(0, start);
    }
    Some(way)
}
