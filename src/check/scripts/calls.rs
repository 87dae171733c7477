//! Walks calls, and keeps those that hand literals to the API.

use std::sync::Arc;

use full_moon::ast::{Expression, FunctionArgs};

use super::expressions::Use;
use super::known::Known;
use super::walk::{Role, Walk, Word};
use crate::base::{Diagnostic, Name};
use crate::data::Node;
use crate::script::api::{Entry, STANDARD_GLOBALS};

pub struct Call {
    /// An entry's name, or `require`.
    pub function: &'static str,
    /// None for each that is not a literal.
    pub arguments: Vec<Option<Arc<Node>>>,
    pub may_fail: bool,
    /// Whether it surely runs when the file loads.
    pub is_at_top: bool,
}

impl Call {
    pub fn new(walk: &Walk, function: &'static str, arguments: Vec<Known>) -> Self {
        let arguments = arguments.iter().map(|argument| argument.node().cloned()).collect();
        Self { function, arguments, may_fail: walk.may_fail, is_at_top: walk.depth == 0 }
    }

    pub fn text(&self, position: usize) -> Option<&Name> {
        self.arguments.get(position)?.as_ref()?.text().ok()
    }

    /// The module that it requires.
    pub fn module(&self) -> Option<&Name> {
        self.text(0).filter(|_| self.function == "require")
    }

    /// The script that it gives to an entity.
    pub fn script(&self) -> Option<&Name> {
        self.arguments.iter().flatten().find_map(|fields| fields.get("script")?.text().ok())
    }
}

impl Walk<'_> {
    fn arguments(&mut self, callee: &Known, arguments: &FunctionArgs) -> Vec<Known> {
        let list = match arguments {
            FunctionArgs::Parentheses { arguments, .. } => arguments,
            FunctionArgs::String(text) => return vec![self.literal(text)],
            FunctionArgs::TableConstructor(table) => return vec![self.table(table, false)],
            _ => return Vec::new(),
        };
        let is_any = |names: &[&str]| names.iter().any(|name| callee.is_global(name));
        let usage = if is_any(&["type", "typeof", "pcall"]) { Use::Probe } else { Use::Plain };
        // A test's own helper may be there to expect an error.
        let catches = is_any(&["pcall", "xpcall"]) || (self.role == Role::Test && matches!(callee, Known::Nothing));
        let argument = |argument: &Expression| {
            let Expression::Function(function) = argument else { return self.expression(argument, usage) };
            let before = self.may_fail;
            self.may_fail |= catches;
            self.function(
                function.body(),
                callee.is_global("test").then_some(Known::Typed("Test")).into_iter().collect(),
            );
            self.may_fail = before;
            Known::Plain("function")
        };
        list.iter().map(argument).collect()
    }

    /// `word` is the name just before the brackets.
    pub fn call(&mut self, callee: &Known, word: Option<&Word>, arguments: &FunctionArgs) -> Known {
        let mut given = self.arguments(callee, arguments);
        let first = given.first().cloned().unwrap_or_default();
        match callee {
            Known::Function(entry) if entry.is_method() => {
                if let Some(word) = word.filter(|_| given.is_empty() || first.node().is_some()) {
                    let problem = Diagnostic::new(format!("`{}` is a method, but is called with a dot", word.name));
                    self.report(|_| Some(problem.at(&word.place).help(format!("write `:{}(...)`", word.name))));
                    return Known::Nothing;
                }
                given.drain(..given.len().min(1));
                return self.api_call(entry, word, given);
            }
            Known::Function(entry) => return self.api_call(entry, word, given),
            Known::Global(name) => match (name.as_str(), &first) {
                ("require", Known::Data(name)) if name.text().is_ok_and(|name| STANDARD_GLOBALS.contains(&&**name)) => {
                }
                ("require", _) => self.facts.calls.push(Call::new(self, "require", given)),
                ("vec", _) => return Known::Plain("vector"),
                ("assert" | "ipairs" | "pairs", Known::Typed(_)) => return first,
                ("rawget", _) => self.facts.probed.extend(Call::new(self, "rawget", given).text(1).cloned()),
                ("rawset", _) => self.facts.has_open_globals |= first.is_global("_G"),
                _ => {}
            },
            _ => {}
        }
        Known::Nothing
    }

    pub fn method_call(&mut self, receiver: &Known, word: &Word, arguments: &FunctionArgs) -> Known {
        self.facts.mentioned.insert(word.name.clone());
        self.facts.called.insert(word.name.clone());
        let callee = self.member(receiver, word, Use::Plain);
        let given = self.arguments(&callee, arguments);
        let Known::Function(entry) = callee else { return Known::Nothing };
        if entry.is_method() {
            return self.api_call(entry, Some(word), given);
        }
        let problem = Diagnostic::new(format!("`{}` is a plain function, but is called with a colon", entry.name));
        self.report(|_| Some(problem.at(&word.place).help(format!("write `{}(...)`", entry.name))));
        Known::Nothing
    }

    fn api_call(&mut self, entry: &'static Entry, word: Option<&Word>, given: Vec<Known>) -> Known {
        word.into_iter().for_each(|word| self.check_call(entry, word, &given));
        if given.iter().any(|argument| argument.node().is_some()) {
            self.facts.calls.push(Call::new(self, entry.name, given));
        }
        Known::result_of(entry)
    }
}
