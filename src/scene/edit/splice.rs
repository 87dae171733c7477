//! Replaces, adds and removes items in RON text, and leaves every other byte as it is.

use std::ops::Range;

use crate::data::{Node, Value};

pub struct Splicer<'a> {
    pub text: &'a str,
    line_end: &'static str,
    /// One level of indentation.
    pub indent: &'a str,
    splices: Vec<(Range<usize>, String)>,
}

/// What to do to the items in one pair of brackets.
#[derive(Default)]
pub struct Items {
    pub removed: Vec<usize>,
    /// A line break in one is followed by the indentation of its neighbours.
    pub added: Vec<String>,
}

struct Item {
    span: Range<usize>,
    comma: Option<usize>,
    /// Where its line ends, if nothing but its comma and comments follows it there.
    line_end: Option<usize>,
}

const BLANKS: [char; 2] = [' ', '\t'];

impl<'a> Splicer<'a> {
    pub fn new(text: &'a str) -> Self {
        let line_end = if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" };
        let indents = text.lines().map(|line| line.split_at(line.len() - line.trim_start_matches(BLANKS).len()));
        let mut indents =
            indents.filter(|(indent, rest)| !indent.is_empty() && !rest.is_empty() && !rest.starts_with('*'));
        Self { text, line_end, indent: indents.next().map_or("    ", |(indent, _)| indent), splices: Vec::new() }
    }

    pub fn replace(&mut self, span: Range<usize>, with: impl Into<String>) {
        self.splices.push((span, with.into()));
    }

    pub fn finish(mut self) -> String {
        self.splices.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut result, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (span, with) in &self.splices {
            result.extend([&self.text[copied..span.start.max(copied)], with]);
            copied = span.end.max(copied);
        }
        result + &self.text[copied..]
    }

    /// The bytes that are not in a comment, of a stretch that holds no quoted text.
    fn code(&self, span: Range<usize>) -> Vec<(usize, u8)> {
        let (bytes, mut at, mut depth, mut code) = (self.text.as_bytes(), span.start, 0, Vec::new());
        while at < span.end {
            match (&bytes[at..span.end], depth) {
                ([b'/', b'*', ..], _) => (at, depth) = (at + 2, depth + 1),
                ([b'*', b'/', ..], 1..) => (at, depth) = (at + 2, depth - 1),
                (rest @ [b'/', b'/', ..], 0) => at += rest.iter().take_while(|byte| !b"\r\n".contains(byte)).count(),
                (rest, _) => {
                    code.extend((depth == 0).then_some((at, rest[0])));
                    at += 1;
                }
            }
        }
        code
    }

    /// The literals in a vector's brackets.
    pub fn numbers(&self, vector: &Node) -> Vec<Range<usize>> {
        let inside = self.code(vector.place.span()).into_iter().skip_while(|(_, byte)| *byte != b'(');
        let mut numbers: Vec<Range<usize>> = Vec::new();
        for (at, _) in inside.filter(|(_, byte)| byte.is_ascii_alphanumeric() || b"._+-".contains(byte)) {
            match numbers.last_mut().filter(|number| number.end == at) {
                Some(number) => number.end += 1,
                None => numbers.push(at..at + 1),
            }
        }
        numbers
    }

    fn items_of(&self, container: &Node) -> Vec<Item> {
        let spans: Vec<Range<usize>> = match &container.value {
            Value::Map(entries) => {
                entries.iter().map(|entry| entry.key.place.span().start..entry.value.place.span().end).collect()
            }
            _ => container.items().unwrap_or_default().iter().map(|item| item.place.span()).collect(),
        };
        let limits = spans.iter().skip(1).map(|next| next.start).chain([container.place.span().end - 1]);
        let item = |(span, limit): (&Range<usize>, usize)| {
            let gap = self.code(span.end..limit);
            // The place of `Some(x)` is that of `x`.
            let end = gap.iter().rfind(|(_, byte)| *byte == b')').map_or(span.end, |(at, _)| at + 1);
            let first = |from: usize, wanted: &[u8]| {
                gap.iter().find(|(at, byte)| *at >= from && wanted.contains(byte)).map(|(at, _)| *at)
            };
            let comma = first(end, b",");
            Item { span: span.start..end, comma, line_end: first(comma.unwrap_or(end), b"\r\n") }
        };
        spans.iter().zip(limits).map(item).collect()
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    fn past_blanks(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(BLANKS).len()
    }

    fn starts_line(&self, at: usize) -> bool {
        self.past_blanks(self.line_start(at)) == at
    }

    /// A line break, and the indentation of the line that holds `at`.
    fn break_like(&self, at: usize) -> String {
        let start = self.line_start(at);
        [self.line_end, &self.text[start..self.past_blanks(start)]].concat()
    }

    /// New fields go after the others, but before a list of entities that comes last.
    pub fn change(&mut self, container: &Node, Items { mut removed, added }: Items) {
        if removed.is_empty() && added.is_empty() {
            return;
        }
        removed.sort_unstable();
        let items = self.items_of(container);
        let kept: Vec<usize> = (0..items.len()).filter(|index| removed.binary_search(index).is_err()).collect();
        for &index in &removed {
            self.remove(&items[index], kept.first().is_some_and(|first| *first < index));
        }
        let is_list = |index: usize| {
            let entry = container.entries().unwrap_or_default().get(index);
            entry.is_some_and(|entry| ["children", "entities"].contains(&entry.name()))
        };
        let (anchor, last) = match kept[..] {
            [] => return self.fill(container, &added),
            [.., anchor, last] if is_list(last) => (anchor, last),
            [.., last] => (last, last),
        };
        let ends_with_comma = items.last().is_some_and(|item| item.comma.is_some());
        let Item { span, comma, line_end } = &items[anchor];
        let line_break = self.break_like(span.start);
        let mut spare_comma = items[last].comma.filter(|_| !ends_with_comma);
        let after = |lead: &str| -> String {
            added.iter().map(|item| format!(",{lead}{}", item.replace('\n', &line_break))).collect()
        };
        match line_end {
            _ if added.is_empty() => {}
            Some(end) => {
                spare_comma.take_if(|_| anchor == last);
                self.replace(span.end..span.end, if comma.is_none() { "," } else { "" });
                let closing = if ends_with_comma || anchor != last { "," } else { "" };
                self.replace(*end..*end, [&after(&line_break)[1..], closing].concat());
            }
            None if self.starts_line(span.start) && anchor == last => {
                self.replace(span.end..span.end, after(&line_break))
            }
            None => self.replace(span.end..span.end, after(" ")),
        }
        spare_comma.into_iter().for_each(|comma| self.replace(comma..comma + 1, ""));
    }

    /// A comment beside it stays.
    fn remove(&mut self, item: &Item, follows_another: bool) {
        let Range { start, end } = item.span;
        let end = item.comma.filter(|comma| self.past_blanks(end) == *comma).map_or(end, |comma| comma + 1);
        item.comma.filter(|comma| *comma >= end).into_iter().for_each(|comma| self.replace(comma..comma + 1, ""));
        let (after, starts_line) = (self.past_blanks(end), self.starts_line(start));
        let line_end = ["\r\n", "\n"].into_iter().find(|line_end| self.text[after..].starts_with(line_end));
        let span = match line_end {
            Some(line_end) if starts_line => self.line_start(start)..after + line_end.len(),
            _ if starts_line || !follows_another => start..after,
            _ => self.text[..start].trim_end_matches(BLANKS).len()..end,
        };
        self.replace(span, "");
    }

    /// Adds to brackets that hold nothing.
    fn fill(&mut self, container: &Node, added: &[String]) {
        let close = container.place.span().end - 1;
        let outer = self.break_like(close);
        if self.starts_line(close) {
            let inner = [&outer, self.indent].concat();
            let line = |item: &String| {
                format!("{}{},{}", &inner[self.line_end.len()..], item.replace('\n', &inner), self.line_end)
            };
            self.replace(self.line_start(close)..self.line_start(close), added.iter().map(line).collect::<String>());
        } else {
            self.replace(close..close, added.join(", ").replace('\n', &outer));
        }
    }

    /// Replaces a value with text that may have several lines.
    pub fn replace_indented(&mut self, node: &Node, with: &str) {
        self.replace(node.place.span(), with.replace('\n', &self.break_like(node.place.span().start)));
    }
}
