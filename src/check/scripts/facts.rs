//! The facts that the checker gathers: about one Luau file, and about all of a game's files together.
//!
//! Each file's syntax tree is walked twice. The first walk only gathers facts, and the second uses them to report
//! problems.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Diagnostic, Name};
use crate::data::Node;

/// What a file is for. It decides how strictly the file is checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The role is not known yet, because this is the first walk. Nothing is reported.
    FirstWalk,
    /// A scene or an entity runs it.
    Script,
    /// It is only required, and uses the API.
    Module,
    /// `coracle test` runs it, or it helps the tests and uses the API.
    Test,
    /// It never uses the API. So it may be a third-party library for any Lua, with branches for other engines.
    LuaLibrary,
}

/// Identifies a local by the byte offset of its declaration, which is the same in both walks.
pub type LocalId = usize;

/// What one walk has learned about one file.
#[derive(Default)]
pub struct FileFacts {
    pub problems: Vec<Diagnostic>,
    /// The calls to `require`, and the calls to the API that have a literal argument.
    pub calls: Vec<RecordedCall>,

    /// The locals that are assigned after their declaration.
    pub reassigned_locals: FxHashSet<LocalId>,
    /// The locals that have a field or an item assigned.
    pub mutated_locals: FxHashSet<LocalId>,
    /// The local that the file returns. In a script, it holds the script's table.
    pub returned_local: Option<LocalId>,

    /// The globals that the file sets, and the members that it adds to standard tables, such as `string.trim`.
    pub assigned_globals: FxHashSet<Name>,
    pub read_globals: FxHashSet<Name>,
    /// The globals and standard members whose presence it tests, as `jit` in `jit and jit.version`.
    pub probed_globals: FxHashSet<Name>,
    /// Whether it sets globals by computed names or swaps its environment, so that any global may exist.
    pub has_dynamic_globals: bool,

    pub uses_api: bool,
    /// Whether it reads `self.entity`, or has a table with `props` at its top level. A Lua library may do so too.
    pub looks_like_script: bool,

    /// The name of every field that it reads, and every short string literal. A function whose name is here may be
    /// called, as in `self.jump` or `self["jump"]`, so it is not reported as unused.
    pub mentioned_names: FxHashSet<Name>,
    /// The names of the methods that it calls with a colon.
    pub called_methods: FxHashSet<Name>,
    /// The API type that it stores in each field of `self`, or `None` for a field that has no single such type.
    pub self_field_types: FxHashMap<Name, Option<&'static str>>,
}

/// What is known of a game once all its files have had their first walk.
#[derive(Default)]
pub struct GameFacts {
    /// The members of each table of Luau's standard library, as the sandbox has them.
    pub standard_library: FxHashMap<String, Vec<String>>,
    /// The names of the scripts that a scene, a prefab or a call to the API attaches to an entity or a scene.
    pub attached_scripts: FxHashSet<Name>,
    /// The paths of the files that some file requires.
    pub required_paths: FxHashSet<String>,
    /// The `mentioned_names` of all the files.
    pub mentioned_names: FxHashSet<Name>,
    /// The `called_methods` of all the files.
    pub called_methods: FxHashSet<Name>,
    /// For each global that some file sets, the path of the first such file.
    pub first_file_to_assign: FxHashMap<Name, String>,
}

/// A call whose literal arguments are checked after the walk.
pub struct RecordedCall {
    /// The name of a function of the API, such as `scene.spawn`, or `require`.
    pub function: &'static str,
    /// An argument that is not a literal is `None`. A method's `self` is left out.
    pub arguments: Vec<Option<Arc<Node>>>,
    /// Whether the call is in code that expects errors, such as a function given to `pcall`.
    pub expects_errors: bool,
    /// Whether the call is outside every block and condition, so that it surely runs when the file loads.
    pub is_at_top_level: bool,
}

impl RecordedCall {
    /// Returns the first argument, if it is a literal.
    pub fn first_argument(&self) -> Option<&Node> {
        self.arguments.first()?.as_deref()
    }

    /// Returns the first argument, if it is literal text.
    pub fn first_text(&self) -> Option<&Name> {
        self.first_argument()?.text().ok()
    }

    /// Returns the name of the module, if this is a call to `require`.
    pub fn required_module(&self) -> Option<&Name> {
        if self.function == "require" { self.first_text() } else { None }
    }

    /// Returns the name of the script that the call gives to an entity, as in `scene.spawn({ script = "door" })`.
    pub fn attached_script(&self) -> Option<&Name> {
        self.arguments.iter().flatten().find_map(|fields| fields.get("script")?.text().ok())
    }
}
