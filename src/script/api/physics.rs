//! `physics`, `camera` and `nav`, which answer questions about space, and the private natives that hand contacts and
//! clicks to the kernel.

use glam::Vec2;

use super::data::LimitOption;
use super::{Entry, describe, private};
use crate::base::{Bounded, Diagnostic, Entity, Name, Result};
use crate::data::{Field, Node, Reader, RecordInfo, Value, record};
use crate::frame::Ray;
use crate::physics::{Filter, Hit, Report};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
pub const ENTRIES: &[Entry] = describe! {
    /// The nearest hit along a ray, or nil. It skips any collider that the ray starts inside.
    "physics.raycast": "(origin: vector, direction: vector, options: QueryOptions?) -> Hit?" = raycast,
        "local hit = physics.raycast(entity.position, vec(0, -1, 0), { distance = 2 })";

    /// Every hit along a ray, nearest first.
    "physics.raycast_all": "(origin: vector, direction: vector, options: QueryOptions?) -> { Hit }" = raycast_all,
        r#"local hits = physics.raycast_all(vec(0, 9, 0), vec(0, -1, 0), { tag = "crate" })"#;

    /// The entities whose colliders touch a sphere, nearest first.
    "physics.overlap": "(centre: vector, radius: number, options: QueryOptions?) -> { Entity }" = overlap,
        "local near = physics.overlap(entity.position, 3, { ignore = entity })";

    /// The origin and direction of the ray through a screen point. Screen points run from 0 to 1, from the top left.
    "camera.ray": "(x: number, y: number) -> (vector, vector)" = ray,
        "local hit = physics.raycast(camera.ray(0.5, 0.5))";

    /// Returns `x, y, depth` for a point of the world. `x` and `y` are its screen point. `depth` is how far it is in
    /// front of the camera, and is negative behind the camera.
    "camera.to_screen": "(point: vector) -> (number, number, number)" = to_screen,
        "local x, y = camera.to_screen(entity.position)";

    /// The screen's width over its height.
    "camera.aspect": "() -> number" = aspect, "local is_wide = camera.aspect() > 1.5";

    /// Points on the ground plane that lead around the solids, or nil. A blocked goal moves to the nearest free point.
    "nav.path": "(from: vector, to: vector, options: PathOptions?) -> { vector }?" = path,
        "local points = nav.path(entity.position, vec(5, 0, 5), { radius = 0.4 })";
};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Takes the queued contacts in which either entity has a script, or returns nothing if there are none.
    /// The result is one flat list, with six values for each contact. The first value says what happened:
    /// - `1, trigger, solid, false, false, false`: the solid entered the trigger.
    /// - `2, trigger, solid, false, false, false`: the solid left the trigger.
    /// - `3, mover, solid, point, normal, speed`: the mover collided with the solid.
    "take_contacts": "() -> { number | Entity | vector | false }?" = take_contacts;
    /// Returns the next click of this tick, or nothing.
    "next_click": "() -> Click?" = next_click;
};

// `record!` declares a table of options as a struct. The string after its name is what error messages call it.
// A field is `name: Type = default`, and `=> range` after that limits the values that a script may give.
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
    /// Which solids a path avoids, and by how much.
    pub struct PathOptions("a path's options") {
        /// How far it stays from solids.
        radius: f32 = 0.5 => 0.0..=1e4,
        /// Only solids with this tag are in the way.
        tag: Option<Name> = None,
    }
}

/// A larger radius for an overlap is cut down to this, in metres, so that it stays finite as an `f32`.
const MAX_RADIUS: f64 = 1e30;

/// How far off the screen a point may be, in widths or heights of the screen.
const MAX_SCREEN_COORDINATE: f64 = 1e6;

/// The number of values for each contact in the list that `take_contacts` returns.
const VALUES_PER_CONTACT: usize = 6;

/// A `blend` says how far a view is from the previous tick (0) to the latest (1). Scripts always see the latest.
pub(super) const END_OF_TICK: f32 = 1.0;

/// The `ignore` option of a query: the entities and the tags that it passes through.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ignored {
    entities: Vec<Entity>,
    tags: Vec<Name>,
}

impl Field for Ignored {
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        // One value counts as a list of one.
        let items = node.items().unwrap_or(std::slice::from_ref(node));
        for item in items {
            match &item.value {
                Value::Entity(entity) => self.entities.push(*entity),
                Value::Text(tag) => self.tags.push(tag.clone()),
                _ => return Err(item.expected("an entity, a tag, or a list of those")),
            }
        }
        Ok(())
    }

    fn write(&self) -> Value {
        let entities = self.entities.iter().map(|entity| Value::Entity(*entity));
        let tags = self.tags.iter().map(Name::write);
        Value::List(entities.chain(tags).map(Node::from).collect())
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "Entity | string | { any }".into()
    }
}

impl Stack {
    /// Pushes a table of the API's type `Hit`.
    pub fn push_hit(&mut self, hit: &Hit) {
        self.push_record(&[
            (c"entity", hit.entity.into()),
            (c"point", hit.point.into()),
            (c"normal", hit.normal.into()),
            (c"distance", hit.distance.into()),
        ]);
    }
}

/// `QueryOptions`, in the form that the physics takes.
struct Query {
    /// How far a ray reaches, in metres.
    distance: f32,
    filter: Filter,
}

/// Reads argument 3 as `QueryOptions`.
fn read_query(host: &mut Host, stack: &mut Stack) -> Result<Query> {
    // `{ distance = math.huge }` is allowed, and means no limit.
    let QueryOptions { distance, tag, ignore, triggers } =
        host.read_options(stack, 3, LimitOption::Named("distance"))?;
    let filter = Filter { tag, ignored: ignore.entities, ignored_tags: ignore.tags, include_triggers: triggers };
    Ok(Query { distance: distance.unwrap_or(f32::MAX), filter })
}

/// Reads arguments 1 and 2 as a ray's origin and direction.
fn read_ray(stack: &Stack) -> Result<Ray> {
    // As `f64`, even a tiny or a huge direction can be normalized.
    let Some(direction) = stack.vector(2)?.as_dvec3().try_normalize() else {
        return Err(Diagnostic::new("the direction is zero, so it points nowhere"));
    };
    let origin = stack.vector(1)?;
    Ok(Ray { origin, direction: direction.as_vec3() })
}

fn raycast(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let ray = read_ray(stack)?;
    let query = read_query(host, stack)?;

    match host.stage.physics.raycast(&mut host.stage.world, ray, query.distance, &query.filter) {
        Some(hit) => stack.push_hit(&hit),
        None => stack.push(Item::Nil),
    }
    Ok(())
}

fn raycast_all(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let ray = read_ray(stack)?;
    let query = read_query(host, stack)?;
    let hits = host.stage.physics.raycast_all(&mut host.stage.world, ray, query.distance, &query.filter);

    let list = stack.new_list(hits.len());
    for (hit, position) in hits.iter().zip(1..) {
        stack.push_hit(hit);
        stack.pop_into_item(list, position);
    }
    Ok(())
}

fn overlap(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let centre = stack.vector(1)?;
    let radius = stack.non_negative(2)?.at_most(MAX_RADIUS) as f32;
    let query = read_query(host, stack)?;

    let entities = host.stage.physics.overlap_sphere(&mut host.stage.world, centre, radius, &query.filter);
    stack.give_list(entities.len(), entities)
}

fn ray(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let x = stack.number_within(1, -MAX_SCREEN_COORDINATE, MAX_SCREEN_COORDINATE)? as f32;
    let y = stack.number_within(2, -MAX_SCREEN_COORDINATE, MAX_SCREEN_COORDINATE)? as f32;

    let ray = host.stage.view(END_OF_TICK).ray(Vec2::new(x, y), host.stage.input.aspect);
    stack.give(ray.origin)?;
    stack.give(ray.direction)
}

fn to_screen(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let point = stack.vector(1)?;

    let (on_screen, depth) = host.stage.view(END_OF_TICK).to_screen(point, host.stage.input.aspect);
    stack.give(on_screen.x)?;
    stack.give(on_screen.y)?;
    stack.give(depth)
}

fn aspect(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.input.aspect)
}

fn path(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let from = stack.vector(1)?;
    let to = stack.vector(2)?;
    let PathOptions { radius, tag } = host.read(stack, 3)?;

    let stage = &mut host.stage;
    match stage.nav.path(&mut stage.world, &mut stage.physics, from, to, radius, tag.as_deref())? {
        Some(points) => stack.give_list(points.len(), points),
        None => stack.give(Item::Nil),
    }
}

fn take_contacts(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let stage = &mut host.stage;
    let capacity = stage.reports.len() * VALUES_PER_CONTACT;

    // A contact between two entities that have no script is dropped.
    let has_script = |entity: Entity| stage.scripts.get(entity.slot()).is_some();
    let involves_script = |report: &Report| entities_of(report).into_iter().any(has_script);
    let mut contacts = stage.reports.drain(..).filter(involves_script).peekable();
    if contacts.peek().is_none() {
        return Ok(());
    }
    stack.give_list(capacity, contacts.flat_map(contact_values))
}

/// Returns the two entities that a report is about.
fn entities_of(report: &Report) -> [Entity; 2] {
    match *report {
        Report::Enter { trigger, solid } | Report::Exit { trigger, solid } => [trigger, solid],
        Report::Collide { mover, solid, .. } => [mover, solid],
    }
}

/// Returns a contact as the kernel reads it: its kind, two entities, and a collision's point, normal and speed.
fn contact_values(report: Report) -> [Item<'static>; VALUES_PER_CONTACT] {
    // These numbers must match those in `kernel/contacts.luau`.
    const ENTER: Item = Item::Number(1.0);
    const EXIT: Item = Item::Number(2.0);
    const COLLIDE: Item = Item::Number(3.0);
    // Nil would leave holes in the list.
    const UNUSED: Item = Item::Bool(false);

    match report {
        Report::Enter { trigger, solid } => [ENTER, trigger.into(), solid.into(), UNUSED, UNUSED, UNUSED],
        Report::Exit { trigger, solid } => [EXIT, trigger.into(), solid.into(), UNUSED, UNUSED, UNUSED],
        Report::Collide { mover, solid, point, normal, speed } => {
            [COLLIDE, mover.into(), solid.into(), point.into(), normal.into(), speed.into()]
        }
    }
}

fn next_click(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Some(click) = host.queues.clicks.pop() else { return Ok(()) };
    // An earlier click of this tick may have destroyed what this one hit.
    let hit = click.hit.filter(|hit| host.stage.world.is_alive(hit.entity));

    stack.push_record(&[
        (c"entity", hit.map(|hit| hit.entity).into()),
        (c"point", hit.map(|hit| hit.point).into()),
        (c"normal", hit.map(|hit| hit.normal).into()),
        (c"origin", click.ray.origin.into()),
        (c"direction", click.ray.direction.into()),
        (c"button", click.button.name().trim_start_matches("mouse_").into()),
    ]);
    Ok(())
}
