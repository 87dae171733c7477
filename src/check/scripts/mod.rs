//! Finds problems in scripts by reading them, without running them.
//!
//! A [`Walker`] goes over each file's syntax tree twice. The first walk, the *survey*, learns what the file binds and
//! changes, and so what role it has in the game. The second reports problems. It relies only on what the surveys have
//! made certain, so a problem is never a guess.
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
mod known;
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

    let mut surveys = Vec::new();
    for source in valid_sources(&library.files, &mut problems) {
        let survey = walk(&source, &game, Role::Undecided, &FileFacts::default());
        add_survey(&mut game, &library.files, &source, &survey);
        surveys.push((source, survey));
    }

    for (source, survey) in &surveys {
        let role = role_of(source, survey, &game);
        let facts = walk(source, &game, role, survey);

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

/// Walks one file. A file that cannot be parsed into a tree gives no facts.
fn walk(source: &Arc<Source>, game: &GameFacts, role: Role, survey: &FileFacts) -> FileFacts {
    let facts = syntax::with_tree(source, |tree| Walker::new(source, game, role, survey).visit_file(tree));
    facts.unwrap_or_default()
}

/// Adds what the survey of one file has learned to what is known of the whole game.
fn add_survey(game: &mut GameFacts, files: &Files, source: &Arc<Source>, survey: &FileFacts) {
    for call in &survey.calls {
        if let Some(script) = call.attached_script() {
            game.attached_scripts.insert(script.clone());
        }
        if let Some(name) = call.required_module()
            && let Ok(module) = locate_module(files, name, Some(source))
        {
            game.required_paths.insert(module.path.clone());
        }
    }

    game.mentioned_names.extend(survey.mentioned_names.iter().cloned());
    game.called_methods.extend(survey.called_methods.iter().cloned());
    for name in &survey.assigned_globals {
        game.first_file_to_assign.entry(name.clone()).or_insert_with(|| source.path.clone());
    }
}

/// Decides a file's role. Call it after every file has been surveyed.
fn role_of(source: &Source, survey: &FileFacts, game: &GameFacts) -> Role {
    let Some(script_name) = files::SCRIPT.name_of(&source.path) else {
        // The file is in `tests/`.
        return if source.path.contains("_test.lua") || survey.uses_api { Role::Test } else { Role::Library };
    };
    if game.attached_scripts.contains(script_name) {
        return Role::Script;
    }

    // A file that nothing uses may be a script that is attached by a computed name, or one that is not attached yet.
    let is_required = game.required_paths.contains(&source.path);
    if !is_required && (survey.uses_api || survey.looks_like_script) {
        return Role::Script;
    }
    if survey.uses_api { Role::Module } else { Role::Library }
}
