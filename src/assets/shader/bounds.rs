//! Keeps a stranger's shader from hanging the compiler or the GPU.

use std::sync::Arc;

use naga::{Block, Module, Statement};

use super::GameText;
use crate::base::{Diagnostic, Place, Result, Source, limits};

/// Operations that a shader's loops may add up to, for one pixel or vertex.
const LOOP_OPERATIONS: usize = 200_000;
/// Operators in one statement, and `else` branches in one file. The compiler recurses on each.
const CHAIN: usize = 200;
/// Bytes in one function's variables, or in the shader's own.
const VARIABLE_BYTES: usize = 16 << 10;

/// A word and its offset.
pub(super) type Word<'a> = (usize, &'a str);

/// Comments become spaces, so that offsets still hold.
pub(super) fn without_comments(text: &str) -> String {
    let (mut plain, mut depth, mut in_line, mut rest) = (String::with_capacity(text.len()), 0, false, text);
    while let Some(letter) = rest.chars().next() {
        let (opens, closes) = (!in_line && rest.starts_with("/*"), depth > 0 && rest.starts_with("*/"));
        let ends_line = matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        in_line = !ends_line && (in_line || depth == 0 && rest.starts_with("//"));
        let length = if opens || closes { 2 } else { letter.len_utf8() };
        if in_line || opens || depth > 0 {
            plain.extend(std::iter::repeat_n(' ', length));
        } else {
            plain.push(letter);
        }
        depth += i32::from(opens) - i32::from(closes);
        rest = &rest[length..];
    }
    plain
}

pub(super) fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

pub(super) fn words(text: &str) -> Vec<Word<'_>> {
    let is_gap = |letter: char| {
        letter.is_whitespace()
            || matches!(letter, '\u{200e}' | '\u{200f}')
            || letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_'
    };
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    words.map(|word| (offset_in(text, word), word)).collect()
}

pub(super) fn check_text(source: &Arc<Source>, text: &str, words: &[Word]) -> Result<()> {
    let error = |at: usize, message: String, help: &str| {
        Err(Diagnostic::new(message).at(&Place::new(source, at..at + 1)).help(help))
    };
    if let Some((at, _)) = text.char_indices().filter(|(_, letter)| *letter != ' ').nth(limits::SHADER_CODE) {
        return error(at, format!("this shader is past the limit of {} KiB", limits::SHADER_CODE >> 10), "shorten it");
    }
    let mut branches = 0;
    for &(at, word) in words {
        branches += usize::from(word == "else");
        if ["rt_", "RT_"].iter().any(|prefix| word.starts_with(prefix)) {
            return error(at, format!("the name `{word}` belongs to the runtime"), "start it with something else");
        } else if matches!(word, "vertex" | "fragment" | "compute") && text[..at].trim_end().ends_with('@') {
            let help = "define `fn surface(s: Surface) -> Surface`, and the runtime calls it";
            return error(at, "a material has no entry points of its own".into(), help);
        } else if branches > CHAIN {
            return error(at, format!("this is past the limit of {CHAIN} `else` branches"), "use `switch`");
        }
    }
    // For each open bracket, the operators since the last comma: together, the depth of the expression's tree.
    let mut chains = vec![0];
    for (at, byte) in text.bytes().enumerate() {
        let last = chains.len() - 1;
        match byte {
            b';' | b'{' | b'}' => chains = vec![0],
            b',' if last > 0 => chains[last] = 0,
            b'(' | b'[' => {
                chains[last] += usize::from(byte == b'[');
                chains.push(0);
            }
            b')' | b']' if last > 0 => _ = chains.pop(),
            b'.' if text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit) => {}
            _ => chains[last] += usize::from(b"+-*/%&|^<>!~.".contains(&byte)),
        }
        if chains.len() > limits::NESTING || chains.iter().sum::<usize>() > CHAIN {
            let message =
                format!("this expression is past the limit of {CHAIN} operators or {} brackets", limits::NESTING);
            return error(at, message, "split it with `let`");
        }
    }
    Ok(())
}

/// Makes every loop draw on one allowance of turns. No loop's head can hold a brace, so the next one opens its body.
pub(super) fn guard_loops(text: &str, words: &[Word]) -> String {
    let (mut guarded, mut copied) = (String::new(), 0);
    for (at, _) in words.iter().filter(|(_, word)| matches!(*word, "loop" | "for" | "while")) {
        let body = text[*at..].find('{').map_or(copied, |brace| at + brace + 1);
        guarded += &text[copied..body];
        guarded += " if rt_turns <= 0 { break; } rt_turns -= 1; ";
        copied = body;
    }
    guarded + &text[copied..]
}

/// How many turns the loops may take: fewer if a turn is costly. Calls count in full, as drivers inline them.
pub(super) fn turns(module: &Module, game: &GameText) -> Result<usize> {
    let size = |ty| module.types[ty].inner.size(module.to_ctx()) as usize;
    let globals = module.global_variables.iter().filter(|(_, global)| global.binding.is_none());
    let globals: usize = globals.map(|(_, global)| size(global.ty)).sum();
    let (mut costs, mut dearest_turn) = (Vec::new(), 1);
    for (handle, function) in module.functions.iter() {
        let span = module.functions.get_span(handle);
        let locals: usize = function.local_variables.iter().map(|(_, local)| size(local.ty)).sum();
        let mut turn = 0;
        let cost = operations(&function.body, &costs, &mut turn).saturating_add(locals / 4);
        costs.push(cost);
        if game.place(span).is_none() {
            continue;
        }
        dearest_turn = dearest_turn.max(turn);
        if cost > limits::SHADER_OPERATIONS {
            let message = format!("this function is past the limit of {} operations", limits::SHADER_OPERATIONS);
            return Err(game.error(span, message).help("each call counts in full, so make fewer"));
        }
        if locals + globals > VARIABLE_BYTES || module.types.iter().any(|(ty, _)| size(ty) > VARIABLE_BYTES) {
            let message = format!("this shader's variables are past the limit of {} KiB", VARIABLE_BYTES >> 10);
            return Err(game.error(span, message).help("use smaller arrays"));
        }
    }
    Ok((LOOP_OPERATIONS / dearest_turn).min(limits::SHADER_TURNS))
}

fn operations(block: &Block, functions: &[usize], dearest_turn: &mut usize) -> usize {
    let cost = |statement: &Statement| {
        let mut of = |block| operations(block, functions, dearest_turn);
        match statement {
            Statement::Emit(expressions) => expressions.clone().count(),
            Statement::Block(inner) => of(inner),
            Statement::If { accept, reject, .. } => of(accept).saturating_add(of(reject)),
            Statement::Switch { cases, .. } => cases.iter().map(|case| of(&case.body)).fold(0, usize::saturating_add),
            Statement::Call { function, .. } => functions.get(function.index()).copied().unwrap_or(0),
            Statement::Loop { body, continuing, .. } => {
                let turn = of(body).saturating_add(of(continuing));
                *dearest_turn = turn.max(*dearest_turn);
                turn
            }
            _ => 0,
        }
        .saturating_add(1)
    };
    block.iter().map(cost).fold(0, usize::saturating_add)
}
