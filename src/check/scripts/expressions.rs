//! Walks expressions, and tells what is certain of each.

use std::sync::Arc;

use full_moon::ast::{BinOp, Call, Expression, Field, Index, Prefix, Suffix, TableConstructor, UnOp, Var};
use full_moon::tokenizer::{TokenReference, TokenType};

use super::known::Known;
use super::walk::{Walk, Word};
use crate::base::{Place, limits};
use crate::data::{Entry, Node, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Plain,
    /// The code only asks whether the value is there.
    Probe,
}

/// Without brackets and casts.
pub fn bare(mut expression: &Expression) -> &Expression {
    while let Expression::Parentheses { expression: inner, .. } | Expression::TypeAssertion { expression: inner, .. } =
        expression
    {
        expression = inner;
    }
    expression
}

impl Walk<'_> {
    pub fn value(&mut self, expression: &Expression) -> Known {
        self.expression(expression, Use::Plain)
    }

    pub fn expression(&mut self, expression: &Expression, usage: Use) -> Known {
        match expression {
            Expression::Var(variable) => return self.variable(variable, usage),
            Expression::FunctionCall(call) => return self.chain(call.prefix(), call.suffixes(), usage),
            Expression::Parentheses { expression, .. } => return self.expression(expression, usage),
            Expression::TableConstructor(table) => return self.table(table, false),
            Expression::String(token) | Expression::Number(token) | Expression::Symbol(token) => {
                return self.literal(token);
            }
            // A cast to `any` is how an author says that they know better.
            Expression::TypeAssertion { expression, .. } => _ = self.expression(expression, usage),
            Expression::Function(function) => self.function(function.body(), Vec::new()),
            Expression::UnaryOperator { unop: UnOp::Not(_), expression } => _ = self.expression(expression, Use::Probe),
            Expression::UnaryOperator { expression, .. } => _ = self.value(expression),
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let is_nil = |side: &Expression| matches!(side, Expression::Symbol(_));
                let (left, right) = match binop {
                    BinOp::And(_) => (Use::Probe, usage),
                    BinOp::Or(_) => (Use::Probe, Use::Probe),
                    BinOp::TwoEqual(_) | BinOp::TildeEqual(_) if is_nil(lhs) || is_nil(rhs) => (Use::Probe, Use::Probe),
                    _ => (Use::Plain, Use::Plain),
                };
                self.expression(lhs, left);
                if matches!(binop, BinOp::And(_) | BinOp::Or(_)) {
                    self.scope(|walk| _ = walk.expression(rhs, right));
                } else {
                    self.expression(rhs, right);
                }
            }
            Expression::IfExpression(choice) => {
                self.branch(choice.binding(), choice.condition(), |walk| _ = walk.value(choice.if_expression()));
                for other in choice.else_if_expressions().into_iter().flatten() {
                    self.branch(other.binding(), other.condition(), |walk| _ = walk.value(other.expression()));
                }
                self.value(choice.else_expression());
            }
            Expression::InterpolatedString(text) => text.expressions().for_each(|part| _ = self.value(part)),
            _ => {}
        }
        Known::Nothing
    }

    pub fn literal(&mut self, token: &TokenReference) -> Known {
        let Word { name: text, place } = self.word(token);
        let value = match (token.token_type(), text.as_str()) {
            (TokenType::StringLiteral { literal, .. }, _) if !literal.contains(['\\', '\n']) => {
                if literal.len() <= limits::NAME_BYTES {
                    self.facts.mentioned.insert(literal.as_str().into());
                }
                Value::Text(literal.as_str().into())
            }
            (TokenType::Number { .. }, digits) => match digits.parse::<f64>() {
                Ok(number) if number.is_finite() => Value::Number(number),
                _ => return Known::Nothing,
            },
            (_, "true" | "false") => Value::Bool(text == "true"),
            (_, "nil") => Value::Nil,
            _ => return Known::Nothing,
        };
        Known::Data(Arc::new(Node { value, place }))
    }

    pub fn variable(&mut self, variable: &Var, usage: Use) -> Known {
        match variable {
            Var::Name(name) => self.name(&self.word(name), usage),
            Var::Expression(path) => self.chain(path.prefix(), path.suffixes(), usage),
            _ => Known::Nothing,
        }
    }

    pub fn root(&self, prefix: &Prefix) -> Option<Word> {
        if let Prefix::Name(name) = prefix { Some(self.word(name)) } else { None }
    }

    /// A value with its fields, indexes and calls. `usage` is that of the whole.
    pub fn chain<'t>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'t Suffix>, usage: Use) -> Known {
        let mut suffixes = suffixes.peekable();
        let usage_if = |is_last: bool| if is_last { usage } else { Use::Plain };
        let mut last = self.root(prefix);
        let mut known = match (prefix, &last) {
            (Prefix::Expression(inner), _) => self.value(inner),
            (_, Some(word)) => self.name(word, usage_if(suffixes.peek().is_none())),
            _ => Known::Nothing,
        };
        while let Some(suffix) = suffixes.next() {
            let before = last.take();
            known = match suffix {
                Suffix::Index(Index::Dot { name, .. }) => {
                    let word = last.insert(self.word(name));
                    self.facts.looks_like_script |=
                        word.name == "entity" && before.is_some_and(|word| word.name == "self");
                    self.facts.mentioned.insert(word.name.clone());
                    self.member(&known, word, usage_if(suffixes.peek().is_none()))
                }
                Suffix::Index(Index::Brackets { expression, .. }) => {
                    self.value(expression);
                    known.item()
                }
                Suffix::Call(Call::AnonymousCall(arguments)) => self.call(&known, before.as_ref(), arguments),
                Suffix::Call(Call::MethodCall(call)) => self.method_call(&known, &self.word(call.name()), call.args()),
                _ => known,
            };
        }
        known
    }

    /// A part of a table. One that is not a literal is a nil that covers no text, and is never blamed.
    fn part(&mut self, expression: &Expression, open: &TokenReference) -> Node {
        // A table that a local holds may have other uses, and copying it could multiply its size.
        let is_whole =
            |node: &Arc<Node>| Arc::strong_count(node) == 1 || !matches!(node.value, Value::List(_) | Value::Map(_));
        match self.value(expression) {
            Known::Data(node) if is_whole(&node) => Arc::unwrap_or_clone(node),
            _ => {
                let end = open.token().end_position().bytes();
                Node { value: Value::Nil, place: Place::new(self.source, end..end) }
            }
        }
    }

    /// `is_script` if it is the table that the file returns.
    pub fn table(&mut self, table: &TableConstructor, is_script: bool) -> Known {
        let (open, close) = table.braces().tokens();
        let (mut items, mut entries, mut is_plain) = (Vec::new(), Vec::new(), true);
        for field in table.fields() {
            let (key, value) = match field {
                Field::NameKey { key, value, .. } => (Some(self.word(key)), value),
                Field::ExpressionKey { key, value, .. } => (self.key(key), value),
                Field::NoKey(value) => {
                    // A last call or `...` gives any number of items.
                    is_plain &=
                        items.is_empty() || !matches!(value, Expression::FunctionCall(_) | Expression::Symbol(_));
                    items.push(self.part(value, open));
                    continue;
                }
                _ => continue,
            };
            match (key, bare(value)) {
                (Some(key), Expression::Function(function)) if is_script => {
                    self.script_function(&key, function.body(), false)
                }
                (Some(key), _) => {
                    self.facts.looks_like_script |= key.name == "props" && self.depth == 0;
                    self.defined.extend(is_script.then(|| (key.clone(), false)));
                    let (key, value) =
                        (Node { value: Value::Text(key.name), place: key.place }, self.part(value, open));
                    entries.push(Entry { key, value });
                }
                (None, _) => {
                    self.value(value);
                    is_plain = false;
                }
            }
        }
        let is_only_unknown = !items.is_empty() && items.iter().all(|item| item.value == Value::Nil);
        if !is_plain || is_only_unknown || (!items.is_empty() && !entries.is_empty()) {
            return Known::Nothing;
        }
        let value = if items.is_empty() { Value::Map(entries) } else { Value::List(items) };
        Known::Data(Arc::new(Node { value, place: self.place(open, close) }))
    }
}
