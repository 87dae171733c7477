//! Parses a script to a syntax tree, for the tools that read code without running it: `check`, the search for which
//! value was nil, and `definitions`.

use std::borrow::Cow;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use full_moon::LuaVersion;
use full_moon::ast::Ast;
use full_moon::node::Node;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

use super::check_syntax;
use crate::base::Source;

/// The size of the stack that a tree is parsed, walked and dropped on, as all three recurse.
/// The system gives memory only to the pages that they touch.
const STACK_BYTES: usize = 256 << 20;

/// A table of this many bytes or more that holds only literals is bulk data, such as an exported map.
const BULK_DATA_BYTES: usize = 64 << 10;

/// Parses a script, passes its tree to `read`, and returns the result. It runs on the calling thread.
///
/// Returns `None` if the code is not valid Luau, or if the parser or `read` panics.
pub fn with_tree<T>(source: &Source, read: impl FnOnce(&Ast) -> T) -> Option<T> {
    let parse_and_read = || parse(source).map(|tree| read(&tree));

    // `grow` itself panics if there is no room for the stack, so it goes inside `catch_unwind`.
    let on_deep_stack = AssertUnwindSafe(|| stacker::grow(STACK_BYTES, parse_and_read));
    catch_unwind(on_deep_stack).unwrap_or(None)
}

/// Returns the smallest byte range that holds all of a node's tokens.
pub fn span_of(node: &impl Node) -> Range<usize> {
    let start = node.tokens().map(|token| token.token().start_position().bytes()).min();
    let end = node.tokens().map(|token| token.token().end_position().bytes()).max();
    start.unwrap_or(0)..end.unwrap_or(0)
}

fn parse(source: &Source) -> Option<Ast> {
    let text = without_bulk_data(&source.text);

    // Luau's own parser goes first, because it refuses code that nests more than 1,000 deep. `full_moon` has no such
    // limit, and could overflow the stack.
    check_syntax(&Source::new(&*source.path, &*text)).ok()?;
    full_moon::parse_fallible(&text, LuaVersion::luau()).into_result().ok()
}

/// Replaces each table of bulk data with a stand-in, because a tree takes hundreds of bytes for each token.
/// All other code keeps its offset and its line.
fn without_bulk_data(text: &str) -> Cow<'_, str> {
    let mut result = Cow::from(text);
    if text.len() < BULK_DATA_BYTES {
        return result;
    }

    for span in find_bulk_data(text) {
        if let Some(replacement) = stand_in_for(&text[span.clone()]) {
            result.to_mut().replace_range(span, &replacement);
        }
    }
    result
}

/// Returns the code of a tiny table that has as many bytes and lines as `table`, or `None` if `table` is too short.
///
/// It looks like `{[0]=0--[[ ... ]]}`, where the comment is the padding.
fn stand_in_for(table: &str) -> Option<String> {
    let line_breaks = "\n".repeat(table.matches('\n').count());
    let start = format!("{{[0]=0--[[{line_breaks}");
    let end = "]]}";

    let padding = " ".repeat(table.len().checked_sub(start.len() + end.len())?);
    Some(format!("{start}{padding}{end}"))
}

/// Returns the byte ranges of the outermost tables of bulk data.
fn find_bulk_data(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    // The start offset of each table that is open and has held only data so far. A token that is not data clears the
    // list, because it is inside all of those tables.
    let mut open_tables = Vec::new();
    let mut follows_name = false;

    let mut lexer = Lexer::new_lazy(text, LuaVersion::luau());
    while let Some(LexerResult::Ok(token)) = lexer.process_next() {
        let kind = token.token_type();
        if kind.is_trivia() {
            continue;
        }

        // A name counts as data only if it is a key, as in `id = 1`. Otherwise it is a variable.
        if follows_name && !matches!(kind, TokenType::Symbol { symbol: Symbol::Equal }) {
            open_tables.clear();
        }
        follows_name = matches!(kind, TokenType::Identifier { .. });

        match kind {
            TokenType::Symbol { symbol: Symbol::LeftBrace } => open_tables.push(token.start_position().bytes()),
            TokenType::Symbol { symbol: Symbol::RightBrace } => {
                let Some(start) = open_tables.pop() else { continue };
                let span = start..token.end_position().bytes();
                if span.len() >= BULK_DATA_BYTES {
                    // This table takes the place of those inside it.
                    found.retain(|earlier| earlier.start < span.start);
                    found.push(span);
                }
            }
            TokenType::Symbol { symbol } if is_data_symbol(*symbol) => {}
            TokenType::Number { .. } | TokenType::StringLiteral { .. } | TokenType::Identifier { .. } => {}
            _ => open_tables.clear(),
        }
    }
    found
}

/// Whether a table of literals may hold this symbol between its braces.
fn is_data_symbol(symbol: Symbol) -> bool {
    use Symbol::{Comma, Equal, False, LeftBracket, Minus, Nil, RightBracket, Semicolon, True};
    matches!(symbol, Comma | Semicolon | Equal | Minus | LeftBracket | RightBracket | True | False | Nil)
}

#[cfg(test)]
mod tests {
    use full_moon::ast::Expression;
    use full_moon::visitors::Visitor;

    use super::*;

    fn count_expressions(text: String) -> Option<usize> {
        struct Count(usize);
        impl Visitor for Count {
            fn visit_expression(&mut self, _: &Expression) {
                self.0 += 1;
            }
        }
        with_tree(&Source::new("scripts/deep.lua", text), |tree| {
            let mut count = Count(0);
            count.visit_ast(tree);
            count.0
        })
    }

    #[test]
    fn deep_code_is_read_and_deeper_code_is_refused() {
        let shapes = [
            ("(", ")"),
            ("{", "}"),
            ("f(", ")"),
            ("1 + ", ""),
            ("'' .. ", ""),
            ("not ", ""),
            ("function() return ", " end"),
        ];
        for (open, close) in shapes {
            let nested = |depth| format!("return {}x{}", open.repeat(depth), close.repeat(depth));
            assert!(count_expressions(nested(100)).is_some_and(|count| count > 100), "{open}");
            assert!(count_expressions(nested(990)).is_none_or(|count| count > 990), "{open}");
            assert_eq!(count_expressions(nested(100_000)), None, "{open}");
        }
    }

    #[test]
    fn bulk_data_is_left_out_of_the_tree_and_code_is_not() {
        let rows = "{ id = -1, [2] = 'é', true },\n".repeat(3000);
        assert_eq!(count_expressions(format!("return {{ {rows} }}")), Some(3));
        assert!(count_expressions(format!("return {{ {rows} name }}")).unwrap() > 3000);

        let original = format!("local a = {{ {rows} 1 }} f(a)");
        let replaced = without_bulk_data(&original);
        assert_eq!(replaced.find("f(a)"), original.find("f(a)"));
        assert_eq!(replaced.lines().count(), original.lines().count());
    }

    #[test]
    fn the_tree_is_read_on_the_calling_thread() {
        let reader = with_tree(&Source::new("scripts/a.lua", "return 1"), |_| std::thread::current().id());
        assert_eq!(reader, Some(std::thread::current().id()));
    }

    #[test]
    fn a_panic_gives_no_result() {
        let result: Option<()> = with_tree(&Source::new("scripts/a.lua", "return 1"), |_| panic!("on purpose"));
        assert_eq!(result, None);
    }

    #[test]
    fn a_line_for_the_shell_is_skipped() {
        assert_eq!(count_expressions("#!/usr/bin/lua\nreturn 1".into()), Some(1));
    }
}
