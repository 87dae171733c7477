//! Where a value comes from, as far as a function's instructions tell, and what it is at a scene's start.

use std::rc::Rc;

use super::closures::File;
use super::renames::Word;
use crate::script::graph::{Graph, Id, Value};
use crate::script::listing::Operator;

#[derive(Clone, PartialEq)]
pub enum Source {
    Constant(Value),
    /// A root, and the fields that lead from it to the value.
    Path(Root, Vec<Value>),
    Operation(Operator, Rc<[Source; 2]>),
    /// The table that the recipe with this index fills.
    Table(usize),
    /// A closure of the function with this number.
    Closure(usize),
    Parameter(usize),
    /// Any other expression. `digest` changes if that does, and `fallback` is the constant after a last `or`.
    Computed {
        digest: u64,
        /// The paths that it reads.
        inputs: Vec<Source>,
        fallback: Option<Value>,
    },
}

/// The first two are the same in every call. The others are *open*, and have a value only if a `Binding` gives one.
#[derive(Clone, PartialEq)]
pub enum Root {
    Upvalue(Word),
    Globals,
    /// The first is `self` in a method.
    Parameter(usize),
    /// An entry of a table, under a key that is no constant.
    Item(Rc<[Source; 2]>),
    /// What the expression with this digest gives.
    Result(u64),
}

/// What an open root is in base and in theirs.
#[derive(Clone)]
pub struct Binding {
    pub root: Root,
    pub values: [Value; 2],
}

/// One of the two starts, as a function sees it.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub graph: &'a Graph,
    pub file: Option<&'a File>,
    pub bindings: &'a [Binding],
    /// 0 for base, and 1 for theirs.
    pub side: usize,
}

/// The most parts that an expression is kept in. A larger one is `Computed`.
pub const MOST_PARTS: usize = 16;

impl Binding {
    /// Binds a method's `self`, which is these objects of base and of theirs.
    pub fn of_receiver(objects: [Id; 2]) -> Self {
        Self { root: Root::Parameter(0), values: objects.map(Value::Object) }
    }
}

impl Root {
    pub fn is_open(&self) -> bool {
        !matches!(self, Self::Upvalue(_) | Self::Globals)
    }
}

impl Source {
    pub fn part_count(&self) -> usize {
        match self {
            Self::Operation(_, parts) | Self::Path(Root::Item(parts), _) => {
                1 + parts.iter().map(Self::part_count).sum::<usize>()
            }
            Self::Computed { inputs, .. } => 1 + inputs.iter().map(Self::part_count).sum::<usize>(),
            _ => 1,
        }
    }

    /// Returns the paths that it reads.
    pub fn paths(&self) -> Vec<&Self> {
        match self {
            Self::Path(..) => vec![self],
            Self::Operation(_, operands) => operands.iter().flat_map(Self::paths).collect(),
            Self::Computed { inputs, .. } => inputs.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn reads(&self, root: &Root) -> bool {
        self.paths().into_iter().any(|path| matches!(path, Self::Path(own, _) if own == root))
    }

    /// Returns the constant after a last `or`.
    pub fn fallback(&self) -> Option<&Value> {
        match self {
            Self::Computed { fallback, .. } => fallback.as_ref(),
            Self::Operation(Operator::Or, operands) => {
                if let Self::Constant(fallback) = &operands[1] {
                    Some(fallback)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Whether two are the same expression, though parameters have changed their places.
    pub fn is_like(&self, other: &Self) -> bool {
        let are_alike = |one: &[Self; 2], other: &[Self; 2]| one[0].is_like(&other[0]) && one[1].is_like(&other[1]);
        match (self, other) {
            (Self::Parameter(_), Self::Parameter(_)) => true,
            (Self::Computed { digest: one, .. }, Self::Computed { digest: other, .. }) => one == other,
            (Self::Operation(operator, one), Self::Operation(same, other)) => operator == same && are_alike(one, other),
            (Self::Path(Root::Parameter(_), one), Self::Path(Root::Parameter(_), other)) => one == other,
            (Self::Path(Root::Item(one), fields), Self::Path(Root::Item(other), same)) => {
                fields == same && are_alike(one, other)
            }
            _ => self == other,
        }
    }
}

impl Scope<'_> {
    /// Returns a value, unless only running the code would tell it.
    pub fn evaluate(&self, source: &Source) -> Option<Value> {
        match source {
            Source::Constant(value) => Some(value.clone()),
            Source::Path(root, fields) => {
                let field_of = |holder: Value, key| Some(self.graph.get(holder.id()?, key).clone());
                fields.iter().try_fold(self.value_of(root)?, field_of)
            }
            Source::Operation(operator, operands) => {
                apply(*operator, self.evaluate(&operands[0])?, self.evaluate(&operands[1])?)
            }
            _ => None,
        }
    }

    fn value_of(&self, root: &Root) -> Option<Value> {
        match root {
            Root::Upvalue(name) => Some(self.graph.content(self.file?.variables.get(name)?).clone()),
            Root::Globals => Some(self.file?.globals.clone()),
            open => {
                self.bindings.iter().find(|binding| binding.root == *open).map(|bound| bound.values[self.side].clone())
            }
        }
    }
}

fn apply(operator: Operator, left: Value, right: Value) -> Option<Value> {
    let operation: fn(f64, f64) -> f64 = match operator {
        Operator::Or => return Some(if matches!(left, Value::Nil | Value::Bool(false)) { right } else { left }),
        Operator::Add => |left, right| left + right,
        Operator::Subtract => |left, right| left - right,
        Operator::Multiply => |left, right| left * right,
        Operator::Divide => |left, right| left / right,
    };
    // The bits of a NaN differ between processors.
    Some(operation(left.as_number()?, right.as_number()?)).filter(|result| !result.is_nan()).map(Value::number)
}
