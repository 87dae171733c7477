//! The page that lists the earlier saves, and lets the player go back to one.

use std::time::Duration;

use super::one_line;
use super::widgets::{Style, back_button, button};
use super::words::{TimeUnit, Words};
use crate::frame::ui::Widget;
use crate::runtime::{CopyReason, SaveCopy, Session};

pub struct SavesPage {
    /// The earlier saves, newest first. The id of each one's button is its file's name.
    copies: Vec<SaveCopy>,
    /// When the page opened, as the time since 1970.
    now: Duration,
    /// The file of the copy that the player last picked, and why it cannot be used.
    unusable: Option<(String, String)>,
}

impl SavesPage {
    pub fn open(session: &mut Session) -> Self {
        Self { copies: session.save.copies(), now: session.platform().clock.since_epoch(), unusable: None }
    }

    /// Takes the press of a button. Returns the copy to go back to, if it can be read.
    pub fn press(&mut self, id: &str, session: &Session) -> Option<SaveCopy> {
        let copy = self.copies.iter().find(|copy| copy.file_name == id)?;
        if let Err(problem) = session.save.read_copy(copy) {
            self.unusable = Some((id.into(), one_line(&problem)));
            return None;
        }
        Some(copy.clone())
    }

    pub fn lay_out(&self, style: &Style) -> Vec<Widget> {
        let words = style.words;
        let introduction = if self.copies.is_empty() { words.no_saves } else { words.going_back };
        let mut widgets = vec![style.heading(words.saves), style.hint(introduction)];
        for copy in &self.copies {
            let reason = style.label(&describe_reason(copy, words));
            let details = style.hint(&self.describe_details(copy, words));
            widgets.push(Widget::Separator);
            let restore = button(&copy.file_name, words.restore);
            let description = Widget::Column(vec![reason, details]);
            widgets.push(Widget::Row(vec![restore, description]));
            if let Some((file_name, reason)) = &self.unusable
                && *file_name == copy.file_name
            {
                widgets.push(style.error(reason));
            }
        }
        widgets.push(Widget::Separator);
        widgets.push(back_button(words.back));
        widgets
    }

    /// Says when a copy was kept, which mods it was played with, and how much it holds.
    fn describe_details(&self, copy: &SaveCopy, words: &Words) -> String {
        let age = describe_age(copy.age(self.now), words);
        let mods = if copy.mods.is_empty() {
            words.without_mods.into()
        } else {
            (words.with_mods)(&shorten(&copy.mods.join(", ")))
        };
        format!("{age} · {mods} · {}", (words.values)(copy.key_count))
    }
}

fn describe_age(age: Duration, words: &Words) -> String {
    let minutes = age.as_secs() / 60;
    let hours = minutes / 60;
    let days = hours / 24;
    if minutes == 0 {
        words.just_now.into()
    } else if hours == 0 {
        (words.ago)(minutes, TimeUnit::Minute)
    } else if days < 2 {
        (words.ago)(hours, TimeUnit::Hour)
    } else {
        (words.ago)(days, TimeUnit::Day)
    }
}

fn describe_reason(copy: &SaveCopy, words: &Words) -> String {
    let added_mods = copy.added_mods().join(", ");
    match copy.reason {
        CopyReason::ModsChanged { .. } if !added_mods.is_empty() => (words.before_mods)(&shorten(&added_mods)),
        CopyReason::ModsChanged { .. } => words.before_mods_changed.into(),
        CopyReason::RemovalByMod => words.before_removal.into(),
        CopyReason::Routine => words.during_play.into(),
        CopyReason::Rewind => words.before_rewind.into(),
        CopyReason::Restore => words.before_restore.into(),
        CopyReason::Unwritten => words.unwritten.into(),
    }
}

/// Cuts a list of names short, so that its line stays beside the button.
fn shorten(names: &str) -> String {
    const LETTERS: usize = 22;
    match names.char_indices().nth(LETTERS) {
        Some((end, _)) => format!("{}…", names[..end].trim_end_matches([',', ' '])),
        None => names.into(),
    }
}
