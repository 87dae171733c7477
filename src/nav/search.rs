//! The shortest way between two free points, and the free point nearest to a blocked one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use glam::DVec2;
use pathfinding::prelude::astar;
use rustc_hash::FxHashSet;

use super::map::{Corner, Map, Obstacle};
use super::outline::Outline;

/// Costs are whole numbers of this many to the metre.
const COST_SCALE: f64 = 1e5;

/// A search that may turn at more corners than this settles for a way that is nearly the shortest.
const PATIENCE: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stop {
    Start,
    Corner(Corner),
    Goal,
}

/// The search turned at as many corners as it was allowed.
struct Unfinished;

impl Map<'_> {
    /// The points after `from`.
    pub fn route(&self, from: DVec2, to: DVec2) -> Option<Vec<DVec2>> {
        if self.is_clear(from, to) {
            return Some(vec![to]);
        }
        // A goal that is walled in is found out quickly from its own side, however wide the start's world is.
        let mut turns = 64;
        while !self.is_exhausted() {
            let backward =
                || self.search(to, from, turns / 4).map(|way| way.map(|way| way.into_iter().rev().collect()));
            if let Ok(way) = self.search(from, to, turns).or_else(|Unfinished| backward()) {
                return way.map(|way| self.straightened(&way));
            }
            turns *= 8;
        }
        None
    }

    fn search(&self, from: DVec2, to: DVec2, most_turns: usize) -> Result<Option<Vec<DVec2>>, Unfinished> {
        let place = |stop: &Stop| match *stop {
            Stop::Start => from,
            Stop::Corner(corner) => self.turn(corner).point(),
            Stop::Goal => to,
        };
        let mut turns = 0;
        let next_stops = |stop: &Stop| {
            turns += 1;
            let here = place(stop);
            let (sights, sees_goal) = match *stop {
                _ if turns > most_turns || self.is_exhausted() => (Rc::default(), false),
                Stop::Corner(at) => (self.sights_of(at), self.turn(at).is_grazed_from(to) && self.is_clear(here, to)),
                _ => (self.look_around(from, None), false),
            };
            self.spend(sights.len());
            let corners = (0..sights.len()).map(move |index| (Stop::Corner(sights[index].0), sights[index].1));
            let stops = corners.chain(sees_goal.then_some((Stop::Goal, to)));
            stops.map(move |(stop, point)| (stop, (here.distance(point) * COST_SCALE) as u128 + 1))
        };
        // Among many small obstacles countless ways are nearly as short. A long search stops telling them apart.
        let greed = if most_turns <= PATIENCE { 1.0 } else { 1.2 };
        let estimate = |stop: &Stop| (place(stop).distance(to) * greed * COST_SCALE) as u128;
        let found = astar(&Stop::Start, next_stops, estimate, |stop| *stop == Stop::Goal);
        if turns > most_turns {
            return Err(Unfinished);
        }
        Ok(found.map(|(stops, _)| stops.iter().map(place).collect()))
    }

    /// Drops the start, and the corners that the path only passes.
    fn straightened(&self, way: &[DVec2]) -> Vec<DVec2> {
        let (mut kept, mut last) = (Vec::new(), way[0]);
        for (index, &point) in way.iter().enumerate().skip(1) {
            if way.get(index + 1).is_none_or(|&next| !self.is_clear(last, next)) {
                kept.push(point);
                last = point;
            }
        }
        kept
    }

    /// Of points that are as near, it is the one nearest to `toward`.
    ///
    /// It lies on a side, or where two sides cross. Those of each obstacle that holds a candidate join the candidates.
    pub fn nearest_free(&self, point: DVec2, toward: DVec2) -> Option<DVec2> {
        // Distances sort as their bits do.
        let ranked = |at: DVec2| {
            let rank = at.distance(point) + 1e-5 * at.distance(toward);
            Reverse((rank.to_bits(), at.to_array().map(f64::to_bits)))
        };
        let mut candidates = BinaryHeap::from([ranked(point)]);
        let mut opened = FxHashSet::default();
        while let Some(Reverse((_, bits))) = candidates.pop().filter(|_| !self.is_exhausted()) {
            let (candidate, mut holders) = (DVec2::from_array(bits.map(f64::from_bits)), Vec::new());
            let note_holder = |id, obstacle: &Rc<Obstacle>| {
                holders.extend(obstacle.outline.holds(candidate).then(|| (id, obstacle.clone())));
                true
            };
            self.obstacles(|area| area.distance_to(candidate) == 0.0, note_holder);
            if holders.is_empty() {
                return Some(candidate);
            }
            // One that is open already has put forward better candidates than this.
            if holders.iter().any(|(id, _)| opened.contains(id)) {
                continue;
            }
            let (id, holder) = holders.into_iter().min_by_key(|(id, _)| self.colliders[*id].entity)?;
            let outline = &holder.outline;
            candidates.extend(outline.edges().map(|(side, end)| ranked(nearest_on(side.start, end, point))));
            let cross = |other, obstacle: &Rc<Obstacle>| {
                if opened.contains(&other) {
                    self.spend(outline.sides.len() * obstacle.outline.sides.len());
                    candidates.extend(crossings(outline, &obstacle.outline).map(ranked));
                }
                true
            };
            self.obstacles(|area| area.meets(&outline.area), cross);
            opened.insert(id);
        }
        None
    }
}

fn nearest_on(start: DVec2, end: DVec2, point: DVec2) -> DVec2 {
    let along = (end - start).normalize_or_zero();
    start + along * (point - start).dot(along).clamp(0.0, start.distance(end))
}

fn crossings(first: &Outline, second: &Outline) -> impl Iterator<Item = DVec2> {
    first.edges().flat_map(move |(own, own_end)| {
        second.edges().filter_map(move |(other, other_end)| {
            let (before, after) = (other.distance_to(own.start), other.distance_to(own_end));
            let point = own.start.lerp(own_end, before / (before - after));
            let is_on_other = nearest_on(other.start, other_end, point).distance(point) <= first.give;
            (before != after && before.min(after) <= first.give && before.max(after) >= -first.give && is_on_other)
                .then_some(point)
        })
    })
}
