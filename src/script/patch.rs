//! The methods of `Vm` that a live edit uses, and the types that they take and return.
//!
//! `runtime::live` decides what an edit has changed, and `kernel/patching.luau` changes the running game to match.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mlua::{IntoLua, Lua, Table};

use super::errors::unversioned;
use super::vm::{Vm, entity_handle};
use crate::base::{DiagnosticKind, Entity, Name, Result, Source};
use crate::data::choice;

choice! {
    /// What a top-level path holds. A `Table` has named fields, each a path of its own; a `List` is any other table
    /// that is written out, and is refilled in place.
    pub enum Definition { Value = "value", Function = "function", Table = "table", List = "list", }
}

/// A file that has run in the scene in play.
#[derive(Clone)]
pub struct LoadedModule {
    /// The name that Luau knows the file by.
    pub chunk: String,
    /// The text that is running: that of its newest patch, if it has one.
    pub source: Arc<Source>,
    /// Whether a scene or an entity uses it as its script.
    pub is_script: bool,
    /// Whether one of those was spawned, and was not in the scene's file as that started.
    pub has_late_uses: bool,
}

/// A function that the game can still reach, or is waiting inside.
pub struct LiveFunction {
    pub chunk: String,
    /// The chunk's name when the function was made. Each patch loads a file under a new one.
    pub version: String,
    pub source: Arc<Source>,
    /// The line of `source` on which it begins.
    pub line: usize,
    /// Its name, which is empty if it has none.
    pub name: String,
    /// Whether a waiting thread is inside it, or has it in a local.
    pub is_waiting: bool,
}

/// An edit to one file, as its two texts show it. A *path* names what the top level defines, such as `Script.update`.
pub struct ModulePatch {
    pub chunk: String,
    /// The new text.
    pub source: Arc<Source>,
    pub is_script: bool,
    /// What each path holds.
    pub kinds: BTreeMap<String, Definition>,
    /// The paths whose definitions differ. These take their new values, and the rest keep their running ones.
    pub changed: BTreeSet<String>,
    /// For each path that only names another, the path that it names.
    pub aliases: BTreeMap<String, String>,
    /// The names of the top level's locals.
    pub locals: BTreeSet<String>,
    /// Where the top-level functions begin, in each older version and in the new. Only their upvalues are sure to be
    /// the file's own locals.
    pub old_lines: BTreeMap<String, Vec<usize>>,
    pub new_lines: Vec<usize>,
    /// The names that its top level requires into locals.
    pub requires: Vec<String>,
    /// Whether its top level could change a table that it has not made.
    pub may_act: bool,
}

/// Props that an entity's script, or the scene's scripts, must be given anew.
pub struct NewProps {
    /// The entity, or None for the scene's scripts.
    pub entity: Option<Entity>,
    pub names: Vec<Name>,
}

impl IntoLua for NewProps {
    fn into_lua(self, lua: &Lua) -> mlua::Result<mlua::Value> {
        let table = lua.create_sequence_from(self.names.iter().map(Name::as_str))?;
        table.set("entity", self.entity.map(entity_handle))?;
        table.into_lua(lua)
    }
}

/// A patch as the kernel takes it: the `Patch` type of `kernel/patching.luau`.
struct VersionedPatch<'a> {
    patch: &'a ModulePatch,
    /// The chunk name that the new text is loaded under.
    version: String,
}

impl IntoLua for VersionedPatch<'_> {
    fn into_lua(self, lua: &Lua) -> mlua::Result<mlua::Value> {
        let Self { patch, version } = self;
        let kinds = patch.kinds.iter().map(|(path, kind)| (path.as_str(), kind.name()));

        let mut lines_by_version = BTreeMap::new();
        for (old_version, lines) in &patch.old_lines {
            lines_by_version.insert(old_version.as_str(), BTreeSet::from_iter(lines.iter().copied()));
        }
        lines_by_version.insert(version.as_str(), BTreeSet::from_iter(patch.new_lines.iter().copied()));

        let table = lua.create_table()?;
        table.set("chunk", patch.chunk.as_str())?;
        table.set("version", version.as_str())?;
        table.set("kinds", lua.create_table_from(kinds)?)?;
        table.set("changed", patch.changed.clone())?;
        table.set("aliases", patch.aliases.clone())?;
        table.set("requires", patch.requires.clone())?;
        table.set("may_act", patch.may_act)?;
        table.set("locals", patch.locals.clone())?;
        table.set("lines", lines_by_version)?;
        table.into_lua(lua)
    }
}

impl Vm {
    /// Returns the modules in the order in which they finished loading, so each comes after those that it requires.
    pub fn loaded_modules(&self) -> Result<Vec<LoadedModule>> {
        let descriptions: Vec<Table> = self.call("loaded_modules", ())?;
        Ok(descriptions.iter().filter_map(|description| self.read_loaded_module(description)).collect())
    }

    fn read_loaded_module(&self, description: &Table) -> Option<LoadedModule> {
        let version: String = description.get("version").ok()?;
        Some(LoadedModule {
            chunk: description.get("chunk").ok()?,
            source: self.errors().chunks.get(&version)?.clone(),
            is_script: description.get("is_script").ok()?,
            has_late_uses: description.get("has_late_uses").ok()?,
        })
    }

    /// Returns every function of the game's that can still run. It also drops the texts of patches that have none left.
    pub fn live_functions(&self) -> Result<Vec<LiveFunction>> {
        let descriptions: BTreeSet<String> = self.call("live_functions", ())?;
        let functions: Vec<LiveFunction> =
            descriptions.iter().filter_map(|description| self.read_live_function(description)).collect();
        self.errors().forget_versions(|version| functions.iter().any(|function| function.version == version));
        Ok(functions)
    }

    /// Reads the kernel's description of a function: four parts with a zero byte between them.
    fn read_live_function(&self, description: &str) -> Option<LiveFunction> {
        let parts: Vec<&str> = description.split('\0').collect();
        let [version, line, name, state] = parts[..] else { return None };
        Some(LiveFunction {
            chunk: unversioned(version).into(),
            version: version.into(),
            source: self.errors().chunks.get(version)?.clone(),
            line: line.parse().ok()?,
            name: name.into(),
            is_waiting: state == "waiting",
        })
    }

    /// Runs the top level of a patch's file, if the scene has not loaded it, to find its errors. Use it on a trial VM.
    pub fn try_module(&self, patch: &ModulePatch) -> Result<()> {
        self.call("run_module", (patch.chunk.as_str(), patch.is_script))
    }

    /// Patches the running game. Returns a description of each thing that the patches could not bring up to date.
    pub fn patch_modules(&self, patches: &[ModulePatch]) -> Result<Vec<String>> {
        let mut stale = Vec::new();
        for patch in patches {
            let version = self.errors().add_version(&patch.chunk, patch.source.clone());
            let path = &patch.source.path;
            match self.call::<BTreeSet<String>>("patch_module", VersionedPatch { patch, version }) {
                Ok(lists_in_use) => {
                    for list in lists_in_use {
                        stale.push(format!("the items of `{list}` in {path} that are in use"));
                    }
                }
                Err(problem) if problem.is(DiagnosticKind::Runaway) => return Err(problem),
                // It has run well at the scene's start, so it needs something that play has changed since.
                Err(_) => stale.push(path.clone()),
            }
        }
        Ok(stale)
    }

    /// Starts and ends the scripts of entities that an edit added and removed, hands out props, and calls `on_reload`.
    pub fn finish_patch(&self, new_props: Vec<NewProps>) -> Result<()> {
        self.call("finish_patch", new_props)
    }

    /// Calls `on_reload` in the scripts that use these files, after a rebuild has loaded them afresh.
    pub fn finish_rebuild(&self, edited_paths: &[String]) -> Result<()> {
        self.call("finish_rebuild", edited_paths)
    }
}
