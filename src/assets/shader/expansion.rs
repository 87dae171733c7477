//! Limits how large a shader can grow while it is compiled.
//!
//! The compiler copies a constant to every place that uses it, so a few lines of nested arrays could fill the memory
//! before there is any module to inspect. This estimates that growth from the text alone.
//!
//! A *word* is an identifier, a keyword or a number. The *expanded size* of some code is its number of words, once each
//! constant and type is replaced by its definition, and each array by its elements. A size that cannot be worked out
//! counts as `u64::MAX`, so the shader is refused.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::text::{Word, offset_in, words};
use crate::base::{Diagnostic, Place, Result, Source, limits};

/// The largest expanded size of a whole shader, in words.
const MAX_EXPANDED_SIZE: u64 = 500_000;

/// Fails at the statement that takes the shader past the limit. `code` is the text of `source` without its comments.
pub(super) fn check(source: &Arc<Source>, code: &str) -> Result<()> {
    let mut estimator = SizeEstimator::new(code);
    let mut total = 0u64;

    for statement in statements(code) {
        total = total.saturating_add(estimator.size_of_code(statement, 0));
        if total > MAX_EXPANDED_SIZE {
            let start = offset_in(code, statement);
            let place = Place::new(source, start..start + statement.len());
            let message = format!("its arrays and constants are past the limit of {MAX_EXPANDED_SIZE} values");
            let help = "use smaller arrays, and give each length as a number or as a constant that is one";
            return Err(Diagnostic::new(message).at(&place).help(help));
        }
    }
    Ok(())
}

/// Splits code roughly into statements. Each constant, alias and struct comes out in one piece.
fn statements(code: &str) -> impl Iterator<Item = &str> {
    code.split([';', '}']).map(str::trim)
}

/// Computes expanded sizes within one shader.
struct SizeEstimator<'a> {
    /// The text that follows the name of each constant and type where it is declared. Scopes are ignored, so a name
    /// that several functions use has several definitions.
    definitions: FxHashMap<&'a str, Vec<&'a str>>,
    /// The expanded size of each declared name that has been met so far.
    cached_sizes: FxHashMap<&'a str, u64>,
}

/// The element type `T` of an `array<T, N>` in the code that is being measured.
struct ArrayElement {
    /// The offset at which `T` ends.
    end: usize,
    /// How many copies of `T` there are: `N` times the lengths of the arrays around this one.
    copies: u64,
}

impl<'a> SizeEstimator<'a> {
    fn new(code: &'a str) -> Self {
        let mut definitions: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for statement in statements(code) {
            if let Some(name) = declared_name(statement) {
                definitions.entry(name.text).or_default().push(&statement[name.end()..]);
            }
        }
        Self { definitions, cached_sizes: FxHashMap::default() }
    }

    /// Returns the expanded size of a statement or a definition. `depth` is the number of names being expanded.
    fn size_of_code(&mut self, code: &'a str, depth: usize) -> u64 {
        let mut total = 0u64;
        // The array elements that the current word is inside of, with the innermost last.
        let mut enclosing: Vec<ArrayElement> = Vec::new();

        for word in words(code) {
            // Leave the arrays whose element type has ended before this word.
            enclosing.retain(|element| word.offset < element.end);
            let copies = enclosing.last().map_or(1, |element| element.copies);

            // In `name: Type` and `value.name`, the name does not refer to a constant or a type that is spelt the same.
            let after_word = code[word.end()..].trim_start();
            let is_member = after_word.starts_with(':') || code[..word.offset].ends_with('.');
            let size = if is_member { 1 } else { self.size_of_word(word.text, depth) };
            total = total.saturating_add(copies.saturating_mul(size));

            if word.text == "array"
                && let Some(arguments) = after_word.strip_prefix('<')
            {
                let (_element_type, after_element) = arguments.split_at(element_type_length(arguments));
                // Even an array of length 0 counts its element type once.
                let length = self.array_length(after_element).unwrap_or(u64::MAX).max(1);
                let end = offset_in(code, after_element);
                enclosing.push(ArrayElement { end, copies: copies.saturating_mul(length) });
            }
        }
        total
    }

    /// Returns the expanded size of one word: that of its largest definition, or 1 if it has none.
    fn size_of_word(&mut self, word: &'a str, depth: usize) -> u64 {
        if let Some(&size) = self.cached_sizes.get(word) {
            return size;
        }
        let Some(definitions) = self.definitions.get(word).cloned() else {
            return 1;
        };

        // Cache a provisional size first. A definition that refers back to this name then gets `u64::MAX`, and does not
        // recurse for ever.
        self.cached_sizes.insert(word, u64::MAX);
        if depth >= limits::NESTING {
            return u64::MAX;
        }

        let sizes = definitions.iter().map(|definition| self.size_of_code(definition, depth + 1));
        let largest = sizes.max().unwrap_or(1);
        self.cached_sizes.insert(word, largest);
        largest
    }

    /// Returns the length of an array from the code after its element type, such as `, 4>`. Returns `None` unless the
    /// length is a literal, or a constant that is one.
    fn array_length(&self, after_element: &str) -> Option<u64> {
        let Some(after_comma) = after_element.strip_prefix(',') else {
            // The array has no fixed length, so nothing is copied.
            return Some(1);
        };

        let length = after_comma.split(['>', ',']).next()?.trim();
        if let Some(length) = parse_integer(length) {
            return Some(length);
        }

        // The length is a name. Scopes are ignored, so take the largest of the constants that have that name.
        let mut largest = 0;
        for definition in self.definitions.get(length)? {
            let (_, value) = definition.split_once('=')?;
            largest = largest.max(parse_integer(value)?);
        }
        Some(largest)
    }
}

/// Returns the name of the constant or type that a statement declares, if it declares one.
fn declared_name(statement: &str) -> Option<Word<'_>> {
    for [keyword, name] in words(statement).array_windows() {
        if matches!(keyword.text, "const" | "alias" | "struct") {
            return Some(*name);
        }
    }
    None
}

/// Returns the length in bytes of an array's element type. `arguments` is the code that follows `array<`.
fn element_type_length(arguments: &str) -> usize {
    let mut open_brackets = 0;
    for (offset, character) in arguments.char_indices() {
        match character {
            '>' | ',' if open_brackets == 0 => return offset,
            '<' => open_brackets += 1,
            '>' => open_brackets -= 1,
            _ => {}
        }
    }
    arguments.len()
}

/// Parses a decimal integer literal, such as `4`, `4u` or `4i`.
fn parse_integer(literal: &str) -> Option<u64> {
    literal.trim().trim_end_matches(['u', 'i']).parse().ok()
}
