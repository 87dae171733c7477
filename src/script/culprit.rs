//! Luau says that a value was nil, and not which. This finds it in the text of the line.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use full_moon::LuaVersion;
use full_moon::ast::{self, Call, Expression, FunctionArgs, Index, Prefix, Suffix, UnOp};
use full_moon::node::Node;
use full_moon::tokenizer::{Lexer, LexerResult, TokenType};
use full_moon::visitors::Visitor;
use wildmatch::WildMatch;

use super::api::{self, STANDARD_GLOBALS};
use super::foreign;
use super::syntax::with_tree;
use crate::base::{Diagnostic, Place, Source, closest};

/// A longer file is data, and reading it would hold the message up.
const LONGEST_FILE: usize = 128 << 10;
const MOST_NAMED: usize = 3;
const OPERATORS: [(&str, &str); 7] =
    [("+", "add"), ("-", "sub"), ("*", "mul"), ("/", "div"), ("//", "idiv"), ("%", "mod"), ("^", "pow")];

/// Gathers each value on one line that would give the message if it were nil.
struct Search<'a> {
    text: &'a str,
    line: Range<usize>,
    message: &'a str,
    suspects: Vec<Range<usize>>,
}

fn span_of(node: &impl Node) -> Range<usize> {
    let spans = node.tokens().map(|token| token.token().start_position().bytes()..token.token().end_position().bytes());
    spans.reduce(|all, span| all.start.min(span.start)..all.end.max(span.end)).unwrap_or_default()
}

/// `c` for `a.b.c`, and "" for what ends in a call or an index.
fn last_name(text: &str) -> &str {
    text.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap_or_default()
}

impl Search<'_> {
    fn suspect(&mut self, span: Range<usize>, pattern: &str) {
        let is_on_line = span.start <= self.line.end && span.end >= self.line.start;
        if is_on_line && WildMatch::new(pattern).matches(self.message) {
            self.suspects.push(span);
        }
    }

    fn operand(&mut self, value: &Expression, pattern: &str) {
        match value {
            Expression::Var(_) | Expression::FunctionCall(_) => self.suspect(span_of(value), pattern),
            Expression::Parentheses { expression, .. } | Expression::TypeAssertion { expression, .. } => {
                self.operand(expression, pattern)
            }
            _ => {}
        }
    }

    /// The messages for a nil on the left, and on the right.
    fn patterns(operator: &str) -> [String; 2] {
        match (operator, OPERATORS.iter().find(|(symbol, _)| *symbol == operator)) {
            (_, Some((_, name))) => ["nil*", "* and nil"].map(|kinds| format!("*arithmetic ({name}) on {kinds}")),
            ("..", _) => ["*concatenate nil with *", "*concatenate * with nil"].map(String::from),
            ("<" | "<=", _) => [format!("*compare nil {operator} *"), format!("*compare * {operator} nil")],
            // Luau turns these round.
            (">" | ">=", _) => {
                let [left, right] = Self::patterns(&operator.replace('>', "<"));
                [right, left]
            }
            _ => Default::default(),
        }
    }

    fn chain<'t>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'t Suffix>) {
        let mut so_far = span_of(prefix);
        for suffix in suffixes {
            let indexed = |key: &dyn std::fmt::Display| format!("attempt to index nil with '{key}'");
            match suffix {
                Suffix::Index(Index::Dot { name, .. }) => self.suspect(so_far.clone(), &indexed(name.token())),
                Suffix::Index(_) => self.suspect(so_far.clone(), "attempt to index nil with *"),
                Suffix::Call(Call::MethodCall(call)) => {
                    let name = call.name().token();
                    self.suspect(so_far.clone(), &indexed(name));
                    self.suspect(so_far.start..span_of(call.name()).end, &format!("*missing method '{name}' of *"));
                    self.arguments(&name.to_string(), call.args());
                }
                Suffix::Call(Call::AnonymousCall(arguments)) => {
                    self.suspect(so_far.clone(), "attempt to call a nil value");
                    self.arguments(last_name(&self.text[so_far.clone()]), arguments);
                }
                _ => {}
            }
            so_far.end = span_of(suffix).end;
        }
    }

    fn arguments(&mut self, function: &str, arguments: &FunctionArgs) {
        let FunctionArgs::Parentheses { arguments, .. } = arguments else { return };
        for (value, position) in arguments.iter().zip(1..) {
            let function = if function == "vec" { "*" } else { function };
            self.operand(value, &format!("invalid argument #{position} to '{function}' (*, got nil)"));
            self.operand(value, &format!("*{function}: argument {position} should be *, but it is nil"));
        }
    }
}

impl Visitor for Search<'_> {
    fn visit_expression(&mut self, expression: &Expression) {
        match expression {
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let [left, right] = Self::patterns(&binop.token().token().to_string());
                self.operand(lhs, &left);
                self.operand(rhs, &right);
            }
            Expression::UnaryOperator { unop: UnOp::Minus(_), expression } => self.operand(expression, "*(unm) on nil"),
            Expression::UnaryOperator { unop: UnOp::Hash(_), expression } => {
                self.operand(expression, "attempt to get length of a nil value")
            }
            _ => {}
        }
    }

    fn visit_compound_assignment(&mut self, assignment: &ast::CompoundAssignment) {
        let operator = assignment.compound_operator().token().token().to_string();
        let [left, right] = Self::patterns(operator.trim_end_matches('='));
        self.suspect(span_of(assignment.lhs()), &left);
        self.operand(assignment.rhs(), &right);
    }

    fn visit_generic_for(&mut self, each: &ast::GenericFor) {
        each.expressions().iter().take(1).for_each(|list| self.operand(list, "attempt to iterate over a nil value"));
    }

    fn visit_var_expression(&mut self, path: &ast::VarExpression) {
        self.chain(path.prefix(), path.suffixes());
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.chain(call.prefix(), call.suffixes());
    }
}

/// The names that a file assigns to or declares.
fn add_written_names(text: &str, names: &mut BTreeSet<String>) {
    let mut lexer = Lexer::new_lazy(text, LuaVersion::luau());
    let (mut is_declaring, mut last) = (false, None);
    while let Some(LexerResult::Ok(token)) = lexer.process_next() {
        if token.token_type().is_trivia() {
            continue;
        }
        let name = if let TokenType::Identifier { identifier } = token.token_type() { Some(identifier) } else { None };
        match token.to_string().as_str() {
            "function" | "local" | "for" => is_declaring = true,
            ")" | "in" => is_declaring = false,
            "=" => {
                names.extend(last.take());
                is_declaring = false;
            }
            _ => names.extend(name.filter(|_| is_declaring).map(ToString::to_string)),
        }
        last = name.map(ToString::to_string);
    }
}

/// Adds the value's name to an error about a nil, and the name that was probably meant. `files` are those in play.
pub fn name_the_nil<'a>(problem: &mut Diagnostic, files: impl Iterator<Item = &'a Arc<Source>>) {
    let is_about_nil = problem.message.contains(" nil") || problem.message.contains("missing method");
    let Some(source) = problem.place.source().filter(|source| is_about_nil && source.text.len() < LONGEST_FILE) else {
        return;
    };
    let (source, line, message) = (source.clone(), problem.place.span(), problem.message.as_str());
    let search = |tree: &ast::Ast| {
        let mut search = Search { text: &source.text, line, message, suspects: Vec::new() };
        search.visit_ast(tree);
        search.suspects
    };
    let mut suspects = with_tree(&source, search).unwrap_or_default();

    let written = written_names(files);
    let text_of = |span: &Range<usize>| &source.text[span.clone()];
    let meant = |span: &Range<usize>| {
        let name = Some(last_name(text_of(span))).filter(|name| name.len() > 2 && !written.contains(*name))?;
        closest(name, &written)
    };
    narrow(&mut suspects, |span| !is_provided(text_of(span)));
    narrow(&mut suspects, |span| !is_provided(text_of(span)) || !written.contains(last_name(text_of(span))));
    narrow(&mut suspects, |span| meant(span).is_some());

    let shown: BTreeSet<&str> = suspects.iter().map(text_of).collect();
    if shown.is_empty() || shown.len() > MOST_NAMED || shown.iter().any(|text| text.len() > 80 || text.contains('\n')) {
        return;
    }
    let names: Vec<String> = shown.iter().map(|text| format!("`{text}`")).collect();
    if !problem.message.contains("missing method") {
        problem.message += &format!(": {} is nil", names.join(" or "));
    }
    if shown.len() == 1 {
        let span = &suspects[0];
        problem.place = Place::new(&source, span.clone());
        let near = || meant(span).map(|name| format!("did you mean `{name}`?"));
        problem.help = usual_cause(text_of(span)).map(String::from).or_else(near).or(problem.help.take());
    }
}

/// Every name that the API has, or that one of the files assigns to or declares.
fn written_names<'a>(files: impl Iterator<Item = &'a Arc<Source>>) -> BTreeSet<String> {
    let provided = api::entries().flat_map(|entry| entry.name.split('.')).chain(STANDARD_GLOBALS.iter().copied());
    let mut names = provided.chain(["self", "entity"]).map(String::from).collect();
    files.filter(|file| file.text.len() < LONGEST_FILE).for_each(|file| add_written_names(&file.text, &mut names));
    names
}

/// Whether it is a global of the runtime's, or a member of one, such as `math.floor`.
fn is_provided(value: &str) -> bool {
    let globals = api::entries().filter_map(|entry| entry.name.split('.').next());
    let mut globals =
        globals.chain(STANDARD_GLOBALS.iter().copied()).filter(|name| name.starts_with(char::is_lowercase));
    !value.contains(['(', '[']) && globals.any(|name| value.split('.').next() == Some(name))
}

/// Keeps the likelier suspects, if there are any.
fn narrow(suspects: &mut Vec<Range<usize>>, is_likelier: impl Fn(&Range<usize>) -> bool) {
    if suspects.iter().any(&is_likelier) {
        suspects.retain(is_likelier);
    }
}

fn usual_cause(value: &str) -> Option<&'static str> {
    match value {
        "self" => Some("declare and call a method with a colon, as in `function Script:fire()` and `self:fire()`"),
        "self.entity" => Some("only an entity's script has `self.entity`; a scene's script uses `scene.find`"),
        _ if WildMatch::new("scene.find(*)").matches(value) => Some("no living entity has this name"),
        _ => foreign::help(value),
    }
}
