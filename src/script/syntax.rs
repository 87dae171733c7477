//! The syntax tree of a script, for tools that read code without running it.

use std::thread;

use full_moon::LuaVersion;
use full_moon::ast::Ast;

use super::check_syntax;
use crate::base::Source;

/// Parsing, walking and dropping a tree all recurse. Only the pages that they touch take memory.
const STACK_BYTES: usize = 256 << 20;

/// Parses a script and lets `look` read it. `None` if it is not valid Luau.
///
/// Luau's own parser goes first: it refuses a tree more than 1,000 deep, which this one would not.
pub fn with_tree<T: Send>(source: &Source, look: impl FnOnce(&Ast) -> T + Send) -> Option<T> {
    let parse = || {
        check_syntax(&Source::new(&*source.path, &*source.text)).ok()?;
        let tree = full_moon::parse_fallible(&source.text, LuaVersion::luau()).into_result().ok()?;
        Some(look(&tree))
    };
    thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse).ok()?.join().ok()?
    })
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
    fn a_line_for_the_shell_is_skipped() {
        assert_eq!(expressions("#!/usr/bin/lua\nreturn 1".into()), Some(1));
    }
}
