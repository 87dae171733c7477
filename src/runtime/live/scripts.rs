//! Compares the scripts that are running with their newer files.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::holders::out_of_reach;
use super::outline::{Definition, Function, Outline};
use super::reach::Reach;
use super::tokens::module_name;
use crate::base::{Result, Source};
use crate::files::Files;
use crate::script::{Definition as Kind, LiveFunction, LoadedModule, ModulePatch, Vm};

/// A definition that calls one of these cannot simply be made again.
const WORLDLY: [&str; 5] = ["scene", "pool", "events", "task", "audio"];

/// Parsing is the slow part of an edit, so each text is parsed once.
#[derive(Default)]
pub struct Outlines(Vec<(Arc<Source>, Option<Rc<Outline>>)>);

impl Outlines {
    fn of(&mut self, source: &Arc<Source>) -> Option<Rc<Outline>> {
        if let Some((_, outline)) = self.0.iter().find(|(known, _)| Arc::ptr_eq(known, source)) {
            return outline.clone();
        }
        self.0.retain(|(known, _)| Arc::strong_count(known) > 1);
        self.0.push((source.clone(), Outline::of(source).map(Rc::new)));
        self.of(source)
    }
}

/// A loaded script, in its running version and its newest.
struct File {
    loaded: LoadedModule,
    source: Arc<Source>,
    before: Rc<Outline>,
    after: Rc<Outline>,
    /// The paths that take their new value, or go.
    changed: BTreeSet<String>,
    /// Locals that the new functions cannot share with the old.
    parted: BTreeSet<String>,
}

impl File {
    fn about(&self) -> (&str, &Outline, bool) {
        (&self.source.path, &self.after, self.loaded.is_script)
    }

    fn kind(&self, path: &str) -> Kind {
        let kind_in = |outline: &Outline| outline.definitions.get(path).map(|definition| definition.kind);
        let root = path.split('.').next().unwrap_or(path);
        match (kind_in(&self.before), kind_in(&self.after)) {
            // A local that is assigned to may hold anyone's table by now.
            _ if path == root && self.after.reassigned.contains(root) => Kind::Value,
            (Some(before), Some(after)) if before != after => Kind::Value,
            (before, after) => after.or(before).unwrap_or(Kind::Value),
        }
    }

    fn name(&self, what: &str, line: usize) -> String {
        format!("{what} at {}:{line}", self.source.path)
    }

    /// Luau copies a constant into each function that uses it, and cannot make two versions of a function share a
    /// variable. So those functions are replaced together.
    fn replace_sharers(&mut self) {
        let is_new_value = |path: &&String| self.after.locals.contains(*path) && self.kind(path) == Kind::Value;
        self.parted = self.changed.iter().filter(is_new_value).cloned().collect();
        loop {
            let sizes = (self.changed.len(), self.parted.len());
            for (path, definition) in
                self.after.definitions.iter().filter(|(_, definition)| definition.kind == Kind::Function)
            {
                if self.changed.contains(path) || !definition.code.names.is_disjoint(&self.parted) {
                    let is_variable = |name: &&String| {
                        self.after.locals.contains(*name)
                            && (self.after.reassigned.contains(*name) || self.before.reassigned.contains(*name))
                    };
                    self.parted.extend(definition.code.names.iter().filter(is_variable).cloned());
                    self.changed.insert(path.clone());
                }
            }
            if sizes == (self.changed.len(), self.parted.len()) {
                return;
            }
        }
    }

    /// Why a function that the game still holds, or is waiting inside, would stay old.
    fn staleness(&self, function: &Function, is_waiting: bool) -> Option<String> {
        if function.home.is_some() && !is_waiting {
            return None;
        }
        let what = if is_waiting { "the waiting task" } else { "the closure" };
        let twin = self
            .after
            .functions
            .iter()
            .find(|newer| newer.within == function.within && newer.code.hash == function.code.hash);
        match (twin, function.code.names.intersection(&self.parted).next()) {
            (None, _) => Some(self.name(what, function.code.line)),
            (Some(twin), Some(local)) => Some(format!("the `{local}` of {}", self.name(what, twin.code.line))),
            _ => None,
        }
    }
}

/// The patches, and what they leave old. `props` are the props whose values have changed in scene files.
pub fn plan(
    vm: &Vm,
    newer: &Files,
    props: &BTreeSet<String>,
    outlines: &mut Outlines,
) -> Result<(Vec<ModulePatch>, Vec<String>)> {
    let is_deleted = |module: &LoadedModule| newer.top_layer(&module.source.path).is_none();
    let (deleted, loaded): (Vec<_>, Vec<_>) = vm.timed(|| vm.loaded_modules())?.into_iter().partition(is_deleted);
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
    let spread = Spread::through(&mut files, props);
    for (at, file) in files.iter().enumerate() {
        spread.find_what_has_run(at, file, &mut stale);
    }
    files.iter_mut().for_each(File::replace_sharers);
    files.retain(|file| !file.changed.is_empty() || is_edited(&file.loaded, &file.source));

    let live = if files.is_empty() { Vec::new() } else { vm.timed(|| vm.live_functions())? };
    let top_lines = trace_functions(live, &files, outlines, &mut stale);
    let mut seen = BTreeSet::new();
    stale.retain(|reason| seen.insert(reason.clone()));
    Ok((files.iter().map(|file| patch_of(file, &top_lines)).collect(), stale))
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
    for LiveFunction { chunk, version, source, line, name, is_waiting } in live {
        let (Some(file), Some(outline)) = (files.iter().find(|file| file.loaded.chunk == chunk), outlines.of(&source))
        else {
            continue;
        };
        let on_line: Vec<&Function> = outline.functions.iter().filter(|function| function.code.line == line).collect();
        let has_name = |function: &&Function| {
            function.home.as_deref().and_then(|home| home.rsplit('.').next()).unwrap_or("") == name
        };
        let named: Vec<&Function> = on_line.iter().copied().filter(has_name).collect();
        let candidates = if named.is_empty() { &on_line } else { &named };
        // Of several closures on one line, there is no telling which this is.
        stale.extend(candidates.iter().find_map(|function| file.staleness(function, is_waiting)));
        if candidates.iter().any(|function| function.is_top_level) {
            top_lines.entry(version).or_default().push(line);
        }
    }
    top_lines
}

fn edited_paths(before: &Outline, after: &Outline) -> BTreeSet<String> {
    let look = |outline: &Outline, path: &str| {
        outline.definitions.get(path).map(|definition| (definition.kind, definition.code.hash))
    };
    before
        .definitions
        .keys()
        .chain(after.definitions.keys())
        .filter(|path| look(before, path) != look(after, path))
        .cloned()
        .collect()
}

/// How far an edit reaches.
#[derive(Default)]
struct Spread {
    /// The uses of all that is affected, and those of changed data alone.
    all: Reach,
    data: Reach,
    /// The affected definitions, each with the index of its file.
    reached: BTreeSet<(usize, String)>,
}

impl Spread {
    /// Follows the edit until it reaches no further. A plain value that follows from an edited one is made again.
    fn through(files: &mut [File], props: &BTreeSet<String>) -> Self {
        let mut spread = Self::default();
        let requires: Vec<&str> =
            files.iter().flat_map(|file| file.source.text.lines()).filter(|line| line.contains("require")).collect();
        for (at, file) in files.iter().enumerate() {
            // A script that another requires may lend it its functions.
            let name = module_name(&file.source.path);
            if file.loaded.is_script && !requires.iter().any(|line| line.contains(&name)) {
                spread.all.declare_props(at, &file.after);
            }
            spread.reached.extend(file.changed.iter().map(|path| (at, path.clone())));
        }
        props.iter().for_each(|prop| spread.all.add_prop(prop));
        while spread.widen(files) {}
        spread
    }

    /// Goes on to the definitions that use what has been reached. Returns whether it found anything new.
    fn widen(&mut self, files: &mut [File]) -> bool {
        for (at, path) in &self.reached {
            let file = &files[*at];
            let is_data = file.kind(path) != Kind::Function;
            self.all.add(*at, file.about(), path, is_data);
            if is_data && file.changed.contains(path) {
                self.data.add(*at, file.about(), path, true);
            }
        }
        let mut has_grown = false;
        for (at, file) in files.iter_mut().enumerate() {
            for (path, Definition { kind, code }) in &file.after.definitions {
                if !self.all.touches(at, code) || file.after.aliases.contains_key(path) {
                    continue;
                }
                has_grown |= self.reached.insert((at, path.clone()));
                let is_plain = *kind != Kind::Function && !code.has_call && !file.after.reassigned.contains(path);
                if is_plain && self.data.touches(at, code) {
                    has_grown |= file.changed.insert(path.clone());
                }
            }
        }
        has_grown
    }

    /// Adds what ran once in the file at `at`, and would now run differently.
    fn find_what_has_run(&self, at: usize, file: &File, stale: &mut Vec<String>) {
        for (path, Definition { code, .. }) in &file.after.definitions {
            let is_stale = match file.kind(path) {
                _ if !self.reached.contains(&(at, path.clone())) => false,
                Kind::Function => path.ends_with(".init"),
                Kind::Value if path == "return" => true,
                _ if file.changed.contains(path) => code.has_call && WORLDLY.iter().any(|name| code.uses_name(name)),
                _ => code.has_call || self.data.touches(at, code),
            };
            stale.extend(is_stale.then(|| file.name(&format!("what `{path}` did"), code.line)));
        }
        let is_deleted_init = |path: &&String| path.ends_with(".init") && !file.after.definitions.contains_key(*path);
        stale.extend(file.changed.iter().filter(is_deleted_init).map(|path| format!("what `{path}` did")));
        let lost = out_of_reach(&file.after, &file.changed);
        stale.extend(lost.iter().map(|path| format!("`{path}` in {}", file.source.path)));

        let hashes = |outline: &Outline| outline.effects.iter().map(|code| code.hash).collect::<Vec<_>>();
        let (before, after) = (hashes(&file.before), hashes(&file.after));
        let affected =
            file.after.effects.iter().find(|code| self.all.touches(at, code) || !before.contains(&code.hash));
        let line = affected.map(|code| code.line).or((before != after).then_some(1));
        stale.extend(line.map(|line| file.name("what the top level did", line)));
    }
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
