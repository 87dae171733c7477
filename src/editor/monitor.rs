//! The log of events, and the time that each system and script takes.

use std::collections::VecDeque;
use std::time::Duration;

use egui::text::LayoutJob;
use egui::{Align2, FontId, ScrollArea, Sense, TextEdit, TextFormat, Ui, vec2};

use super::theme::{self, CHOSEN, DIM, TEXT};
use crate::base::{Name, TICK};
use crate::runtime::{SYSTEMS, Session};

const KEPT_EVENTS: usize = 5000;
/// Times are the mean of this many ticks, so that they can be read.
const MEAN_OF: u64 = 30;

#[derive(Default)]
pub struct Monitor {
    /// Each with its tick.
    events: VecDeque<(u64, String)>,
    filter: String,
    /// In milliseconds a tick.
    systems: Vec<(Name, f64)>,
    scripts: Vec<(Name, f64)>,
}

impl Monitor {
    pub fn gather(&mut self, session: &mut Session) {
        let is_stepping = session.timeline().is_paused;
        let runtime = session.runtime_mut();
        runtime.set_profiling(true);
        self.events.extend(runtime.stage_mut().output.events.drain(..));
        self.events.drain(..self.events.len().saturating_sub(KEPT_EVENTS));
        let ticks = runtime.timed_ticks();
        if ticks >= MEAN_OF || is_stepping && ticks > 0 {
            let mean = |(name, total): (Name, Duration)| (name, total.as_secs_f64() * 1e3 / ticks as f64);
            self.systems = SYSTEMS.map(Name::from).into_iter().zip(runtime.take_system_times()).map(mean).collect();
            self.scripts = runtime.vm().take_script_times().into_iter().map(mean).collect();
            self.scripts.sort_by(|one, other| other.1.total_cmp(&one.1));
        }
    }

    pub fn events(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if ui.button("Clear").clicked() {
                self.events.clear();
            }
            ui.add(TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(f32::INFINITY));
        });
        if self.events.is_empty() {
            ui.label(theme::dim("What scripts emit while the overlay is open shows here, with its tick."));
        }
        let shown: Vec<&(u64, String)> = self.events.iter().filter(|(_, event)| event.contains(&self.filter)).collect();
        theme::log(ui, shown.len(), |row| {
            let (mut job, format) = (LayoutJob::default(), |ink| TextFormat::simple(FontId::monospace(12.0), ink));
            job.append(&format!("{:>6}  ", shown[row].0), 0.0, format(DIM));
            job.append(&shown[row].1.replace('\n', " "), 0.0, format(TEXT));
            job.into()
        });
    }

    pub fn times(&self, ui: &mut Ui) {
        let total = self.systems.iter().map(|(_, time)| time).sum::<f64>() + 0.0;
        ui.label(format!("{total:.3} ms a tick, of the {:.1} ms that a tick may take", TICK * 1e3));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(16.0, 2.0);
            ui.columns_const(|[left, right]| {
                bars(left, "By system", &self.systems, total);
                bars(right, "By script", &self.scripts, total);
            });
        });
    }
}

fn bars(ui: &mut Ui, title: &str, times: &[(Name, f64)], total: f64) {
    ui.label(theme::dim(title));
    for (name, time) in times {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
        let (painter, share) = (ui.painter().with_clip_rect(rect), (time / total.max(1e-9)).min(1.0) as f32);
        painter.rect_filled(rect, 3, theme::WELL);
        painter.rect_filled(rect.with_max_x(rect.left() + rect.width() * share), 3, CHOSEN);
        let inside = rect.shrink2(vec2(6.0, 0.0));
        painter.text(inside.left_center(), Align2::LEFT_CENTER, name, theme::font(11.5), TEXT);
        painter.text(
            inside.right_center(),
            Align2::RIGHT_CENTER,
            format!("{time:.3} ms"),
            FontId::monospace(11.0),
            TEXT,
        );
    }
}
