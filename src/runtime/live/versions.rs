//! A loaded script in two versions: the one that runs, and the newest.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::outline::{Function, Outline};
use crate::base::Source;
use crate::script::{Definition as Kind, LiveFunction, LoadedModule};

/// Parsing is the slow part of an edit, so each text is parsed once.
#[derive(Default)]
pub struct Outlines(Vec<(Arc<Source>, Option<Rc<Outline>>)>);

impl Outlines {
    pub fn of(&mut self, source: &Arc<Source>) -> Option<Rc<Outline>> {
        if let Some((_, outline)) = self.0.iter().find(|(known, _)| Arc::ptr_eq(known, source)) {
            return outline.clone();
        }
        self.0.retain(|(known, _)| Arc::strong_count(known) > 1);
        self.0.push((source.clone(), Outline::of(source).map(Rc::new)));
        self.of(source)
    }
}

pub struct File {
    pub loaded: LoadedModule,
    pub source: Arc<Source>,
    pub before: Rc<Outline>,
    pub after: Rc<Outline>,
    /// The paths that take their new value, or go.
    pub changed: BTreeSet<String>,
    /// Locals that the new functions cannot share with the old.
    pub parted: BTreeSet<String>,
}

impl File {
    pub fn about(&self) -> (&str, &Outline, bool) {
        (&self.source.path, &self.after, self.loaded.is_script)
    }

    pub fn kind(&self, path: &str) -> Kind {
        let kind_in = |outline: &Outline| outline.definitions.get(path).map(|definition| definition.kind);
        let root = path.split('.').next().unwrap_or(path);
        match (kind_in(&self.before), kind_in(&self.after)) {
            // A local that is assigned to may hold anyone's table by now.
            _ if path == root && self.after.reassigned.contains(root) => Kind::Value,
            (Some(before), Some(after)) if before != after => Kind::Value,
            (before, after) => after.or(before).unwrap_or(Kind::Value),
        }
    }

    pub fn name(&self, what: &str, line: usize) -> String {
        format!("{what} at {}:{line}", self.source.path)
    }

    /// Luau copies a constant into each function that uses it, and cannot make two versions of a function share a
    /// variable. So those functions are replaced together.
    pub fn replace_sharers(&mut self) {
        let is_new_value = |path: &&String| self.after.locals.contains(*path) && self.kind(path) == Kind::Value;
        let data = self.changed.iter().filter(|path| self.kind(path) != Kind::Function);
        let tables = data.filter_map(|path| self.before.folded_table(path)).map(String::from);
        self.parted = self.changed.iter().filter(is_new_value).cloned().chain(tables).collect();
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

    /// The same function in the newest text, if the edit has left it as it was.
    pub fn twin(&self, function: &Function) -> Option<&Function> {
        self.after
            .functions
            .iter()
            .find(|newer| newer.within == function.within && newer.code.hash == function.code.hash)
    }

    /// Why a function that the game still holds, or is waiting inside, would stay old.
    pub fn staleness(&self, function: &Function, is_waiting: bool) -> Option<String> {
        if function.home.is_some() && !is_waiting {
            return None;
        }
        let what = if is_waiting { "the waiting task" } else { "the closure" };
        match (self.twin(function), function.code.names.intersection(&self.parted).next()) {
            (None, _) => Some(self.name(what, function.code.line)),
            (Some(twin), Some(local)) => Some(format!("the `{local}` of {}", self.name(what, twin.code.line))),
            _ => None,
        }
    }
}

pub fn edited_paths(before: &Outline, after: &Outline) -> BTreeSet<String> {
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

/// The functions of a text that a live one may be. Of several closures on one line, there is no telling which it is.
pub fn candidates<'a>(outline: &'a Outline, live: &LiveFunction) -> Vec<&'a Function> {
    let on_line: Vec<&Function> = outline.functions.iter().filter(|function| function.code.line == live.line).collect();
    let has_name = |function: &&Function| {
        function.home.as_deref().and_then(|home| home.rsplit('.').next()).unwrap_or("") == live.name
    };
    let named: Vec<&Function> = on_line.iter().copied().filter(has_name).collect();
    if named.is_empty() { on_line } else { named }
}
