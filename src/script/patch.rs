//! What a live edit asks of the VM. `kernel/patching.luau` does the work.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mlua::{IntoLua, Lua};

use super::vm::{Vm, entity_handle};
use crate::base::{Entity, Fault, Name, Result, Source};
use crate::data::choice;

choice! {
    /// What a top-level path holds. A `Table` has named fields, each a path of its own; a `List` is any other table
    /// that is written out, and is refilled in place.
    pub enum Definition { Value = "value", Function = "function", Table = "table", List = "list", }
}

#[derive(Clone)]
pub struct LoadedModule {
    pub chunk: String,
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
    pub line: usize,
    /// Empty if it has none.
    pub name: String,
    pub is_waiting: bool,
}

pub struct ModulePatch {
    pub chunk: String,
    pub source: Arc<Source>,
    pub is_script: bool,
    pub kinds: BTreeMap<String, Definition>,
    pub changed: BTreeSet<String>,
    pub aliases: BTreeMap<String, String>,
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

/// A patch, and the name that its file is loaded under.
struct Versioned<'a>(&'a ModulePatch, String);

impl IntoLua for Versioned<'_> {
    fn into_lua(self, lua: &Lua) -> mlua::Result<mlua::Value> {
        let (Self(patch, version), table) = (self, lua.create_table()?);
        let mut lines = patch.old_lines.clone();
        lines.insert(version.clone(), patch.new_lines.clone());
        table.set("chunk", &*patch.chunk)?;
        table.set("version", version)?;
        table.set("kinds", lua.create_table_from(patch.kinds.iter().map(|(path, kind)| (&**path, kind.name())))?)?;
        table.set("changed", patch.changed.clone())?;
        table.set("aliases", patch.aliases.clone())?;
        table.set("requires", patch.requires.clone())?;
        table.set("may_act", patch.may_act)?;
        table.set("locals", patch.locals.clone())?;
        table.set(
            "lines",
            lines.into_iter().map(|(version, lines)| (version, BTreeSet::from_iter(lines))).collect::<BTreeMap<_, _>>(),
        )?;
        table.into_lua(lua)
    }
}

impl Vm {
    /// In the order in which they finished loading, so each comes after those that it requires.
    pub fn loaded_modules(&self) -> Result<Vec<LoadedModule>> {
        self.call::<()>("load_patching", ())?;
        let (chunks, versions, scripts, late): (Vec<String>, Vec<String>, Vec<bool>, Vec<bool>) =
            self.call("loaded_modules", ())?;
        let module = |(at, chunk): (usize, String)| {
            let source = self.errors().chunks.get(versions.get(at)?)?.clone();
            Some(LoadedModule { chunk, source, is_script: *scripts.get(at)?, has_late_uses: *late.get(at)? })
        };
        Ok(chunks.into_iter().enumerate().filter_map(module).collect())
    }

    pub fn live_functions(&self) -> Result<Vec<LiveFunction>> {
        let found: BTreeSet<String> = self.call("live_functions", ())?;
        let function = |text: &String| {
            let [version, line, name, state] = text.split('\0').collect::<Vec<_>>()[..] else { return None };
            let (source, chunk) =
                (self.errors().chunks.get(version)?.clone(), super::errors::unversioned(version).into());
            Some(LiveFunction {
                chunk,
                version: version.into(),
                source,
                line: line.parse().ok()?,
                name: name.into(),
                is_waiting: state == "waiting",
            })
        };
        let functions: Vec<LiveFunction> = found.iter().filter_map(function).collect();
        self.errors().forget_versions(|version| functions.iter().any(|function| function.version == version));
        Ok(functions)
    }

    /// Runs the top level of a patch's file, if the scene has not loaded it, to find its errors. Use it on a trial VM.
    pub fn try_module(&self, patch: &ModulePatch) -> Result<()> {
        self.call("run_module", (patch.chunk.as_str(), patch.is_script))
    }

    /// Returns what the patches have turned out to leave old.
    pub fn patch_modules(&self, patches: &[ModulePatch]) -> Result<Vec<String>> {
        self.call::<()>("load_patching", ())?;
        let mut stale = Vec::new();
        for patch in patches {
            let version = self.errors().add_version(&patch.chunk, patch.source.clone());
            let path = &patch.source.path;
            match self.call::<BTreeSet<String>>("patch_module", Versioned(patch, version)) {
                Ok(lists) => {
                    stale.extend(lists.iter().map(|list| format!("the items of `{list}` in {path} that are in use")))
                }
                // It has run well at the scene's start, so it needs something that play has changed since.
                Err(problem) if !problem.is(Fault::Runaway) => stale.push(path.clone()),
                Err(problem) => return Err(problem),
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
        self.call::<()>("load_patching", ())?;
        self.call("finish_rebuild", edited_paths)
    }
}
