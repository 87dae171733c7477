//! Reads a script's outline from its syntax tree.

use std::collections::BTreeSet;
use std::ops::Range;

use full_moon::ast::{self, Expression, Field, LastStmt, Stmt};
use full_moon::visitors::Visitor;

use super::outline::{Definition, Function, Outline};
use super::tokens::{Code, Tokens, Use, module_name, text_of};
use crate::base::Source;
use crate::script::{Definition as Kind, syntax};

#[derive(Default)]
struct Scan<'a> {
    tokens: Option<&'a Tokens>,
    bodies: Vec<Range<usize>>,
    types: Vec<Range<usize>>,
    depth: usize,
    reassigned: BTreeSet<String>,
    altered: BTreeSet<String>,
    state: BTreeSet<String>,
}

impl Scan<'_> {
    fn assigns(&mut self, target: &impl full_moon::node::Node) {
        let name = self.tokens.and_then(|tokens| tokens.path(tokens.span(target)));
        self.altered.extend(name.as_ref().and_then(|name| Some(name.split_once('.')?.0.to_owned())));
        self.state.extend(
            name.as_ref().filter(|_| self.depth > 0).and_then(|name| Some(name.rsplit_once('.')?.1.to_owned())),
        );
        self.reassigned.extend(name.filter(|name| self.depth > 0 && !name.contains('.')));
    }
}

impl Visitor for Scan<'_> {
    fn visit_function_body(&mut self, body: &ast::FunctionBody) {
        self.depth += 1;
        self.bodies.extend(self.tokens.map(|tokens| tokens.span(body)));
    }

    fn visit_function_body_end(&mut self, _: &ast::FunctionBody) {
        self.depth -= 1;
    }

    fn visit_type_info(&mut self, info: &ast::luau::TypeInfo) {
        self.types.extend(self.tokens.map(|tokens| tokens.span(info)));
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Assignment(assignment) => assignment.variables().iter().for_each(|target| self.assigns(target)),
            Stmt::CompoundAssignment(assignment) => self.assigns(assignment.lhs()),
            Stmt::FunctionDeclaration(function) => self.assigns(function.name()),
            _ => {}
        }
    }
}

struct Builder {
    tokens: Tokens,
    outline: Outline,
    /// The tokens of each definition that is no table, in order.
    spans: Vec<(Range<usize>, String, Kind)>,
}

impl Outline {
    /// None if the file cannot be parsed.
    pub fn of(source: &Source) -> Option<Self> {
        syntax::with_tree(source, |tree| {
            let mut tokens = Tokens::of(tree.nodes());
            let mut scan = Scan { tokens: Some(&tokens), ..Scan::default() };
            scan.visit_ast(tree);
            let Scan { bodies, types, reassigned, altered, state, .. } = scan;
            tokens.note_types(types);
            tokens.note_functions(bodies);
            let mut builder =
                Builder { tokens, outline: Self { reassigned, altered, state, ..Self::default() }, spans: Vec::new() };
            tree.nodes().stmts().for_each(|statement| builder.statement(statement));
            if let Some(LastStmt::Return(result)) = tree.nodes().last_stmt() {
                result.returns().iter().take(1).for_each(|value| builder.value("return".into(), value));
            }
            builder.finish()
        })
    }

    fn private_tables(&self) -> BTreeSet<String> {
        let is_table = |local: &&String| self.definitions.get(*local).is_some_and(|it| it.kind == Kind::Table);
        let mut tables: BTreeSet<String> = self.locals.iter().filter(is_table).cloned().collect();
        for (path, _) in self.definitions.iter().filter(|(_, definition)| definition.kind != Kind::Value) {
            path.split_once('.').inspect(|(table, _)| _ = tables.remove(*table));
        }
        let defined = self.definitions.values().map(|definition| &definition.code);
        let all = defined.chain(&self.effects).chain(self.functions.iter().map(|function| &function.code));
        for used in all.flat_map(|code| &code.uses) {
            if let Use::Name { name, whole: true } = used {
                tables.remove(name);
            }
        }
        tables
    }
}

impl Builder {
    fn statement(&mut self, statement: &Stmt) {
        let span = self.tokens.span(statement);
        match statement {
            Stmt::LocalAssignment(locals) => {
                self.declare(locals.names().iter().map(text_of).collect(), locals.expressions())
            }
            Stmt::ConstAssignment(locals) => {
                self.declare(locals.names().iter().map(text_of).collect(), locals.expressions())
            }
            Stmt::LocalFunction(function) => self.local_function(text_of(function.name()), span),
            Stmt::ConstFunction(function) => self.local_function(text_of(function.name()), span),
            Stmt::FunctionDeclaration(function) => {
                let path = self.tokens.path(self.tokens.span(function.name())).unwrap_or_default();
                // The name is left out, or every method would seem to use itself.
                let mut code = self.tokens.code(self.tokens.span(function.body()), true);
                code.hash ^= u64::from(function.name().method_colon().is_some());
                self.define(path, Kind::Function, code, span);
            }
            Stmt::Assignment(assignment) => {
                match assignment.variables().iter().map(|target| self.tokens.path(self.tokens.span(target))).collect() {
                    Some(paths) => self.assign(paths, assignment.expressions()),
                    None => self.outline.effects.push(self.tokens.code(span, true)),
                }
            }
            Stmt::TypeDeclaration(_)
            | Stmt::ExportedTypeDeclaration(_)
            | Stmt::TypeFunction(_)
            | Stmt::ExportedTypeFunction(_) => {}
            _ => self.outline.effects.push(self.tokens.code(span, true)),
        }
    }

    fn local_function(&mut self, name: String, span: Range<usize>) {
        self.outline.locals.insert(name.clone());
        self.define(name, Kind::Function, self.tokens.code(span.start + 3..span.end, true), span);
    }

    fn declare(&mut self, names: Vec<String>, values: &ast::punctuated::Punctuated<Expression>) {
        self.assign(names.clone(), values);
        self.outline.locals.extend(names);
    }

    fn assign(&mut self, paths: Vec<String>, values: &ast::punctuated::Punctuated<Expression>) {
        let values: Vec<&Expression> = values.iter().collect();
        for (position, path) in paths.into_iter().enumerate() {
            match (values.get(position), values.last()) {
                (Some(value), _) => self.value(path, value),
                // It is one of the results of a call, or nil.
                (None, last) => {
                    let span = last.map_or(0..0, |last| self.tokens.span(*last));
                    let code = self.tokens.code(span, false);
                    self.define(path, Kind::Value, Code { hash: code.hash ^ position as u64, ..code }, 0..0);
                }
            }
        }
    }

    fn value(&mut self, path: String, value: &Expression) {
        let span = self.tokens.span(value);
        let is_named = |field: &Field| matches!(field, Field::NameKey { .. });
        if matches!(value, Expression::TableConstructor(table) if table.fields().iter().any(|field| !matches!(field, Field::NoKey(_))))
        {
            self.outline.keyed.insert(path.clone());
        }
        match value {
            Expression::Parentheses { expression, .. } | Expression::TypeAssertion { expression, .. } => {
                self.value(path, expression)
            }
            Expression::Function(_) => self.define(path, Kind::Function, self.tokens.code(span.clone(), true), span),
            Expression::TableConstructor(table) if table.fields().iter().all(is_named) => {
                for field in table.fields() {
                    if let Field::NameKey { key, value, .. } = field {
                        self.value(format!("{path}.{}", text_of(key)), value);
                    }
                }
                self.define(path, Kind::Table, Code::default(), 0..0);
            }
            Expression::TableConstructor(_) => {
                self.define(path, Kind::List, self.tokens.code(span.clone(), false), span)
            }
            Expression::FunctionCall(call) if let Some((inner, rest)) = self.wrapped(call) => {
                self.outline
                    .effects
                    .extend(rest.map(|rest| Code { uses: BTreeSet::new(), ..self.tokens.code(rest, false) }));
                self.value(path, inner);
            }
            _ => {
                if let Some(local) =
                    self.tokens.path(span.clone()).filter(|name| self.outline.locals.contains(name) && *name != path)
                {
                    // A variable that only starts from another's value is not that other.
                    if !self.outline.is_state(&path)
                        || self.outline.definitions.get(&local).is_some_and(|it| it.kind != Kind::Value)
                    {
                        self.outline.aliases.insert(path.clone(), local);
                    }
                }
                self.outline.modules.extend(self.tokens.required(span.clone()).map(|module| (path.clone(), module)));
                self.define(path, Kind::Value, self.tokens.code(span.clone(), false), span);
            }
        }
    }

    /// The table in `setmetatable(table, ...)` or `table.freeze(table)`, and the tokens of the metatable.
    fn wrapped<'a>(&self, call: &'a ast::FunctionCall) -> Option<(&'a Expression, Option<Range<usize>>)> {
        let last = call.suffixes().last()?;
        let ast::Suffix::Call(ast::Call::AnonymousCall(arguments)) = last else { return None };
        let ast::FunctionArgs::Parentheses { arguments, .. } = &**arguments else { return None };
        let callee = self.tokens.path(self.tokens.span(call).start..self.tokens.span(last).start)?;
        let mut arguments = arguments.iter().filter(|_| ["setmetatable", "table.freeze"].contains(&&*callee));
        Some((arguments.next()?, arguments.next().map(|metatable| self.tokens.span(metatable))))
    }

    fn define(&mut self, path: String, kind: Kind, code: Code, span: Range<usize>) {
        if !span.is_empty() {
            self.spans.push((span, path.clone(), kind));
        }
        let definition = self.outline.definitions.entry(path).or_insert(Definition { kind, code: Code::default() });
        (definition.kind, definition.code.line) = (kind, code.line);
        definition.code.absorb(code);
    }

    fn finish(mut self) -> Outline {
        self.spans.sort_by_key(|(span, ..)| span.start);
        self.outline.terms = self.tokens.terms().map(|span| self.tokens.code(span, false)).collect();
        let mut outer_end = 0;
        for (span, _) in &self.tokens.functions {
            let around = self.spans[..self.spans.partition_point(|(own, ..)| own.start <= span.start)]
                .last()
                .filter(|(own, ..)| own.end >= span.end);
            let is_top_level = span.start >= outer_end;
            outer_end = outer_end.max(span.end);
            let home =
                around.filter(|(.., kind)| is_top_level && *kind == Kind::Function).map(|(_, path, _)| path.clone());
            let within = around.map(|(_, path, _)| path.clone()).unwrap_or_default();
            self.outline.functions.push(Function {
                code: self.tokens.code(span.clone(), true),
                home,
                within,
                is_top_level,
            });
        }
        let module_use = |used: &Use| {
            if let Use::Name { name, whole } = used {
                Some(Use::Module { name: module_name(self.outline.modules.get(name)?), whole: *whole })
            } else {
                None
            }
        };
        let defined = self.outline.definitions.values_mut().map(|definition| &mut definition.code);
        let functions = self.outline.functions.iter_mut().map(|function| &mut function.code);
        for code in defined.chain(functions).chain(&mut self.outline.effects).chain(&mut self.outline.terms) {
            let through_modules: Vec<Use> = code.uses.iter().filter_map(module_use).collect();
            code.uses.extend(through_modules);
        }
        self.outline.private = self.outline.private_tables();
        self.outline
    }
}
