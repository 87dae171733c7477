//! Two drawers: the log of the events that scripts emit, and the time that each system and script takes.

use std::collections::VecDeque;
use std::time::Duration;

use egui::text::LayoutJob;
use egui::{Align2, FontId, ScrollArea, Sense, TextEdit, TextFormat, Ui, vec2};

use super::theme::{self, DIM, SELECTED, SUNKEN, TEXT};
use crate::base::{Name, TICK};
use crate::runtime::{Session, System};
use crate::script::EmittedEvent;

const MAX_EVENTS: usize = 5000;
/// Times are the mean of this many ticks, so that they hold still long enough to be read.
const TICKS_PER_MEAN: u64 = 30;
const BAR_HEIGHT: f32 = 17.0;

/// What has been gathered from the game while the overlay was open.
#[derive(Default)]
pub struct Monitor {
    events: VecDeque<EmittedEvent>,
    /// Only events that contain this text are shown.
    filter: String,
    system_times: Vec<MeanTime>,
    /// The slowest script comes first.
    script_times: Vec<MeanTime>,
}

/// How long a system or a script takes in a tick.
struct MeanTime {
    name: Name,
    milliseconds: f64,
}

impl MeanTime {
    fn new(name: Name, total: Duration, ticks: u64) -> Self {
        Self { name, milliseconds: total.as_secs_f64() * 1e3 / ticks as f64 }
    }
}

impl Monitor {
    /// Turns profiling on, and takes the events and times since the last call. Call it in each pass.
    pub fn gather(&mut self, session: &mut Session) {
        let is_paused = session.timeline().is_paused;
        let runtime = session.runtime_mut();
        runtime.set_profiling(true);

        self.events.extend(runtime.vm().observer().take_events());
        let excess = self.events.len().saturating_sub(MAX_EVENTS);
        self.events.drain(..excess);

        // A paused game shows the times of each single step.
        let ticks = runtime.timed_ticks();
        if ticks >= TICKS_PER_MEAN || (is_paused && ticks > 0) {
            let system_names = System::ALL.map(System::name);
            let systems = system_names.into_iter().zip(runtime.take_system_times());
            self.system_times = systems.map(|(name, total)| MeanTime::new(name.into(), total, ticks)).collect();

            let scripts = runtime.vm().observer().take_script_times().into_iter();
            self.script_times = scripts.map(|(name, total)| MeanTime::new(name, total, ticks)).collect();
            self.script_times.sort_by(|one, other| other.milliseconds.total_cmp(&one.milliseconds));
        }
    }

    pub fn show_events(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if ui.button("Clear").clicked() {
                self.events.clear();
            }
            ui.add(TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(f32::INFINITY));
        });
        if self.events.is_empty() {
            ui.label(theme::dim("What scripts emit while the overlay is open shows here, with its tick."));
        }

        let shown: Vec<&EmittedEvent> = self.events.iter().filter(|event| event.text.contains(&self.filter)).collect();
        theme::log(ui, shown.len(), |index| event_row(shown[index]).into());
    }

    pub fn show_times(&self, ui: &mut Ui) {
        // The sum of no numbers is -0, and adding zero turns that into 0.
        let total = self.system_times.iter().map(|time| time.milliseconds).sum::<f64>() + 0.0;
        ui.label(format!("{total:.3} ms a tick, of the {:.1} ms that a tick may take", TICK * 1e3));

        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(16.0, 2.0);
            ui.columns_const(|[left, right]| {
                show_bars(left, "By system", &self.system_times, total);
                show_bars(right, "By script", &self.script_times, total);
            });
        });
    }
}

fn event_row(event: &EmittedEvent) -> LayoutJob {
    let font = FontId::monospace(12.0);
    let mut job = LayoutJob::default();
    job.append(&format!("{:>6}  ", event.tick), 0.0, TextFormat::simple(font.clone(), DIM));
    job.append(&event.text.replace('\n', " "), 0.0, TextFormat::simple(font, TEXT));
    job
}

/// Shows a bar for each time, filled by its share of the whole tick.
fn show_bars(ui: &mut Ui, title: &str, times: &[MeanTime], total_milliseconds: f64) {
    ui.label(theme::dim(title));
    for MeanTime { name, milliseconds } in times {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), BAR_HEIGHT), Sense::hover());
        let painter = ui.painter().with_clip_rect(rect);

        let share = (milliseconds / total_milliseconds.max(1e-9)).min(1.0) as f32;
        painter.rect_filled(rect, 3, SUNKEN);
        painter.rect_filled(rect.with_max_x(rect.left() + rect.width() * share), 3, SELECTED);

        let inside = rect.shrink2(vec2(6.0, 0.0));
        let time = format!("{milliseconds:.3} ms");
        painter.text(inside.left_center(), Align2::LEFT_CENTER, name, theme::font(11.5), TEXT);
        painter.text(inside.right_center(), Align2::RIGHT_CENTER, time, FontId::monospace(11.0), TEXT);
    }
}
