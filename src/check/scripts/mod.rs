//! Reads scripts without running them.
//!
//! Each file is walked twice. The first walk learns what it binds and changes, and what part it plays in the game.
//! The second trusts only what is then certain, so a problem is never a guess.

mod callbacks;
mod calls;
mod expressions;
mod habits;
mod known;
mod literals;
mod names;
mod statements;
mod walk;

use std::sync::Arc;

use literals::Literals;
use rustc_hash::{FxHashMap, FxHashSet};
use walk::{Facts, Role, Walk};

use super::Rehearsal;
use crate::base::{Diagnostic, Name, Source};
use crate::files::{self, Files};
use crate::platform::Platform;
use crate::runtime::Runtime;
use crate::scene::{Library, Manifest};
use crate::script::{check_syntax, locate_module, syntax};
use crate::stage::Start;

/// What all of a game's scripts have in common.
#[derive(Default)]
struct Game {
    /// The members of each table of Luau's standard library, as the sandbox has them.
    standard: FxHashMap<String, Vec<String>>,
    /// Every field that is read and every string, either of which may be how a function is reached.
    mentioned: FxHashSet<Name>,
    /// The methods that are called.
    called: FxHashSet<Name>,
    /// The first file that sets each global.
    globals: FxHashMap<Name, String>,
    /// The paths of the files that are required.
    required: FxHashSet<String>,
}

fn standard_library(platform: &Platform) -> Option<FxHashMap<String, Vec<String>>> {
    let library = Library::new(Files::from_texts(&[]));
    let runtime = Runtime::new(platform, library.into(), Default::default(), Start::new("", 0)).ok()?;
    runtime.vm().standard_library().ok()
}

fn sources(files: &Files, found: &mut Vec<Diagnostic>) -> Vec<Arc<Source>> {
    let is_code = |path: &&str| {
        let has_ending = files::SCRIPT.endings.iter().any(|ending| path.ends_with(ending));
        has_ending && (path.starts_with(files::SCRIPT.folder) || path.starts_with("tests/"))
    };
    let layers = files.layers().iter().enumerate();
    let texts = layers.flat_map(|(at, layer)| layer.paths().filter(is_code).map(move |path| files.text_in(path, at)));
    let valid = texts.map(|source| source.and_then(|source| check_syntax(&source).map(|()| source)));
    valid.filter_map(|source| source.map_err(|problem| found.push(problem)).ok()).collect()
}

fn walk(source: &Arc<Source>, game: &Game, role: Role, earlier: &Facts) -> Facts {
    syntax::with_tree(source, |tree| Walk::new(source, game, role, earlier).file(tree)).unwrap_or_default()
}

/// `manifest` is None if it is broken. `attached` names the scripts that scenes and prefabs use.
pub fn check_all(
    library: &Library,
    manifest: Option<&Manifest>,
    rehearsal: &mut Rehearsal,
    mut attached: FxHashSet<Name>,
) -> Vec<Diagnostic> {
    let (files, mut found) = (&library.files, Vec::new());
    let mut game = Game { standard: standard_library(&rehearsal.platform).unwrap_or_default(), ..Game::default() };
    let mut surveys = Vec::new();
    for source in sources(files, &mut found) {
        let facts = walk(&source, &game, Role::Unknown, &Facts::default());
        for call in &facts.calls {
            attached.extend(call.script().cloned());
            let module = call.module().and_then(|name| locate_module(files, name, Some(&source)).ok());
            game.required.extend(module.map(|module| module.path.clone()));
        }
        game.mentioned.extend(facts.mentioned.iter().cloned());
        game.called.extend(facts.called.iter().cloned());
        for name in &facts.assigned {
            game.globals.entry(name.clone()).or_insert_with(|| source.path.clone());
        }
        surveys.push((source, facts));
    }
    for (source, survey) in &surveys {
        let role = match files::SCRIPT.name_of(&source.path) {
            None if source.path.contains("_test.lua") || survey.uses_api => Role::Test,
            Some(name) if attached.contains(name) => Role::Script,
            Some(_) if !game.required.contains(&source.path) && (survey.uses_api || survey.looks_like_script) => {
                Role::Script
            }
            Some(_) if survey.uses_api => Role::Module,
            _ => Role::Library,
        };
        let facts = walk(source, &game, role, survey);
        let mut literals = Literals { library, manifest, rehearsal, source, role };
        found.extend(facts.calls.iter().filter(|call| !call.may_fail).flat_map(|call| literals.check(call)));
        found.extend(facts.problems);
    }
    found
}
