//! Compares the scripts that are running with their newer files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::spread::Spread;
use super::tokens::module_name;
use super::versions::{File, Outlines, candidates, edited_paths};
use crate::base::{Diagnostic, Place, Result, Source};
use crate::files::Files;
use crate::script::{LiveFunction, LoadedModule, ModulePatch, Trace, Vm};

/// The patches, and what they leave old. `props` are the props whose values have changed in scene files.
pub fn plan<'a>(
    vm: &Vm,
    newer: &Files,
    props: &BTreeSet<String>,
    outlines: &mut Outlines,
    trace: impl Fn() -> &'a Trace,
) -> Result<(Vec<ModulePatch>, Vec<String>)> {
    let is_deleted = |module: &LoadedModule| newer.top_layer(&module.source.path).is_none();
    let (deleted, loaded): (Vec<_>, Vec<_>) = vm.loaded_modules()?.into_iter().partition(is_deleted);
    let mut stale: Vec<String> = deleted.iter().map(|module| format!("the deleted {}", module.source.path)).collect();
    let sources: Vec<Arc<Source>> =
        loaded.iter().map(|module| newer.text_of_chunk(&module.chunk)).collect::<Result<_>>()?;
    let is_edited = |module: &LoadedModule, source: &Source| {
        module.source.text != source.text || module.source.layer != source.layer
    };
    if props.is_empty() && !loaded.iter().zip(&sources).any(|(module, source)| is_edited(module, source)) {
        return Ok((Vec::new(), stale));
    }

    let mut files = Vec::new();
    for (module, source) in loaded.iter().zip(sources) {
        // Where a mod builds on a file, either layer may have written into the other's tables.
        let is_layered = module.source.layer != source.layer
            || loaded.iter().filter(|other| other.source.path == source.path).count() > 1;
        match (outlines.of(&module.source), outlines.of(&source)) {
            (Some(before), Some(after)) if !(is_layered && is_edited(module, &source)) => {
                files.push(File {
                    loaded: module.clone(),
                    changed: edited_paths(&before, &after),
                    parted: BTreeSet::new(),
                    source,
                    before,
                    after,
                });
            }
            _ if is_edited(module, &source) => stale.push(source.path.clone()),
            _ => {}
        }
    }
    check_results(&files)?;
    let spread = Spread::through(&mut files, props);
    for (at, file) in files.iter().enumerate() {
        spread.find_what_has_run(at, file, &mut stale);
    }
    if stale.is_empty() && !(spread.reached.is_empty() && props.is_empty()) {
        stale.extend(spread.what_the_start_did(trace(), &files, outlines));
    }
    stale.extend(covered_by_others(&files));
    files.iter_mut().for_each(File::replace_sharers);

    let live = vm.live_functions()?;
    let top_lines = trace_functions(live, &files, outlines, &mut stale);
    let mut seen = BTreeSet::new();
    stale.retain(|reason| seen.insert(reason.clone()));
    files.retain(|file| !file.changed.is_empty() || is_edited(&file.loaded, &file.source));
    Ok((files.iter().map(|file| patch_of(file, &top_lines)).collect(), stale))
}

/// A module that is saved half written, with no `return`, must not lose its users.
fn check_results(files: &[File]) -> Result<()> {
    let has_lost_result =
        |file: &&File| file.before.definitions.contains_key("return") && !file.after.definitions.contains_key("return");
    for file in files.iter().filter(has_lost_result) {
        let mut required = files.iter().flat_map(|user| user.after.modules.values());
        if required.any(|name| module_name(name) == module_name(&file.source.path)) {
            let last_line = Place::on_line(&file.source, file.source.last_line());
            let problem =
                Diagnostic::new("this module no longer returns the value that other files use").at(&last_line);
            return Err(problem.help("end the file with `return` and that value"));
        }
    }
    Ok(())
}

/// The edited fields of modules that another file has assigned to, as a mod that wraps a function does.
fn covered_by_others(files: &[File]) -> Vec<String> {
    let mut covered = Vec::new();
    for user in files {
        for (path, definition) in &user.after.definitions {
            let Some((local, field)) = path.split_once('.') else { continue };
            let Some(name) = user.after.modules.get(local).map(|name| module_name(name)) else { continue };
            let is_edited = |file: &File| {
                let is_field = |path: &String| {
                    file.after.is_returned(path) && path.split_once('.').is_some_and(|(_, own)| own == field)
                };
                module_name(&file.source.path) == name && file.changed.iter().any(is_field)
            };
            covered.extend(files.iter().any(is_edited).then(|| user.name(&format!("`{path}`"), definition.code.line)));
        }
    }
    covered
}

/// Finds each live function in its text, and adds those that would stay old to `stale`. Returns the lines of the
/// top-level ones, by version.
fn trace_functions(
    live: Vec<LiveFunction>,
    files: &[File],
    outlines: &mut Outlines,
    stale: &mut Vec<String>,
) -> BTreeMap<String, Vec<usize>> {
    let mut top_lines: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for live in live {
        let (Some(at), Some(outline)) =
            (files.iter().position(|file| file.loaded.chunk == live.chunk), outlines.of(&live.source))
        else {
            continue;
        };
        let candidates = candidates(&outline, &live);
        stale.extend(candidates.iter().find_map(|function| files[at].staleness(function, live.is_waiting)));
        if candidates.iter().any(|function| function.is_top_level) {
            top_lines.entry(live.version).or_default().push(live.line);
        }
    }
    top_lines
}

fn patch_of(file: &File, top_lines: &BTreeMap<String, Vec<usize>>) -> ModulePatch {
    let paths = file.before.definitions.keys().chain(file.after.definitions.keys());
    ModulePatch {
        chunk: file.loaded.chunk.clone(),
        source: file.source.clone(),
        is_script: file.loaded.is_script,
        kinds: paths.map(|path| (path.clone(), file.kind(path))).collect(),
        changed: file.changed.clone(),
        aliases: file.after.aliases.clone(),
        locals: file.after.locals.clone(),
        requires: file.after.modules.values().cloned().collect(),
        may_act: file.after.may_act(),
        old_lines: top_lines.clone(),
        new_lines: file
            .after
            .functions
            .iter()
            .filter(|function| function.is_top_level)
            .map(|function| function.code.line)
            .collect(),
    }
}
