//! Visits calls, and infers what it can about their results.
//!
//! A call that passes literals to the API is recorded. After the walk, `literals` checks those arguments against the
//! game's files.

use full_moon::ast::{Expression, FunctionArgs, FunctionBody};

use super::expressions::Usage;
use super::facts::{RecordedCall, Role};
use super::functions::CallContext;
use super::inferred::Inferred;
use super::signatures;
use super::tables::TableKind;
use super::walker::{Identifier, Walker};
use crate::base::Diagnostic;
use crate::script::api::{Entry, STANDARD_GLOBALS};

/// The functions that may be given a missing value, to find out whether it is there.
const PROBING_FUNCTIONS: [&str; 3] = ["type", "typeof", "pcall"];

/// The functions that catch the errors of a function that they are given.
const CATCHING_FUNCTIONS: [&str; 2] = ["pcall", "xpcall"];

impl Walker<'_> {
    /// Visits a call without a colon, and returns what is known of its result.
    ///
    /// `name` is the variable or the field just before the brackets, if there is one. Problems are reported there.
    pub fn visit_call(&mut self, callee: &Inferred, name: Option<&Identifier>, arguments: &FunctionArgs) -> Inferred {
        let arguments = self.visit_arguments(callee, arguments);
        match callee {
            Inferred::ApiFunction(method) if method.belongs_to_handle() => {
                self.call_method_with_dot(method, name, &arguments)
            }
            Inferred::ApiFunction(function) => self.call_api(function, name, &arguments),
            Inferred::Global(global) => self.call_global(global, &arguments),
            _ => Inferred::Unknown,
        }
    }

    /// Visits `receiver:name(arguments)`, and returns what is known of its result.
    pub fn visit_method_call(&mut self, receiver: &Inferred, name: &Identifier, arguments: &FunctionArgs) -> Inferred {
        self.facts.mentioned_names.insert(name.name.clone());
        self.facts.called_methods.insert(name.name.clone());

        let callee = self.read_member(receiver, name, Usage::Value);
        let arguments = self.visit_arguments(&callee, arguments);
        let Inferred::ApiFunction(function) = callee else { return Inferred::Unknown };

        if !function.belongs_to_handle() {
            let message = format!("`{}` is a plain function, but is called with a colon", function.name);
            self.report(Diagnostic::new(message).at(&name.place).help(format!("write `{}(...)`", function.name)));
            return Inferred::Unknown;
        }
        self.call_api(function, Some(name), &arguments)
    }

    fn visit_arguments(&mut self, callee: &Inferred, arguments: &FunctionArgs) -> Vec<Inferred> {
        match arguments {
            FunctionArgs::Parentheses { arguments, .. } => {
                arguments.iter().map(|argument| self.visit_argument(callee, argument)).collect()
            }
            FunctionArgs::String(token) => vec![self.visit_literal(token)],
            FunctionArgs::TableConstructor(table) => vec![self.visit_table(table, TableKind::Plain)],
            _ => Vec::new(),
        }
    }

    fn visit_argument(&mut self, callee: &Inferred, argument: &Expression) -> Inferred {
        if let Expression::Function(function) = argument {
            self.visit_function_argument(callee, function.body());
            return Inferred::Function;
        }
        let is_probe = PROBING_FUNCTIONS.iter().any(|name| callee.is_global(name));
        self.visit_expression(argument, if is_probe { Usage::Probe } else { Usage::Value })
    }

    /// Visits a function that is written in place as an argument to `callee`.
    fn visit_function_argument(&mut self, callee: &Inferred, body: &FunctionBody) {
        let mut context = CallContext::default();
        // In `test("name", function(t) ... end)`, `t` is a `Test`.
        if callee.is_global("test") {
            context.arguments.push(Inferred::ApiType("Test"));
        }

        let catches_errors = CATCHING_FUNCTIONS.iter().any(|name| callee.is_global(name));
        // In a test, an unknown function may be a helper that asserts that its argument fails.
        let is_test_helper = self.role == Role::Test && matches!(callee, Inferred::Unknown);

        let outer_expects_errors = self.expects_errors;
        self.expects_errors = outer_expects_errors || catches_errors || is_test_helper;
        self.visit_function(body, context);
        self.expects_errors = outer_expects_errors;
    }

    /// Handles a method that is called with a dot, as in `entity.destroy(entity)`. That is valid only if the first
    /// argument is the method's `self`, a handle, which a literal never is.
    fn call_method_with_dot(
        &mut self,
        method: &'static Entry,
        name: Option<&Identifier>,
        arguments: &[Inferred],
    ) -> Inferred {
        let lacks_handle = arguments.first().is_none_or(Inferred::is_literal);
        if lacks_handle && let Some(name) = name {
            let problem = Diagnostic::new(format!("`{}` is a method, but is called with a dot", name.name));
            self.report(problem.at(&name.place).help(format!("write `:{}(...)`", name.name)));
            return Inferred::Unknown;
        }
        let after_handle = arguments.get(1..).unwrap_or_default();
        self.call_api(method, name, after_handle)
    }

    /// Handles a call to the API. `arguments` leaves out a method's `self`.
    fn call_api(&mut self, function: &'static Entry, name: Option<&Identifier>, arguments: &[Inferred]) -> Inferred {
        if let Some(name) = name {
            self.check_api_call(function, name, arguments);
        }
        if arguments.iter().any(Inferred::is_literal) {
            self.record_call(function.name, arguments);
        }
        match signatures::result_type(function) {
            Some(luau_type) => Inferred::of_type(luau_type),
            None => Inferred::Unknown,
        }
    }

    /// Handles a call to a global function. Returns what is known of its result.
    fn call_global(&mut self, function: &str, arguments: &[Inferred]) -> Inferred {
        let first = arguments.first().unwrap_or(&Inferred::Unknown);
        match function {
            "vec" => Inferred::Vector,
            // `assert` returns its argument, and a loop over `pairs(list)` has the same items as one over `list`.
            "assert" | "ipairs" | "pairs" if matches!(first, Inferred::ApiType(_)) => first.clone(),
            _ => {
                self.record_global_call(function, arguments);
                Inferred::Unknown
            }
        }
    }

    /// Records what a call to `require`, `rawget` or `rawset` reveals about the file.
    fn record_global_call(&mut self, function: &str, arguments: &[Inferred]) {
        let first = arguments.first().unwrap_or(&Inferred::Unknown);
        match function {
            "require" => {
                // A standard table, as in `require("math")`, needs no file.
                let is_standard = first.literal_text().is_some_and(|name| STANDARD_GLOBALS.contains(&name.as_str()));
                if !is_standard {
                    self.record_call("require", arguments);
                }
            }
            // Lua libraries test for a global with `rawget(_G, "name")`.
            "rawget" => {
                if let Some(name) = arguments.get(1).and_then(Inferred::literal_text) {
                    self.facts.probed_globals.insert(name.clone());
                }
            }
            "rawset" if first.is_global("_G") => self.facts.has_dynamic_globals = true,
            _ => {}
        }
    }

    /// Records a call, so that its literal arguments are checked after the walk.
    pub fn record_call(&mut self, function: &'static str, arguments: &[Inferred]) {
        self.facts.calls.push(RecordedCall {
            function,
            arguments: arguments.iter().map(|argument| argument.literal().cloned()).collect(),
            expects_errors: self.expects_errors,
            is_at_top_level: self.is_at_top_level(),
        });
    }
}
