use std::rc::Rc;

use super::data::follow_path;
use super::{Entry, describe, fields};
use crate::base::{Name, Result};
use crate::data::{Reader, Value};
use crate::scene::Blueprint;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

pub const ENTRIES: &[Entry] = describe! {
    /// Creates an entity from a prefab, from fields, or from both. The fields are those of a scene file, and `parent`.
    /// Its script's `init` runs before this returns.
    "scene.spawn": "(prefab_or_fields: string | Fields, fields: Fields?) -> Entity" = spawn => "(prefab_or_fields: unknown, fields: unknown) -> (Entity, MustSettle)", r#"scene.spawn("crate", { position = vec(0, 5, 0) })"#;
    /// The oldest entity with this name, or nil.
    "scene.find": "(name: string) -> Entity?" = find, r#"local floor = scene.find("floor")"#;
    /// The entities with this tag, oldest first, in a new list.
    "scene.tagged": "(tag: string) -> { Entity }" = tagged, r#"for _, crate in scene.tagged("crate") do crate:destroy() end"#;
    /// The `self` of the scene's own script, or nil.
    "scene.script": "() -> any", "local rules = scene.script()";
    /// The camera in use: the oldest that is visible.
    "scene.camera": "() -> Entity" = camera, "scene.camera():look_at(entity.position)";
    /// Loads a scene at the end of this tick. The props are laid over its file's.
    "scene.load": "(name: string, props: { [string]: any }?) -> ()" = load, r#"scene.load("main", { interval = 0.25 })"#;
    /// Loads this scene again, with the same props and new random numbers.
    "scene.restart": "() -> ()" = restart, "scene.restart()";
    /// The name of this scene.
    "scene.name": "() -> string" = name, "local level = scene.name()";
    /// The scenes whose names start with the prefix, mods' too, sorted by `order` and then by name.
    "scene.list": "(prefix: string?) -> { Listing }" = list, r#"for _, level in scene.list("levels/") do print(level.title) end"#;
    /// One of the scene's own settings. A dot reaches inside one.
    "scene.get": "(field: string) -> any" = get, r#"local top = scene.get("sky.top")"#;
    /// Changes the scene's own settings.
    "scene.set": "(fields: Settings & Environment) -> ()" = set, r#"scene.set({ gravity = vec(0, -2, 0), sky = "black" })"#;
    /// One field of every entity in a list, far faster than one by one. It fills `into`, if given.
    "scene.read": "(entities: { Entity }, field: string, into: { any }?) -> { any }" = fields::read_all => "(entities: { Entity }, field: unknown, into: unknown) -> { unknown }", r#"local places = scene.read({ entity, other }, "position")"#;
    /// Sets one field of every entity in a list, from a list of the same length.
    "scene.write": "(entities: { Entity }, field: string, values: { any }) -> ()" = fields::write_all, r#"scene.write({ entity, other }, "scale", { 1, 2 })"#;
};

impl Host {
    /// Whether the last change has left the kernel anything to do.
    pub fn is_unsettled(&self) -> bool {
        let stage = &self.stage;
        !(stage.starting.is_empty() && stage.ending.is_empty() && stage.reports.is_empty() && self.new_props.is_empty())
            || stage.actions.has_ended()
    }

    /// Spawns `base` under the fields at `index`, and gives the entity and whether the kernel must settle.
    pub fn give_spawned(
        &mut self,
        stack: &mut Stack,
        base: Option<&Rc<Blueprint>>,
        index: usize,
    ) -> Result<crate::base::Entity> {
        let entity = self.with_data(stack, index, |host, fields| host.stage.spawn_with(base, fields))?;
        stack.push(entity.into());
        stack.push(self.is_unsettled().into());
        Ok(entity)
    }

    pub fn prefab(&self, stack: &Stack, index: usize) -> Result<Rc<Blueprint>> {
        Ok(self.stage.library.prefab_named(stack.text(index)?)?)
    }
}

fn spawn(host: &mut Host, stack: &mut Stack) -> Result<()> {
    match stack.argument(1) {
        Item::Text(_) => host.give_spawned(stack, Some(&host.prefab(stack, 1)?), 2).map(drop),
        Item::Table if stack.is_nil(2) => host.give_spawned(stack, None, 1).map(drop),
        Item::Table => Err(stack.wrong(2, "left out when argument 1 is a table of fields")),
        _ => Err(stack.wrong(1, "a prefab's name or a table of fields")),
    }
}

fn find(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.world.find(stack.text(1)?))
}

fn tagged(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (tag, world) = (Name::from(stack.text(1)?), &host.stage.world);
    stack.give_list(world.count_tagged(&tag), world.tagged(&tag))
}

fn camera(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.camera()?)
}

fn load(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = Name::from(stack.text(1)?);
    host.stage.library.scene(&name)?;
    let props = match host.lasting(stack, 2)? {
        Value::Nil => Vec::new(),
        props => crate::data::read_as(&props.into())?,
    };
    host.stage.next_scene = Some((name, props));
    host.scene_requested_at =
        stack.frames().next().map(|frame| host.errors.borrow().place_of(&frame)).unwrap_or_default();
    Ok(())
}

fn restart(host: &mut Host, _: &mut Stack) -> Result<()> {
    host.stage.next_scene = Some((host.stage.start.scene.clone(), host.stage.start.props.clone()));
    Ok(())
}

fn name(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(&host.stage.scene.name)
}

fn list(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let prefix = Name::from(if stack.is_nil(1) { "" } else { stack.text(1)? });
    let listings = host.stage.library.listings();
    let list = stack.new_table(0, 0);
    for ((name, title), position) in listings.iter().filter(|(name, _)| name.starts_with(&*prefix)).zip(1..) {
        stack.push_record(&[(c"name", name.into()), (c"title", title.into())]);
        stack.pop_into_item(list, position);
    }
    Ok(())
}

fn get(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let value = follow_path(host.stage.settings.write_with(&host.stage.environment), stack.text(1)?)?;
    stack.push_data(&value);
    Ok(())
}

fn set(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.with_data(stack, stack.table(1)?, |host, fields| {
        let stage = &mut host.stage;
        let (mut settings, mut environment, mut reader) =
            (stage.settings.clone(), stage.environment.clone(), Reader::default());
        fields.entries()?.iter().for_each(|entry| settings.read_with(&mut environment, entry, &mut reader, &[]));
        (stage.settings, stage.environment) = stage.library.finish(reader, (settings, environment))?;
        Ok(())
    })
}
