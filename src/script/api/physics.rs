//! `physics`, `camera` and `nav`: questions about space.

use glam::Vec2;

use super::{Entry, describe, private};
use crate::base::{Diagnostic, Entity, Name, Result};
use crate::data::{Field, Node, Reader, RecordInfo, Value, record};
use crate::frame::Ray;
use crate::physics::{Filter, Hit, Report};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

pub const ENTRIES: &[Entry] = describe! {
    /// The nearest hit along a ray, or nil. It skips colliders that hold the origin.
    "physics.raycast": "(origin: vector, direction: vector, options: QueryOptions?) -> Hit?" = raycast, "local hit = physics.raycast(entity.position, vec(0, -1, 0), { distance = 2 })";
    /// Every hit along a ray, nearest first.
    "physics.raycast_all": "(origin: vector, direction: vector, options: QueryOptions?) -> { Hit }" = raycast_all, r#"local hits = physics.raycast_all(vec(0, 9, 0), vec(0, -1, 0), { tag = "crate" })"#;
    /// The entities whose colliders touch a sphere, nearest first.
    "physics.overlap": "(centre: vector, radius: number, options: QueryOptions?) -> { Entity }" = overlap, "local near = physics.overlap(entity.position, 3, { ignore = entity })";
    /// The origin and direction of the ray through a screen point. Screen points run from 0 to 1, from the top left.
    "camera.ray": "(x: number, y: number) -> (vector, vector)" = ray, "local hit = physics.raycast(camera.ray(0.5, 0.5))";
    /// Where a point of the world is on the screen, and how far in front of the camera. Behind it, that is negative.
    "camera.to_screen": "(point: vector) -> (number, number, number)" = to_screen, "local x, y = camera.to_screen(entity.position)";
    /// The screen's width over its height.
    "camera.aspect": "() -> number" = aspect, "local is_wide = camera.aspect() > 1.5";
    /// Points on the ground plane that lead around the solids, or nil. A blocked goal moves to the nearest free point.
    "nav.path": "(from: vector, to: vector, options: PathOptions?) -> { vector }?" = path, "local points = nav.path(entity.position, vec(5, 0, 5), { radius = 0.4 })";
};

pub const PRIVATE: &[Entry] = private! {
    /// Takes the contacts that a script may hear, as a flat list with six values for each: the kind (1 enter, 2 exit,
    /// 3 collide), two entities and, for a collision, the point, the normal and the speed. Returns nothing if there are none.
    "take_contacts": "() -> { number | Entity | vector | false }?" = take_contacts;
    /// Returns the next click of this tick, or nothing.
    "next_click": "() -> Click?" = next_click;
};

record! {
    /// What a ray or an overlap sees.
    pub struct QueryOptions("a query's options") {
        /// How far a ray reaches.
        distance: Option<f32> = None => 0.0..,
        /// Only entities with this tag.
        tag: Option<Name> = None,
        /// An entity with its children, a tag, or a list of those, to pass through.
        ignore: Ignored = Ignored::default(),
        /// Whether triggers count too.
        triggers: bool = false,
    }
}

record! {
    /// Who a path is for.
    pub struct PathOptions("a path's options") {
        /// How far it stays from solids.
        radius: f32 = 0.5 => 0.0..=1e4,
        /// Only solids with this tag are in the way.
        tag: Option<Name> = None,
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ignored {
    entities: Vec<Entity>,
    tags: Vec<Name>,
}

impl Field for Ignored {
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        for node in node.items().unwrap_or(std::slice::from_ref(node)) {
            match &node.value {
                Value::Entity(entity) => self.entities.push(*entity),
                Value::Text(tag) => self.tags.push(tag.clone()),
                _ => return Err(node.expected("an entity, a tag, or a list of those")),
            }
        }
        Ok(())
    }

    fn write(&self) -> Value {
        let entities = self.entities.iter().map(|entity| Value::Entity(*entity));
        Value::List(entities.chain(self.tags.iter().map(Name::write)).map(Node::from).collect())
    }

    fn luau(_: &mut Vec<RecordInfo>) -> String {
        "Entity | string | { any }".into()
    }
}

impl Stack {
    pub fn push_hit(&mut self, hit: &Hit) {
        let Hit { entity, point, normal, distance } = *hit;
        self.push_record(&[
            (c"entity", entity.into()),
            (c"point", point.into()),
            (c"normal", normal.into()),
            (c"distance", distance.into()),
        ]);
    }
}

/// The options at 3: the distance, and the filter.
fn query(host: &mut Host, stack: &mut Stack) -> Result<(f32, Filter)> {
    let QueryOptions { distance, tag, ignore, triggers } = host.read_options(stack, 3, Some("distance"))?;
    Ok((distance.unwrap_or(f32::MAX), Filter { tag, ignored: ignore.entities, ignored_tags: ignore.tags, triggers }))
}

fn ray_of(stack: &Stack) -> Result<Ray> {
    let direction = stack
        .vector(2)?
        .as_dvec3()
        .try_normalize()
        .ok_or_else(|| Diagnostic::new("the direction is zero, so it points nowhere"))?;
    Ok(Ray { origin: stack.vector(1)?, direction: direction.as_vec3() })
}

fn raycast(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (ray, (distance, filter)) = (ray_of(stack)?, query(host, stack)?);
    match host.stage.physics.raycast(&mut host.stage.world, ray, distance, &filter) {
        Some(hit) => stack.push_hit(&hit),
        None => stack.push(Item::Nil),
    }
    Ok(())
}

fn raycast_all(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (ray, (distance, filter)) = (ray_of(stack)?, query(host, stack)?);
    let hits = host.stage.physics.raycast_all(&mut host.stage.world, ray, distance, &filter);
    let list = stack.new_table(hits.len(), 0);
    for (hit, position) in hits.iter().zip(1..) {
        stack.push_hit(hit);
        stack.pop_into_item(list, position);
    }
    Ok(())
}

fn overlap(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (centre, radius) = (stack.vector(1)?, stack.number_within(2, 0.0, f64::MAX)?.min(1e30) as f32);
    let (_, filter) = query(host, stack)?;
    let entities = host.stage.physics.overlap(&mut host.stage.world, centre, radius, &filter);
    stack.give_list(entities.len(), entities)
}

fn ray(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let at = Vec2::new(stack.number_within(1, -1e6, 1e6)? as f32, stack.number_within(2, -1e6, 1e6)? as f32);
    let ray = host.stage.view(1.0).ray(at, host.stage.input.aspect);
    stack.push(ray.origin.into());
    stack.give(ray.direction)
}

fn to_screen(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (at, depth) = host.stage.view(1.0).to_screen(stack.vector(1)?, host.stage.input.aspect);
    [at.x, at.y, depth].into_iter().try_for_each(|number| stack.give(number))
}

fn aspect(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.input.aspect)
}

fn path(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (from, to, PathOptions { radius, tag }) = (stack.vector(1)?, stack.vector(2)?, host.read(stack, 3)?);
    let stage = &mut host.stage;
    match stage.nav.path(&mut stage.world, &mut stage.physics, from, to, radius, tag.as_deref())? {
        Some(points) => stack.give_list(points.len(), points),
        None => stack.give(Item::Nil),
    }
}

/// Six values for each report that a script may hear, or nothing. The kinds are 1 for enter, 2 for exit and 3 for collide.
fn take_contacts(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let stage = &mut host.stage;
    let mut items = stage.reports.drain(..).filter_map(|report| {
        let (kind, one, other, contact) = match report {
            Report::Enter { trigger, solid } => (1.0, trigger, solid, [false.into(); 3]),
            Report::Exit { trigger, solid } => (2.0, trigger, solid, [false.into(); 3]),
            Report::Collide { mover, solid, point, normal, speed } => {
                (3.0, mover, solid, [point.into(), normal.into(), speed.into()])
            }
        };
        let is_heard = [one, other].iter().any(|entity| stage.scripts.get(entity.slot()).is_some());
        is_heard.then(|| [Item::Number(kind), one.into(), other.into()].into_iter().chain(contact))
    });
    let most = items.size_hint().1.unwrap_or(0);
    let Some(first) = items.next() else { return Ok(()) };
    stack.give_list(most * 6, first.chain(items.flatten()))
}

fn next_click(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Some(aim) = host.clicks.pop() else { return Ok(()) };
    // An earlier click of this tick may have destroyed what this one hit.
    let hit = aim.hit.filter(|hit| host.stage.world.is_alive(hit.entity));
    stack.push_record(&[
        (c"entity", hit.map(|hit| hit.entity).into()),
        (c"point", hit.map(|hit| hit.point).into()),
        (c"normal", hit.map(|hit| hit.normal).into()),
        (c"origin", aim.ray.origin.into()),
        (c"direction", aim.ray.direction.into()),
        (c"button", aim.button.name().trim_start_matches("mouse_").into()),
    ]);
    Ok(())
}
