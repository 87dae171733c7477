//! Builds a game's UI, in immediate mode, from the calls that scripts make in their `ui` functions.
//!
//! Each tick calls `UiBuilder::receive` with its input, then `begin`, then runs the scripts, and last calls `end`. The
//! result is plain data, which the `ui` module draws.
//!
//! A *control* is a widget that the player can use, such as a button or a slider. What the player does to one comes
//! back as input in a later tick, under the control's id.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::base::{Diagnostic, Name, Result, impl_state, impl_state_by_copy, limits};
use crate::frame::ui::{Panel, Ui, Widget, WorldLabel};
use crate::input::{Event, WidgetChange};

/// A container of widgets.
#[derive(Clone)]
pub enum Group {
    Panel(Panel),
    Row,
    Column,
}

/// A group that has been opened and not yet closed.
#[derive(Clone)]
struct OpenGroup {
    group: Group,
    /// For a panel, its index in `UiBuilder::building`. It is added there on opening, to keep the panels in that order.
    panel_index: usize,
    /// The widgets that have been added to it so far.
    widgets: Vec<Widget>,
}

impl_state_by_copy!(OpenGroup);

/// Something that the player did to a control, from this tick's input.
#[derive(Clone)]
struct ReceivedChange {
    widget_id: String,
    change: WidgetChange,
    /// Whether an enabled control with that id has taken it.
    is_delivered: bool,
}

impl_state_by_copy!(ReceivedChange);

/// Collects the widgets of one tick, and tells each control what the player did to it.
#[derive(Clone, Default)]
pub struct UiBuilder {
    /// The UI of the last tick that completed.
    shown: Rc<Ui>,
    /// The UI of the current tick, so far.
    building: Ui,
    /// Whether `begin` has been called and `end` has not, so that widgets may be added.
    is_building: bool,
    /// The stack of open groups, innermost last.
    open_groups: Vec<OpenGroup>,
    /// The index of the panel that holds the widgets added outside any panel. It is made when first needed.
    default_panel: Option<usize>,
    /// How many controls have asked for each id in this tick.
    id_uses: FxHashMap<Name, u32>,
    changes: Vec<ReceivedChange>,
    /// The number of widgets in this tick, which is held to `limits::WIDGETS`.
    widget_count: usize,
    /// The length of their text, which is held to `limits::UI_TEXT`.
    text_bytes: usize,
}

impl_state! {
    UiBuilder {
        shown, building, is_building, open_groups, default_panel, id_uses, changes, widget_count, text_bytes,
    }
}

impl UiBuilder {
    /// Returns the UI of the last tick that completed. The `Rc` is replaced only when the UI differs, so `Rc::ptr_eq`
    /// tells whether it must be drawn again.
    pub fn shown(&self) -> &Rc<Ui> {
        &self.shown
    }

    /// Makes a builder that shows the previous scene's UI until its first tick, so that the screen does not blink.
    pub fn showing(shown: Rc<Ui>) -> Self {
        Self { shown, ..Self::default() }
    }

    /// Stores the widget events of a new tick, for `changes_to`. Those of the last tick are dropped.
    pub fn receive(&mut self, events: &[Event]) {
        self.changes.clear();
        for event in events {
            if let Event::Widget { id, change } = event {
                self.changes.push(ReceivedChange {
                    widget_id: id.clone(),
                    change: change.clone(),
                    is_delivered: false,
                });
            }
        }
    }

    /// Starts an empty UI, to which widgets may be added until `end`.
    pub fn begin(&mut self) {
        self.building.panels.clear();
        self.building.world_labels.clear();
        self.open_groups.clear();
        self.id_uses.clear();
        self.is_building = true;
        self.default_panel = None;
        self.widget_count = 0;
        self.text_bytes = 0;
    }

    /// Ends the UI of this tick, and shows it.
    pub fn finish(&mut self) {
        self.stop_building();
        if *self.shown != self.building {
            self.shown = Rc::new(std::mem::take(&mut self.building));
        }
    }

    /// Ends the UI of a tick that failed. It may be incomplete, so the last one stays on show.
    pub fn abandon(&mut self) {
        self.stop_building();
    }

    fn stop_building(&mut self) {
        let outermost_level = 0;
        self.close(outermost_level);
        self.is_building = false;
    }

    /// Returns, for each widget event of this tick, whether it was delivered to a control. Replays and tests use this
    /// to notice a press on a control that is no longer there.
    pub fn deliveries(&self) -> impl Iterator<Item = bool> {
        self.changes.iter().map(|received| received.is_delivered)
    }

    /// Counts one more widget, which has this much text. Fails if no UI is being built, or if it passes a limit.
    fn count_widget(&mut self, text_bytes: usize) -> Result<()> {
        if !self.is_building {
            let problem = Diagnostic::new("widgets can be added only while `ui` runs");
            return Err(problem.help("move this call into the script's `ui` function"));
        }

        self.widget_count += 1;
        self.text_bytes += text_bytes;
        if self.widget_count > limits::WIDGETS || self.text_bytes > limits::UI_TEXT {
            let limit = format!("{} widgets and {} MiB of text", limits::WIDGETS, limits::UI_TEXT >> 20);
            return Err(Diagnostic::new(format!("the UI is past the limit of {limit} in one tick")));
        }
        Ok(())
    }

    /// Opens a group, which takes the widgets that are added until it is closed. Returns the level to pass to `close`.
    pub fn open(&mut self, group: Group) -> Result<usize> {
        // A group counts as a widget, but has no text.
        let text_bytes = 0;
        self.count_widget(text_bytes)?;

        let level = self.open_groups.len();
        if level >= limits::NESTING {
            return Err(Diagnostic::new(format!("widgets nest past the limit of {}", limits::NESTING)));
        }

        let panel_index = self.building.panels.len();
        if let Group::Panel(panel) = &group {
            self.building.panels.push((panel.clone(), Vec::new()));
        }
        self.open_groups.push(OpenGroup { group, panel_index, widgets: Vec::new() });
        Ok(level)
    }

    /// Closes the group at `level`, and any groups inside it that an error in a script has left open.
    pub fn close(&mut self, level: usize) {
        while self.open_groups.len() > level
            && let Some(OpenGroup { group, panel_index, widgets }) = self.open_groups.pop()
        {
            match group {
                Group::Panel(_) => {
                    let (_, panel_widgets) = &mut self.building.panels[panel_index];
                    *panel_widgets = widgets;
                }
                Group::Row => self.current_widgets().push(Widget::Row(widgets)),
                Group::Column => self.current_widgets().push(Widget::Column(widgets)),
            }
        }
    }

    /// Adds a widget to the innermost open group, or to the default panel if none is open.
    pub fn add(&mut self, widget: Widget) -> Result<()> {
        let mut text_bytes = widget.text().map_or(0, str::len);
        if let Widget::TextInput { value, .. } = &widget {
            text_bytes += value.len();
        }
        self.count_widget(text_bytes)?;
        self.current_widgets().push(widget);
        Ok(())
    }

    /// Returns the list that new widgets go in. It adds the default panel if that is needed and does not yet exist.
    fn current_widgets(&mut self) -> &mut Vec<Widget> {
        if let Some(innermost) = self.open_groups.last_mut() {
            return &mut innermost.widgets;
        }

        let panels = &mut self.building.panels;
        let index = *self.default_panel.get_or_insert_with(|| {
            panels.push((Panel::default(), Vec::new()));
            panels.len() - 1
        });
        let (_, widgets) = &mut panels[index];
        widgets
    }

    pub fn add_world_label(&mut self, label: WorldLabel) -> Result<()> {
        self.count_widget(label.text.len())?;
        self.building.world_labels.push(label);
        Ok(())
    }

    /// Returns the id for the next control: the `given` one, or else its text. Repeats in one tick are numbered, so
    /// two "OK" buttons are `OK` and `OK##2`.
    pub fn id(&mut self, given: Option<&Name>, text: &Name) -> Name {
        let id = given.unwrap_or(text);
        let uses = self.id_uses.entry(id.clone()).or_default();
        *uses += 1;
        if *uses == 1 { id.clone() } else { format_smolstr!("{id}##{uses}") }
    }

    /// Iterates over what the player did to a control in this tick, oldest first, and marks each change as delivered
    /// when it is yielded. A disabled control gets none.
    pub fn changes_to(&mut self, id: &str, enabled: bool) -> impl Iterator<Item = &WidgetChange> {
        let matching = self.changes.iter_mut().filter(move |received| enabled && received.widget_id == id);
        matching.map(|received| {
            received.is_delivered = true;
            &received.change
        })
    }
}
