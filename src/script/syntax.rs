//! The syntax tree of a script, for tools that read code without running it.

use std::borrow::Cow;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use full_moon::LuaVersion;
use full_moon::ast::Ast;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

use super::check_syntax;
use crate::base::Source;

/// The size of the stack that a tree is parsed, walked and dropped on, as all three recurse.
/// The system gives memory only to the pages that they touch.
const STACK_BYTES: usize = 256 << 20;

/// A table of this many bytes that holds only literals is data, such as an exported map.
const BULK: usize = 64 << 10;

/// Parses a script, passes its tree to `read`, and returns the result. It runs on the calling thread.
///
/// Returns `None` if the code is not valid Luau, or if the parser or `read` panics.
pub fn with_tree<T>(source: &Source, read: impl FnOnce(&Ast) -> T) -> Option<T> {
    let parse_and_read = || parse(source).map(|tree| read(&tree));

    // `grow` itself panics if there is no room for the stack, so it goes inside `catch_unwind`.
    let on_deep_stack = AssertUnwindSafe(|| stacker::grow(STACK_BYTES, parse_and_read));
    catch_unwind(on_deep_stack).unwrap_or(None)
}

fn parse(source: &Source) -> Option<Ast> {
    let text = without_bulk_data(&source.text);

    // Luau's own parser goes first. It refuses a tree more than 1,000 deep, which `full_moon` would not.
    check_syntax(&Source::new(&*source.path, &*text)).ok()?;
    full_moon::parse_fallible(&text, LuaVersion::luau()).into_result().ok()
}

/// The outermost tables of bulk data.
fn bulk_data(text: &str) -> Vec<Range<usize>> {
    let mut lexer = Lexer::new_lazy(text, LuaVersion::luau());
    // The braces that are open, and have held only data so far.
    let (mut open, mut found, mut is_after_name) = (Vec::new(), Vec::<Range<usize>>::new(), false);
    while let Some(LexerResult::Ok(token)) = lexer.process_next() {
        let symbol = if let TokenType::Symbol { symbol } = token.token_type() { Some(*symbol) } else { None };
        if token.token_type().is_trivia() {
            continue;
        }
        // A name is data only as a key.
        if std::mem::take(&mut is_after_name) && symbol != Some(Symbol::Equal) {
            open.clear();
        }
        match (token.token_type(), symbol) {
            (TokenType::Number { .. } | TokenType::StringLiteral { .. }, _) => {}
            (TokenType::Identifier { .. }, _) => is_after_name = true,
            (_, Some(Symbol::LeftBrace)) => open.push(token.start_position().bytes()),
            (_, Some(Symbol::RightBrace)) => {
                let table = open.pop().map(|start| start..token.end_position().bytes());
                if let Some(table) = table.filter(|table| table.len() >= BULK) {
                    found.retain(|inner| inner.start < table.start);
                    found.push(table);
                }
            }
            (_, Some(Symbol::Comma | Symbol::Semicolon | Symbol::Equal | Symbol::Minus)) => {}
            (_, Some(Symbol::LeftBracket | Symbol::RightBracket | Symbol::True | Symbol::False | Symbol::Nil)) => {}
            _ => open.clear(),
        }
    }
    found
}

/// A tree takes hundreds of bytes for each token, so each such table becomes one with a single entry: a hash of its text.
/// All else keeps its offset and its line.
fn without_bulk_data(text: &str) -> Cow<'_, str> {
    let mut shorter = Cow::from(text);
    for table in if text.len() < BULK { Vec::new() } else { bulk_data(text) } {
        let data = &text[table.clone()];
        let (hash, lines) = (xxhash_rust::xxh3::xxh3_64(data.as_bytes()), data.matches('\n').count());
        let start = format!("{{[0]={hash}--[[{}", "\n".repeat(lines));
        if let Some(room) = data.len().checked_sub(start.len() + "]]}".len()) {
            shorter.to_mut().replace_range(table, &format!("{start}{}]]}}", " ".repeat(room)));
        }
    }
    shorter
}

#[cfg(test)]
mod tests {
    use full_moon::ast::Expression;
    use full_moon::visitors::Visitor;

    use super::*;

    fn expressions(text: String) -> Option<usize> {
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
            assert!(expressions(nested(100)).is_some_and(|count| count > 100), "{open}");
            assert!(expressions(nested(990)).is_none_or(|count| count > 990), "{open}");
            assert_eq!(expressions(nested(100_000)), None, "{open}");
        }
    }

    #[test]
    fn bulk_data_is_left_out_of_the_tree_and_code_is_not() {
        let rows = "{ id = -1, [2] = 'é', true },\n".repeat(3000);
        assert_eq!(expressions(format!("return {{ {rows} }}")), Some(3));
        assert!(expressions(format!("return {{ {rows} name }}")).unwrap() > 3000);
        let [one, other] = [1, 2].map(|last| format!("local a = {{ {rows} {last} }} f(a)"));
        let shorter = without_bulk_data(&one);
        assert_eq!((shorter.find("f(a)"), shorter.lines().count()), (one.find("f(a)"), one.lines().count()));
        assert_ne!(shorter, without_bulk_data(&other));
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
        assert_eq!(expressions("#!/usr/bin/lua\nreturn 1".into()), Some(1));
    }
}
