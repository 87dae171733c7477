//! The "did you mean" help that goes with an error about an unknown name.

use super::limits;

/// An *edit* adds, removes or changes one character, or swaps two neighbours. A suggestion may be one edit away for
/// every three characters of the given name. One edit is always allowed.
const CHARS_PER_EDIT: usize = 3;
/// The most edits by which a suggestion may differ from the given name, however long that is.
const MAX_EDITS: usize = 3;
/// A name matches a longer one that starts with it (`pos` and `position`) only if it has at least this many bytes.
const MIN_PREFIX_LEN: usize = 3;
/// A name matches a longer one that ends with it (`body` and `rigidbody`) only if it has at least this many bytes.
const MIN_SUFFIX_LEN: usize = 4;
/// The most choices that one message lists.
const MAX_LISTED: usize = 32;

/// Returns the known name that is the fewest edits from `given`, ignoring case, if it is near enough to be a typo.
/// The first wins a tie.
pub fn closest<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    if given.len() > limits::NAME_BYTES {
        return None;
    }
    let given = given.to_lowercase();
    let allowed_edits = (given.chars().count() / CHARS_PER_EDIT).clamp(1, MAX_EDITS);

    let mut best = None;
    let mut fewest_edits = usize::MAX;
    for name in known {
        let edits = strsim::osa_distance(&given, &name.as_ref().to_lowercase());
        if edits <= allowed_edits && edits < fewest_edits {
            best = Some(name);
            fewest_edits = edits;
        }
    }
    best
}

/// Returns the help text for an unknown name: the name that was probably meant, or else a list of the choices.
pub fn advice<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(S::as_ref).collect();

    let suggestion = closest(given, known.iter().copied()).or_else(|| only_partial_match(given, &known));
    match suggestion {
        Some(name) => format!("did you mean `{name}`?"),
        None => list_choices(&known),
    }
}

/// Returns the known name that partly matches `given`, if exactly one does.
fn only_partial_match<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let mut matches = known.iter().copied().filter(|name| is_partial_match(given, name));
    let first = matches.next()?;
    if matches.next().is_some() {
        return None;
    }
    Some(first)
}

/// Returns whether the longer of two names starts or ends with the shorter.
fn is_partial_match(given: &str, name: &str) -> bool {
    let (short, long) = if name.len() < given.len() { (name, given) } else { (given, name) };
    let is_prefix = short.len() >= MIN_PREFIX_LEN && long.starts_with(short);
    let is_suffix = short.len() >= MIN_SUFFIX_LEN && long.ends_with(short);
    is_prefix || is_suffix
}

fn list_choices(known: &[&str]) -> String {
    if known.is_empty() {
        return "there are none to choose from".into();
    }

    let quoted: Vec<String> = known.iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    let list = quoted.join(", ");
    if known.len() <= MAX_LISTED {
        format!("the choices are {list}")
    } else {
        format!("the choices are {list} and {} more", known.len() - MAX_LISTED)
    }
}
