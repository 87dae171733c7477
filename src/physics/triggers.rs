//! Works out which solids have entered and left which triggers, at the end of a step.
//!
//! A *proxy* is physics' own record of one collider. A proxy's *path* is the way that it has moved since the last step.
//!
//! A pair is tested only if the trigger or the solid has changed. Each changed proxy takes a *turn*: it first ends
//! those of its overlaps that no longer hold, and then looks for new ones. If both of a pair have changed, the pair is
//! tested only in the solid's turn.

use glam::Vec3A;
use smallvec::SmallVec;

use super::Report;
use super::bounds::Bounds;
use super::colliders::Colliders;
use super::numeric::ROUNDING_ERROR;
use super::overlap_graph::{OverlapGraph, Pair};
use super::proxy::{Layer, Proxy, ProxyId};
use super::separation::overlaps;
use super::sweep::sweep;
use super::tree::Tree;
use crate::base::{Bounded, impl_state, impl_state_by_copy, limits};
use crate::world::World;

/// A solid that is near more triggers than this does not cache them.
const MAX_CACHED_TRIGGERS: usize = 32;
/// A solid's cache covers where it would be after this many more ticks of the same motion.
const LOOKAHEAD_TICKS: f32 = 16.0;
/// The margin around the region that a solid's cache covers, in metres.
const CACHE_MARGIN: f32 = 0.01;

/// A *moment* is a time within the tick as a whole number, by which events are sorted. An overlap from an earlier tick
/// ends at this first moment, so its exit comes before all the solid's enters.
const FIRST_MOMENT: u32 = 0;
/// The number of moments that a tick is divided into.
const MOMENTS_PER_TICK: f64 = 1e6;

/// The overlaps between triggers and solids, and the means to update them.
#[derive(Clone, Default)]
pub struct Triggers {
    overlaps: OverlapGraph,
    /// The triggers near each solid, indexed by the solid's id.
    caches: Vec<NearbyTriggers>,
    /// The revision of the triggers' tree at the end of the last step.
    last_tree_revision: u64,
    /// The number of the current turn. It never repeats.
    turn: u64,
    /// Marks the proxies that already overlap the one whose turn it is: their entries equal `turn`. Unlike a set, this
    /// needs no clearing between turns.
    paired_in_turn: Vec<u64>,
    /// The events of this step, until they are sorted and reported.
    events: Vec<Event>,
    /// Scratch space: the proxies that the broad phase has found in this turn.
    candidates: Vec<ProxyId>,
}

impl_state!(Triggers { overlaps, caches, last_tree_revision, turn, paired_in_turn, events, candidates });

/// One solid's last search of the triggers' tree. It is valid while the solid stays within `region` and the tree stays
/// at `tree_revision`.
#[derive(Clone)]
struct NearbyTriggers {
    region: Bounds,
    tree_revision: u64,
    triggers: SmallVec<[ProxyId; 6]>,
}

impl_state!(NearbyTriggers { region, tree_revision, triggers });

/// A report that waits to be sorted.
#[derive(Clone)]
struct Event {
    order: EventOrder,
    report: Report,
}

impl_state_by_copy!(Event);

/// The key by which events are sorted. The fields are compared in this order. A serial is an entity's number in the
/// order of creation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EventOrder {
    solid_serial: u64,
    moment: u32,
    trigger_serial: u64,
    crossing: Crossing,
}

/// The way that a solid crosses a trigger's surface. When both happen at one moment, the enter sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Crossing {
    Enter,
    Exit,
}

impl Triggers {
    /// Reports the enters and exits since the last step. The changed proxies' bounds must already contain their paths.
    pub fn update(&mut self, world: &World, colliders: &mut Colliders, reports: &mut Vec<Report>) {
        colliders.update_tree(Layer::Trigger);
        let proxy_count = colliders.proxy_count();
        self.overlaps.resize(proxy_count);
        self.caches.resize_with(proxy_count, NearbyTriggers::empty);
        self.paired_in_turn.resize(proxy_count, 0);

        for index in 0..colliders.changed.len() {
            let id = colliders.changed[index];
            self.take_turn(world, colliders, id);
        }
        self.last_tree_revision = colliders.tree(Layer::Trigger).revision();

        self.events.sort_unstable_by_key(|event| event.order);
        reports.extend(self.events.drain(..).map(|event| event.report));
    }

    /// Ends every overlap of a proxy, and reports the exits at once.
    pub fn remove(&mut self, colliders: &Colliders, id: ProxyId, reports: &mut Vec<Report>) {
        let first_new_report = reports.len();
        for index in (0..self.overlaps.count_of(id)).rev() {
            let pair = self.overlaps.get(id, index);
            self.overlaps.remove(id, index);
            reports.push(Report::Exit { trigger: colliders[pair.trigger].entity, solid: colliders[pair.solid].entity });
        }
        reports[first_new_report..].sort_unstable_by_key(Report::entities);
    }

    /// Updates the overlaps of one changed proxy. An overloaded step still ends overlaps, but begins none.
    #[inline]
    fn take_turn(&mut self, world: &World, colliders: &mut Colliders, id: ProxyId) {
        self.turn += 1;
        self.end_stale_overlaps(world, colliders, id);

        if colliders.is_overloaded() {
            return;
        }
        if self.overlaps.pair_count().max(self.events.len()) > limits::OVERLAPS {
            colliders.mark_overloaded();
            return;
        }

        if colliders[id].is_trigger() {
            self.find_entering_solids(world, colliders, id);
        } else if colliders[id].is_solid() && !colliders.tree(Layer::Trigger).is_empty() {
            self.find_entered_triggers(world, colliders, id);
        }
    }

    /// Ends the overlaps of a proxy that no longer hold, and marks its partners so that they are not tested as new.
    #[inline]
    fn end_stale_overlaps(&mut self, world: &World, colliders: &Colliders, id: ProxyId) {
        for index in (0..self.overlaps.count_of(id)).rev() {
            let pair = self.overlaps.get(id, index);
            let trigger = &colliders[pair.trigger];
            let solid = &colliders[pair.solid];

            // The overlap also ends if either collider has gone, or has changed between being a trigger and a solid.
            let have_same_roles = trigger.is_trigger() && solid.is_solid();
            if have_same_roles {
                let is_triggers_turn = pair.trigger == id;
                let partner = if is_triggers_turn { pair.solid } else { pair.trigger };
                self.paired_in_turn[partner as usize] = self.turn;

                let is_left_to_solid = is_triggers_turn && solid.is_changed;
                if is_left_to_solid || is_still_inside(world, trigger, solid) {
                    continue;
                }
            }

            self.overlaps.remove(id, index);
            self.add_event(world, trigger, solid, FIRST_MOMENT, Crossing::Exit);
        }
    }

    /// Tests a changed solid against the triggers near its path.
    #[inline]
    fn find_entered_triggers(&mut self, world: &World, colliders: &mut Colliders, solid: ProxyId) {
        self.gather_triggers(colliders.tree(Layer::Trigger), solid, &colliders[solid]);
        colliders.test_count += self.candidates.len();

        while let Some(trigger) = self.candidates.pop() {
            // An id from the cache may no longer belong to a trigger, so that is checked too.
            if colliders[trigger].bounds.intersects(&colliders[solid].bounds)
                && !self.is_already_paired(trigger)
                && colliders[trigger].is_trigger()
            {
                self.test_new_pair(world, colliders, Pair { trigger, solid });
            }
        }
    }

    /// Fills `candidates` with the triggers near a solid's path, from the solid's cache if that is valid.
    #[inline]
    fn gather_triggers(&mut self, tree: &Tree, id: ProxyId, solid: &Proxy) {
        let cache = &mut self.caches[id as usize];
        if cache.tree_revision == tree.revision() && cache.region.contains(&solid.bounds) {
            self.candidates.extend_from_slice(&cache.triggers);
            return;
        }

        // While triggers are moving, no cache outlasts the tick, so looking ahead would be wasted.
        let are_triggers_still = self.last_tree_revision == tree.revision();
        let lookahead_ticks = if are_triggers_still { LOOKAHEAD_TICKS } else { 0.0 };
        // The step is limited by the solid's size, or a fast one would gather every trigger on a long line.
        let max_step = solid.volume.inner_radius().at_least(0.1) / 2.0;
        let lookahead = solid.displacement().clamp_length_max(max_step) * lookahead_ticks;
        let region = solid.bounds.swept(lookahead).grown(CACHE_MARGIN);
        tree.visit_intersecting(region, |trigger| self.candidates.push(trigger));

        cache.store(region, tree.revision(), &self.candidates);
    }

    /// Tests a changed trigger against the unchanged solids near its path.
    fn find_entering_solids(&mut self, world: &World, colliders: &mut Colliders, trigger: ProxyId) {
        // The awake bodies need no search. Each of them counts as changed, and finds the trigger in its own turn.
        for layer in [Layer::Static, Layer::Sleeping] {
            colliders.update_tree(layer);
            colliders.tree(layer).visit_intersecting(colliders[trigger].bounds, |solid| self.candidates.push(solid));
        }
        colliders.test_count += self.candidates.len();

        while let Some(solid) = self.candidates.pop() {
            if !colliders[solid].is_changed && !self.is_already_paired(solid) {
                self.test_new_pair(world, colliders, Pair { trigger, solid });
            }
        }
    }

    /// Returns whether `other` overlapped the proxy whose turn it is when that turn began.
    #[inline]
    fn is_already_paired(&self, other: ProxyId) -> bool {
        self.paired_in_turn[other as usize] == self.turn
    }

    /// Tests a pair that did not overlap at the last step. A solid that has passed right through enters and exits.
    fn test_new_pair(&mut self, world: &World, colliders: &Colliders, pair: Pair) {
        let trigger = &colliders[pair.trigger];
        let solid = &colliders[pair.solid];
        if solid.ignores(trigger, world) {
            return;
        }

        let ends_inside = overlaps(&solid.volume, &trigger.volume, entry_depth(solid));
        let time = match entry_time(trigger, solid) {
            Some(time) => time,
            // The sweep can miss an overlap, such as one caused by a rotation. That begins at the tick's end.
            None if ends_inside => 1.0,
            None => return,
        };

        let moment = FIRST_MOMENT + 1 + (time * MOMENTS_PER_TICK) as u32;
        self.add_event(world, trigger, solid, moment, Crossing::Enter);
        if ends_inside {
            self.overlaps.insert(pair);
        } else {
            self.add_event(world, trigger, solid, moment, Crossing::Exit);
        }
    }

    fn add_event(&mut self, world: &World, trigger: &Proxy, solid: &Proxy, moment: u32, crossing: Crossing) {
        let trigger = trigger.entity;
        let solid = solid.entity;
        let order =
            EventOrder { solid_serial: world.serial(solid), moment, trigger_serial: world.serial(trigger), crossing };
        let report = match crossing {
            Crossing::Enter => Report::Enter { trigger, solid },
            Crossing::Exit => Report::Exit { trigger, solid },
        };
        self.events.push(Event { order, report });
    }
}

impl NearbyTriggers {
    /// Returns a cache that is valid nowhere.
    fn empty() -> Self {
        Self { region: Bounds::EMPTY, tree_revision: 0, triggers: SmallVec::new() }
    }

    /// Stores the result of a search, or leaves the cache invalid if it found too many triggers.
    #[inline]
    fn store(&mut self, region: Bounds, tree_revision: u64, triggers: &[ProxyId]) {
        self.tree_revision = tree_revision;
        self.triggers.clear();
        if triggers.len() <= MAX_CACHED_TRIGGERS {
            self.region = region;
            self.triggers.extend_from_slice(triggers);
        } else {
            self.region = Bounds::EMPTY;
        }
    }
}

/// Returns how deep a solid must be in a trigger to have entered it, in metres. The depth is just more than the
/// rounding error, so that a solid which lies flush with the trigger is outside.
#[inline]
fn entry_depth(solid: &Proxy) -> f32 {
    1e-5 + ROUNDING_ERROR * solid.volume.centre.abs().max_element()
}

/// Returns whether an existing overlap goes on. Staying inside needs only half the depth that entering does, so that
/// rounding cannot make a solid enter and exit over and over.
#[inline]
fn is_still_inside(world: &World, trigger: &Proxy, solid: &Proxy) -> bool {
    overlaps(&solid.volume, &trigger.volume, entry_depth(solid) / 2.0) && !solid.ignores(trigger, world)
}

/// Returns when the paths of a trigger and a solid first brought them to overlap, as a fraction of the tick.
///
/// Of the two colliders, the one with more waypoints is swept along its path. Each segment of that path counts as an
/// equal part of the tick. The other collider is assumed to move in a straight line at a constant speed. The sweep
/// holds it still at its final position, and subtracts its motion from the path instead.
fn entry_time(trigger: &Proxy, solid: &Proxy) -> Option<f64> {
    let (moving, other) =
        if trigger.waypoints.len() > solid.waypoints.len() { (trigger, solid) } else { (solid, trigger) };
    let depth = 2.0 * entry_depth(solid);

    let mut swept = moving.volume.moved_to(moving.path_start + other.displacement());
    if overlaps(&swept, &other.volume, depth) {
        // They seem to overlap from the start. That is true if one has just spawned or teleported. Otherwise one was
        // rotated or resized during the tick, and the time of entry is unknown.
        let has_either_teleported = trigger.has_teleported || solid.has_teleported;
        return has_either_teleported.then_some(0.0);
    }

    let segment_count = moving.waypoints.len() + 1;
    let segment_ends = moving.waypoints.iter().map(|&waypoint| Vec3A::from(waypoint)).chain([moving.volume.centre]);
    for (segment, end) in segment_ends.enumerate() {
        let fraction_left = 1.0 - (segment + 1) as f32 / segment_count as f32;
        let relative_end = end + other.displacement() * fraction_left;
        if let Some(impact) = sweep(&swept, relative_end - swept.centre, &other.volume, depth)
            && impact.penetration_time <= 1.0
        {
            return Some((segment as f64 + impact.penetration_time) / segment_count as f64);
        }
        swept.centre = relative_end;
    }
    None
}
