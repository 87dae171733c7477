//! The state of one walk over a file: its scopes, and what it has found.

use std::sync::Arc;

use full_moon::ast::Ast;
use full_moon::tokenizer::TokenReference;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Game;
use super::calls::Call;
use super::known::Known;
use crate::base::{Diagnostic, Name, Place, Source, limits};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// On the first walk.
    Unknown,
    /// A scene or an entity runs it.
    Script,
    /// It is only required, and uses the API.
    Module,
    Test,
    /// It never uses the API, so it may have been written for any Lua, with paths for other hosts.
    Library,
}

/// A local is known by the offset of its declaration.
pub type LocalId = usize;

#[derive(Default)]
pub struct Facts {
    pub problems: Vec<Diagnostic>,
    pub calls: Vec<Call>,
    pub reassigned: FxHashSet<LocalId>,
    /// Locals that have had a field set.
    pub altered: FxHashSet<LocalId>,
    /// The local that the file returns.
    pub returned: Option<LocalId>,
    /// Globals that the file sets, and members such as `string.trim` that it adds.
    pub assigned: FxHashSet<Name>,
    /// Globals that it reads.
    pub read: FxHashSet<Name>,
    /// Those that it tests for, as in `jit and jit.version`.
    pub probed: FxHashSet<Name>,
    /// It sets globals by computed names, or swaps them for another table.
    pub has_open_globals: bool,
    pub uses_api: bool,
    /// It reads `self.entity`, or has a table with `props`. A library may too.
    pub looks_like_script: bool,
    pub mentioned: FxHashSet<Name>,
    pub called: FxHashSet<Name>,
    /// The type that is put in each field of `self`, or None if there is no one type.
    pub own_fields: FxHashMap<Name, Option<&'static str>>,
}

pub struct Local {
    pub name: Name,
    pub id: LocalId,
    pub known: Known,
}

/// A name as it stands in the text.
#[derive(Clone)]
pub struct Word {
    pub name: Name,
    pub place: Place,
}

pub struct Walk<'a> {
    pub source: &'a Arc<Source>,
    pub game: &'a Game,
    pub role: Role,
    /// From the first walk.
    pub earlier: &'a Facts,
    pub facts: Facts,
    pub locals: Vec<Local>,
    /// The keys of the script's own table, and whether each holds a function.
    pub defined: Vec<(Word, bool)>,
    /// How many blocks and conditions enclose this code.
    pub depth: usize,
    /// Inside code that expects errors, such as a function given to `pcall`.
    pub may_fail: bool,
    /// The callback whose own body this is.
    pub callback: Option<&'static str>,
}

impl<'a> Walk<'a> {
    pub fn new(source: &'a Arc<Source>, game: &'a Game, role: Role, earlier: &'a Facts) -> Self {
        Self {
            source,
            game,
            role,
            earlier,
            facts: Facts::default(),
            locals: Vec::new(),
            defined: Vec::new(),
            depth: 0,
            may_fail: false,
            callback: None,
        }
    }

    pub fn file(mut self, tree: &Ast) -> Facts {
        self.statements(tree.nodes());
        if self.role == Role::Script || (self.role == Role::Library && !self.game.required.contains(&self.source.path))
        {
            self.check_callbacks();
        }
        self.facts
    }

    pub fn place(&self, first: &TokenReference, last: &TokenReference) -> Place {
        Place::new(self.source, first.token().start_position().bytes()..last.token().end_position().bytes())
    }

    pub fn word(&self, token: &TokenReference) -> Word {
        let place = self.place(token, token);
        Word { name: self.source.text.get(place.span()).unwrap_or_default().into(), place }
    }

    pub fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rev().find(|local| local.name == name)
    }

    pub fn declare(&mut self, word: Word, known: Known) {
        let id = word.place.span().start;
        let has_changed =
            self.earlier.reassigned.contains(&id) || (known.node().is_some() && self.earlier.altered.contains(&id));
        self.locals.push(Local { name: word.name, id, known: if has_changed { Known::Nothing } else { known } });
    }

    /// Whether a name is the table that this script returns.
    pub fn is_script_table(&self, name: &str) -> bool {
        self.local(name).is_some_and(|local| Some(local.id) == self.earlier.returned)
    }

    /// Finding a likely fix takes time, so it is done only for problems that will be shown.
    pub fn report(&mut self, problem: impl FnOnce(&Self) -> Option<Diagnostic>) {
        let is_on_purpose = self.may_fail && self.role == Role::Test;
        if self.role != Role::Unknown && !is_on_purpose && self.facts.problems.len() < limits::PROBLEMS {
            let problem = problem(self);
            self.facts.problems.extend(problem);
        }
    }
}
