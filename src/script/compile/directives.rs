//! Disables the compiler directives in a script's text before it is compiled.
//!
//! `--!native`, `--!optimize 2` and `@native` make Luau inline functions, and a live edit cannot reach the inlined
//! copies. A script loses nothing by this, as it runs as machine code without them.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

const NATIVE: &str = "@native";

/// Returns the text with its directives disabled, and any `#!` line made a comment. All code stays on its line.
pub fn without_directives(text: &str) -> String {
    // A comment is a directive only before the first statement, so an empty statement goes first.
    let empty_statement = if text.contains("--!") { "do end " } else { "" };
    // Libraries made to run from a shell start with a line that Luau does not skip.
    let comment_start = if text.starts_with("#!") { "--" } else { "" };
    let mut text = [empty_statement, comment_start, text].concat();

    for start in native_attributes(&text) {
        text.replace_range(start..start + NATIVE.len(), &" ".repeat(NATIVE.len()));
    }
    text
}

/// Returns the byte offset of each `@native` that stands before a function, and not in a string or a comment.
fn native_attributes(text: &str) -> Vec<usize> {
    let mut offsets = Vec::new();
    if !text.contains(NATIVE) {
        return offsets;
    }

    let mut lexer = Lexer::new_lazy(text, LuaVersion::luau());
    while let Some(result) = lexer.process_next() {
        let LexerResult::Ok(token) = result else { continue };
        let is_at_sign = matches!(token.token_type(), TokenType::Symbol { symbol: Symbol::AtSign });
        let start = token.start_position().bytes();
        if is_at_sign && text.get(start..).is_some_and(starts_with_native_attribute) {
            offsets.push(start);
        }
    }
    offsets
}

/// Whether the text starts with `@native`, followed by a function, another attribute or a comment.
fn starts_with_native_attribute(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(NATIVE) else { return false };
    let rest = rest.trim_start();
    ["function", "local", "@", "--"].iter().any(|next| rest.starts_with(next))
}
