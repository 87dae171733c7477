//! `scene`: spawning and finding entities, loading scenes, and the settings of the scene in play.

use std::rc::Rc;

use super::data::follow_path;
use super::{Entry, describe, fields};
use crate::base::{Entity, Name, Result};
use crate::data::{Node, Reader, Value, read_as};
use crate::scene::Blueprint;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
// An entry with no Rust function is written in the kernel.
pub const ENTRIES: &[Entry] = describe! {
    /// Creates an entity from a prefab, from fields, or from both. The fields are those of a scene file, and `parent`.
    /// Its script's `init` runs before this returns.
    "scene.spawn": "(prefab_or_fields: string | Fields, fields: Fields?) -> Entity"
        = spawn => "(prefab_or_fields: unknown, fields: unknown) -> (Entity, MustSettle)",
        r#"scene.spawn("crate", { position = vec(0, 5, 0) })"#;

    /// The oldest entity with this name, or nil.
    "scene.find": "(name: string) -> Entity?" = find, r#"local floor = scene.find("floor")"#;

    /// The entities with this tag, oldest first, in a new list.
    "scene.tagged": "(tag: string) -> { Entity }" = tagged,
        r#"for _, crate in scene.tagged("crate") do crate:destroy() end"#;

    /// The `self` of the scene's own script, or nil.
    "scene.script": "() -> any", "local rules = scene.script()";

    /// The camera in use: the oldest that is visible.
    "scene.camera": "() -> Entity" = camera, "scene.camera():look_at(entity.position)";

    /// Loads a scene at the end of this tick. `props` overrides the props in the scene's file.
    "scene.load": "(name: string, props: { [string]: any }?) -> ()" = load,
        r#"scene.load("main", { interval = 0.25 })"#;

    /// Loads this scene again, with the same props and new random numbers.
    "scene.restart": "() -> ()" = restart, "scene.restart()";

    /// The name of this scene.
    "scene.name": "() -> string" = name, "local level = scene.name()";

    /// The scenes whose names start with the prefix, mods' too, sorted by `order` and then by name.
    "scene.list": "(prefix: string?) -> { Listing }" = list,
        r#"for _, level in scene.list("levels/") do print(level.title) end"#;

    /// One of the scene's own settings. A path such as "sky.top" reads a field inside a setting.
    "scene.get": "(field: string) -> any" = get, r#"local top = scene.get("sky.top")"#;

    /// Changes the scene's own settings.
    "scene.set": "(fields: Settings & Environment) -> ()" = set,
        r#"scene.set({ gravity = vec(0, -2, 0), sky = "black" })"#;

    /// One field of every entity in a list, far faster than one by one. It fills `into`, if given.
    "scene.read": "(entities: { Entity }, field: string, into: { any }?) -> { any }"
        = fields::read_all => "(entities: { Entity }, field: unknown, into: unknown) -> { unknown }",
        r#"local places = scene.read({ entity, other }, "position")"#;

    /// Sets one field of every entity in a list, from a list of the same length.
    "scene.write": "(entities: { Entity }, field: string, values: { any }) -> ()" = fields::write_all,
        r#"scene.write({ entity, other }, "scale", { 1, 2 })"#;
};

impl Host {
    /// Returns whether any callbacks are due: a script must start or end, or be told of contacts, props or ended runs.
    /// The kernel makes those calls in its function `settle`.
    pub fn must_settle(&self) -> bool {
        let stage = &self.stage;
        !stage.starting.is_empty()
            || !stage.ending.is_empty()
            || !stage.reports.is_empty()
            || !self.queues.new_props.is_empty()
            || stage.actions.has_ended()
    }

    /// Spawns an entity from the blueprint `base`, if any. The table at `fields_index` overrides its fields.
    /// Pushes two results, `entity, must_settle`. The second is the value of [`Host::must_settle`].
    pub fn spawn_and_push(
        &mut self,
        stack: &mut Stack,
        base: Option<&Rc<Blueprint>>,
        fields_index: usize,
    ) -> Result<Entity> {
        let entity = self.with_data(stack, fields_index, |host, fields| host.stage.spawn_with(base, fields))?;
        stack.push(entity.into());
        stack.push(self.must_settle().into());
        Ok(entity)
    }

    /// Reads an argument as the name of a prefab, and returns that prefab.
    pub fn read_prefab(&self, stack: &Stack, index: usize) -> Result<Rc<Blueprint>> {
        let name = stack.text(index)?;
        Ok(self.stage.library.prefab_named(name)?)
    }
}

/// Takes `(prefab_name, fields)` or only `(fields)`, and returns `entity, must_settle`.
fn spawn(host: &mut Host, stack: &mut Stack) -> Result<()> {
    match stack.argument(1) {
        Item::Text(_) => {
            let prefab = host.read_prefab(stack, 1)?;
            host.spawn_and_push(stack, Some(&prefab), 2)?;
        }
        Item::Table if stack.is_nil(2) => {
            let no_prefab = None;
            host.spawn_and_push(stack, no_prefab, 1)?;
        }
        Item::Table => return Err(stack.argument_error(2, "left out when argument 1 is a table of fields")),
        _ => return Err(stack.argument_error(1, "a prefab's name or a table of fields")),
    }
    Ok(())
}

fn find(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = stack.text(1)?;
    stack.give(host.stage.world.find(name))
}

fn tagged(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let world = &host.stage.world;
    let tag = Name::from(stack.text(1)?);
    stack.give_list(world.count_tagged(&tag), world.tagged(&tag))
}

fn camera(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.ensure_camera()?)
}

fn load(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = Name::from(stack.text(1)?);
    // A scene that is missing or broken fails here, in the call that asks for it, and not at the end of the tick.
    host.stage.library.scene(&name)?;
    let props = match host.read_persistent_data(stack, 2)? {
        Value::Nil => Vec::new(),
        props => read_as(&Node::from(props))?,
    };

    host.stage.next_scene = Some((name, props));
    let caller = stack.frames().next();
    host.queues.scene_requested_at = host.errors.borrow().place_or_default(caller.as_ref());
    Ok(())
}

fn restart(host: &mut Host, _: &mut Stack) -> Result<()> {
    let start = &host.stage.start;
    host.stage.next_scene = Some((start.scene.clone(), start.props.clone()));
    Ok(())
}

fn name(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(&host.stage.scene.name)
}

fn list(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let prefix = if stack.is_nil(1) { Name::default() } else { Name::from(stack.text(1)?) };
    let listings = host.stage.library.listings();
    let matching = listings.iter().filter(|listing| listing.name.starts_with(prefix.as_str()));

    let list = stack.new_empty_list();
    for (listing, position) in matching.zip(1..) {
        stack.push_record(&[(c"name", (&listing.name).into()), (c"title", (&listing.title).into())]);
        stack.pop_into_item(list, position);
    }
    Ok(())
}

fn get(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let path = stack.text(1)?;
    let all_settings = host.stage.settings.write_with(&host.stage.environment);

    let value = follow_path(all_settings, path)?;
    stack.push_data(&value);
    Ok(())
}

fn set(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let table = stack.table(1)?;
    host.with_data(stack, table, change_settings)
}

/// Writes fields into the scene's settings and environment. If any field is wrong, nothing changes.
fn change_settings(host: &mut Host, fields: &Node) -> Result<()> {
    let stage = &mut host.stage;
    let mut settings = stage.settings.clone();
    let mut environment = stage.environment.clone();

    let mut reader = Reader::default();
    let no_extra_keys = &[];
    for entry in fields.entries()? {
        settings.read_with(&mut environment, entry, &mut reader, no_extra_keys);
    }
    // This loads any assets that the fields name, and fails if the reader has found a problem.
    stage.library.finish_reading(reader, ())?;

    stage.settings = settings;
    stage.environment = environment;
    Ok(())
}
