//! Checks the literal arguments of calls against the game's files, with the readers that the API itself uses.
//!
//! This finds `audio.play("missing.ogg")`, or a misspelled field in `scene.spawn({ ... })`, without running either.

use std::rc::Rc;
use std::sync::Arc;

use super::facts::{RecordedCall, Role};
use super::signatures;
use super::tables::is_placeholder;
use crate::base::{Diagnostic, DiagnosticKind, Place, Result, Source, closest};
use crate::check::Rehearsal;
use crate::data::{AssetKind, AssetReference, Node, Reader, Value};
use crate::files;
use crate::frame::Environment;
use crate::input::InputState;
use crate::scene::{Blueprint, Library, Manifest, Settings};
use crate::script::{api, locate_module};

/// Checks the calls that were recorded in one file.
pub struct LiteralChecker<'a> {
    pub library: &'a Library,
    /// The manifest is `None` if it is broken. The names of inputs then go unchecked.
    pub manifest: Option<&'a Manifest>,
    /// Loads scripts in a real runtime, without running `init`, to find out which props they accept.
    pub rehearsal: &'a mut Rehearsal,
    /// The file that has the calls.
    pub source: &'a Arc<Source>,
    pub role: Role,
}

impl LiteralChecker<'_> {
    /// Returns the problems in the literal arguments of one call.
    pub fn check(&mut self, call: &RecordedCall) -> Vec<Diagnostic> {
        let mut problems = Vec::new();

        if let Some(argument) = call.first_argument()
            && let Value::Text(name) = &argument.value
            && let Err(problem) = self.check_name(call, name, &argument.place)
        {
            problems.push(problem.at(&argument.place));
        }

        for (argument, parameter_type) in call.arguments.iter().zip(parameter_types(call)) {
            if let Some(table) = argument
                && let Value::Map(_) = table.value
            {
                problems.extend(self.check_table(call, parameter_type, table));
            }
        }

        // Drop the problems in other files, which are found when those are checked. Also drop those at a placeholder,
        // which stands for a computed value in a table: that value is not known until the script runs.
        problems.retain(|problem| self.is_in_this_file(&problem.place) && !is_placeholder(&problem.place));
        problems
    }

    fn is_in_this_file(&self, place: &Place) -> bool {
        place.source().is_some_and(|source| Arc::ptr_eq(source, self.source))
    }

    /// Fails if the call's first argument, `name`, should name a file or an input, and there is no such thing.
    fn check_name(&self, call: &RecordedCall, name: &str, place: &Place) -> Result<()> {
        match call.function {
            "scene.load" | "Test.load" => {
                self.library.files.find_by_name(&files::SCENE, name, None)?;
            }
            "scene.spawn" | "pool.new" => {
                self.library.files.find_by_name(&files::PREFAB, name, None)?;
            }
            "audio.play" | "audio.music" => self.check_asset(AssetKind::Sound, name, place)?,
            "ui.image" => self.check_asset(AssetKind::Image, name, place)?,
            "input.axis" => {
                // This is called only for the error that it gives for an unknown name.
                InputState::default().axis(name)?;
            }
            "input.down" | "input.pressed" | "input.released" | "Test.key" => {
                if let Some(manifest) = self.manifest {
                    manifest.input.bit_set(name)?;
                }
            }
            "require" => self.check_module(call, name)?,
            _ => {}
        }
        Ok(())
    }

    fn check_asset(&self, kind: AssetKind, path: &str, place: &Place) -> Result<()> {
        self.library.assets.check(&AssetReference { kind, path: path.into(), place: place.clone() })
    }

    fn check_module(&self, call: &RecordedCall, name: &str) -> Result<()> {
        // A Lua library may require another engine's modules in a branch that this game never takes.
        let may_never_run = self.role == Role::LuaLibrary && !call.is_at_top_level;
        if may_never_run && !self.seems_to_name_own_module(name) {
            return Ok(());
        }
        locate_module(&self.library.files, name, Some(self.source))?;
        Ok(())
    }

    /// Returns whether a module's name is relative, or is near to that of one of the game's files at the same depth.
    fn seems_to_name_own_module(&self, name: &str) -> bool {
        if name.starts_with('.') {
            return true;
        }
        let path = name.replace('.', "/");
        let depth = path.matches('/').count();

        let own_modules = self.library.files.names(files::SCRIPT.folder, files::SCRIPT.extensions);
        let at_same_depth = own_modules.into_iter().filter(|module| module.matches('/').count() == depth);
        closest(&path, at_same_depth).is_some()
    }

    /// Returns the problems in a table of named fields that is given for a parameter of this Luau type.
    fn check_table(&mut self, call: &RecordedCall, parameter_type: &str, table: &Node) -> Vec<Diagnostic> {
        if matches!(parameter_type, "Fields" | "string | Fields") {
            return self.check_entity_fields(call, table);
        }
        let entries = table.entries().unwrap_or_default();
        if call.function == "scene.load" {
            let Some(scene_name) = call.first_text() else { return Vec::new() };
            return self.rehearsal.load_problems(scene_name, entries.to_vec());
        }

        let mut reader = Reader::default();
        if call.function == "scene.set" {
            // The fields are read into values that are thrown away. Only the errors that `reader` gathers matter.
            for entry in entries {
                let extra_keys = [];
                Settings::default().read_with(&mut Environment::default(), entry, &mut reader, &extra_keys);
            }
        } else {
            api::check_options(parameter_type, table, &mut reader);
        }
        // This also checks the assets that the fields name. There is no value to keep, so it is given none.
        match self.library.finish_reading(reader, ()) {
            Ok(()) => Vec::new(),
            Err(problems) => problems.0,
        }
    }

    /// Returns the problems in a table of an entity's fields.
    fn check_entity_fields(&mut self, call: &RecordedCall, table: &Node) -> Vec<Diagnostic> {
        // In `scene.spawn("name", { ... })`, the fields override those of a prefab.
        let mut prefab = None;
        let mut is_prefab_broken = false;
        if let Some(name) = call.first_argument().filter(|argument| argument.text().is_ok()) {
            prefab = self.library.prefab(name).ok();
            is_prefab_broken = prefab.is_none();
        }

        // Props and children build on the entity's script and prefab, so they can be checked only if both are known.
        // `parent` is an entity's handle, which is never a literal.
        let is_fully_known = spawns_known_entity(call, table) && !is_prefab_broken;
        let skipped_keys: &[&str] = if is_fully_known { &["parent"] } else { &["parent", "props", "children"] };
        let fields = without_keys(table, skipped_keys);

        match self.library.blueprint(prefab.as_deref(), &fields) {
            Ok(entity) => self.check_props(entity, &fields),
            Err(problems) => problems.0,
        }
    }

    /// Loads the entity's script in a real runtime, and returns the problems with the props that `fields` gives it.
    fn check_props(&mut self, entity: Blueprint, fields: &Node) -> Vec<Diagnostic> {
        let Some(props) = fields.get("props") else { return Vec::new() };
        let props_span = props.place.span();

        let mut problems = self.rehearsal.entity_problems(Rc::new(entity));
        problems.retain(|problem| problem.is(DiagnosticKind::Prop) && props_span.contains(&problem.place.span().start));
        problems
    }
}

/// Returns the types of the parameters of the function that is called. `require` has none listed.
fn parameter_types(call: &RecordedCall) -> Vec<&'static str> {
    let Some((owner, member)) = call.function.split_once('.') else { return Vec::new() };
    match signatures::entry(owner, member) {
        Some(function) => signatures::parameter_types(function),
        None => Vec::new(),
    }
}

/// Returns whether the call makes a new entity, and neither its prefab nor its script is computed.
fn spawns_known_entity(call: &RecordedCall, fields: &Node) -> bool {
    let is_computed = |key| fields.get(key).is_some_and(|value| is_placeholder(&value.place));
    let is_first_argument_literal = call.first_argument().is_some();
    matches!(call.function, "scene.spawn" | "pool.new")
        && is_first_argument_literal
        && !is_computed("prefab")
        && !is_computed("script")
}

/// Returns a copy of a map that lacks the entries with these keys.
fn without_keys(map: &Node, keys: &[&str]) -> Node {
    let kept = map.entries().unwrap_or_default().iter().filter(|entry| !keys.contains(&entry.name()));
    Node { value: Value::Map(kept.cloned().collect()), place: map.place.clone() }
}
