//! What a script's top level defines. Each definition has a path, such as `SPEED`, `Rules.update`,
//! `Rules.props.interval` or `return.size`, by which two versions of the file are compared.

use std::collections::{BTreeMap, BTreeSet};

use super::tokens::{Code, Use};
use crate::script::Definition as Kind;

#[derive(Default)]
pub struct Outline {
    pub definitions: BTreeMap<String, Definition>,
    /// The top-level statements that define nothing.
    pub effects: Vec<Code>,
    /// What each timer, subscription and pool is set up with.
    pub terms: Vec<Code>,
    /// Every function, at any depth.
    pub functions: Vec<Function>,
    /// Paths whose value is just a top-level local, as in `return Rules`.
    pub aliases: BTreeMap<String, String>,
    pub locals: BTreeSet<String>,
    /// Names that some function assigns to.
    pub reassigned: BTreeSet<String>,
    /// Names that have a field assigned to, anywhere.
    pub altered: BTreeSet<String>,
    /// The local tables that hold only data and are never handed on, so that their fields are read by their names alone.
    pub private: BTreeSet<String>,
    /// The paths of the tables that are written out with a key.
    pub keyed: BTreeSet<String>,
    /// The names of the fields that some function assigns to.
    pub state: BTreeSet<String>,
    /// The locals that hold what `require` gave, each with the name that was asked for.
    pub modules: BTreeMap<String, String>,
}

pub struct Definition {
    pub kind: Kind,
    pub code: Code,
}

pub struct Function {
    pub code: Code,
    /// The path that it is the value of.
    pub home: Option<String>,
    /// The path of the definition that it stands in, or "".
    pub within: String,
    pub is_top_level: bool,
}

impl Outline {
    /// The local table that this path is in, if Luau may have copied its fields into the functions that read them, as it
    /// does a constant.
    pub fn folded_table<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (table, field) = path.split_once('.').unwrap_or((path, ""));
        let is_constant = self.locals.contains(table) && !self.altered.contains(table) && !self.is_returned(path);
        (is_constant && self.keyed.contains(table) && !field.contains('.')).then_some(table)
    }

    /// Whether play may have changed what is at this path.
    pub fn is_state(&self, path: &str) -> bool {
        match path.rsplit_once('.') {
            Some((table, field)) => self.state.contains(field) && !table.ends_with(".props"),
            None => self.reassigned.contains(path),
        }
    }

    pub fn members_of_own_entity_in_init(&self) -> BTreeSet<String> {
        let inits = self.definitions.iter().filter(|(path, _)| path.ends_with(".init"));
        let member = |used: &Use| if let Use::OfEntity { name } = used { Some(name.clone()) } else { None };
        inits.flat_map(|(_, init)| &init.code.uses).filter_map(member).collect()
    }

    /// Whether code calls something of the game's own.
    pub fn calls_game_code(&self, code: &Code) -> bool {
        let is_ours = |name: &String| {
            self.modules.contains_key(name) || self.definitions.get(name).is_some_and(|it| it.kind == Kind::Function)
        };
        code.has_call && code.uses.iter().any(|used| matches!(used, Use::Name { name, .. } if is_ours(name)))
    }

    /// Whether running the top level could change a table that it has not made.
    pub fn may_act(&self) -> bool {
        let acts = |(path, definition): (&String, &Definition)| match path.split_once('.') {
            Some((root, _)) if self.definitions.get(root).is_none_or(|table| table.kind == Kind::Value) => true,
            _ => definition.kind != Kind::Function && definition.code.has_call && !self.modules.contains_key(path),
        };
        !self.effects.is_empty() || self.definitions.iter().any(acts)
    }

    /// Whether a path lies in what the file returns.
    pub fn is_returned(&self, path: &str) -> bool {
        let root = path.split('.').next().unwrap_or(path);
        root == "return" || self.aliases.iter().any(|(alias, local)| alias.starts_with("return") && local == root)
    }
}
