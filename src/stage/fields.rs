//! Reads and changes a living entity by the same fields that a scene file uses. This serves a script's `get` and `set`,
//! and live edits.

use super::entities::ParentField;
use super::{AttachedScript, Stage};
use crate::base::{Diagnostic, Entity, Name, Problems, Result};
use crate::data::{Entry, Node, Value};
use crate::frame::Mesh;
use crate::scene::{Blueprint, Fields};

impl Stage {
    /// Returns all the entity's current fields. `props` are those that it was given, not the script's own copy.
    pub fn describe(&self, entity: Entity) -> Fields {
        let mut fields = self.world.describe(entity);
        if let Some(attached) = self.scripts.get(entity.slot()) {
            fields.script = Some(attached.script.clone());
            fields.props = attached.props.clone();
        }
        fields
    }

    /// Sets the given `fields` on a living entity, and then applies each item of their `children` list, if they have
    /// one. If any of an entity's own fields is invalid, that entity is left unchanged.
    ///
    /// An entity may be given props while its script keeps running. It is then appended to `new_props` with the given
    /// props, so that the caller can pass them to that script.
    pub fn set(&mut self, entity: Entity, fields: &Node, new_props: &mut Vec<(Entity, Node)>) -> Result<(), Problems> {
        let entries = fields.entries()?;
        reject_spawn_only_fields(entries)?;

        let Some(children) = fields.get("children") else {
            return self.set_own_fields(entity, fields, new_props);
        };
        let children = children.items()?;

        let own_entries = entries.iter().filter(|entry| entry.name() != "children").cloned();
        let own_fields = Node::from(Value::Map(own_entries.collect()));
        self.set_own_fields(entity, &own_fields, new_props)?;

        for child in children {
            self.set_child(entity, child, new_props)?;
        }
        Ok(())
    }

    /// Does the work of `set` for one entity. `fields` has no `children`.
    fn set_own_fields(
        &mut self,
        entity: Entity,
        fields: &Node,
        new_props: &mut Vec<(Entity, Node)>,
    ) -> Result<(), Problems> {
        self.world.check_data_limit()?;
        let mut current = Blueprint { fields: self.describe(entity), ..Blueprint::default() };
        // A different script does not inherit the props of the old one.
        if let Some(script) = fields.get("script")
            && script.text().ok() != current.fields.script.as_ref()
        {
            current.fields.props = None;
        }

        // Merging also validates the fields, so it comes before any change.
        let mut merged = self.library.blueprint(Some(&current), fields)?;

        if let ParentField::Given(parent) = self.read_parent(fields)? {
            self.world.set_parent(entity, parent)?;
            // A new parent rewrites the local transform, so the fields must be merged again over the new one.
            let props = current.fields.props.take();
            current.fields = Fields { props, ..self.describe(entity) };
            merged = self.library.blueprint(Some(&current), fields)?;
        }

        let keeps_script = self.apply_blueprint(entity, &merged)?;
        if keeps_script && let Some(props) = fields.get("props") {
            new_props.push((entity, props.clone()));
        }
        Ok(())
    }

    /// Applies one item of a `children` list. If the item's `name` is that of an existing child, this changes the
    /// child, or destroys it if the item has `remove = true`. Otherwise it spawns a new child.
    fn set_child(
        &mut self,
        parent: Entity,
        fields: &Node,
        new_props: &mut Vec<(Entity, Node)>,
    ) -> Result<(), Problems> {
        let Some(child) = self.child_named_in(parent, fields) else {
            let blueprint = self.library.blueprint(None, fields)?;
            let origin = None;
            self.spawn(&blueprint, origin, Some(parent))?;
            return Ok(());
        };

        let should_remove = fields.get("remove").is_some_and(|remove| remove.value == Value::Bool(true));
        if should_remove {
            self.destroy(child);
            return Ok(());
        }
        self.set(child, fields, new_props)
    }

    /// Returns the first direct child of `parent` that has the `name` in `fields`.
    fn child_named_in(&self, parent: Entity, fields: &Node) -> Option<Entity> {
        let name = fields.get("name")?.text().ok()?;
        self.world.children(parent).find(|&child| self.world.name(child) == Some(name))
    }

    /// Replaces all the entity's fields with the blueprint's, and leaves its children alone. If the mesh or the clip
    /// changes, the animation restarts.
    ///
    /// Returns whether the entity had a script and still has the same one, which therefore keeps running.
    pub fn apply_blueprint(&mut self, entity: Entity, blueprint: &Blueprint) -> Result<bool> {
        let old_mesh_and_clip = self.mesh_and_clip(entity);
        self.world.apply(entity, &blueprint.fields);
        let keeps_script = self.replace_script(entity, blueprint);

        if self.mesh_and_clip(entity) != old_mesh_and_clip {
            self.animations.remove(entity);
            self.start_default_clip(entity)?;
        }
        Ok(keeps_script)
    }

    /// Returns the two parts of the entity's look that decide its animation, or `None` if it has no look.
    fn mesh_and_clip(&self, entity: Entity) -> Option<(Option<Mesh>, Option<Name>)> {
        let look = self.world.looks.get(entity.slot())?;
        Some((look.mesh.clone(), look.animation.clone()))
    }

    /// Attaches the blueprint's script and props to the entity. Returns `true` if that is the script it already had.
    /// Otherwise the old script is queued to end, and the new one to start.
    fn replace_script(&mut self, entity: Entity, blueprint: &Blueprint) -> bool {
        let old_script = self.scripts.remove(entity.slot()).map(|attached| attached.script);
        let new_script = &blueprint.fields.script;
        self.scripts.set(entity.slot(), AttachedScript::from_blueprint(blueprint));

        if old_script.is_some() && old_script == *new_script {
            return true;
        }
        if old_script.is_some() {
            self.ending.push(entity);
        }
        if new_script.is_some() {
            self.starting.push(entity);
        }
        false
    }
}

/// Fails if `entries` has a field that only makes sense before an entity is spawned.
fn reject_spawn_only_fields(entries: &[Entry]) -> Result<()> {
    for entry in entries {
        let name = entry.name();
        if matches!(name, "prefab" | "remove") {
            let problem = Diagnostic::new(format!("`{name}` has no meaning for an entity that exists"));
            return Err(problem.help("destroy it, and spawn another"));
        }
    }
    Ok(())
}
