//! Finds the expressions on a line that would give a certain error if they were nil.
//!
//! For each place where a value is used, it writes the message that a nil there would give as a wildcard pattern, and
//! matches that against the real message.

use std::ops::Range;

use full_moon::ast::{self, Call, Expression, FunctionArgs, Index, Prefix, Suffix, UnOp};
use full_moon::visitors::Visitor;
use wildmatch::WildMatch;

use super::Suspect;
use super::names::last_name;
use crate::base::Source;
use crate::script::syntax::{span_of, with_tree};

/// Returns the expressions that touch the byte range `line`, and that would give `message` if they were nil.
pub(super) fn find_suspects<'a>(source: &'a Source, line: Range<usize>, message: &str) -> Vec<Suspect<'a>> {
    let found = with_tree(source, |tree| {
        let mut search = Search { text: &source.text, line, message, found: Vec::new() };
        search.visit_ast(tree);
        search.found
    });
    let spans = found.unwrap_or_default();
    spans.into_iter().map(|span| Suspect { text: &source.text[span.clone()], span }).collect()
}

/// One walk over a file's tree. Its ranges are of bytes in `text`.
struct Search<'a> {
    text: &'a str,
    /// The line that the error is on.
    line: Range<usize>,
    /// The error's message.
    message: &'a str,
    found: Vec<Range<usize>>,
}

impl Search<'_> {
    /// Records a span as a suspect, if it touches the line and the message matches `pattern`.
    fn consider_span(&mut self, span: Range<usize>, pattern: &str) {
        let touches_line = span.start <= self.line.end && span.end >= self.line.start;
        if touches_line && WildMatch::new(pattern).matches(self.message) {
            self.found.push(span);
        }
    }

    /// Considers an expression if it is a variable or a call. For a literal or the like, the author can see the value.
    fn consider(&mut self, value: &Expression, pattern: &str) {
        match value {
            Expression::Var(_) | Expression::FunctionCall(_) => self.consider_span(span_of(value), pattern),
            Expression::Parentheses { expression, .. } | Expression::TypeAssertion { expression, .. } => {
                self.consider(expression, pattern);
            }
            _ => {}
        }
    }

    /// Considers each value that is indexed or called in a chain. In `a.b:c(d)` those are `a`, `a.b` and `a.b:c`, and
    /// the argument `d` is considered too.
    fn consider_chain<'t>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'t Suffix>) {
        let mut target = span_of(prefix);
        for suffix in suffixes {
            self.consider_suffix(target.clone(), suffix);
            target.end = span_of(suffix).end;
        }
    }

    /// Considers one link of a chain. `target` is all of the chain that comes before it.
    fn consider_suffix(&mut self, target: Range<usize>, suffix: &Suffix) {
        match suffix {
            Suffix::Index(Index::Dot { name, .. }) => {
                self.consider_span(target, &format!("attempt to index nil with '{}'", name.token()));
            }
            Suffix::Index(_) => self.consider_span(target, "attempt to index nil with *"),
            Suffix::Call(Call::MethodCall(call)) => {
                let name = call.name().token().to_string();
                let method = target.start..span_of(call.name()).end;
                self.consider_span(target, &format!("attempt to index nil with '{name}'"));
                self.consider_span(method, &format!("*missing method '{name}' of *"));
                self.consider_arguments(&name, call.args());
            }
            Suffix::Call(Call::AnonymousCall(arguments)) => {
                let name = last_name(&self.text[target.clone()]);
                self.consider_span(target, "attempt to call a nil value");
                self.consider_arguments(name, arguments);
            }
            _ => {}
        }
    }

    /// Considers each argument in a call of the function with this name.
    fn consider_arguments(&mut self, function: &str, arguments: &FunctionArgs) {
        let FunctionArgs::Parentheses { arguments, .. } = arguments else { return };
        // Luau's messages call `vec` by another name, so the pattern accepts any.
        let function = if function == "vec" { "*" } else { function };

        for (value, position) in arguments.iter().zip(1..) {
            // Luau's library words this in one way, and the API in another.
            self.consider(value, &format!("invalid argument #{position} to '{function}' (*, got nil)"));
            self.consider(value, &format!("*{function}: argument {position} should be *, but it is nil"));
        }
    }
}

impl Visitor for Search<'_> {
    fn visit_expression(&mut self, expression: &Expression) {
        match expression {
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let patterns = OperandPatterns::of(&binop.token().token().to_string());
                self.consider(lhs, &patterns.left);
                self.consider(rhs, &patterns.right);
            }
            Expression::UnaryOperator { unop: UnOp::Minus(_), expression } => {
                self.consider(expression, "*(unm) on nil");
            }
            Expression::UnaryOperator { unop: UnOp::Hash(_), expression } => {
                self.consider(expression, "attempt to get length of a nil value");
            }
            _ => {}
        }
    }

    fn visit_compound_assignment(&mut self, assignment: &ast::CompoundAssignment) {
        let operator = assignment.compound_operator().token().token().to_string();
        let patterns = OperandPatterns::of(operator.trim_end_matches('='));
        self.consider_span(span_of(assignment.lhs()), &patterns.left);
        self.consider(assignment.rhs(), &patterns.right);
    }

    fn visit_generic_for(&mut self, for_loop: &ast::GenericFor) {
        if let Some(iterated) = for_loop.expressions().iter().next() {
            self.consider(iterated, "attempt to iterate over a nil value");
        }
    }

    fn visit_var_expression(&mut self, variable: &ast::VarExpression) {
        self.consider_chain(variable.prefix(), variable.suffixes());
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.consider_chain(call.prefix(), call.suffixes());
    }
}

/// The patterns of the messages that a binary operator gives for a nil on its left, and for one on its right.
#[derive(Default)]
struct OperandPatterns {
    left: String,
    right: String,
}

impl OperandPatterns {
    /// An operator that accepts nil, such as `==`, gets empty patterns, which match no error about a nil.
    fn of(operator: &str) -> Self {
        match operator {
            "+" => Self::arithmetic("add"),
            "-" => Self::arithmetic("sub"),
            "*" => Self::arithmetic("mul"),
            "/" => Self::arithmetic("div"),
            "//" => Self::arithmetic("idiv"),
            "%" => Self::arithmetic("mod"),
            "^" => Self::arithmetic("pow"),
            ".." => Self { left: "*concatenate nil with *".into(), right: "*concatenate * with nil".into() },
            "<" | "<=" => Self::comparison(operator),
            // Luau runs `a > b` as `b < a`.
            ">" => Self::comparison("<").swapped(),
            ">=" => Self::comparison("<=").swapped(),
            _ => Self::default(),
        }
    }

    fn arithmetic(operation: &str) -> Self {
        Self {
            left: format!("*arithmetic ({operation}) on nil*"),
            right: format!("*arithmetic ({operation}) on * and nil"),
        }
    }

    fn comparison(operator: &str) -> Self {
        Self { left: format!("*compare nil {operator} *"), right: format!("*compare * {operator} nil") }
    }

    fn swapped(self) -> Self {
        Self { left: self.right, right: self.left }
    }
}
