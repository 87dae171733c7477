//! The state of one walk over one file: where in the code it is, which locals are in scope, and what it has found.
//!
//! The files beside this one add the methods that visit each kind of syntax.

use std::sync::Arc;

use full_moon::ast::Ast;
use full_moon::tokenizer::TokenReference;

use super::facts::{FileFacts, GameFacts, LocalId, Role};
use super::inferred::Inferred;
use crate::base::{Diagnostic, Name, Place, Source, limits};

/// Walks one file's syntax tree, gathers facts about it, and reports its problems.
pub struct Walker<'a> {
    pub source: &'a Arc<Source>,
    pub game: &'a GameFacts,
    pub role: Role,
    /// What the first walk learned about the whole of this file. It is empty during the first walk.
    pub first_walk: &'a FileFacts,
    /// What this walk has learned so far.
    pub facts: FileFacts,
    /// The keys that have been put into the *script's table* so far. That is the table that the file returns, in which
    /// the runtime looks for callbacks such as `update`.
    pub script_keys: Vec<ScriptKey>,

    /// The locals in scope, innermost last.
    pub locals: Vec<Local>,
    /// How many blocks, functions and conditions enclose the current code.
    depth: usize,
    /// Whether the current code expects errors, as a function given to `pcall` does.
    pub expects_errors: bool,
    /// The callback whose body the current code is directly in. A nested function is in none.
    pub callback: Option<&'static str>,
}

/// A local variable that is in scope.
pub struct Local {
    pub name: Name,
    pub id: LocalId,
    pub inferred: Inferred,
}

/// The name of a variable, a field or a key, with its place in the file.
#[derive(Clone)]
pub struct Identifier {
    pub name: Name,
    pub place: Place,
}

impl Identifier {
    /// Returns the id of the local that this identifier declares.
    pub fn local_id(&self) -> LocalId {
        self.place.span().start
    }
}

/// One key of the script's table.
pub struct ScriptKey {
    pub key: Identifier,
    /// Whether its value is a function that is written in place.
    pub is_function: bool,
}

impl<'a> Walker<'a> {
    pub fn new(source: &'a Arc<Source>, game: &'a GameFacts, role: Role, first_walk: &'a FileFacts) -> Self {
        Self {
            source,
            game,
            role,
            first_walk,
            facts: FileFacts::default(),
            script_keys: Vec::new(),
            locals: Vec::new(),
            depth: 0,
            expects_errors: false,
            callback: None,
        }
    }

    /// Walks the whole file, and returns what it has learned.
    pub fn visit_file(mut self, tree: &Ast) -> FileFacts {
        self.visit_statements(tree.nodes());

        // A Lua library that nothing requires may be a script that is not in use yet.
        let is_unused_library = self.role == Role::LuaLibrary && !self.game.required_paths.contains(&self.source.path);
        if self.role == Role::Script || is_unused_library {
            self.check_unused_keys();
        }
        self.facts
    }

    /// Returns the place from the start of the token `first` to the end of the token `last`.
    pub fn place(&self, first: &TokenReference, last: &TokenReference) -> Place {
        let start = first.token().start_position().bytes();
        let end = last.token().end_position().bytes();
        Place::new(self.source, start..end)
    }

    /// Returns a token's text and place.
    pub fn identifier(&self, token: &TokenReference) -> Identifier {
        let place = self.place(token, token);
        let name = self.source.text.get(place.span()).unwrap_or_default().into();
        Identifier { name, place }
    }

    /// Calls `visit` one level deeper. The locals that it declares go out of scope afterwards.
    pub fn in_scope(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer_local_count = self.locals.len();
        self.depth += 1;
        visit(self);
        self.depth -= 1;
        self.locals.truncate(outer_local_count);
    }

    /// Returns whether the current code is outside every block, function and condition.
    pub fn is_at_top_level(&self) -> bool {
        self.depth == 0
    }

    /// Returns the innermost local of this name.
    pub fn local(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rev().find(|local| local.name == name)
    }

    /// Brings a local into scope. `first_value` is kept only if the file never changes the local, because the walk does
    /// not follow the order of execution.
    pub fn declare(&mut self, identifier: Identifier, first_value: Inferred) {
        let id = identifier.local_id();
        let is_reassigned = self.first_walk.reassigned_locals.contains(&id);
        let is_mutated_literal = first_value.is_literal() && self.first_walk.mutated_locals.contains(&id);

        let inferred = if is_reassigned || is_mutated_literal { Inferred::Unknown } else { first_value };
        self.locals.push(Local { name: identifier.name, id, inferred });
    }

    /// Returns whether `name` is the local that the file returns.
    pub fn is_script_table(&self, name: &str) -> bool {
        self.local(name).is_some_and(|local| Some(local.id) == self.first_walk.returned_local)
    }

    /// Adds a problem to the file's, unless problems are not wanted at this point.
    pub fn report(&mut self, problem: Diagnostic) {
        if self.wants_problems() {
            self.facts.problems.push(problem);
        }
    }

    /// Like [`Walker::report`], for a problem that takes time to find or to suggest a fix for. It calls `find_problem`
    /// only if the result would be shown.
    pub fn report_with(&mut self, find_problem: impl FnOnce(&Self) -> Option<Diagnostic>) {
        if self.wants_problems()
            && let Some(problem) = find_problem(self)
        {
            self.facts.problems.push(problem);
        }
    }

    fn wants_problems(&self) -> bool {
        let is_first_walk = self.role == Role::FirstWalk;
        let is_wrong_on_purpose = self.role == Role::Test && self.expects_errors;
        !is_first_walk && !is_wrong_on_purpose && self.facts.problems.len() < limits::PROBLEMS
    }
}
