//! The card in the corner about the recovery of unsaved edits. [`Topic`] lists what it can show. It shows whether or
//! not the overlay is open, and the game keeps running beside it.

use egui::{Align2, Area, Color32, Context, Id, Label, Order, Rect, Ui, vec2};

use super::Editor;
use super::authoring::{RecoveryOffer, RestoreReport};
use super::quit_prompt::{describe_scenes, describe_unsaved};
use super::theme::{self, BAD, GOOD, HIGHLIGHT};
use crate::base::Name;
use crate::runtime::Session;

/// The widest that the card's text gets, in points.
const MAX_WIDTH: f32 = 320.0;
/// The space around the card, in points.
const MARGIN: f32 = 12.0;
/// How many problems the card lists. Standard error has them all.
const LISTED_PROBLEMS: usize = 3;
/// How long a report with no problems stays.
const REPORT_SECONDS: f64 = 6.0;

/// The card's state.
#[derive(Default)]
pub struct RecoveryCard {
    /// Whether the user has put the offer off. It then shows only while the overlay is open.
    is_postponed: bool,
    report: Option<RestoreReport>,
    /// egui's time when `report` was first shown, in seconds.
    report_shown_at: Option<f64>,
}

/// What the card shows. It has room for one thing at a time.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    /// Asks whether to restore the unsaved edits of an earlier run.
    Offer,
    /// Says how many edits were restored, and which could not be.
    Report,
    /// Warns that this run's edits could not be written to the recovery file.
    WriteFailure,
}

/// The user's answer to the offer.
#[derive(Clone, Copy)]
enum Answer {
    Restore,
    Discard,
    Later,
}

impl RecoveryCard {
    /// Returns whether the card shows a report with no problems. Only that goes away by itself.
    pub fn will_expire(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.problems.is_empty())
    }
}

impl Editor {
    /// Looks for the edits of earlier runs, and says on standard error if there are some.
    pub(super) fn offer_recovered_edits(&mut self, session: &mut Session) {
        self.authoring.find_recoverable_edits(session);
        if let Some(offer) = self.authoring.recovery_offer() {
            let scenes: Vec<Name> = offer.counts.into_keys().collect();
            let scenes = describe_scenes(&scenes);
            let note = format!("an earlier run left unsaved edits in {scenes}: restore or discard them in the window");
            session.reporter.note(&note);
        }
    }

    /// If edits have been restored since the last call, prints the report and puts it on the card.
    pub(super) fn collect_restore_report(&mut self, session: &Session) {
        let Some(mut report) = self.authoring.take_restore_report() else { return };
        session.reporter.note(&describe_restored(&report));
        for (label, problem) in &report.problems {
            session.reporter.note(&format!("the edit \"{label}\" no longer fits: {}", problem.message));
        }

        // Problems stay until the user has seen them.
        if let Some(earlier) = self.recovery_card.report.take() {
            report.problems.extend(earlier.problems);
        }
        self.recovery_card.report = Some(report);
        self.recovery_card.report_shown_at = None;
        self.is_unsettled = true;
    }

    /// Returns what the card should show, or `None` if it should be hidden.
    pub(super) fn recovery_topic(&self) -> Option<Topic> {
        if self.recovery_card.report.is_some() {
            Some(Topic::Report)
        } else if self.authoring.recovery_problem().is_some() {
            Some(Topic::WriteFailure)
        } else if self.authoring.has_recovery_offer() && (self.is_open || !self.recovery_card.is_postponed) {
            Some(Topic::Offer)
        } else {
            None
        }
    }

    /// Shows the card in the bottom right corner of `area`, if it has a topic. Returns the part of `area` above it.
    pub(super) fn show_recovery_card(&mut self, context: &Context, area: Rect, session: &mut Session) -> Rect {
        let Some(topic) = self.recovery_topic() else { return area };
        let width = MAX_WIDTH.min(area.width() - 4.0 * MARGIN).max(120.0);
        let card = Area::new(Id::unique("recovery card"))
            .order(Order::Foreground)
            .pivot(Align2::RIGHT_BOTTOM)
            .fixed_pos(area.right_bottom() - vec2(MARGIN, MARGIN))
            .default_width(width)
            .fade_in(false);

        let shown = card.show(context, |ui| {
            theme::card(self.border_color(topic)).inner_margin(vec2(12.0, 10.0)).show(ui, |ui| {
                ui.set_width(width);
                ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
                match topic {
                    Topic::Offer => self.show_offer(ui, session),
                    Topic::Report => self.show_report(ui),
                    Topic::WriteFailure => self.show_write_failure(ui),
                }
            });
        });
        area.with_max_y(shown.response.rect.top())
    }

    fn border_color(&self, topic: Topic) -> Color32 {
        match topic {
            Topic::Report if self.recovery_card.will_expire() => GOOD,
            Topic::Offer | Topic::Report => HIGHLIGHT,
            Topic::WriteFailure => BAD,
        }
    }

    fn show_offer(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(RecoveryOffer { counts, labels }) = self.authoring.recovery_offer() else { return };
        ui.label(format!("An earlier run left {}.", describe_unsaved(&counts)));
        ui.add(Label::new(theme::dim(labels.join(", ")).small()).truncate());

        let mut answers = vec![("Restore", Answer::Restore), ("Discard", Answer::Discard)];
        if !self.is_open {
            answers.push(("Later", Answer::Later));
        }
        let mut clicked = None;
        ui.horizontal_wrapped(|ui| {
            for (name, answer) in answers {
                let is_highlighted = matches!(answer, Answer::Restore);
                if theme::dialog_button(ui, name, is_highlighted).clicked() {
                    clicked = Some(answer);
                }
            }
        });
        if session.wants_pointer_locked() && !self.needs_pointer() {
            ui.label(theme::dim("F1 frees the pointer.").small());
        }

        match clicked {
            Some(Answer::Restore) => {
                self.authoring.restore_offered_edits(session);
                self.collect_restore_report(session);
            }
            Some(Answer::Discard) => self.authoring.discard_offered_edits(),
            Some(Answer::Later) => self.recovery_card.is_postponed = true,
            None => {}
        }
    }

    /// Shows the report, and drops it once it has expired or been dismissed.
    fn show_report(&mut self, ui: &mut Ui) {
        let card = &mut self.recovery_card;
        let Some(report) = &card.report else { return };
        let mut summary = describe_restored(report);
        if let Some(first_letter) = summary.get_mut(..1) {
            first_letter.make_ascii_uppercase();
        }
        ui.label(format!("{summary}."));

        let is_over = if report.problems.is_empty() {
            ui.label(theme::dim("Not saved yet. In the overlay (F1), Ctrl+S saves.").small());
            let now = ui.input(|input| input.time);
            let shown_at = *card.report_shown_at.get_or_insert(now);
            now - shown_at > REPORT_SECONDS
        } else {
            show_problems(ui, report);
            let is_highlighted = true;
            theme::dialog_button(ui, "OK", is_highlighted).clicked()
        };
        if is_over {
            card.report = None;
        }
    }

    fn show_write_failure(&self, ui: &mut Ui) {
        let Some(problem) = self.authoring.recovery_problem() else { return };
        ui.label("A crash would lose your unsaved edits.");
        ui.label(theme::dim(format!("Coracle {}. It keeps trying.", problem.message)).small());
    }
}

fn show_problems(ui: &mut Ui, report: &RestoreReport) {
    for (label, problem) in report.problems.iter().take(LISTED_PROBLEMS) {
        ui.colored_label(HIGHLIGHT, format!("\"{label}\": {}", problem.message));
    }
    if report.problems.len() > LISTED_PROBLEMS {
        ui.colored_label(HIGHLIGHT, format!("and {} more", report.problems.len() - LISTED_PROBLEMS));
    }
    ui.label(theme::dim("They stay unsaved. Undo them, or choose to save anyway.").small());
}

/// Returns words such as "restored 2 edits; 1 edit no longer fits".
fn describe_restored(report: &RestoreReport) -> String {
    let mut clauses = Vec::new();
    match report.restored {
        0 => {}
        1 => clauses.push("restored 1 edit".to_owned()),
        count => clauses.push(format!("restored {count} edits")),
    }
    match report.problems.len() {
        0 => {}
        1 => clauses.push("1 edit no longer fits".to_owned()),
        count => clauses.push(format!("{count} edits no longer fit")),
    }
    if !report.waiting.is_empty() {
        clauses.push(format!("the edits in {} come back when you go there", describe_scenes(&report.waiting)));
    }
    clauses.join("; ")
}
