//! The Rust side of patching: putting an edited script into the running game without losing the game's state.
//!
//! `runtime::live` compares the old and the new source of a file, and describes the edit as a [`ModulePatch`].
//! `kernel/patching.luau` then runs the file's top level again. The edited definitions take their new values, and the
//! rest keep their running ones. This file passes data between the two. A live edit makes its calls in this order:
//!
//! 1. `loaded_modules` and `live_functions`, to learn what code is running.
//! 2. `try_module`, in a second VM, to reject a broken edit before it touches the game.
//! 3. `patch_modules`, and then `finish_patch`.
//!
//! Three words have a special meaning here:
//!
//! - A *module* is a Lua file that has run in the current scene, either as a script or through `require`.
//! - A *version* is the chunk name of one source of a file. The original is `scripts/a.lua`, and each patch gets a new
//!   name, such as `scripts/a.lua~2`. Functions of several versions can be alive at once.
//! - A *path* is the dotted name of something that a file's top level defines, such as `SPEED` or `Script.update`. The
//!   value that the file returns has the path `return`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Vm;
use super::entry_points::{text, texts_in_set};
use super::errors::unversioned;
use super::raw::{self, Peek};
use crate::base::{DiagnosticKind, Entity, Name, Result, Source};
use crate::data::{Entry, Node, Value, choice};

// `choice!` declares an enum whose `name()` returns the string after each `=`. The kernel is given those strings.
choice! {
    /// The kind of thing that is defined at a path. It decides how a patch updates the running value.
    ///
    /// - `Function`: if it was edited, the new function replaces the old one.
    /// - `Table`: a table written with named fields only, such as `{ speed = 1 }`. Each field has its own path, and is
    ///   patched by itself.
    /// - `List`: any other table that is written with braces, such as `{ 1, 2 }`. If it was edited, the running table
    ///   is emptied and refilled, so that code which holds that table sees the new items.
    /// - `Value`: anything else, such as a number or the result of a call.
    pub enum Definition { Value = "value", Function = "function", Table = "table", List = "list", }
}

/// A module of the current scene.
#[derive(Clone)]
pub struct LoadedModule {
    /// The file's chunk name, without a version.
    pub chunk: String,
    /// The source of the module's newest version.
    pub source: Arc<Source>,
    /// Whether the scene or an entity uses the module as its script. If not, it has only been required.
    pub is_script: bool,
    /// Whether the script has ever been started by a spawn or a similar change, and not only by the scene's loading.
    /// Its `init` may then have run after the scene's start, where a `Trace` does not see it.
    pub has_late_uses: bool,
}

/// A function of the game's code that can still run, because something holds it or a waiting thread is inside it.
pub struct LiveFunction {
    /// The chunk name of the function's file, without a version.
    pub chunk: String,
    /// The version of the file that defined the function.
    pub version: String,
    /// The source of that version.
    pub source: Arc<Source>,
    /// The line of `source` on which the function begins.
    pub line: usize,
    /// The function's name. It is empty for an anonymous function.
    pub name: String,
    /// Whether the function is on the stack of a waiting thread, as a call in progress or in a local variable.
    /// A patch cannot replace it there.
    pub is_waiting: bool,
}

/// An edit to one module: its new source, and what `runtime::live` has found by comparing that with the old source.
pub struct ModulePatch {
    /// The file's chunk name, without a version.
    pub chunk: String,
    /// The new source.
    pub source: Arc<Source>,
    /// Whether the module is used as a script, and so must return a table.
    pub is_script: bool,
    /// The kind of definition at each path of the old or the new source.
    pub kinds: BTreeMap<String, Definition>,
    /// The paths that take their new values. All other paths keep their running values.
    pub changed: BTreeSet<String>,
    /// The paths whose value is just a top-level local, each with that local's name. The statement `return Rules` maps
    /// `return` to `Rules`.
    pub aliases: BTreeMap<String, String>,
    /// The names of the top-level locals in the new source.
    pub locals: BTreeSet<String>,
    /// For each version that is running, the lines on which its top-level functions begin.
    ///
    /// The kernel finds the values of top-level locals by reading upvalues. It reads only those of top-level functions,
    /// because a nested function may have captured another variable with the same name.
    pub old_lines: BTreeMap<String, Vec<usize>>,
    /// The lines on which the top-level functions of the new source begin.
    pub new_lines: Vec<usize>,
    /// The module names that the new top level requires. For `local grid = require("lib/grid")` that is `lib/grid`.
    pub requires: Vec<String>,
    /// Whether running the top level could change a table that the file did not create, such as another module's. If
    /// so, the kernel takes a snapshot of those tables first, and undoes the side effects afterwards.
    pub may_act: bool,
}

/// The props of one entity, or of the scene, whose values an edit to a scene or a prefab has changed.
pub struct NewProps {
    /// The entity, or `None` for the scene's scripts.
    pub entity: Option<Entity>,
    /// The names of the props. The kernel reads their new values from the stage.
    pub names: Vec<Name>,
}

impl NewProps {
    /// The kernel takes a list of the names that also has an `entity` field.
    fn to_value(&self) -> Value {
        let positions = (1..).map(|position: u32| Value::Number(position.into()));
        let names = positions.zip(self.names.iter().map(|name| text(name)));
        let entity = (text("entity"), self.entity.map_or(Value::Nil, Value::Entity));
        table(names.chain([entity]))
    }
}

impl ModulePatch {
    /// Makes a `Patch` of `kernel/patching.luau`. `version` is the chunk name that the new source is loaded under.
    fn to_value(&self, version: &str) -> Value {
        let kinds = self.kinds.iter().map(|(path, kind)| (text(path), text(kind.name())));
        let aliases = self.aliases.iter().map(|(path, local)| (text(path), text(local)));
        let old_lines = self.old_lines.iter().map(|(old_version, lines)| (text(old_version), set_of_lines(lines)));
        let new_lines = (text(version), set_of_lines(&self.new_lines));

        let fields = [
            ("chunk", text(&self.chunk)),
            ("version", text(version)),
            ("kinds", table(kinds)),
            ("changed", set(self.changed.iter().map(|path| text(path)))),
            ("aliases", table(aliases)),
            ("requires", list(self.requires.iter().map(|name| text(name)))),
            ("may_act", Value::Bool(self.may_act)),
            ("locals", set(self.locals.iter().map(|name| text(name)))),
            ("lines", table(old_lines.chain([new_lines]))),
        ];
        table(fields.into_iter().map(|(name, value)| (text(name), value)))
    }
}

fn table(entries: impl Iterator<Item = (Value, Value)>) -> Value {
    Value::Map(entries.map(|(key, value)| Entry { key: key.into(), value: value.into() }).collect())
}

fn list(items: impl Iterator<Item = Value>) -> Value {
    Value::List(items.map(Node::from).collect())
}

/// Makes a table of the form `{ [member] = true }`.
fn set(members: impl Iterator<Item = Value>) -> Value {
    table(members.map(|member| (member, Value::Bool(true))))
}

fn set_of_lines(lines: &[usize]) -> Value {
    set(lines.iter().map(|line| Value::Number(*line as f64)))
}

impl Vm {
    /// Returns the modules in the order in which they finished loading. A module therefore comes after the modules
    /// that its top level requires.
    pub fn loaded_modules(&self) -> Result<Vec<LoadedModule>> {
        let read = |list: Peek| list.items().filter_map(|description| self.read_loaded_module(description)).collect();
        self.without_a_trace(|| self.ask("loaded_modules", &[], read))
    }

    /// Reads a table of the type `LoadedModule` in `kernel/patching.luau`.
    fn read_loaded_module(&self, description: Peek) -> Option<LoadedModule> {
        let version = description.field("version").text()?;
        let is_set = |name| description.field(name).item() == raw::Item::Bool(true);
        Some(LoadedModule {
            chunk: description.field("chunk").text()?,
            source: self.source_of_version(&version)?,
            is_script: is_set("is_script"),
            has_late_uses: is_set("has_late_uses"),
        })
    }

    /// Returns the source that a version was loaded from. `Errors` keeps the sources, as its messages quote them.
    fn source_of_version(&self, version: &str) -> Option<Arc<Source>> {
        self.errors().chunks.get(version).cloned()
    }

    /// Returns every function of the game's code that can still run.
    ///
    /// It also frees the sources of the older patches that none of those functions comes from.
    pub fn live_functions(&self) -> Result<Vec<LiveFunction>> {
        let descriptions = self.without_a_trace(|| self.ask("live_functions", &[], texts_in_set))?;
        let functions: Vec<LiveFunction> =
            descriptions.iter().filter_map(|description| self.read_live_function(description)).collect();

        let is_in_use = |version: &str| functions.iter().any(|function| function.version == version);
        self.errors().forget_versions(is_in_use);
        Ok(functions)
    }

    /// Reads the kernel's description of a function: its version, line, name and state, separated by zero bytes.
    /// The state is "waiting" or "held".
    fn read_live_function(&self, description: &str) -> Option<LiveFunction> {
        let parts: Vec<&str> = description.split('\0').collect();
        let [version, line, name, state] = parts[..] else { return None };
        Some(LiveFunction {
            chunk: unversioned(version).into(),
            version: version.into(),
            source: self.source_of_version(version)?,
            line: line.parse().ok()?,
            name: name.into(),
            is_waiting: state == "waiting",
        })
    }

    /// Checks that an edited file loads without an error, and that it returns a table if it is a script.
    ///
    /// This runs the file's top level, unless the scene has already done so. Call it on a throwaway VM that was started
    /// with the edited files, and not on the VM of the running game.
    pub fn try_module(&self, patch: &ModulePatch) -> Result<()> {
        self.call("run_module", &[text(&patch.chunk), Value::Bool(patch.is_script)])
    }

    /// Applies patches to the running game. Call `finish_patch` afterwards.
    ///
    /// Returns a phrase for each thing that is still *stale*, which means that only a rebuild can update it. Fails only
    /// if a script passes the limit of time or memory.
    pub fn patch_modules(&self, patches: &[ModulePatch]) -> Result<Vec<String>> {
        let mut stale = Vec::new();
        for patch in patches {
            let version = self.errors().add_version(&patch.chunk, patch.source.clone());
            let file = &patch.source.path;
            match self.ask("patch_module", &[patch.to_value(&version)], texts_in_set) {
                // The kernel returns the paths of the refilled lists whose old items the game still holds elsewhere.
                Ok(lists_with_old_items) => {
                    for list in lists_with_old_items {
                        stale.push(format!("the items of `{list}` in {file} that are in use"));
                    }
                }
                Err(problem) if problem.is(DiagnosticKind::Runaway) => return Err(problem),
                // The file passed `try_module` in a fresh scene, so the edit is not broken. Its top level depends on
                // something that play has changed since, and a rebuild will run it under the right conditions.
                Err(_) => stale.push(file.clone()),
            }
        }
        Ok(stale)
    }

    /// Completes a live edit, once the modules have been patched and the stage has been updated.
    ///
    /// It starts the scripts of added entities, and ends those of removed ones. It writes `new_props`, and any edited
    /// defaults of props, into each `self`. Last, it calls `on_reload` in the scripts that the edit has affected.
    pub fn finish_patch(&self, new_props: Vec<NewProps>) -> Result<()> {
        self.call("finish_patch", &[list(new_props.iter().map(NewProps::to_value))])
    }

    /// Calls `on_reload` in each script that is one of these files, or requires one. Call it on the VM that a rebuild
    /// has made, which already runs the new code.
    pub fn finish_rebuild(&self, edited_files: &[String]) -> Result<()> {
        self.call("finish_rebuild", &[list(edited_files.iter().map(|path| text(path)))])
    }
}
