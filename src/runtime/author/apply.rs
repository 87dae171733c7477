//! Carries out one of the level editor's edits in the running game, between two ticks: sets a field, adds an entity, or
//! removes one. The edit may be new, or may come from a recording.
//!
//! - A [`Target`] says what the edit applies to. It is usually an *address*, which leads from the scene down to an
//!   entity that is written in a file or was added in the editor. The empty address is the scene.
//! - A [`sheet`] is one map of all the fields of an entity or a scene. A `path`, such as `["body", "bounce"]`, names
//!   one field in it.

use std::rc::Rc;

use super::{AddedEntity, missing_entity};
use crate::base::{Entity, Result};
use crate::data::{Entry, Node, Value};
use crate::input::{AddressStep, Edit, EditAction, Target};
use crate::runtime::Runtime;
use crate::scene::edit::address::find;
use crate::scene::edit::schema::SheetKind;
use crate::scene::edit::{blueprint_of, sheet};
use crate::scene::{Blueprint, Tags};

/// The fields whose change teleports an entity, so that neither drawing nor physics treats the change as movement.
const TRANSFORM_FIELDS: [&str; 4] = ["position", "rotation", "look_at", "scale"];

/// Props that an edit has given to entities, and that their scripts have yet to take into `self`.
type NewProps = Vec<(Entity, Node)>;

impl Runtime {
    /// Returns the present fields of an entity, or of the scene for `None`. Props are as they were given, without the
    /// defaults of the script.
    pub fn fields_of(&self, entity: Option<Entity>) -> Value {
        let stage = self.stage();
        match entity {
            Some(entity) => sheet::of_entity(&stage.describe(entity)),
            None => sheet::of_scene(&stage.settings, &stage.environment, &stage.props()),
        }
    }

    /// Returns the value that the files give a field, as RON text, or `None` for an entity that is in no file.
    ///
    /// `mask` is the new value of an edit to the field. If it sets only some axes of a vector, only those are returned.
    pub fn value_in_files(&self, target: &Target, path: &[String], mask: &Value) -> Option<String> {
        let Target::Placed(address) = target else { return None };
        let scene = self.stage().scene.clone();
        let fields = match address.last() {
            None => sheet::of_scene(&scene.settings, &scene.environment, &scene.props),
            Some(AddressStep::Written(_)) => sheet::of_entity(&self.placed_at(address)?.blueprint.fields),
            Some(AddressStep::Added(_)) => return None,
        };
        Some(sheet::masked_at(&fields, path, mask).to_string())
    }

    /// Carries out an edit, and then starts, ends and updates the scripts that it affects.
    ///
    /// `serial` numbers the edits that a save will write, counting up. Such an edit can be in the recording more than
    /// once, because the editor records it again after a rewind. It takes effect only the first time. An edit with
    /// [`Self::TEMPORARY_SERIAL`] always takes effect.
    pub(in crate::runtime) fn apply_edit(&mut self, serial: u64, target: &Target, action: &EditAction) -> Result<()> {
        if serial != Self::TEMPORARY_SERIAL {
            if serial <= self.progress.edit_state.last_serial {
                return Ok(());
            }
            self.progress.edit_state.last_serial = serial;
            self.progress.edit_state.unsaved.push(Rc::new(Edit::Author {
                serial,
                target: target.clone(),
                action: action.clone(),
            }));
        }

        let mut new_props = NewProps::new();
        match (action, target) {
            (EditAction::Set { path, value, file_value }, _) => {
                let entity = self.entity_at(target)?;
                let value = sheet::parse_user_input(value)?;
                // `file_value` is what the files said when the edit was made. If they say something else now, their
                // value is newer than the edit, which is skipped.
                let is_outdated = file_value.is_some() && *file_value != self.value_in_files(target, path, &value);
                if !is_outdated {
                    match entity {
                        Some(entity) => self.set_entity_field(entity, path, &value, &mut new_props)?,
                        None => self.set_scene_field(path, &value)?,
                    }
                }
            }
            (EditAction::Add(text), Target::Placed(address)) => self.add_at(address, text)?,
            (EditAction::Add(text) | EditAction::Spawn(text), _) => {
                let parent = self.entity_at(target)?;
                self.spawn_from_text(parent, text)?;
            }
            (EditAction::Remove, _) => {
                if let Some(entity) = self.entity_at(target)? {
                    self.stage_mut().destroy(entity);
                }
            }
        }
        self.vm.settle(new_props)
    }

    /// Spawns an entity from its fields as RON text. No file describes it, so its origin (the blueprint that it
    /// follows when files are reloaded) is its prefab, if it has one.
    fn spawn_from_text(&self, parent: Option<Entity>, text: &str) -> Result<AddedEntity> {
        let library = self.stage().library.clone();
        let blueprint = blueprint_of(&library, text)?;
        let prefab = blueprint.prefab.as_ref().and_then(|name| library.prefab_named(name).ok());
        let entity = self.stage_mut().spawn(&blueprint, prefab.as_ref(), parent)?;
        Ok(AddedEntity { entity, blueprint })
    }

    /// Spawns the entity at an address, unless it is alive already. One that is in a file is spawned from its entry
    /// there, and any other from `text`.
    fn add_at(&mut self, address: &[AddressStep], text: &str) -> Result<()> {
        let (last_step, parent_address) = address.split_last().ok_or_else(missing_entity)?;
        let parent = self.entity_at(&Target::Placed(parent_address.into()))?;
        let placed = self.placed_at(address);
        if placed.as_ref().is_some_and(|placed| placed.entity.is_some()) {
            return Ok(());
        }

        match last_step {
            AddressStep::Added(key) => {
                let added = self.spawn_from_text(parent, text)?;
                self.progress.edit_state.added.insert(*key, added);
            }
            AddressStep::Written(sibling) => {
                let blueprint: Rc<Blueprint> = placed.ok_or_else(missing_entity)?.blueprint;
                let mut stage = self.stage_mut();
                let entity = stage.spawn(&blueprint, Some(&blueprint), parent)?;
                // This undoes a deletion. For a top-level entity, `roots` still has the old handle, so replace it.
                if parent_address.is_empty()
                    && let Some(index) = find(&stage.scene.entities, sibling)
                    && let Some(root) = stage.roots.get_mut(index)
                {
                    *root = entity;
                }
            }
        }
        Ok(())
    }

    /// Sets one field of a living entity. Props that its running script must receive are added to `new_props`.
    fn set_entity_field(&self, entity: Entity, path: &[String], value: &Value, new_props: &mut NewProps) -> Result<()> {
        let field = path.first().map_or("", String::as_str);
        let changed_fields = sheet::with_value(&self.fields_of(Some(entity)), SheetKind::Entity, path, value)?;

        let mut stage = self.stage_mut();
        let mut current = Blueprint { fields: stage.describe(entity), ..Blueprint::default() };
        // The new value is read over the current fields, as an override in a file is. That merges these three with
        // their old values, but an edit must replace them, so they are cleared first.
        match field {
            "tags" => current.fields.tags = Tags::default(),
            "material" => current.fields.material = None,
            "props" => current.fields.props = None,
            _ => {}
        }
        let entry = Entry::new(field, sheet::at(&changed_fields, &[field]).clone());
        let overrides = Node::from(Value::Map(vec![entry]));
        let wanted = stage.library.blueprint(Some(&current), &overrides)?;

        let keeps_script = stage.apply_blueprint(entity, &wanted)?;
        if keeps_script && gives_props(path, value) {
            // The path is `["props", name]` for one prop, or `["props"]` for all of them.
            let props = match path.get(1) {
                Some(name) => Value::Map(vec![Entry::new(name, value.clone())]),
                None => value.clone(),
            };
            new_props.push((entity, props.into()));
        }
        if TRANSFORM_FIELDS.contains(&field) {
            stage.world.mark_teleported(entity);
        }
        Ok(())
    }

    fn set_scene_field(&self, path: &[String], value: &Value) -> Result<()> {
        let changed_fields = sheet::with_value(&self.fields_of(None), SheetKind::Scene, path, value)?;
        let scene_fields = sheet::read_scene(&[changed_fields.into()])?;
        self.stage_mut().settings = scene_fields.settings;
        self.stage_mut().environment = scene_fields.environment;

        match path.get(1) {
            Some(name) if gives_props(path, value) => self.set_scene_prop(name, value),
            _ => Ok(()),
        }
    }

    /// Gives the scene's script a new value for one prop.
    fn set_scene_prop(&self, name: &str, value: &Value) -> Result<()> {
        // The kernel reads the scene's props from `start.props`, so the new value goes there during the call.
        // It must not stay, or a restart would take it for a prop that the scene was started with.
        let edited_props = vec![Entry::new(name, value.clone())];
        let start_props = std::mem::replace(&mut self.stage_mut().start.props, edited_props);
        let result = self.vm.renew_scene_prop(name);
        self.stage_mut().start.props = start_props;
        result
    }
}

/// Returns whether setting this field gives a script props. Taking a prop away leaves the script's `self` as it is.
fn gives_props(path: &[String], value: &Value) -> bool {
    path.first().is_some_and(|field| field == "props") && *value != Value::Nil
}
