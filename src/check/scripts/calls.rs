//! Visits calls. Those that hand literals to the API are recorded, for `literals` to check after the walk.

use full_moon::ast::{Expression, FunctionArgs, FunctionBody};

use super::expressions::Usage;
use super::facts::{RecordedCall, Role};
use super::functions::CallContext;
use super::known::Known;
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
    pub fn visit_call(&mut self, callee: &Known, name: Option<&Identifier>, arguments: &FunctionArgs) -> Known {
        let arguments = self.visit_arguments(callee, arguments);
        match callee {
            Known::ApiFunction(method) if method.is_method() => self.call_method_with_dot(method, name, &arguments),
            Known::ApiFunction(function) => self.call_api(function, name, &arguments),
            Known::Global(global) => self.call_global(global, &arguments),
            _ => Known::Nothing,
        }
    }

    /// Visits `receiver:name(arguments)`, and returns what is known of its result.
    pub fn visit_method_call(&mut self, receiver: &Known, name: &Identifier, arguments: &FunctionArgs) -> Known {
        self.facts.mentioned_names.insert(name.name.clone());
        self.facts.called_methods.insert(name.name.clone());

        let callee = self.read_member(receiver, name, Usage::Value);
        let arguments = self.visit_arguments(&callee, arguments);
        let Known::ApiFunction(function) = callee else { return Known::Nothing };

        if !function.is_method() {
            let message = format!("`{}` is a plain function, but is called with a colon", function.name);
            self.report(Diagnostic::new(message).at(&name.place).help(format!("write `{}(...)`", function.name)));
            return Known::Nothing;
        }
        self.call_api(function, Some(name), &arguments)
    }

    fn visit_arguments(&mut self, callee: &Known, arguments: &FunctionArgs) -> Vec<Known> {
        match arguments {
            FunctionArgs::Parentheses { arguments, .. } => {
                arguments.iter().map(|argument| self.visit_argument(callee, argument)).collect()
            }
            FunctionArgs::String(token) => vec![self.visit_literal(token)],
            FunctionArgs::TableConstructor(table) => vec![self.visit_table(table, TableKind::Plain)],
            _ => Vec::new(),
        }
    }

    fn visit_argument(&mut self, callee: &Known, argument: &Expression) -> Known {
        if let Expression::Function(function) = argument {
            self.visit_function_argument(callee, function.body());
            return Known::Function;
        }
        let is_probe = PROBING_FUNCTIONS.iter().any(|name| callee.is_global(name));
        self.visit_expression(argument, if is_probe { Usage::Probe } else { Usage::Value })
    }

    /// Visits a function that is written in place as an argument to `callee`.
    fn visit_function_argument(&mut self, callee: &Known, body: &FunctionBody) {
        let mut context = CallContext::default();
        if callee.is_global("test") {
            context.arguments.push(Known::ApiType("Test"));
        }

        let catches_errors = CATCHING_FUNCTIONS.iter().any(|name| callee.is_global(name));
        // A test's own helper may be there to expect an error.
        let is_test_helper = self.role == Role::Test && matches!(callee, Known::Nothing);

        let outer_expects_errors = self.expects_errors;
        self.expects_errors = outer_expects_errors || catches_errors || is_test_helper;
        self.visit_function(body, context);
        self.expects_errors = outer_expects_errors;
    }

    /// Handles a call such as `entity.destroy(entity)`, which is valid only if it passes the handle first.
    fn call_method_with_dot(
        &mut self,
        method: &'static Entry,
        name: Option<&Identifier>,
        arguments: &[Known],
    ) -> Known {
        let lacks_handle = arguments.first().is_none_or(Known::is_literal);
        if lacks_handle && let Some(name) = name {
            let problem = Diagnostic::new(format!("`{}` is a method, but is called with a dot", name.name));
            self.report(problem.at(&name.place).help(format!("write `:{}(...)`", name.name)));
            return Known::Nothing;
        }
        let after_handle = arguments.get(1..).unwrap_or_default();
        self.call_api(method, name, after_handle)
    }

    /// Handles a call to the API. `arguments` leaves out a method's `self`.
    fn call_api(&mut self, function: &'static Entry, name: Option<&Identifier>, arguments: &[Known]) -> Known {
        if let Some(name) = name {
            self.check_api_call(function, name, arguments);
        }
        if arguments.iter().any(Known::is_literal) {
            self.record_call(function.name, arguments);
        }
        match signatures::result_type(function) {
            Some(luau_type) => Known::of_type(luau_type),
            None => Known::Nothing,
        }
    }

    /// Handles a call to a global function. Only a few of those tell anything.
    fn call_global(&mut self, function: &str, arguments: &[Known]) -> Known {
        let first = arguments.first().unwrap_or(&Known::Nothing);
        match function {
            "vec" => return Known::Vector,
            // `assert` returns its argument, and a loop over `pairs(list)` has the same items as one over `list`.
            "assert" | "ipairs" | "pairs" if matches!(first, Known::ApiType(_)) => return first.clone(),
            "require" => {
                // A standard table, as in `require("math")`, needs no file.
                let is_standard = first.literal_text().is_some_and(|name| STANDARD_GLOBALS.contains(&name.as_str()));
                if !is_standard {
                    self.record_call("require", arguments);
                }
            }
            // Libraries test for a global with `rawget(_G, "name")`.
            "rawget" => {
                if let Some(name) = arguments.get(1).and_then(Known::literal_text) {
                    self.facts.probed_globals.insert(name.clone());
                }
            }
            "rawset" if first.is_global("_G") => self.facts.has_dynamic_globals = true,
            _ => {}
        }
        Known::Nothing
    }

    /// Records a call, so that its literal arguments are checked after the walk.
    pub fn record_call(&mut self, function: &'static str, arguments: &[Known]) {
        self.facts.calls.push(RecordedCall {
            function,
            arguments: arguments.iter().map(|argument| argument.literal().cloned()).collect(),
            expects_errors: self.expects_errors,
            is_at_top_level: self.is_at_top_level(),
        });
    }
}
