//! Drives the editor's panels and dialogs with no window, by the words that they show.

use coracle::frame::Frame;
use coracle::ui::Gui;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, pos2};

use super::{Bench, MAIN};

const WINDOW: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1280.0, 720.0));

pub struct Overlay {
    pub bench: Bench,
    gui: Gui,
    pub frame: Frame,
    seconds: f64,
    pub words: Vec<(String, Rect)>,
}

impl Overlay {
    pub fn open(scene: &str, script: &str) -> Self {
        let post = "(children: [(name: \"cap\", mesh: \"sphere\")])";
        let mut overlay = Self::closed(Bench::new(&[
            (MAIN, scene),
            ("scripts/rules.lua", script),
            ("scenes/prefabs/post.ron", post),
        ]));
        overlay.toggle();
        overlay
    }

    /// Presses F1.
    pub fn toggle(&mut self) {
        self.bench.editor.toggle(&mut self.bench.session, WINDOW);
        self.send([]);
    }

    pub fn closed(bench: Bench) -> Self {
        let mut gui = Gui::new(bench.session.assets());
        gui.set_game(bench.session.assets(), &Default::default(), Vec::new());
        let mut overlay = Self { bench, gui, frame: Frame::default(), seconds: 0.0, words: Vec::new() };
        overlay.send([]);
        overlay
    }

    /// A pass for each event, and two more for the layout to settle.
    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events.into_iter().map(Some).chain([None, None]) {
            let Bench { session, editor, .. } = &mut self.bench;
            editor.update(session);
            editor.show_stop(session, WINDOW);
            session.frame(1.0, &mut self.frame);
            self.gui.set_inset(editor.decorate(session, &mut self.frame));
            self.seconds += 0.1;
            let events = event.into_iter().collect();
            let input = RawInput { screen_rect: Some(WINDOW), time: Some(self.seconds), events, ..Default::default() };
            self.gui.run_pass(input, |ui| {
                editor.show(ui, session);
                let layers: Vec<_> = ui.memory(|memory| memory.layer_ids().collect());
                self.words = ui.ctx().graphics(|graphics| {
                    let shapes =
                        layers.iter().filter_map(|layer| graphics.get(*layer)).flat_map(|list| list.all_entries());
                    let word = |shape: &Shape| match shape {
                        Shape::Text(text) => Some((text.galley.text().to_owned(), text.visual_bounding_rect())),
                        _ => None,
                    };
                    shapes.filter_map(|clipped| word(&clipped.shape)).collect()
                });
            });
            self.gui.take_picture();
            if session.timeline().seeking.is_some() {
                session.advance_rebuild(std::time::Duration::MAX);
            }
        }
    }

    pub fn shows(&self, words: &str) -> bool {
        self.words.iter().any(|(text, _)| text.contains(words))
    }

    #[track_caller]
    pub fn place(&self, words: &str) -> Pos2 {
        let found = self.words.iter().find(|(text, _)| text == words);
        found.unwrap_or_else(|| panic!("{words:?} is not among {:?}", self.words)).1.center()
    }

    pub fn drag(&mut self, button: PointerButton, path: &[Pos2]) {
        let event = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        let moves = path[1..].iter().map(|at| Event::PointerMoved(*at));
        let press = [Event::PointerMoved(path[0]), event(path[0], true)];
        self.send(press.into_iter().chain(moves).chain([event(path[path.len() - 1], false)]));
    }

    #[track_caller]
    pub fn click(&mut self, words: &str) {
        self.drag(PointerButton::Primary, &[self.place(words)]);
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.send([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
    }

    pub fn enter(&mut self, text: &str) {
        self.key(Modifiers::COMMAND, Key::A);
        self.send([Event::Text(text.into())]);
        self.key(Modifiers::NONE, Key::Enter);
    }

    /// The control in a field's row.
    pub fn control(&self, field: &str) -> Pos2 {
        pos2(1200.0, self.place(field).y)
    }

    pub fn fill(&mut self, field: &str, text: &str) {
        self.drag(PointerButton::Primary, &[self.control(field)]);
        self.enter(text);
    }

    pub fn selected(&mut self) -> Option<String> {
        let entity = self.bench.selected().entity(&self.bench.session)?;
        Some(self.bench.session.runtime().stage().label(entity).into())
    }
}
