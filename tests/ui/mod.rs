//! The UI and the input collector together, with no window.

mod input;
mod keys;
mod layout;
mod pointer;

use std::rc::Rc;

use coracle::app::Collector;
use coracle::assets::Assets;
use coracle::files::Files;
use coracle::frame::ui::{Anchor, ButtonOptions, Panel, SliderOptions, Theme, Ui, Widget};
use coracle::input::{Button, Event, WidgetChange};
use coracle::ui::{Gui, KeyPress};
use egui::{Pos2, Rect};
use glam::Vec2;

struct Screen {
    gui: Gui,
    collector: Collector,
    size: egui::Vec2,
}

impl Screen {
    fn showing(panels: Vec<(Panel, Vec<Widget>)>) -> Self {
        Self::sized([1280.0, 720.0], panels)
    }

    fn sized(size: [f32; 2], panels: Vec<(Panel, Vec<Widget>)>) -> Self {
        let assets = Rc::new(Assets::new(Files::from_texts(&[])));
        let mut gui = Gui::new(assets.clone());
        gui.set_game(assets, &Theme::default(), Vec::new());
        let mut screen = Self { gui, collector: Collector::default(), size: size.into() };
        screen.show(panels);
        screen
    }

    fn show(&mut self, panels: Vec<(Panel, Vec<Widget>)>) {
        self.gui.set_ui(&Rc::new(Ui { panels, world_labels: Vec::new() }));
        self.pass(Vec::new());
    }

    fn pass(&mut self, events: Vec<egui::Event>) {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, self.size));
        self.gui.run_pass(egui::RawInput { screen_rect, events, ..Default::default() }, |_| {});
        self.gui.take_picture();
    }

    #[track_caller]
    fn rect(&self, name: &str) -> Rect {
        self.gui.find(name).unwrap_or_else(|| panic!("{name:?} is not laid out"))
    }

    fn point(&mut self, at: Pos2) {
        self.collector.move_pointer(&mut self.gui, Vec2::new(at.x, at.y));
    }

    fn press(&mut self) {
        self.collector.press_pointer(&mut self.gui, Button::MOUSE_LEFT);
    }

    fn release(&mut self) {
        self.collector.release(&mut self.gui, Button::MOUSE_LEFT);
    }

    /// Moves, presses and lets go with no frame in between.
    fn click_at(&mut self, at: Pos2) {
        self.point(at);
        self.press();
        self.release();
    }

    fn click(&mut self, name: &str) {
        self.click_at(self.rect(name).center());
    }

    /// Taps each of the keys, which are separated by spaces.
    fn tap(&mut self, keys: &str) {
        for name in keys.split(' ') {
            self.collector.press_key(&mut self.gui, key(name), KeyPress::default());
            self.collector.release(&mut self.gui, key(name));
            self.pass(Vec::new());
        }
    }

    fn tick(&mut self) -> Vec<Event> {
        self.collector.take(&mut self.gui)
    }

    /// What the next tick gets of presses, clicks and widgets, in short.
    fn heard(&mut self) -> Vec<String> {
        let short = |event| match event {
            Event::Button(button, true) => Some(format!("key {}", button.name())),
            Event::Click(_) => Some("click".into()),
            Event::Widget { id, change: WidgetChange::Pressed } => Some(id),
            Event::Widget { id, change } => Some(format!("{id} {change:?}")),
            _ => None,
        };
        self.tick().into_iter().filter_map(short).collect()
    }
}

fn key(name: &str) -> Button {
    Button::named(name).unwrap()
}

fn at(anchor: Anchor) -> Panel {
    Panel { anchor, ..Panel::default() }
}

fn modal() -> Panel {
    Panel { modal: true, ..at(Anchor::Center) }
}

fn label(text: &str) -> Widget {
    Widget::Label { text: text.into(), style: Default::default() }
}

fn button(text: &str) -> Widget {
    button_with(text, ButtonOptions::default())
}

fn button_with(text: &str, options: ButtonOptions) -> Widget {
    Widget::Button { id: text.into(), text: text.into(), options }
}

fn slider(text: &str, value: f64) -> Widget {
    let options = SliderOptions { step: Some(0.1), ..SliderOptions::default() };
    Widget::Slider { id: text.into(), text: text.into(), value, options }
}

fn field(value: &str) -> Widget {
    Widget::TextInput { id: "Name".into(), text: "Name".into(), value: value.into(), options: Default::default() }
}

const NOTHING: [&str; 0] = [];
