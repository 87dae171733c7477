//! Cuts from a script the expression that gives each field and each local its value, so that it can be run alone.

use std::ops::RangeInclusive;

use full_moon::ast::{self, Expression, Field, Index, Prefix, Suffix, Var};
use full_moon::tokenizer::{Symbol, Token, TokenReference, TokenType};
use full_moon::visitors::{Visit, Visitor};

use super::syntax::{span_of, with_tree};
use crate::base::Source;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Field,
    Local,
    TopLevelLocal,
}

/// One `name = expression`.
pub struct Definition {
    pub target: Target,
    pub name: String,
    pub lines: RangeInclusive<usize>,
    pub text: String,
    pub uses: Uses,
}

/// What an expression holds.
#[derive(Default)]
pub struct Uses {
    pub variables: Vec<String>,
    pub fields: Vec<String>,
    pub has_call: bool,
    /// Whether it has a function or `...`, which mean something else outside their place.
    pub is_bound: bool,
}

/// Returns them in the order of the text.
pub fn definitions_in(source: &Source) -> Vec<Definition> {
    let found = with_tree(source, |tree| {
        let mut finder = Finder { source, function_depth: 0, found: Vec::new() };
        finder.visit_ast(tree);
        finder.found
    });
    found.unwrap_or_default()
}

struct Finder<'a> {
    source: &'a Source,
    function_depth: usize,
    found: Vec<Definition>,
}

impl Finder<'_> {
    fn add(&mut self, target: Target, name: &TokenReference, value: &Expression) {
        let span = span_of(value);
        let lines = self.source.line_of(span_of(name).start)..=self.source.line_of(span.end);
        let mut uses = Uses::default();
        value.visit(&mut uses);
        self.found.push(Definition { target, name: text_of(name), lines, text: self.source.text[span].into(), uses });
    }
}

impl Visitor for Finder<'_> {
    fn visit_function_body(&mut self, _: &ast::FunctionBody) {
        self.function_depth += 1;
    }

    fn visit_function_body_end(&mut self, _: &ast::FunctionBody) {
        self.function_depth -= 1;
    }

    fn visit_local_assignment(&mut self, assignment: &ast::LocalAssignment) {
        let target = if self.function_depth == 0 { Target::TopLevelLocal } else { Target::Local };
        for (name, value) in assignment.names().iter().zip(assignment.expressions()) {
            self.add(target, name, value);
        }
    }

    fn visit_assignment(&mut self, assignment: &ast::Assignment) {
        for (variable, value) in assignment.variables().iter().zip(assignment.expressions()) {
            if let Var::Expression(path) = variable
                && let Some(Suffix::Index(Index::Dot { name, .. })) = path.suffixes().last()
            {
                self.add(Target::Field, name, value);
            }
        }
    }

    fn visit_field(&mut self, field: &Field) {
        if let Field::NameKey { key, value, .. } = field
            && self.function_depth > 0
        {
            self.add(Target::Field, key, value);
        }
    }
}

impl Visitor for Uses {
    fn visit_var(&mut self, variable: &Var) {
        if let Var::Name(name) = variable {
            self.variables.push(text_of(name));
        }
    }

    fn visit_prefix(&mut self, prefix: &Prefix) {
        if let Prefix::Name(name) = prefix {
            self.variables.push(text_of(name));
        }
    }

    fn visit_index(&mut self, index: &Index) {
        if let Index::Dot { name, .. } = index {
            self.fields.push(text_of(name));
        }
    }

    fn visit_call(&mut self, _: &ast::Call) {
        self.has_call = true;
    }

    fn visit_symbol(&mut self, token: &Token) {
        self.is_bound |=
            matches!(token.token_type(), TokenType::Symbol { symbol: Symbol::Function | Symbol::Ellipsis });
    }
}

fn text_of(name: &TokenReference) -> String {
    name.token().to_string()
}
