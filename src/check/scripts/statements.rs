//! Walks statements, keeping Lua's scopes.

use full_moon::ast::luau::IfConditionBinding;
use full_moon::ast::punctuated::Punctuated;
use full_moon::ast::{
    Block, Expression, FunctionBody, FunctionDeclaration, Index, LastStmt, Parameter, Stmt, Suffix, Var,
};
use full_moon::tokenizer::TokenReference;

use super::expressions::{Use, bare};
use super::known::{self, Known};
use super::walk::{Walk, Word};
use crate::data::Value;
use crate::script::api::CALLBACKS;

impl Walk<'_> {
    pub fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let count = self.locals.len();
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.locals.truncate(count);
    }

    fn block(&mut self, block: &Block) {
        self.scope(|walk| walk.statements(block));
    }

    pub fn statements(&mut self, block: &Block) {
        block.stmts().for_each(|statement| self.statement(statement));
        let Some(LastStmt::Return(last)) = block.last_stmt() else { return };
        for value in last.returns() {
            match bare(value) {
                Expression::TableConstructor(table) if self.depth == 0 => _ = self.table(table, true),
                Expression::Var(Var::Name(name)) if self.depth == 0 => {
                    self.facts.returned = self.local(&self.word(name).name).map(|local| local.id);
                    self.value(value);
                }
                _ => _ = self.value(value),
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::LocalAssignment(local) => self.bind(local.names(), local.expressions()),
            Stmt::ConstAssignment(local) => self.bind(local.names(), local.expressions()),
            Stmt::LocalFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::ConstFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::FunctionDeclaration(declaration) => self.declared_function(declaration),
            Stmt::FunctionCall(call) => {
                let result = self.chain(call.prefix(), call.suffixes(), Use::Plain);
                self.check_unused(&result, self.root(call.prefix()));
            }
            Stmt::Assignment(assignment) => {
                let mut values = assignment.expressions().iter();
                assignment.variables().iter().for_each(|target| self.assign(target, values.next()));
                values.for_each(|value| _ = self.value(value));
            }
            Stmt::CompoundAssignment(assignment) => {
                self.value(assignment.rhs());
                // It reads its target first, so it cannot be what defines a global.
                self.variable(assignment.lhs(), Use::Plain);
                if !matches!(assignment.lhs(), Var::Name(name) if self.local(&self.word(name).name).is_none()) {
                    self.assign(assignment.lhs(), None);
                }
            }
            Stmt::Do(inner) => self.block(inner.block()),
            Stmt::If(choice) => {
                self.branch(choice.binding(), choice.condition(), |walk| walk.statements(choice.block()));
                for other in choice.else_if().into_iter().flatten() {
                    self.branch(other.binding(), other.condition(), |walk| walk.statements(other.block()));
                }
                choice.else_block().into_iter().for_each(|block| self.block(block));
            }
            Stmt::While(repeat) => self.branch(None, repeat.condition(), |walk| walk.statements(repeat.block())),
            Stmt::Repeat(repeat) => self.scope(|walk| {
                walk.statements(repeat.block());
                walk.value(repeat.until());
            }),
            Stmt::NumericFor(count) => self.scope(|walk| {
                [count.start(), count.end()].into_iter().chain(count.step()).for_each(|bound| _ = walk.value(bound));
                walk.declare(walk.word(count.index_variable()), Known::Nothing);
                walk.statements(count.block());
            }),
            Stmt::GenericFor(each) => self.scope(|walk| {
                let values: Vec<Known> = each.expressions().iter().map(|value| walk.value(value)).collect();
                for (position, name) in each.names().iter().enumerate() {
                    let item = values.first().filter(|_| position == 1).map(Known::item);
                    walk.declare(walk.word(name), item.unwrap_or_default());
                }
                walk.statements(each.block());
            }),
            _ => {}
        }
    }

    pub fn branch(
        &mut self,
        binding: Option<&IfConditionBinding>,
        condition: &Expression,
        body: impl FnOnce(&mut Self),
    ) {
        let known = self.expression(condition, Use::Probe);
        self.scope(|walk| {
            if let Some(binding) = binding {
                walk.declare(walk.word(binding.name()), known);
            }
            body(walk);
        });
    }

    fn bind(&mut self, names: &Punctuated<TokenReference>, values: &Punctuated<Expression>) {
        let words: Vec<Word> = names.iter().map(|name| self.word(name)).collect();
        let mut known = Vec::new();
        for (position, value) in values.iter().enumerate() {
            let is_script =
                words.get(position).is_some_and(|word| Some(word.place.span().start) == self.earlier.returned);
            known.push(match bare(value) {
                Expression::TableConstructor(table) if is_script => self.table(table, true),
                _ => self.value(value),
            });
        }
        let mut known = known.into_iter();
        words.into_iter().for_each(|word| self.declare(word, known.next().unwrap_or_default()));
    }

    fn local_function(&mut self, name: &TokenReference, body: &FunctionBody) {
        self.declare(self.word(name), Known::Nothing);
        self.function(body, Vec::new());
    }

    /// `given` is what is known of its arguments.
    pub fn function(&mut self, body: &FunctionBody, given: Vec<Known>) {
        self.function_for(None, body, given);
    }

    fn function_for(&mut self, callback: Option<&'static str>, body: &FunctionBody, given: Vec<Known>) {
        let outer = std::mem::replace(&mut self.callback, callback);
        self.scope(|walk| {
            let mut given = given.into_iter();
            for parameter in body.parameters() {
                if let Parameter::Name(name) = parameter {
                    walk.declare(walk.word(name), given.next().unwrap_or_default());
                }
            }
            walk.statements(body.block());
        });
        self.callback = outer;
    }

    fn declared_function(&mut self, declaration: &FunctionDeclaration) {
        let (name, body) = (declaration.name(), declaration.body());
        let words: Vec<Word> = name.names().iter().chain(name.method_name()).map(|name| self.word(name)).collect();
        let is_method = name.method_name().is_some();
        match &words[..] {
            [table, key] if self.is_script_table(&table.name) => return self.script_function(key, body, is_method),
            [first, path @ .., key] => {
                let table = self.name(first, Use::Plain);
                let table = path.iter().fold(table, |table, step| self.member(&table, step, Use::Plain));
                self.set_member(&table, key, &Known::Nothing);
            }
            [name] => {
                self.check_global_function(name);
                self.set_name(name);
            }
            [] => {}
        }
        self.method(None, body, is_method.then_some(Known::Nothing), Vec::new());
    }

    /// `own` is the `self` that a colon declares.
    fn method(&mut self, callback: Option<&'static str>, body: &FunctionBody, own: Option<Known>, given: Vec<Known>) {
        self.scope(|walk| {
            if let Some(own) = own {
                let (open, _) = body.parameters_parentheses().tokens();
                walk.declare(Word { name: "self".into(), place: walk.place(open, open) }, own);
            }
            walk.function_for(callback, body, given);
        });
    }

    /// A function of the table that the file returns.
    pub fn script_function(&mut self, key: &Word, body: &FunctionBody, is_method: bool) {
        self.check_repeated(key);
        self.defined.push((key.clone(), true));
        if self.role != super::Role::Script {
            return self.method(None, body, is_method.then_some(Known::Nothing), Vec::new());
        }
        let callback = CALLBACKS.iter().find(|callback| callback.name == key.name);
        let mut given: Vec<_> =
            callback.iter().flat_map(|entry| known::parameters(entry.signature)).map(Known::of_type).collect();
        if !is_method {
            callback.into_iter().for_each(|callback| self.check_missing_self(callback, key, body));
            let first = body.parameters().iter().next();
            let takes_self = matches!(first, Some(Parameter::Name(name)) if self.word(name).name == "self");
            given = if takes_self { [vec![Known::Own], given].concat() } else { Vec::new() };
        }
        // One that the game calls itself may be called from anywhere.
        let only_called_back = callback.map(|entry| entry.name).filter(|name| !self.game.called.contains(*name));
        self.method(only_called_back, body, is_method.then_some(Known::Own), given);
    }

    fn assign(&mut self, target: &Var, value: Option<&Expression>) {
        let Var::Expression(path) = target else {
            value.into_iter().for_each(|value| _ = self.value(value));
            if let Var::Name(name) = target {
                self.set_name(&self.word(name));
            }
            return;
        };
        let suffixes: Vec<&Suffix> = path.suffixes().collect();
        let Some((Suffix::Index(last), leading)) = suffixes.split_last() else { return };
        let root = self.root(path.prefix());
        self.facts.altered.extend(root.as_ref().and_then(|root| self.local(&root.name)).map(|local| local.id));
        let root = root.filter(|_| leading.is_empty()).map(|root| root.name).unwrap_or_default();
        let table = self.chain(path.prefix(), leading.iter().copied(), Use::Plain);
        let key = match last {
            Index::Dot { name, .. } => Some(self.word(name)),
            Index::Brackets { expression, .. } => self.key(expression),
            _ => None,
        };
        if let Some(key) = key.as_ref().filter(|_| self.is_script_table(&root)) {
            match value.map(bare) {
                Some(Expression::Function(function)) => return self.script_function(key, function.body(), false),
                _ => self.defined.push((key.clone(), false)),
            }
        }
        let known = value.map(|value| self.value(value)).unwrap_or_default();
        let Some(key) = key else { return self.facts.has_open_globals |= table.is_global("_G") };
        if root == "self" {
            self.set_own_field(&key, &known);
        }
        self.set_member(&table, &key, &known);
    }

    fn set_own_field(&mut self, key: &Word, value: &Known) {
        if value.node().is_some_and(|node| matches!(node.value, Value::Nil | Value::Bool(false))) {
            return;
        }
        let given = if let Known::Typed(luau) = value { Some(*luau) } else { None };
        let held = self.facts.own_fields.entry(key.name.clone()).or_insert(given);
        *held = given.filter(|_| *held == given);
    }

    /// A key in square brackets, if it is literal text.
    pub fn key(&mut self, expression: &Expression) -> Option<Word> {
        let known = self.value(expression);
        let node = known.node()?;
        Some(Word { name: node.text().ok()?.clone(), place: node.place.clone() })
    }
}
