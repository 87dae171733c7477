use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::base::{Diagnostic, Name, Result, limits};
use crate::frame::ui::{Panel, Ui, Widget, WorldLabel};
use crate::input::{Event, WidgetChange};

pub enum Group {
    Panel(Panel),
    Row,
    Column,
}

/// Collects the widgets of one tick, and hands each what the player did to it.
#[derive(Default)]
pub struct UiBuilder {
    shown: Rc<Ui>,
    building: Ui,
    is_open: bool,
    /// The groups that are open, each with its widgets so far. A panel is already in `building`, at the given index.
    open: Vec<(Group, usize, Vec<Widget>)>,
    /// The panel of the widgets that are in no other.
    loose: Option<usize>,
    /// How often each id has been used in this tick.
    ids: FxHashMap<Name, u32>,
    /// This tick's changes, and whether a widget has taken each.
    changes: Vec<(String, WidgetChange, bool)>,
    widgets: usize,
    text_bytes: usize,
}

impl UiBuilder {
    /// The widgets of the last tick. The pointer changes only when they do.
    pub fn shown(&self) -> &Rc<Ui> {
        &self.shown
    }

    /// Goes on showing another scene's last widgets until the first tick, so that the screen does not blink.
    pub fn showing(shown: Rc<Ui>) -> Self {
        Self { shown, ..Self::default() }
    }

    pub fn receive(&mut self, events: &[Event]) {
        let change = |event: &Event| {
            if let Event::Widget { id, change } = event { Some((id.clone(), change.clone(), false)) } else { None }
        };
        self.changes.clear();
        self.changes.extend(events.iter().filter_map(change));
    }

    pub fn begin(&mut self) {
        self.building.panels.clear();
        self.building.world_labels.clear();
        self.open.clear();
        self.ids.clear();
        (self.is_open, self.loose, self.widgets, self.text_bytes) = (true, None, 0, 0);
    }

    /// A tick that failed leaves the last whole screen in place.
    pub fn end(&mut self, is_whole: bool) {
        self.close(0);
        self.is_open = false;
        if is_whole && *self.shown != self.building {
            self.shown = Rc::new(std::mem::take(&mut self.building));
        }
    }

    /// For each change of this tick, whether it found its widget.
    pub fn landings(&self) -> impl Iterator<Item = bool> {
        self.changes.iter().map(|(_, _, taken)| *taken)
    }

    fn admit(&mut self, text_bytes: usize) -> Result<()> {
        if !self.is_open {
            return Err(Diagnostic::new("widgets can be added only while `ui` runs")
                .help("move this call into the script's `ui` function"));
        }
        (self.widgets, self.text_bytes) = (self.widgets + 1, self.text_bytes + text_bytes);
        if self.widgets > limits::WIDGETS || self.text_bytes > limits::UI_TEXT {
            let limit = format!("{} widgets and {} MiB of text", limits::WIDGETS, limits::UI_TEXT >> 20);
            return Err(Diagnostic::new(format!("the UI is past the limit of {limit} in one tick")));
        }
        Ok(())
    }

    /// Returns what to pass to `close`.
    pub fn open(&mut self, group: Group) -> Result<usize> {
        self.admit(0)?;
        if self.open.len() >= limits::NESTING {
            return Err(Diagnostic::new(format!("widgets nest past the limit of {}", limits::NESTING)));
        }
        let index = self.building.panels.len();
        if let Group::Panel(panel) = &group {
            self.building.panels.push((panel.clone(), Vec::new()));
        }
        self.open.push((group, index, Vec::new()));
        Ok(self.open.len() - 1)
    }

    /// Also closes the groups inside, which an error may have left open.
    pub fn close(&mut self, level: usize) {
        while self.open.len() > level {
            match self.open.pop() {
                Some((Group::Panel(_), index, widgets)) => self.building.panels[index].1 = widgets,
                Some((Group::Row, _, widgets)) => self.place(Widget::Row(widgets)),
                Some((Group::Column, _, widgets)) => self.place(Widget::Column(widgets)),
                None => {}
            }
        }
    }

    pub fn add(&mut self, widget: Widget) -> Result<()> {
        let value = if let Widget::TextInput { value, .. } = &widget { value.len() } else { 0 };
        self.admit(widget.text().map_or(0, str::len) + value)?;
        self.place(widget);
        Ok(())
    }

    fn place(&mut self, widget: Widget) {
        if let Some((_, _, widgets)) = self.open.last_mut() {
            return widgets.push(widget);
        }
        let panels = &mut self.building.panels;
        let loose = *self.loose.get_or_insert_with(|| {
            panels.push(Default::default());
            panels.len() - 1
        });
        panels[loose].1.push(widget);
    }

    pub fn add_world_label(&mut self, label: WorldLabel) -> Result<()> {
        self.admit(label.text.len())?;
        self.building.world_labels.push(label);
        Ok(())
    }

    /// The id of the next control: the given one or its text, and a count if that has been used.
    pub fn id(&mut self, given: Option<&Name>, text: &Name) -> Name {
        let id = given.unwrap_or(text);
        let uses = self.ids.entry(id.clone()).or_default();
        *uses += 1;
        if *uses == 1 { id.clone() } else { format_smolstr!("{id}##{uses}") }
    }

    /// What the player did to a control, oldest first.
    pub fn changes_to(&mut self, id: &str, enabled: bool) -> impl Iterator<Item = &WidgetChange> {
        self.changes.iter_mut().filter(move |(target, ..)| enabled && target == id).map(|(_, change, taken)| {
            *taken = true;
            &*change
        })
    }
}
