//! Bounds the work that a shader does for one pixel or vertex, so that it cannot hang the GPU.
//!
//! Straight-line code is counted, and refused if there is too much. How long a loop runs cannot be known in advance. So
//! each loop gets a guard, and all the guards count down one shared budget of iterations.

use naga::{Block, Function, Handle, Module, Statement, Type};

use super::text::Word;
use super::validation::CombinedSource;
use crate::base::{Result, limits};

/// The most operations that all of a shader's loops may add up to.
const MAX_LOOP_OPERATIONS: usize = 200_000;

/// The most bytes in any one type, and in one function's local variables together with the shader's global ones.
const MAX_VARIABLE_BYTES: usize = 16 << 10;

/// Initializing this many bytes of local variables counts as one operation.
const BYTES_PER_OPERATION: usize = 4;

/// The code that starts the body of every loop. `rt_turns` is the number of iterations left. It is declared in the
/// generated code that `Declarations::glue` returns.
const LOOP_GUARD: &str = " if rt_turns <= 0 { break; } rt_turns -= 1; ";

/// Returns `code` with a guard at the start of each loop's body. `words` are the words of `code`.
pub(super) fn guard_loops(code: &str, words: &[Word]) -> String {
    let mut guarded = String::new();
    let mut copied_up_to = 0;

    let loop_keywords = words.iter().filter(|word| matches!(word.text, "loop" | "for" | "while"));
    for keyword in loop_keywords {
        // A loop's header cannot hold a brace, so the next one opens its body. Code that has none does not parse, and
        // where its guard goes does not matter.
        if let Some(brace) = code[keyword.offset..].find('{') {
            let body_start = keyword.offset + brace + 1;
            guarded.push_str(&code[copied_up_to..body_start]);
            copied_up_to = body_start;
        }
        guarded.push_str(LOOP_GUARD);
    }

    guarded.push_str(&code[copied_up_to..]);
    guarded
}

/// Checks each of the game's functions against the limits on operations and on the size of variables. Returns the
/// shader's budget of loop iterations: `MAX_LOOP_OPERATIONS` divided by the cost of its costliest iteration.
pub(super) fn check_and_budget_loops(module: &Module, combined: &CombinedSource) -> Result<usize> {
    let global_bytes = unbound_global_bytes(module);
    let has_oversized_type = module.types.iter().any(|(ty, _)| size_of_type(module, ty) > MAX_VARIABLE_BYTES);

    // naga puts each function after those that it calls, so the cost of a call is known by the time it is met.
    let mut function_costs = Vec::new();
    // This starts at 1 because it becomes a divisor.
    let mut costliest_iteration = 1;
    for (handle, function) in module.functions.iter() {
        let local_bytes = local_bytes(module, function);
        let mut counter = OperationCounter { function_costs: &function_costs, costliest_iteration: 0 };
        let cost = counter.count_block(&function.body).saturating_add(local_bytes / BYTES_PER_OPERATION);
        let iteration_cost = counter.costliest_iteration;
        function_costs.push(cost);

        // The runtime's own functions are counted, since the game's may call them, but they have no limits.
        let span = module.functions.get_span(handle);
        let belongs_to_game = combined.place_in_game(span).is_some();
        if !belongs_to_game {
            continue;
        }

        if cost > limits::SHADER_OPERATIONS {
            let message = format!("this function is past the limit of {} operations", limits::SHADER_OPERATIONS);
            return Err(combined.error(span, message).help("each call counts in full, so make fewer"));
        }
        if local_bytes + global_bytes > MAX_VARIABLE_BYTES || has_oversized_type {
            let message = format!("this shader's variables are past the limit of {} KiB", MAX_VARIABLE_BYTES >> 10);
            return Err(combined.error(span, message).help("use smaller arrays"));
        }
        costliest_iteration = costliest_iteration.max(iteration_cost);
    }

    let affordable_iterations = MAX_LOOP_OPERATIONS / costliest_iteration;
    Ok(affordable_iterations.min(limits::SHADER_TURNS))
}

/// Returns the size of the global variables that are the shader's own, rather than bound to a buffer or a texture.
fn unbound_global_bytes(module: &Module) -> usize {
    let unbound = module.global_variables.iter().filter(|(_, global)| global.binding.is_none());
    unbound.map(|(_, global)| size_of_type(module, global.ty)).sum()
}

fn local_bytes(module: &Module, function: &Function) -> usize {
    function.local_variables.iter().map(|(_, local)| size_of_type(module, local.ty)).sum()
}

/// Returns the size of a type, in bytes.
pub(super) fn size_of_type(module: &Module, ty: Handle<Type>) -> usize {
    module.types[ty].inner.size(module.to_ctx()) as usize
}

/// Counts the operations in one function: one for each statement and each expression.
///
/// Every branch counts, and a loop counts as one iteration. A call counts in full, because drivers inline it.
struct OperationCounter<'a> {
    /// The operations in each earlier function of the module, by its index.
    function_costs: &'a [usize],
    /// The most operations in one iteration of any loop met so far.
    costliest_iteration: usize,
}

impl OperationCounter<'_> {
    fn count_block(&mut self, block: &Block) -> usize {
        let mut total = 0usize;
        for statement in block.iter() {
            let cost = self.count_inside(statement).saturating_add(1);
            total = total.saturating_add(cost);
        }
        total
    }

    /// Counts what a statement holds, without the statement itself.
    fn count_inside(&mut self, statement: &Statement) -> usize {
        match statement {
            Statement::Emit(expressions) => expressions.clone().count(),
            Statement::Block(block) => self.count_block(block),
            Statement::If { accept, reject, .. } => self.count_block(accept).saturating_add(self.count_block(reject)),
            Statement::Switch { cases, .. } => {
                let case_costs = cases.iter().map(|case| self.count_block(&case.body));
                case_costs.fold(0, usize::saturating_add)
            }
            Statement::Call { function, .. } => self.function_costs.get(function.index()).copied().unwrap_or(0),
            Statement::Loop { body, continuing, .. } => {
                let iteration = self.count_block(body).saturating_add(self.count_block(continuing));
                self.costliest_iteration = self.costliest_iteration.max(iteration);
                iteration
            }
            _ => 0,
        }
    }
}
