//! The compiler spells out each constant wherever it is used, so a few lines of nested arrays could fill the memory
//! before there is any module to inspect. This bounds that growth from the text alone.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bounds::{offset_in, words};
use crate::base::{Diagnostic, Place, Result, Source, limits};

/// Words in the whole shader, with its constants and types spelled out.
const WORDS: u64 = 500_000;

struct Names<'a> {
    /// The statements that declare each constant and type. There are several if functions reuse a name.
    declarations: FxHashMap<&'a str, Vec<&'a str>>,
    weights: FxHashMap<&'a str, u64>,
}

pub(super) fn check(source: &Arc<Source>, text: &str) -> Result<()> {
    let statements = || text.split([';', '}']).map(str::trim);
    let mut names = Names { declarations: FxHashMap::default(), weights: FxHashMap::default() };
    for statement in statements() {
        if let Some((at, name)) = declared(statement) {
            names.declarations.entry(name).or_default().push(&statement[at + name.len()..]);
        }
    }
    let mut total = 0u64;
    for statement in statements() {
        total = total.saturating_add(names.weigh(statement, 0));
        if total > WORDS {
            let start = offset_in(text, statement);
            let problem = Diagnostic::new(format!("its arrays and constants are past the limit of {WORDS} values"));
            let help = "use smaller arrays, and give each length as a number or as a constant that is one";
            return Err(problem.at(&Place::new(source, start..start + statement.len())).help(help));
        }
    }
    Ok(())
}

fn declared(statement: &str) -> Option<(usize, &str)> {
    words(statement).windows(2).find(|pair| matches!(pair[0].1, "const" | "alias" | "struct")).map(|pair| pair[1])
}

/// Where the element type ends, in what follows `array<`.
fn element_end(arguments: &str) -> usize {
    let mut depth = 0;
    let is_end = |letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth < 0 || depth == 0 && letter == ','
    };
    arguments.find(is_end).unwrap_or(arguments.len())
}

fn literal(text: &str) -> Option<u64> {
    text.trim().trim_end_matches(['u', 'i']).parse().ok()
}

impl<'a> Names<'a> {
    fn weigh(&mut self, statement: &'a str, depth: usize) -> u64 {
        // Each `array<...>` that the word lies within: where it ends, and how often its contents repeat in all.
        let (mut sum, mut arrays) = (0u64, Vec::<(usize, u64)>::new());
        for (at, word) in words(statement) {
            let after = statement[at + word.len()..].trim_start();
            let is_member = after.starts_with(':') || statement[..at].ends_with('.');
            arrays.retain(|(end, _)| at < *end);
            let repeats = arrays.last().map_or(1, |(_, repeats)| *repeats);
            sum = sum.saturating_add(repeats.saturating_mul(if is_member { 1 } else { self.weight_of(word, depth) }));
            if let Some(arguments) = after.strip_prefix('<').filter(|_| word == "array") {
                let (element, rest) = arguments.split_at(element_end(arguments));
                let end = statement.len() - arguments.len() + element.len();
                arrays.push((end, repeats.saturating_mul(self.length(rest).unwrap_or(u64::MAX).max(1))));
            }
        }
        sum
    }

    fn weight_of(&mut self, name: &'a str, depth: usize) -> u64 {
        if let Some(weight) = self.weights.get(name) {
            return *weight;
        }
        let Some(statements) = self.declarations.get(name).cloned() else { return 1 };
        // It stays so if the name leads back to itself, or the chain is too long.
        self.weights.insert(name, u64::MAX);
        if depth < limits::NESTING {
            let weight = statements.iter().map(|statement| self.weigh(statement, depth + 1)).max().unwrap_or(1);
            self.weights.insert(name, weight);
        }
        self.weights[name]
    }

    /// From what follows an array's element type. None if it cannot be told.
    fn length(&self, rest: &str) -> Option<u64> {
        let Some(rest) = rest.strip_prefix(',') else { return Some(1) };
        let length = rest.split(['>', ',']).next()?.trim();
        let value = |declaration: &&str| literal(declaration.split_once('=')?.1);
        literal(length)
            .or_else(|| self.declarations.get(length)?.iter().map(value).try_fold(0, |most, it| Some(it?.max(most))))
    }
}
