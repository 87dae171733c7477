//! Follows an edit through all the scripts that are loaded, and finds what has run already that it would change.

use std::collections::BTreeSet;

use super::holders::out_of_reach;
use super::outline::{Definition, Function, Outline};
use super::reach::Reach;
use super::tokens::{Code, module_name};
use super::versions::{File, Outlines, candidates};
use crate::script::{Definition as Kind, LiveFunction, Trace};

/// A definition that calls one of these cannot simply be made again.
const WORLDLY: [&str; 5] = ["scene", "pool", "events", "task", "audio"];

fn is_worldly(code: &Code) -> bool {
    code.has_call && WORLDLY.iter().any(|name| code.uses_name(name))
}

/// How far an edit reaches.
#[derive(Default)]
pub struct Spread {
    /// The uses of all that is affected, and those of changed data alone.
    all: Reach,
    data: Reach,
    /// The uses of props that a scene file has changed, and of all affected data.
    values: Reach,
    /// The scripts that no file requires, and whose functions so run with no other's `self`.
    standing_alone: BTreeSet<usize>,
    /// The affected definitions, each with the index of its file.
    pub reached: BTreeSet<(usize, String)>,
}

impl Spread {
    /// Follows the edit until it reaches no further. A plain value that follows from an edited one is made again.
    pub fn through(files: &mut [File], props: &BTreeSet<String>) -> Self {
        let mut spread = Self::default();
        let requires: Vec<&str> =
            files.iter().flat_map(|file| file.source.text.lines()).filter(|line| line.contains("require")).collect();
        for (at, file) in files.iter().enumerate() {
            // A script that another requires may lend it its functions.
            let name = module_name(&file.source.path);
            if file.loaded.is_script && !requires.iter().any(|line| line.contains(&name)) {
                spread.all.declare_props(at, &file.after);
                spread.standing_alone.insert(at);
            }
            let is_in = |outline: &Outline, path: &str| outline.definitions.contains_key(path);
            for path in file.changed.iter().filter(|path| is_in(&file.before, path) != is_in(&file.after, path)) {
                spread.all.add_key(path);
            }
            spread.reached.extend(file.changed.iter().map(|path| (at, path.clone())));
        }
        for prop in props {
            spread.all.add_prop(prop);
            spread.values.add_prop(prop);
        }
        while spread.widen(files) {}
        spread
    }

    /// Goes on to the definitions that use what has been reached. Returns whether it found anything new.
    fn widen(&mut self, files: &mut [File]) -> bool {
        for (at, path) in &self.reached {
            let file = &files[*at];
            let is_data = file.kind(path) != Kind::Function;
            self.all.add(*at, file.about(), path, is_data);
            if is_data {
                self.values.add(*at, file.about(), path, true);
            }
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
                let is_plain = *kind != Kind::Function && !code.has_call && !file.after.is_state(path);
                if is_plain && self.data.touches(at, code) {
                    has_grown |= file.changed.insert(path.clone());
                }
            }
        }
        has_grown
    }

    /// What ran as the scene started, whatever called it, and would now run differently.
    pub fn what_the_start_did(&self, trace: &Trace, files: &[File], outlines: &mut Outlines) -> Vec<String> {
        let mut differing = |live: &LiveFunction| {
            let (at, outline) =
                (files.iter().position(|file| file.loaded.chunk == live.chunk)?, outlines.of(&live.source)?);
            let reads_edit = |code: &Code| {
                self.all.touches(at, code) && (self.values.touches(at, code) || self.all.has_key_of(code))
            };
            let differs = |function: &&Function| {
                !function.within.ends_with(".validate")
                    && files[at].twin(function).is_none_or(|twin| reads_edit(&twin.code))
            };
            let function = candidates(&outline, live).into_iter().find(differs)?;
            let line = files[at].after.definitions.get(&function.within).map_or(function.code.line, |it| it.code.line);
            Some(files[at].name(&format!("what `{}` did", function.within), line))
        };
        let mut stale: Vec<String> = trace.ran.iter().filter_map(&mut differing).collect();
        // Where the trace cannot tell, the names in each `init` do.
        if !trace.is_whole || trace.empty.iter().any(|function| differing(function).is_some()) {
            let inits = self.reached.iter().filter(|(_, path)| path.ends_with(".init"));
            let named = |(at, path): &(usize, String)| {
                Some(files[*at].name(&format!("what `{path}` did"), files[*at].after.definitions.get(path)?.code.line))
            };
            stale.extend(inits.filter_map(named));
        }
        stale
    }

    /// Whether all that a script's `init` has done was done as the scene started.
    fn is_traced(&self, at: usize, file: &File, init: &Code) -> bool {
        self.standing_alone.contains(&at) && !file.loaded.has_late_uses && !init.waits
    }

    /// Adds what ran once in the file at `at`, and would now run differently.
    pub fn find_what_has_run(&self, at: usize, file: &File, stale: &mut Vec<String>) {
        for (path, Definition { code, .. }) in &file.after.definitions {
            let is_stale = match file.kind(path) {
                _ if !self.reached.contains(&(at, path.clone())) => false,
                _ if path.ends_with(".init") => file.changed.contains(path) || !self.is_traced(at, file, code),
                Kind::Function => false,
                Kind::Value if path == "return" => true,
                _ if file.changed.contains(path) => file.after.calls_game_code(code) || is_worldly(code),
                _ => code.has_call || self.data.touches(at, code),
            };
            stale.extend(is_stale.then(|| file.name(&format!("what `{path}` did"), code.line)));
        }
        let is_gone = |terms: &&Code| file.after.terms.iter().all(|newer| newer.hash != terms.hash);
        let reads_edit = |terms: &&Code| self.all.touches(at, terms);
        let terms = file.before.terms.iter().filter(is_gone).chain(file.after.terms.iter().filter(reads_edit));
        stale.extend(terms.map(|terms| file.name("the timer, subscription or pool", terms.line)));
        // A patch keeps a local through the old functions that use it, and making this one again would give another value.
        let is_used_in =
            |outline: &Outline, local: &str| outline.functions.iter().any(|it| it.code.names.contains(local));
        for (local, Definition { code, .. }) in file.after.definitions.iter().filter(|(_, it)| is_worldly(&it.code)) {
            let is_lost =
                file.after.locals.contains(local) && is_used_in(&file.after, local) && !is_used_in(&file.before, local);
            stale.extend(
                (is_lost && file.kind(local) != Kind::Function).then(|| file.name(&format!("`{local}`"), code.line)),
            );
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
