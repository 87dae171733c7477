//! Visits blocks and statements, and keeps track of Lua's scopes on the way.

use full_moon::ast::luau::IfConditionBinding;
use full_moon::ast::punctuated::Punctuated;
use full_moon::ast::{Block, Expression, FunctionCall, GenericFor, If, LastStmt, NumericFor, Repeat, Stmt, Var};
use full_moon::tokenizer::TokenReference;

use super::expressions::{Usage, without_wrappers};
use super::inferred::Inferred;
use super::tables::TableKind;
use super::walker::{Identifier, Walker};

impl Walker<'_> {
    /// Visits a block in a scope of its own.
    fn visit_block(&mut self, block: &Block) {
        self.in_scope(|walker| walker.visit_statements(block));
    }

    /// Visits a block in the current scope.
    pub fn visit_statements(&mut self, block: &Block) {
        for statement in block.stmts() {
            self.visit_statement(statement);
        }
        if let Some(LastStmt::Return(statement)) = block.last_stmt() {
            for value in statement.returns() {
                self.visit_returned_value(value);
            }
        }
    }

    /// Visits one value of a `return`. A `return` at the top level gives the *script's table*, in which the runtime
    /// looks for callbacks.
    fn visit_returned_value(&mut self, value: &Expression) {
        if self.is_at_top_level() {
            match without_wrappers(value) {
                Expression::TableConstructor(table) => {
                    self.visit_table(table, TableKind::Script);
                    return;
                }
                Expression::Var(Var::Name(token)) => {
                    let name = self.identifier(token).name;
                    self.facts.returned_local = self.local(&name).map(|local| local.id);
                }
                _ => {}
            }
        }
        self.visit_value(value);
    }

    fn visit_statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::LocalAssignment(local) => self.visit_declaration(local.names(), local.expressions()),
            Stmt::ConstAssignment(local) => self.visit_declaration(local.names(), local.expressions()),
            Stmt::LocalFunction(local) => self.visit_local_function(local.name(), local.body()),
            Stmt::ConstFunction(local) => self.visit_local_function(local.name(), local.body()),
            Stmt::FunctionDeclaration(declaration) => self.visit_function_declaration(declaration),
            Stmt::FunctionCall(call) => self.visit_call_statement(call),
            Stmt::Assignment(assignment) => self.visit_assignment(assignment),
            Stmt::CompoundAssignment(assignment) => self.visit_compound_assignment(assignment.lhs(), assignment.rhs()),
            Stmt::Do(statement) => self.visit_block(statement.block()),
            Stmt::If(statement) => self.visit_if(statement),
            Stmt::While(statement) => {
                self.visit_branch(None, statement.condition(), |walker| walker.visit_statements(statement.block()));
            }
            Stmt::Repeat(statement) => self.visit_repeat(statement),
            Stmt::NumericFor(statement) => self.visit_numeric_for(statement),
            Stmt::GenericFor(statement) => self.visit_generic_for(statement),
            // The others, such as declarations of types, run no code.
            _ => {}
        }
    }

    /// Visits `local a, b = x, y`.
    fn visit_declaration(&mut self, names: &Punctuated<TokenReference>, values: &Punctuated<Expression>) {
        let names: Vec<Identifier> = names.iter().map(|name| self.identifier(name)).collect();

        // The values are visited before the names are declared, because in `local x = x` the second `x` is the outer
        // one.
        let mut inferred_values = Vec::new();
        for (index, value) in values.iter().enumerate() {
            let is_returned =
                names.get(index).is_some_and(|name| Some(name.local_id()) == self.first_walk.returned_local);
            let inferred = match without_wrappers(value) {
                Expression::TableConstructor(table) if is_returned => self.visit_table(table, TableKind::Script),
                _ => self.visit_value(value),
            };
            inferred_values.push(inferred);
        }

        let mut inferred_values = inferred_values.into_iter();
        for name in names {
            self.declare(name, inferred_values.next().unwrap_or_default());
        }
    }

    fn visit_call_statement(&mut self, call: &FunctionCall) {
        let result = self.visit_chain(call.prefix(), call.suffixes(), Usage::Value);
        if let Some(first_name) = self.name_in_prefix(call.prefix()) {
            self.check_discarded_result(&result, &first_name);
        }
    }

    fn visit_if(&mut self, statement: &If) {
        self.visit_branch(statement.binding(), statement.condition(), |walker| {
            walker.visit_statements(statement.block());
        });
        for branch in statement.else_if().into_iter().flatten() {
            self.visit_branch(branch.binding(), branch.condition(), |walker| walker.visit_statements(branch.block()));
        }
        if let Some(block) = statement.else_block() {
            self.visit_block(block);
        }
    }

    /// Visits a condition, and then calls `visit_body` in a new scope. `binding` is the `x` of `if local x = ...`.
    pub fn visit_branch(
        &mut self,
        binding: Option<&IfConditionBinding>,
        condition: &Expression,
        visit_body: impl FnOnce(&mut Self),
    ) {
        let inferred = self.visit_expression(condition, Usage::Probe);
        self.in_scope(|walker| {
            if let Some(binding) = binding {
                walker.declare(walker.identifier(binding.name()), inferred);
            }
            visit_body(walker);
        });
    }

    fn visit_repeat(&mut self, statement: &Repeat) {
        // The condition after `until` can see the locals of the body.
        self.in_scope(|walker| {
            walker.visit_statements(statement.block());
            walker.visit_value(statement.until());
        });
    }

    /// Visits `for i = start, end, step do ... end`.
    fn visit_numeric_for(&mut self, statement: &NumericFor) {
        self.in_scope(|walker| {
            walker.visit_value(statement.start());
            walker.visit_value(statement.end());
            if let Some(step) = statement.step() {
                walker.visit_value(step);
            }
            walker.declare(walker.identifier(statement.index_variable()), Inferred::Unknown);
            walker.visit_statements(statement.block());
        });
    }

    /// Visits `for key, item in list do ... end`.
    fn visit_generic_for(&mut self, statement: &GenericFor) {
        self.in_scope(|walker| {
            let values: Vec<Inferred> = statement.expressions().iter().map(|value| walker.visit_value(value)).collect();
            for (index, name) in statement.names().iter().enumerate() {
                let inferred = match values.first() {
                    // The first variable is the key, and the second is the item.
                    Some(list) if index == 1 => list.item(),
                    _ => Inferred::Unknown,
                };
                walker.declare(walker.identifier(name), inferred);
            }
            walker.visit_statements(statement.block());
        });
    }
}
