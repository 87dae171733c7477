//! Checks on a shader's text, before it is parsed. They refuse code that would clash with the runtime's, and code so
//! long or so deeply nested that the compiler would hang or overflow its stack.

use std::sync::Arc;

use super::text::Word;
use crate::base::{Diagnostic, Place, Result, Source, limits};

/// The most operators in one expression, and the most `else` branches in one file. The compiler recurses on each.
const MAX_CHAIN_LENGTH: usize = 200;

/// The bytes that count as an operator in an expression.
const OPERATORS: &[u8] = b"+-*/%&|^<>!~.";

/// Runs every check. `code` is the text of `source` with its comments blanked, and `words` are its words.
pub(super) fn check(source: &Arc<Source>, code: &str, words: &[Word]) -> Result<()> {
    check_length(source, code)?;
    check_words(source, code, words)?;
    check_expression_depth(source, code)
}

/// Limits the number of characters. Spaces do not count, and so neither do comments.
fn check_length(source: &Arc<Source>, code: &str) -> Result<()> {
    let mut counted = code.char_indices().filter(|(_, character)| *character != ' ');
    if let Some((offset, _)) = counted.nth(limits::SHADER_CODE) {
        let message = format!("this shader is past the limit of {} KiB", limits::SHADER_CODE >> 10);
        return Err(error_at(source, offset, message).help("shorten it"));
    }
    Ok(())
}

/// Refuses the runtime's names, entry points, and too many `else` branches.
fn check_words(source: &Arc<Source>, code: &str, words: &[Word]) -> Result<()> {
    let mut else_count = 0;
    for &word in words {
        if word.text.starts_with("rt_") || word.text.starts_with("RT_") {
            let message = format!("the name `{}` belongs to the runtime", word.text);
            return Err(error_at(source, word.offset, message).help("start it with something else"));
        }

        if is_entry_point_attribute(code, word) {
            let help = "define `fn surface(s: Surface) -> Surface`, and the runtime calls it";
            return Err(error_at(source, word.offset, "a material has no entry points of its own").help(help));
        }

        if word.text == "else" {
            else_count += 1;
        }
        if else_count > MAX_CHAIN_LENGTH {
            let message = format!("this is past the limit of {MAX_CHAIN_LENGTH} `else` branches");
            return Err(error_at(source, word.offset, message).help("use `switch`"));
        }
    }
    Ok(())
}

/// Returns whether `word` is the name in `@vertex`, `@fragment` or `@compute`.
fn is_entry_point_attribute(code: &str, word: Word) -> bool {
    matches!(word.text, "vertex" | "fragment" | "compute") && code[..word.offset].trim_end().ends_with('@')
}

/// Limits the depth of each expression's syntax tree, which is estimated from its operators and brackets.
fn check_expression_depth(source: &Arc<Source>, code: &str) -> Result<()> {
    // This is a stack with one count for the statement, and one for each open bracket. A bracket's count is the number
    // of operators since its last comma. The sum of the counts bounds the depth of the tree at this point.
    let mut operator_counts: Vec<usize> = vec![0];

    for (offset, byte) in code.bytes().enumerate() {
        let innermost = operator_counts.len() - 1;
        let is_in_brackets = innermost > 0;
        match byte {
            b';' | b'{' | b'}' => operator_counts = vec![0],
            b'(' => operator_counts.push(0),
            b'[' => {
                // Indexing is an operator too.
                operator_counts[innermost] += 1;
                operator_counts.push(0);
            }
            b')' | b']' if is_in_brackets => {
                operator_counts.pop();
            }
            b',' if is_in_brackets => operator_counts[innermost] = 0,
            _ if is_operator(code, offset) => operator_counts[innermost] += 1,
            _ => {}
        }

        let depth: usize = operator_counts.iter().sum();
        if operator_counts.len() > limits::NESTING || depth > MAX_CHAIN_LENGTH {
            let max_brackets = limits::NESTING;
            let message =
                format!("this expression is past the limit of {MAX_CHAIN_LENGTH} operators or {max_brackets} brackets");
            return Err(error_at(source, offset, message).help("split it with `let`"));
        }
    }
    Ok(())
}

/// Returns whether the byte at `offset` is an operator. A dot is one unless it is a decimal point.
fn is_operator(code: &str, offset: usize) -> bool {
    match code.as_bytes()[offset..] {
        [b'.', next, ..] if next.is_ascii_digit() => false,
        [byte, ..] => OPERATORS.contains(&byte),
        [] => false,
    }
}

/// Makes an error that points at one byte of the shader.
fn error_at(source: &Arc<Source>, offset: usize, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(message).at(&Place::new(source, offset..offset + 1))
}
