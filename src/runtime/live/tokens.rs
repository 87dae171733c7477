//! A script as its tokens, without comments or spacing, and the names that a stretch of them uses.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use full_moon::node::Node;
use full_moon::tokenizer::{TokenReference, TokenType};
use xxhash_rust::xxh3::Xxh3Default;

use crate::script::api;

/// A function given to one of these runs later, and not as part of the code that holds it.
const DEFERRING: [&str; 7] = ["on", "once", "every", "delay", "call", "custom", "run"];

/// Each with the tokens that can end its terms.
const STANDING: [(&str, &[&str]); 4] =
    [("task.every", &[",", ")"]), ("events.on", &[",", ")"]), ("events.once", &[",", ")"]), ("pool.new", &[")"])];

/// A way to refer to something. `whole` means that no `.field` follows, so any part of it may be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Name {
        name: String,
        whole: bool,
    },
    Member {
        name: String,
        whole: bool,
    },
    /// A table that a loop goes through, by its name or its last member.
    Keys {
        name: String,
    },
    /// A member of `self.entity`.
    OfEntity {
        name: String,
    },
    /// A member of `self`.
    Own {
        name: String,
        whole: bool,
    },
    /// What a file returns, by the last part of the file's name.
    Module {
        name: String,
        whole: bool,
    },
}

/// A stretch of code.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub hash: u64,
    /// What it uses when it runs.
    pub uses: BTreeSet<Use>,
    /// Every plain name in it, in functions that run later too.
    pub names: BTreeSet<String>,
    pub has_call: bool,
    /// Whether it calls a `wait` outside the functions that it holds.
    pub waits: bool,
    pub line: usize,
}

impl Code {
    pub fn absorb(&mut self, other: Self) {
        self.hash = self.hash.rotate_left(1) ^ other.hash;
        self.uses.extend(other.uses);
        self.names.extend(other.names);
        self.has_call |= other.has_call;
        self.waits |= other.waits;
    }

    pub fn uses_name(&self, name: &str) -> bool {
        self.uses.contains(&Use::Name { name: name.into(), whole: false })
    }
}

struct Token {
    offset: usize,
    line: usize,
    text: String,
    is_name: bool,
}

pub struct Tokens {
    all: Vec<Token>,
    /// Each function, from its keyword to its `end`, in order, and whether it runs later.
    pub functions: Vec<(Range<usize>, bool)>,
}

pub fn text_of(token: &TokenReference) -> String {
    token.token().to_string()
}

impl Tokens {
    pub fn of(tree: &impl Node) -> Self {
        let token = |token: &TokenReference| {
            let (start, is_name) =
                (token.token().start_position(), matches!(token.token_type(), TokenType::Identifier { .. }));
            Token { offset: start.bytes(), line: start.line(), text: text_of(token).replace("\r\n", "\n"), is_name }
        };
        let mut all: Vec<Token> = tree.tokens().map(token).collect();
        all.sort_by_key(|token| token.offset);
        Self { all, functions: Vec::new() }
    }

    /// The tokens of a node.
    pub fn span(&self, node: &impl Node) -> Range<usize> {
        let offsets = node.tokens().map(|token| token.token().start_position().bytes());
        let (first, last) =
            offsets.fold((usize::MAX, 0), |(first, last), offset| (first.min(offset), last.max(offset)));
        let start = self.all.partition_point(|token| token.offset < first);
        start..self.all.partition_point(|token| token.offset <= last).max(start)
    }

    pub fn text(&self, at: usize) -> &str {
        self.all.get(at).map_or("", |token| &token.text)
    }

    /// Takes the spans of the types. A type never runs, so `self: Hero` is no use of the table `Hero`.
    pub fn note_types(&mut self, types: Vec<Range<usize>>) {
        types.into_iter().flatten().for_each(|at| self.all[at].is_name = false);
    }

    /// Takes the spans of the functions' bodies.
    pub fn note_functions(&mut self, bodies: Vec<Range<usize>>) {
        let keyword = |body: &Range<usize>| (0..body.start).rev().find(|&at| self.text(at) == "function").unwrap_or(0);
        let mut functions: Vec<_> = bodies.iter().map(|body| (keyword(body)..body.end, false)).collect();
        functions.sort_by_key(|(span, _)| span.start);
        let (mut open, mut next) = (Vec::new(), functions.iter_mut().peekable());
        for (at, token) in self.all.iter().enumerate() {
            match &*token.text {
                "(" => open.push(at),
                ")" => _ = open.pop(),
                _ => {}
            }
            if let Some((_, deferred)) = next.next_if(|(span, _)| span.start == at) {
                let is_argument = ["(", ","].contains(&self.text(at.wrapping_sub(1)));
                *deferred = is_argument
                    && open.last().is_some_and(|paren| DEFERRING.contains(&self.text(paren.wrapping_sub(1))));
            }
        }
        self.functions = functions;
    }

    /// The arguments under which each timer, subscription and pool goes on for good, such as the `2` of
    /// `task.every(2, tick)`.
    pub fn terms(&self) -> impl Iterator<Item = Range<usize>> {
        let terms_after = |open: usize| {
            let (_, closers) =
                STANDING.iter().find(|(name, _)| self.path(open.saturating_sub(3)..open).as_deref() == Some(name))?;
            let mut depth = 0;
            let end = (open + 1..self.all.len()).find(|&at| {
                let ends = depth == 0 && closers.contains(&self.text(at));
                depth +=
                    i32::from(["(", "{"].contains(&self.text(at))) - i32::from([")", "}"].contains(&self.text(at)));
                ends
            });
            Some(open + 1..end?)
        };
        (0..self.all.len()).filter(|&at| self.text(at) == "(").filter_map(terms_after)
    }

    /// `a.b.c`, if the tokens are just that.
    pub fn path(&self, span: Range<usize>) -> Option<String> {
        let fits = |(place, token): (usize, &Token)| {
            if place % 2 == 0 { token.is_name } else { token.text == "." || token.text == ":" }
        };
        let tokens = &self.all[span];
        (!tokens.is_empty() && tokens.iter().enumerate().all(fits))
            .then(|| tokens.iter().step_by(2).map(|token| &*token.text).collect::<Vec<_>>().join("."))
    }

    /// The name that is asked for, if the tokens are a `require`.
    pub fn required(&self, span: Range<usize>) -> Option<String> {
        let literal = (span.len() <= 4 && self.text(span.start) == "require")
            .then(|| span.map(|at| self.text(at)).find(|text| text.starts_with(['"', '\''])))??;
        Some(literal.trim_matches(['"', '\'']).into())
    }

    /// Whether a token is inside a function that starts after `start`.
    fn is_in_closure(&self, at: usize, start: usize) -> bool {
        let first = self.functions.partition_point(|(span, _)| span.start <= start);
        self.functions[first..].iter().take_while(|(span, _)| span.start < at).any(|(span, _)| span.contains(&at))
    }

    /// `runs_functions` is false for a value that only holds the functions in it.
    pub fn code(&self, span: Range<usize>, runs_functions: bool) -> Code {
        let mut code = Code { line: self.all.get(span.start).map_or(1, |token| token.line), ..Code::default() };
        let (mut hasher, mut quiet_until) = (Xxh3Default::new(), 0);
        for at in span.clone() {
            let (token, before, after) = (&self.all[at], self.text(at.wrapping_sub(1)), self.text(at + 1));
            token.text.hash(&mut hasher);
            if token.text == "function"
                && let Ok(index) = self.functions.binary_search_by_key(&at, |(function, _)| function.start)
                && let (function, deferred) = &self.functions[index]
                && (*deferred && at > span.start || !runs_functions)
            {
                quiet_until = quiet_until.max(function.end);
            }
            // After a `:` comes a method if a call follows, and otherwise a type.
            let is_called = after == "(" || after == "{" || after.starts_with(['"', '\'']);
            let is_member = before == "." || before == ":" && is_called;
            if token.is_name && !is_member {
                code.names.insert(token.text.clone());
            }
            if !token.is_name || at < quiet_until || after == "=" {
                continue;
            }
            if token.text == "pairs" || self.text(at.wrapping_sub(1)) == "in" {
                let first = if token.text == "pairs" { at + 2 } else { at };
                let last = (first..span.end).step_by(2).find(|name| self.text(name + 1) != ".").unwrap_or(first);
                code.uses.insert(Use::Keys { name: self.text(last).into() });
            }
            if is_member
                && self.text(at.wrapping_sub(2)) == "entity"
                && self.path(at.saturating_sub(4)..at - 1).as_deref() == Some("self.entity")
            {
                code.uses.insert(Use::OfEntity { name: token.text.clone() });
            }
            code.waits |= token.text == "wait" && is_called && !self.is_in_closure(at, span.start);
            code.has_call |= is_called && at + 1 < span.end && token.text != "vec";
            let is_api = before == "."
                && self.text(at.wrapping_sub(3)) != "."
                && api::members_of(self.text(at - 2)).any(|member| member == token.text);
            for whole in [false, after != "." && after != ":"].into_iter().filter(|_| !is_api) {
                let name = token.text.clone();
                code.uses.insert(match is_member {
                    true if self.text(at.wrapping_sub(2)) == "self" => Use::Own { name, whole },
                    true => Use::Member { name, whole },
                    false => Use::Name { name, whole },
                });
            }
        }
        Code { hash: hasher.finish(), ..code }
    }
}

/// "rules" for `scripts/a/rules.lua`, `./rules` and `a.rules` alike.
pub fn module_name(path: &str) -> String {
    let path = path.trim_end_matches(".luau").trim_end_matches(".lua").trim_end_matches("/init");
    path.rsplit(['/', '.']).next().unwrap_or(path).into()
}
