//! Which solids are in which triggers. Only pairs of which one side has changed are looked at.

use glam::Vec3A;
use smallvec::SmallVec;

use super::Report;
use super::colliders::{Colliders, Layer, Proxy};
use super::gap::overlaps;
use super::sweep::{ROUNDING, sweep};
use super::volume::Bounds;
use crate::base::limits;
use crate::world::World;

/// A solid that is near more triggers than this searches for them afresh each time.
const MOST_KEPT: usize = 32;

/// One end of an overlap.
#[derive(Clone, Copy)]
struct Link {
    other: u32,
    /// Where the other end is in the other's list.
    back: u32,
    /// Whether this end was the trigger when the overlap began.
    is_trigger: bool,
}

struct Watch {
    /// While a solid stays in here and the triggers' tree stays at `revision`, it can meet only those in `near`.
    zone: Bounds,
    revision: u64,
    near: SmallVec<[u32; 6]>,
    links: SmallVec<[Link; 3]>,
}

/// A report and its place in the order: by solid, then by when in the tick, then by trigger, with an enter first.
struct Event {
    order: (u64, u32, u64, bool),
    report: Report,
}

#[derive(Default)]
pub struct Triggers {
    /// By proxy.
    watches: Vec<Watch>,
    /// By proxy: the `turn` in which it was last found linked to the proxy under review.
    linked: Vec<u64>,
    turn: u64,
    /// The revision of the triggers' tree at the last step.
    revision: u64,
    overlaps: usize,
    events: Vec<Event>,
    near: Vec<u32>,
}

impl Triggers {
    /// The bounds of the changed colliders must hold their paths.
    pub fn update(&mut self, world: &World, colliders: &mut Colliders, reports: &mut Vec<Report>) {
        colliders.prepare(Layer::Trigger);
        let watch = || Watch { zone: Bounds::EMPTY, revision: 0, near: SmallVec::new(), links: SmallVec::new() };
        self.watches.resize_with(colliders.proxies.len(), watch);
        self.linked.resize(colliders.proxies.len(), 0);
        for index in 0..colliders.changed.len() {
            let id = colliders.changed[index];
            self.turn += 1;
            self.review_links(world, colliders, id);
            if colliders.is_overloaded() {
                continue;
            }
            if self.overlaps.max(self.events.len()) > limits::OVERLAPS {
                colliders.overload();
                continue;
            }
            colliders.tests += match colliders[id].layer {
                Some(Layer::Trigger) => self.find_solids(world, colliders, id),
                Some(_) if !colliders.tree(Layer::Trigger).is_empty() => self.find_triggers(world, colliders, id),
                _ => 0,
            };
        }
        self.revision = colliders.tree(Layer::Trigger).revision();
        self.events.sort_unstable_by_key(|event| event.order);
        reports.extend(self.events.drain(..).map(|event| event.report));
    }

    /// Ends every overlap of a proxy.
    pub fn remove(&mut self, colliders: &Colliders, id: u32, reports: &mut Vec<Report>) {
        let first = reports.len();
        while let Some(last) = self.watches.get(id as usize).and_then(|watch| watch.links.len().checked_sub(1)) {
            let (trigger, solid) = self.unlink(id, last);
            reports.push(Report::Exit { trigger: colliders[trigger].entity, solid: colliders[solid].entity });
        }
        reports[first..].sort_unstable_by_key(Report::entities);
    }

    /// When both sides of a pair have changed, it is the solid's turn that tests it.
    #[inline]
    fn review_links(&mut self, world: &World, colliders: &Colliders, id: u32) {
        for index in (0..self.watches[id as usize].links.len()).rev() {
            let link = self.watches[id as usize].links[index];
            let (own, other) = (&colliders[id], &colliders[link.other]);
            let (trigger, solid) = if link.is_trigger { (own, other) } else { (other, own) };
            if trigger.layer == Some(Layer::Trigger) && solid.is_solid() {
                self.linked[link.other as usize] = self.turn;
                let holds = || overlaps(&solid.volume, &trigger.volume, depth(solid) / 2.0);
                if (link.is_trigger && solid.changed) || (holds() && !solid.shuns(trigger, world)) {
                    continue;
                }
            }
            self.unlink(id, index);
            self.report(world, trigger, solid, 0, true);
        }
    }

    /// Gives the number of pairs that it looked at.
    #[inline]
    fn find_triggers(&mut self, world: &World, colliders: &Colliders, id: u32) -> usize {
        let (solid, tree, watch) = (&colliders[id], colliders.tree(Layer::Trigger), &mut self.watches[id as usize]);
        if watch.revision != tree.revision() || !watch.zone.holds(&solid.bounds) {
            // While triggers are on the move, no search will be good for another tick.
            let lookahead = if self.revision == tree.revision() { 16.0 } else { 0.0 };
            let ahead = solid.travel().clamp_length_max(solid.volume.thickness().max(0.1) / 2.0) * lookahead;
            (watch.zone, watch.revision) = (solid.bounds.swept(ahead).grown(0.01), tree.revision());
            watch.near.clear();
            tree.within(watch.zone, |trigger| self.near.push(trigger));
            if self.near.len() <= MOST_KEPT {
                watch.near.extend_from_slice(&self.near);
            } else {
                watch.zone = Bounds::EMPTY;
            }
        } else {
            self.near.extend(watch.near.iter().copied());
        }
        let count = self.near.len();
        while let Some(trigger) = self.near.pop() {
            if colliders[trigger].bounds.meets(&solid.bounds)
                && self.linked[trigger as usize] != self.turn
                && colliders[trigger].layer == Some(Layer::Trigger)
            {
                self.meet(world, colliders, trigger, id);
            }
        }
        count
    }

    /// Flying bodies have all changed, so they find their triggers themselves. Counts as `find_triggers` does.
    fn find_solids(&mut self, world: &World, colliders: &mut Colliders, id: u32) -> usize {
        for layer in [Layer::Static, Layer::Resting] {
            colliders.prepare(layer);
            colliders.tree(layer).within(colliders[id].bounds, |solid| self.near.push(solid));
        }
        let count = self.near.len();
        while let Some(solid) = self.near.pop() {
            if !colliders[solid].changed && self.linked[solid as usize] != self.turn {
                self.meet(world, colliders, id, solid);
            }
        }
        count
    }

    /// Tests a pair that did not overlap at the last step.
    fn meet(&mut self, world: &World, colliders: &Colliders, trigger_id: u32, solid_id: u32) {
        let (trigger, solid) = (&colliders[trigger_id], &colliders[solid_id]);
        if solid.shuns(trigger, world) {
            return;
        }
        let is_inside = overlaps(&solid.volume, &trigger.volume, depth(solid));
        let Some(time) = entry_time(trigger, solid).or(is_inside.then_some(1.0)) else { return };
        let moment = 1 + (time * 1e6) as u32;
        self.report(world, trigger, solid, moment, false);
        if !is_inside {
            return self.report(world, trigger, solid, moment, true);
        }
        self.overlaps += 1;
        let ends = [trigger_id, solid_id].map(|id| self.watches[id as usize].links.len() as u32);
        self.watches[trigger_id as usize].links.push(Link { other: solid_id, back: ends[1], is_trigger: true });
        self.watches[solid_id as usize].links.push(Link { other: trigger_id, back: ends[0], is_trigger: false });
    }

    /// Gives the trigger and the solid.
    fn unlink(&mut self, id: u32, index: usize) -> (u32, u32) {
        self.overlaps -= 1;
        let link = self.watches[id as usize].links[index];
        for (owner, index) in [(id, index), (link.other, link.back as usize)] {
            let links = &mut self.watches[owner as usize].links;
            links.swap_remove(index);
            if let Some(&moved) = links.get(index) {
                self.watches[moved.other as usize].links[moved.back as usize].back = index as u32;
            }
        }
        if link.is_trigger { (id, link.other) } else { (link.other, id) }
    }

    fn report(&mut self, world: &World, trigger: &Proxy, solid: &Proxy, moment: u32, is_exit: bool) {
        let (trigger, solid) = (trigger.entity, solid.entity);
        self.events.push(Event {
            order: (world.serial(solid), moment, world.serial(trigger), is_exit),
            report: if is_exit { Report::Exit { trigger, solid } } else { Report::Enter { trigger, solid } },
        });
    }
}

/// How far in a solid must be to count. One that lies flush with a trigger is outside, however it is rounded.
#[inline]
fn depth(solid: &Proxy) -> f32 {
    1e-5 + ROUNDING * solid.volume.centre.abs().max_element()
}

/// The part of the tick after which their paths first brought them to overlap.
fn entry_time(trigger: &Proxy, solid: &Proxy) -> Option<f64> {
    let (mover, other) = if trigger.trail.len() > solid.trail.len() { (trigger, solid) } else { (solid, trigger) };
    let (depth, legs) = (2.0 * depth(solid), mover.trail.len() + 1);
    let mut start = mover.volume.at(mover.from + other.travel());
    // If neither has jumped, what looks like an overlap at the start comes of a turn or a change of size since.
    if overlaps(&start, &other.volume, depth) {
        return (trigger.jumped || solid.jumped).then_some(0.0);
    }
    let corners = mover.trail.iter().map(|&corner| Vec3A::from(corner)).chain([mover.volume.centre]);
    for (leg, corner) in corners.enumerate() {
        let end = corner + other.travel() * (1.0 - (leg + 1) as f32 / legs as f32);
        if let Some(impact) = sweep(&start, end - start.centre, &other.volume, depth)
            && impact.sink <= 1.0
        {
            return Some((leg as f64 + impact.sink) / legs as f64);
        }
        start.centre = end;
    }
    None
}
