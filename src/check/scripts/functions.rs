//! Visits the definitions of functions.
//!
//! The *script's table* is the table that the file returns. Its functions are special, because the runtime calls those
//! that have the name of a callback, such as `update`.

use full_moon::ast::{FunctionBody, FunctionDeclaration, Parameter};
use full_moon::tokenizer::TokenReference;

use super::callbacks::callback_named;
use super::expressions::Usage;
use super::facts::Role;
use super::inferred::Inferred;
use super::signatures;
use super::walker::{Identifier, ScriptKey, Walker};

/// How a function of a table is declared.
#[derive(Clone, Copy, PartialEq)]
pub enum DeclaredWith {
    /// As `function Table:name()`, which adds `self` as a hidden first parameter.
    Colon,
    /// As `function Table.name()`, or in any other way that lists all its parameters.
    Dot,
}

/// What is known of how a function will be called. The default is that nothing is.
#[derive(Default)]
pub struct CallContext {
    /// The hidden `self`, if the function is declared with a colon.
    pub hidden_self: Option<Inferred>,
    /// The arguments for its listed parameters, in order.
    pub arguments: Vec<Inferred>,
    /// The callback that the function is, if nothing but the runtime calls it.
    pub callback: Option<&'static str>,
}

impl CallContext {
    /// Returns the context of a function that may be called with anything.
    fn unknown(declared_with: DeclaredWith) -> Self {
        match declared_with {
            DeclaredWith::Colon => Self { hidden_self: Some(Inferred::Unknown), ..Self::default() },
            DeclaredWith::Dot => Self::default(),
        }
    }
}

impl Walker<'_> {
    /// Visits a function's body, with its parameters in scope.
    pub fn visit_function(&mut self, body: &FunctionBody, context: CallContext) {
        let outer_callback = std::mem::replace(&mut self.callback, context.callback);

        self.in_scope(|walker| {
            if let Some(hidden_self) = context.hidden_self {
                // It has no token of its own, so the opening bracket serves as its declaration.
                let (open_bracket, _) = body.parameters_parentheses().tokens();
                let place = walker.place(open_bracket, open_bracket);
                walker.declare(Identifier { name: "self".into(), place }, hidden_self);
            }

            let mut arguments = context.arguments.into_iter();
            for parameter in body.parameters() {
                if let Parameter::Name(token) = parameter {
                    walker.declare(walker.identifier(token), arguments.next().unwrap_or_default());
                }
            }
            walker.visit_statements(body.block());
        });

        self.callback = outer_callback;
    }

    /// Visits `local function name() ... end`. The name is in scope in the body.
    pub fn visit_local_function(&mut self, name: &TokenReference, body: &FunctionBody) {
        self.declare(self.identifier(name), Inferred::Unknown);
        self.visit_function(body, CallContext::default());
    }

    /// Visits `function name() ... end`, where the name may be a path such as `a.b` or `a.b:c`.
    pub fn visit_function_declaration(&mut self, declaration: &FunctionDeclaration) {
        let name = declaration.name();
        let tokens = name.names().iter().chain(name.method_name());
        let path: Vec<Identifier> = tokens.map(|token| self.identifier(token)).collect();
        let declared_with = if name.method_name().is_some() { DeclaredWith::Colon } else { DeclaredWith::Dot };

        match &path[..] {
            [table, key] if self.is_script_table(&table.name) => {
                self.visit_script_function(key, declaration.body(), declared_with);
                return;
            }
            [variable, fields @ .., key] => {
                let mut table = self.read_name(variable, Usage::Value);
                for field in fields {
                    table = self.read_member(&table, field, Usage::Value);
                }
                self.write_member(&table, key, &Inferred::Unknown);
            }
            [variable] => {
                self.check_global_callback(variable);
                self.assign_to_name(variable);
            }
            [] => {}
        }
        self.visit_function(declaration.body(), CallContext::unknown(declared_with));
    }

    /// Visits a function that is stored under `key` in the table that the file returns.
    pub fn visit_script_function(&mut self, key: &Identifier, body: &FunctionBody, declared_with: DeclaredWith) {
        self.check_repeated_callback(key);
        self.script_keys.push(ScriptKey { key: key.clone(), is_function: true });

        if self.role != Role::Script {
            self.visit_function(body, CallContext::unknown(declared_with));
            return;
        }

        if declared_with == DeclaredWith::Dot {
            self.check_missing_self(key, body);
        }
        let context = self.script_call_context(key, body, declared_with);
        self.visit_function(body, context);
    }

    /// Returns what is known of the calls to one of a script's functions: its `self`, and a callback's arguments.
    fn script_call_context(&self, key: &Identifier, body: &FunctionBody, declared_with: DeclaredWith) -> CallContext {
        let mut context = CallContext::default();

        if let Some(callback) = callback_named(&key.name) {
            context.arguments = signatures::parameter_types(callback).into_iter().map(Inferred::of_type).collect();
            // A callback that the game's own code calls too may run at any point of a tick.
            if !self.game.called_methods.contains(callback.name) {
                context.callback = Some(callback.name);
            }
        }

        let lists_self = self.first_parameter(body).is_some_and(|parameter| parameter.name == "self");
        match declared_with {
            DeclaredWith::Colon => context.hidden_self = Some(Inferred::ScriptSelf),
            DeclaredWith::Dot if lists_self => context.arguments.insert(0, Inferred::ScriptSelf),
            // With no `self` in front, the parameters do not line up with the callback's arguments.
            DeclaredWith::Dot => context.arguments.clear(),
        }
        context
    }

    /// Returns a function's first listed parameter, unless it has none or that is `...`.
    pub fn first_parameter(&self, body: &FunctionBody) -> Option<Identifier> {
        match body.parameters().iter().next() {
            Some(Parameter::Name(token)) => Some(self.identifier(token)),
            _ => None,
        }
    }
}
