//! Visits expressions, and works out what is certain about the value of each.

use std::sync::Arc;

use full_moon::ast::luau::IfExpression;
use full_moon::ast::{BinOp, Call, Expression, Index, Prefix, Suffix, UnOp, Var};
use full_moon::tokenizer::{TokenReference, TokenType};

use super::functions::CallContext;
use super::inferred::Inferred;
use super::tables::TableKind;
use super::walker::{Identifier, Walker};
use crate::base::limits;
use crate::data::{Node, Value};

/// What the code around an expression does with its value. A global that does not exist is usually no error where the
/// code only probes it.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// It relies on the value.
    Value,
    /// It tests whether the value is there, as in `if jit then`. So it is ready for a nil.
    Probe,
}

/// Returns the expression inside any round brackets and casts.
pub fn without_wrappers(mut expression: &Expression) -> &Expression {
    while let Expression::Parentheses { expression: inner, .. } | Expression::TypeAssertion { expression: inner, .. } =
        expression
    {
        expression = inner;
    }
    expression
}

impl Walker<'_> {
    /// Visits an expression whose value the code relies on.
    pub fn visit_value(&mut self, expression: &Expression) -> Inferred {
        self.visit_expression(expression, Usage::Value)
    }

    pub fn visit_expression(&mut self, expression: &Expression, usage: Usage) -> Inferred {
        match expression {
            Expression::Var(variable) => self.visit_variable(variable, usage),
            Expression::FunctionCall(call) => self.visit_chain(call.prefix(), call.suffixes(), usage),
            Expression::Parentheses { expression, .. } => self.visit_expression(expression, usage),
            Expression::TableConstructor(table) => self.visit_table(table, TableKind::Plain),
            Expression::String(token) | Expression::Number(token) | Expression::Symbol(token) => {
                self.visit_literal(token)
            }
            _ => {
                self.visit_opaque_expression(expression, usage);
                Inferred::Unknown
            }
        }
    }

    /// Visits the parts of an expression about whose own value nothing is known.
    fn visit_opaque_expression(&mut self, expression: &Expression, usage: Usage) {
        match expression {
            // A cast, as in `(value :: any)`, is how an author turns the checks off. So its result is unknown.
            Expression::TypeAssertion { expression, .. } => {
                self.visit_expression(expression, usage);
            }
            Expression::Function(function) => self.visit_function(function.body(), CallContext::default()),
            Expression::UnaryOperator { unop, expression } => {
                let operand_usage = if matches!(unop, UnOp::Not(_)) { Usage::Probe } else { Usage::Value };
                self.visit_expression(expression, operand_usage);
            }
            Expression::BinaryOperator { lhs, binop, rhs } => self.visit_binary(lhs, binop, rhs, usage),
            Expression::IfExpression(expression) => self.visit_if_expression(expression),
            Expression::InterpolatedString(text) => {
                for part in text.expressions() {
                    self.visit_value(part);
                }
            }
            _ => {}
        }
    }

    fn visit_binary(&mut self, left: &Expression, operator: &BinOp, right: &Expression, usage: Usage) {
        // In `full_moon`, a symbol is `nil`, `true`, `false` or `...`. A comparison such as `x == nil` is a probe.
        let has_symbol = matches!(left, Expression::Symbol(_)) || matches!(right, Expression::Symbol(_));
        match operator {
            BinOp::And(_) => {
                self.visit_expression(left, Usage::Probe);
                self.visit_conditional_operand(right, usage);
            }
            // In `unpack or table.unpack`, either side may be missing.
            BinOp::Or(_) => {
                self.visit_expression(left, Usage::Probe);
                self.visit_conditional_operand(right, Usage::Probe);
            }
            BinOp::TwoEqual(_) | BinOp::TildeEqual(_) if has_symbol => {
                self.visit_expression(left, Usage::Probe);
                self.visit_expression(right, Usage::Probe);
            }
            _ => {
                self.visit_value(left);
                self.visit_value(right);
            }
        }
    }

    /// Visits the right side of `and` or `or`. It may not run, so it does not count as being at the top level.
    fn visit_conditional_operand(&mut self, operand: &Expression, usage: Usage) {
        self.in_scope(|walker| {
            walker.visit_expression(operand, usage);
        });
    }

    fn visit_if_expression(&mut self, expression: &IfExpression) {
        self.visit_branch(expression.binding(), expression.condition(), |walker| {
            walker.visit_value(expression.if_expression());
        });
        for branch in expression.else_if_expressions().into_iter().flatten() {
            self.visit_branch(branch.binding(), branch.condition(), |walker| {
                walker.visit_value(branch.expression());
            });
        }
        self.visit_value(expression.else_expression());
    }

    /// Visits a string, a number, `true`, `false`, `nil` or `...`. The result is unknown for a string with an escape or
    /// a line break, and for a number that Rust cannot parse, such as `0xff`.
    pub fn visit_literal(&mut self, token: &TokenReference) -> Inferred {
        let Identifier { name: text, place } = self.identifier(token);
        let value = match (token.token_type(), text.as_str()) {
            (TokenType::StringLiteral { literal, .. }, _) if !literal.contains(['\\', '\n']) => {
                if literal.len() <= limits::NAME_BYTES {
                    self.facts.mentioned_names.insert(literal.as_str().into());
                }
                Value::Text(literal.as_str().into())
            }
            (TokenType::Number { .. }, digits) => match digits.parse::<f64>() {
                Ok(number) if number.is_finite() => Value::Number(number),
                _ => return Inferred::Unknown,
            },
            (_, "true") => Value::Bool(true),
            (_, "false") => Value::Bool(false),
            (_, "nil") => Value::Nil,
            _ => return Inferred::Unknown,
        };
        Inferred::Literal(Arc::new(Node { value, place }))
    }

    pub fn visit_variable(&mut self, variable: &Var, usage: Usage) -> Inferred {
        match variable {
            Var::Name(token) => self.read_name(&self.identifier(token), usage),
            Var::Expression(path) => self.visit_chain(path.prefix(), path.suffixes(), usage),
            _ => Inferred::Unknown,
        }
    }

    /// Returns the variable that a chain starts with, unless it starts with an expression in brackets.
    pub fn name_in_prefix(&self, prefix: &Prefix) -> Option<Identifier> {
        if let Prefix::Name(token) = prefix { Some(self.identifier(token)) } else { None }
    }

    /// Visits a chain of fields, indexes and calls, such as `a.b[1]:c()`.
    ///
    /// `usage` applies to the last link. The code relies on the values of all those before it.
    pub fn visit_chain<'tree>(
        &mut self,
        prefix: &Prefix,
        suffixes: impl Iterator<Item = &'tree Suffix>,
        usage: Usage,
    ) -> Inferred {
        let mut suffixes = suffixes.peekable();
        // This is the variable or the field that the chain so far ends with, if it ends with one.
        let mut last_name = self.name_in_prefix(prefix);

        let prefix_usage = if suffixes.peek().is_none() { usage } else { Usage::Value };
        let mut inferred = match (prefix, &last_name) {
            (Prefix::Expression(inner), _) => self.visit_value(inner),
            (_, Some(variable)) => self.read_name(variable, prefix_usage),
            _ => Inferred::Unknown,
        };

        while let Some(suffix) = suffixes.next() {
            let previous_name = last_name.take();
            match suffix {
                Suffix::Index(Index::Dot { name, .. }) => {
                    let field = self.identifier(name);
                    self.record_field_read(previous_name.as_ref(), &field);
                    let field_usage = if suffixes.peek().is_none() { usage } else { Usage::Value };
                    inferred = self.read_member(&inferred, &field, field_usage);
                    last_name = Some(field);
                }
                Suffix::Index(Index::Brackets { expression, .. }) => {
                    self.visit_value(expression);
                    inferred = inferred.item();
                }
                Suffix::Call(Call::AnonymousCall(arguments)) => {
                    inferred = self.visit_call(&inferred, previous_name.as_ref(), arguments);
                }
                Suffix::Call(Call::MethodCall(call)) => {
                    inferred = self.visit_method_call(&inferred, &self.identifier(call.name()), call.args());
                }
                _ => {}
            }
        }
        inferred
    }

    /// Records that the file reads `table_name.field`.
    fn record_field_read(&mut self, table_name: Option<&Identifier>, field: &Identifier) {
        if field.name == "entity" && table_name.is_some_and(|table| table.name == "self") {
            self.facts.looks_like_script = true;
        }
        self.facts.mentioned_names.insert(field.name.clone());
    }
}
