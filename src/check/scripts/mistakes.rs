//! Checks for misuse of the API, such as an argument of the wrong type or a wait in `update`. Every name in such code
//! exists, so the checks for unknown names do not catch it.

use super::inferred::Inferred;
use super::signatures;
use super::walker::{Identifier, Walker};
use crate::base::Diagnostic;
use crate::data::Value;
use crate::script::api::{self, Entry};

/// The functions that suspend their caller.
const WAITING_FUNCTIONS: [&str; 3] = ["task.wait", "events.wait", "Run.wait"];

/// The callbacks that must run to their end at once.
const CALLBACKS_THAT_CANNOT_WAIT: [&str; 5] = ["update", "late_update", "ui", "on_destroy", "validate"];

/// The Luau type of an argument, where that is certain.
#[derive(Clone, Copy, PartialEq)]
enum ArgumentType {
    Number,
    String,
    Table,
    Vector,
    Function,
}

impl ArgumentType {
    fn of(argument: &Inferred) -> Option<Self> {
        match argument {
            Inferred::Vector => Some(Self::Vector),
            Inferred::Function => Some(Self::Function),
            Inferred::Literal(node) => match node.value {
                Value::Number(_) => Some(Self::Number),
                Value::Text(_) => Some(Self::String),
                Value::List(_) | Value::Map(_) => Some(Self::Table),
                _ => None,
            },
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::String => "string",
            Self::Table => "table",
            Self::Vector => "vector",
            Self::Function => "function",
        }
    }

    /// Returns false only if a parameter of this Luau type is sure to refuse the argument.
    fn may_fit(self, parameter_type: &str) -> bool {
        match parameter_type {
            "number" => self == Self::Number,
            // None of the types that can be inferred here is an entity.
            "Entity" => false,
            "vector" => self == Self::Vector || self == Self::Table,
            // An arrow marks the type of a function.
            _ if parameter_type.contains("->") => self == Self::Function,
            _ if parameter_type == "Fields" || parameter_type.ends_with("Options") => self == Self::Table,
            _ => true,
        }
    }
}

impl Walker<'_> {
    /// Checks a call to the API. `name` is the function's name in the call, where any problem is reported.
    pub fn check_api_call(&mut self, function: &Entry, name: &Identifier, arguments: &[Inferred]) {
        if self.expects_errors {
            return;
        }
        if let Some(problem) = wrong_argument_error(function, arguments) {
            self.report(problem.at(&name.place));
        }
        if let Some(callback) = self.callback
            && let Some(problem) = wrong_callback_error(function, callback)
        {
            self.report(problem.at(&name.place));
        }
    }

    /// Warns of a statement that only makes an action, since an action does nothing until it is run. `first_name` is
    /// the name that the statement starts with.
    pub fn check_discarded_result(&mut self, result: &Inferred, first_name: &Identifier) {
        if matches!(result, Inferred::ApiType("Action")) && !self.expects_errors {
            let problem = Diagnostic::new("this action is made, and never run").at(&first_name.place);
            self.report(problem.help("hand it to `entity:run(...)`").warning());
        }
    }

    /// Reports an assignment to a part of a vector, or to a read-only field of an entity.
    pub fn check_writable(&mut self, owner: &Inferred, member: &Identifier) {
        if self.expects_errors {
            return;
        }
        let problem = match owner {
            Inferred::Vector => Diagnostic::new("a vector cannot be changed in place")
                .help("assign a whole one, as in `entity.position += vec(1, 0, 0)`"),
            Inferred::ApiType("Entity") if api::fields::is_read_only(&member.name) => {
                api::fields::read_only_error(&member.name)
            }
            _ => return,
        };
        self.report(problem.at(&member.place));
    }

    /// Warns of reading `self.props.speed`, where `self.speed` was meant.
    pub fn warn_of_default_prop(&mut self, prop: &Identifier) {
        let problem = Diagnostic::new(format!("`self.props.{}` is the default, whatever the scene sets", prop.name));
        self.report(problem.at(&prop.place).help(format!("read `self.{}`", prop.name)).warning());
    }
}

/// Returns the error for the first argument that `function` is sure to refuse.
fn wrong_argument_error(function: &Entry, arguments: &[Inferred]) -> Option<Diagnostic> {
    let parameter_types = signatures::parameter_types(function);
    for (index, (argument, parameter_type)) in arguments.iter().zip(parameter_types).enumerate() {
        if let Some(argument_type) = ArgumentType::of(argument)
            && !argument_type.may_fit(parameter_type)
        {
            let message = format!("argument {} of `{}` cannot be a {}", index + 1, function.name, argument_type.name());
            return Some(Diagnostic::new(message).help(format!("call it as in `{}`", function.example)));
        }
    }
    None
}

/// Returns the error for calling `function` directly in `callback`, if that is not allowed.
fn wrong_callback_error(function: &Entry, callback: &str) -> Option<Diagnostic> {
    if WAITING_FUNCTIONS.contains(&function.name) && CALLBACKS_THAT_CANNOT_WAIT.contains(&callback) {
        let problem = Diagnostic::new(format!("a script cannot wait in `{callback}`"));
        return Some(problem.help("wrap the code that waits in `task.spawn(function() ... end)`"));
    }
    if function.name.starts_with("ui.") && callback != "ui" {
        let problem = Diagnostic::new(format!("widgets cannot be added in `{callback}`"));
        return Some(problem.help("move this to the script's `ui` callback"));
    }
    None
}
