//! Code that names only what exists, and still cannot do what its author meant.

use full_moon::ast::{FunctionBody, Parameter};

use super::known::{self, Known};
use super::walk::{Role, Walk, Word};
use crate::base::Diagnostic;
use crate::data::Value;
use crate::script::api::{self, CALLBACKS, Entry};

const WAITS: [&str; 3] = ["task.wait", "events.wait", "Run.wait"];
const CANNOT_WAIT: [&str; 5] = ["update", "late_update", "ui", "on_destroy", "validate"];

fn kind_of(value: &Known) -> Option<&'static str> {
    match (value, value.node().map(|node| &node.value)) {
        (Known::Plain(kind), _) => Some(kind),
        (_, Some(Value::Number(_))) => Some("number"),
        (_, Some(Value::Text(_))) => Some("string"),
        (_, Some(Value::List(_) | Value::Map(_))) => Some("table"),
        _ => None,
    }
}

/// False only if the API is sure to refuse it.
fn fits(kind: &str, luau: &str) -> bool {
    match luau {
        "number" | "Entity" => kind == luau,
        "vector" => kind == luau || kind == "table",
        _ if luau.contains("->") => kind == "function",
        _ if luau == "Fields" || luau.ends_with("Options") => kind == "table",
        _ => true,
    }
}

impl Walk<'_> {
    /// `word` is the function's name in the call.
    pub fn check_call(&mut self, entry: &Entry, word: &Word, given: &[Known]) {
        if self.may_fail {
            return;
        }
        let mut arguments = given.iter().zip(known::parameters(entry.signature)).zip(1..);
        let wrong = arguments.find_map(|((value, luau), position)| {
            kind_of(value).filter(|kind| !fits(kind, luau)).map(|kind| (kind, position))
        });
        if let Some((kind, position)) = wrong {
            let problem = Diagnostic::new(format!("argument {position} of `{}` cannot be a {kind}", entry.name));
            self.report(|_| Some(problem.at(&word.place).help(format!("call it as in `{}`", entry.example))));
        }
        let (message, help) = match self.callback {
            Some(callback) if WAITS.contains(&entry.name) && CANNOT_WAIT.contains(&callback) => (
                format!("a script cannot wait in `{callback}`"),
                "wrap the code that waits in `task.spawn(function() ... end)`",
            ),
            Some(callback) if entry.name.starts_with("ui.") && callback != "ui" => {
                (format!("widgets cannot be added in `{callback}`"), "move this to the script's `ui` callback")
            }
            _ => return,
        };
        self.report(|_| Some(Diagnostic::new(message).at(&word.place).help(help)));
    }

    /// A call that stands as a statement.
    pub fn check_unused(&mut self, result: &Known, root: Option<Word>) {
        if let (Known::Typed("Action"), Some(root), false) = (result, root, self.may_fail) {
            let problem = Diagnostic::new("this action is made, and never run").at(&root.place);
            self.report(|_| Some(problem.help("hand it to `entity:run(...)`").warning()));
        }
    }

    pub fn check_assignment(&mut self, owner: &Known, key: &Word) {
        let problem = match owner {
            _ if self.may_fail => return,
            Known::Plain("vector") => Diagnostic::new("a vector cannot be changed in place")
                .help("assign a whole one, as in `entity.position += vec(1, 0, 0)`"),
            Known::Typed("Entity") if api::fields::is_read_only(&key.name) => api::fields::read_only(&key.name),
            _ => return,
        };
        self.report(|_| Some(problem.at(&key.place)));
    }

    /// `self.props.speed`
    pub fn check_default_read(&mut self, prop: &Word) {
        let problem = Diagnostic::new(format!("`self.props.{}` is the default, whatever the scene sets", prop.name));
        self.report(|_| Some(problem.at(&prop.place).help(format!("read `self.{}`", prop.name)).warning()));
    }

    /// `function Script.update(dt)`
    pub fn check_missing_self(&mut self, callback: &Entry, key: &Word, body: &FunctionBody) {
        let Some(Parameter::Name(first)) = body.parameters().iter().next() else { return };
        let first = self.word(first);
        if callback.signature.starts_with(&format!("({}:", first.name)) {
            let problem =
                Diagnostic::new(format!("a callback is given `self` first, so `{}` would be that", first.name));
            let help = format!("declare it with a colon, as in `function Script:{}({})`", key.name, first.name);
            self.report(|_| Some(problem.at(&first.place).help(help)));
        }
    }

    /// `function update(dt)`
    pub fn check_global_function(&mut self, name: &Word) {
        let is_callback = CALLBACKS.iter().any(|callback| callback.name == name.name);
        let is_unused = self.local(&name.name).is_none() && !self.earlier.read.contains(&name.name);
        if self.role == Role::Script && is_callback && is_unused {
            let problem = Diagnostic::new(format!("`{}` is a global function, so nothing calls it", name.name));
            let help = format!("put it in the table that the file returns, as in `function Script:{}()`", name.name);
            self.report(|_| Some(problem.at(&name.place).help(help).warning()));
        }
    }
}
