//! Works out which expression was nil, for errors such as "attempt to index nil". Luau itself gives only the line.
//!
//! `search` lists the suspects: the expressions on the line that would give this very message if they were nil. This
//! file narrows them down, with what `names` knows of the game's names, and adds the result to the diagnostic.

mod names;
mod search;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use wildmatch::WildMatch;

use self::names::{KnownNames, is_built_in, last_name};
use self::search::find_suspects;
use super::foreign;
use crate::base::{Diagnostic, Place, Source};

/// A file of this many bytes or more is assumed to be data, and is not searched. Parsing it would delay the message.
const FILE_LIMIT: usize = 128 << 10;

/// The most suspects that a message names. If there are more, it names none.
const MAX_SUSPECTS: usize = 3;

/// The longest suspect that a message quotes, in bytes.
const MAX_SUSPECT_BYTES: usize = 80;

/// An expression that may be the nil.
struct Suspect<'a> {
    /// Where it is in its file, in bytes.
    span: Range<usize>,
    text: &'a str,
}

/// If the error is about a nil, adds which value that was and what was probably meant. Leaves any other error alone.
///
/// `files` are the scripts that the game has loaded.
pub fn name_the_nil<'a>(problem: &mut Diagnostic, files: impl Iterator<Item = &'a Arc<Source>>) {
    let is_missing_method = problem.message.contains("missing method");
    let is_about_nil = is_missing_method || problem.message.contains(" nil");
    let Some(source) = problem.place.source().cloned() else { return };
    if !is_about_nil || source.text.len() >= FILE_LIMIT {
        return;
    }

    let mut suspects = find_suspects(&source, problem.place.span(), &problem.message);
    let known = KnownNames::collect(files.filter(|file| file.text.len() < FILE_LIMIT));
    keep_likeliest(&mut suspects, &known);

    // The same expression may stand on the line several times.
    let texts: BTreeSet<&str> = suspects.iter().map(|suspect| suspect.text).collect();
    let are_quotable = texts.iter().all(|text| text.len() <= MAX_SUSPECT_BYTES && !text.contains('\n'));
    if texts.is_empty() || texts.len() > MAX_SUSPECTS || !are_quotable {
        return;
    }

    // Luau's message about a missing method names it already.
    if !is_missing_method {
        let quoted: Vec<String> = texts.iter().map(|text| format!("`{text}`")).collect();
        problem.message += &format!(": {} is nil", quoted.join(" or "));
    }
    if texts.len() == 1 {
        let culprit = &suspects[0];
        problem.place = Place::new(&source, culprit.span.clone());
        if let Some(help) = help_for(culprit.text, &known) {
            problem.help = Some(help);
        }
    }
}

/// Drops the suspects that are less likely to be nil than others.
fn keep_likeliest(suspects: &mut Vec<Suspect>, known: &KnownNames) {
    // The game's own values are likelier than the runtime's.
    prefer(suspects, |text| !is_built_in(text));
    // Among the runtime's, one with an unknown name, such as `math.flor`, is likelier.
    prefer(suspects, |text| !is_built_in(text) || !known.contains(last_name(text)));
    // Likeliest of all is a name that looks like a typo.
    prefer(suspects, |text| known.correction(last_name(text)).is_some());
}

/// Keeps only the suspects whose text passes the test, unless none does.
fn prefer(suspects: &mut Vec<Suspect>, is_likelier: impl Fn(&str) -> bool) {
    if suspects.iter().any(|suspect| is_likelier(suspect.text)) {
        suspects.retain(|suspect| is_likelier(suspect.text));
    }
}

/// Returns the help for an expression that is known to be nil.
fn help_for(expression: &str, known: &KnownNames) -> Option<String> {
    if let Some(cause) = usual_cause(expression) {
        return Some(cause.into());
    }
    let meant = known.correction(last_name(expression))?;
    Some(format!("did you mean `{meant}`?"))
}

/// Returns the help for an expression that is nearly always nil for one reason.
fn usual_cause(expression: &str) -> Option<&'static str> {
    match expression {
        "self" => Some("declare and call a method with a colon, as in `function Script:fire()` and `self:fire()`"),
        "self.entity" => Some("only an entity's script has `self.entity`; a scene's script uses `scene.find`"),
        _ if WildMatch::new("scene.find(*)").matches(expression) => Some("no living entity has this name"),
        _ => foreign::help(expression),
    }
}
