//! Finds problems in scripts by reading them, without running them.
//!
//! A [`Walker`] goes over each file's syntax tree twice. The first walk only gathers facts, such as which variables the
//! file assigns and whether it uses the API. The facts of all the files decide each file's [`Role`]. The second walk
//! reports problems. It relies only on facts that are certain, so a problem is never a guess.
//!
//! `statements`, `assignments`, `functions`, `expressions`, `tables` and `calls` walk the tree. `globals`, `members`,
//! `mistakes` and `callbacks` hold the checks made on the way. After the walk, `literals` checks the arguments of calls
//! against the game's files.

mod assignments;
mod callbacks;
mod calls;
mod expressions;
mod facts;
mod functions;
mod globals;
mod inferred;
mod literals;
mod members;
mod mistakes;
mod signatures;
mod statements;
mod tables;
mod walker;

use std::sync::Arc;

use facts::{FileFacts, GameFacts, Role};
use literals::LiteralChecker;
use rustc_hash::{FxHashMap, FxHashSet};
use walker::Walker;

use super::Rehearsal;
use crate::base::{Diagnostic, Name, Result, Source};
use crate::files::{self, Files};
use crate::platform::Platform;
use crate::runtime::Runtime;
use crate::scene::{Library, Manifest};
use crate::script::{check_syntax, locate_module, syntax};
use crate::stage::Start;

/// Returns the problems in every script, module and test of a game.
///
/// `manifest` is `None` if it is broken. `attached_scripts` names the scripts that scenes and prefabs use.
pub fn check_all(
    library: &Library,
    manifest: Option<&Manifest>,
    rehearsal: &mut Rehearsal,
    attached_scripts: FxHashSet<Name>,
) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let mut game = GameFacts {
        standard_library: standard_library(&rehearsal.platform).unwrap_or_default(),
        attached_scripts,
        ..GameFacts::default()
    };

    let mut first_walks = Vec::new();
    for source in valid_sources(&library.files, &mut problems) {
        let first_walk = walk(&source, &game, Role::FirstWalk, &FileFacts::default());
        add_to_game_facts(&mut game, &library.files, &source, &first_walk);
        first_walks.push((source, first_walk));
    }

    for (source, first_walk) in &first_walks {
        let role = role_of(source, first_walk, &game);
        let facts = walk(source, &game, role, first_walk);

        let mut checker = LiteralChecker { library, manifest, rehearsal, source, role };
        for call in facts.calls.iter().filter(|call| !call.expects_errors) {
            problems.extend(checker.check(call));
        }
        problems.extend(facts.problems);
    }
    problems
}

/// Asks a fresh VM for the members of each table of Luau's standard library, as the sandbox has them.
fn standard_library(platform: &Platform) -> Option<FxHashMap<String, Vec<String>>> {
    let library = Library::new(Files::from_texts(&[]));
    // No script runs in it, so the scene's name and the seed do not matter.
    let runtime = Runtime::new(platform, library.into(), Default::default(), Start::new("", 0)).ok()?;
    runtime.vm().standard_library().ok()
}

/// Returns the Luau files of every layer that compile, even those that a mod replaces. The errors of the others go to
/// `problems`.
fn valid_sources(files: &Files, problems: &mut Vec<Diagnostic>) -> Vec<Arc<Source>> {
    let mut sources = Vec::new();
    for (index, layer) in files.layers().iter().enumerate() {
        for path in layer.paths().filter(|path| is_code(path)) {
            match read_valid_source(files, path, index) {
                Ok(source) => sources.push(source),
                Err(problem) => problems.push(problem),
            }
        }
    }
    sources
}

fn is_code(path: &str) -> bool {
    let has_script_extension = files::SCRIPT.extensions.iter().any(|extension| path.ends_with(extension));
    has_script_extension && (path.starts_with(files::SCRIPT.folder) || path.starts_with("tests/"))
}

fn read_valid_source(files: &Files, path: &str, layer: usize) -> Result<Arc<Source>> {
    let source = files.text_in(path, layer)?;
    check_syntax(&source)?;
    Ok(source)
}

/// Walks one file. `first_walk` is the result of the first walk, or is empty if this is that walk. A file that cannot
/// be parsed gives no facts.
fn walk(source: &Arc<Source>, game: &GameFacts, role: Role, first_walk: &FileFacts) -> FileFacts {
    let facts = syntax::with_tree(source, |tree| Walker::new(source, game, role, first_walk).visit_file(tree));
    facts.unwrap_or_default()
}

/// Adds the facts from the first walk of one file to those of the whole game.
fn add_to_game_facts(game: &mut GameFacts, files: &Files, source: &Arc<Source>, first_walk: &FileFacts) {
    for call in &first_walk.calls {
        if let Some(script) = call.attached_script() {
            game.attached_scripts.insert(script.clone());
        }
        if let Some(name) = call.required_module()
            && let Ok(module) = locate_module(files, name, Some(source))
        {
            game.required_paths.insert(module.path.clone());
        }
    }

    game.mentioned_names.extend(first_walk.mentioned_names.iter().cloned());
    game.called_methods.extend(first_walk.called_methods.iter().cloned());
    for name in &first_walk.assigned_globals {
        game.first_file_to_assign.entry(name.clone()).or_insert_with(|| source.path.clone());
    }
}

/// Decides a file's role. Call it after every file has had its first walk.
fn role_of(source: &Source, first_walk: &FileFacts, game: &GameFacts) -> Role {
    let Some(script_name) = files::SCRIPT.name_of(&source.path) else {
        // The file is in `tests/`.
        return if source.path.contains("_test.lua") || first_walk.uses_api { Role::Test } else { Role::LuaLibrary };
    };
    if game.attached_scripts.contains(script_name) {
        return Role::Script;
    }

    // A file that nothing uses may be a script that is attached by a computed name, or one that is not attached yet.
    let is_required = game.required_paths.contains(&source.path);
    if !is_required && (first_walk.uses_api || first_walk.looks_like_script) {
        return Role::Script;
    }
    if first_walk.uses_api { Role::Module } else { Role::LuaLibrary }
}
