//! Paints a frame's UI with egui, and turns its use into input events. It needs no window.
//!
//! Each click and key is judged as it arrives, against the layout that was last painted. So the answer to "did the UI
//! take it?" is about what the player saw, and does not wait for a frame.

mod controls;
mod flow;
mod fonts;
mod images;
mod input;
mod keys;
mod layout;
mod messages;
mod painter;
mod panels;
mod style;
mod widgets;
mod world_labels;

use std::rc::Rc;
use std::sync::Arc;

use controls::Controls;
use egui::epaint::ClippedShape;
use egui::{Context, Pos2, RawInput, Rect};
pub use fonts::PLAIN_FONT;
use glam::Vec2;
pub use keys::Stroke;
use layout::{Layout, Tools};
pub use painter::{Painter, Picture};
use style::Style;

use crate::assets::Assets;
use crate::base::{Diagnostic, Name};
use crate::frame::View;
use crate::frame::ui::{Theme, Ui, WorldLabel};

/// Where the game shows while panels take up part of the window, in egui's points.
#[derive(Clone, Copy, PartialEq)]
pub struct Inset {
    /// What the frame's view is drawn into.
    pub world: Rect,
    /// The part of that which stands for the player's screen.
    pub screen: Rect,
}

pub struct Gui {
    inset: Option<Inset>,
    context: Context,
    assets: Rc<Assets>,
    font_paths: Option<Vec<Name>>,
    style: Style,
    ui: Rc<Ui>,
    world_labels: Vec<WorldLabel>,
    view: View,
    layout: Layout,
    controls: Controls,
    images: images::Images,
    messages: messages::Messages,
    shapes: Vec<ClippedShape>,
    textures: egui::TexturesDelta,
    /// Something happened that the last picture does not show.
    is_dirty: bool,
}

impl Gui {
    pub fn new(assets: Rc<Assets>) -> Self {
        let context = Context::default();
        context.add_font_provider(Arc::new(fonts::SystemFonts::default()));
        context.set_theme(egui::Theme::Dark);
        context.options_mut(|options| options.zoom_with_keyboard = false);
        // A blinking cursor would keep a still screen redrawing.
        context.global_style_mut(|style| style.visuals.text_cursor.blink = false);
        Self {
            inset: None,
            context,
            assets,
            font_paths: None,
            style: Style::default(),
            ui: Rc::default(),
            world_labels: Vec::new(),
            view: View::default(),
            layout: Layout::default(),
            controls: Controls::default(),
            images: Default::default(),
            messages: Default::default(),
            shapes: Vec::new(),
            textures: Default::default(),
            is_dirty: true,
        }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Takes the game's files and looks. Call it before the first pass; it is cheap when nothing changed.
    pub fn set_game(&mut self, assets: Rc<Assets>, theme: &Theme, font_paths: Vec<Name>) {
        let same_files = Rc::ptr_eq(&assets, &self.assets) && self.font_paths.as_ref() == Some(&font_paths);
        if same_files && *theme == self.style.theme {
            return;
        }
        let files = font_paths.iter().filter_map(|path| Some(assets.font(path).ok()?.to_vec()));
        let (definitions, thickens_bold) = fonts::definitions(files.collect());
        self.context.set_fonts(definitions);
        self.style = Style { theme: theme.clone(), thickens_bold, ..self.style };
        (self.assets, self.font_paths) = (assets, Some(font_paths));
        self.layout.forget_sizes();
    }

    /// Takes the widgets of the last tick.
    pub fn set_ui(&mut self, ui: &Rc<Ui>) {
        if !Rc::ptr_eq(ui, &self.ui) {
            self.layout.is_stale |= ui.panels != self.ui.panels;
            self.ui = ui.clone();
        }
    }

    /// Puts the world labels `blend` of the way from where the tick before had them, as the entities are drawn.
    pub fn place_world_labels(&mut self, earlier: &Ui, blend: f32, view: &View) {
        let labels = world_labels::between(&earlier.world_labels, &self.ui.world_labels, blend);
        self.is_dirty |= labels != self.world_labels || (*view != self.view && !labels.is_empty());
        (self.world_labels, self.view) = (labels, view.clone());
    }

    pub fn set_inset(&mut self, inset: Option<Inset>) {
        self.is_dirty |= std::mem::replace(&mut self.inset, inset) != inset;
    }

    pub fn inset(&self) -> Option<Inset> {
        self.inset
    }

    /// From fractions of the window to those of the game's screen.
    pub fn on_game_screen(&self, at: Vec2) -> Vec2 {
        let Some(Inset { screen, .. }) = self.inset else { return at };
        let inside = (Pos2::new(at.x * self.layout.screen.x, at.y * self.layout.screen.y) - screen.min) / screen.size();
        Vec2::new(inside.x, inside.y)
    }

    pub fn set_messages(&mut self, problems: &[Diagnostic], notice: Option<String>) {
        self.is_dirty |= self.messages.set(problems, notice);
    }

    /// Whether another pass would give another picture.
    pub fn has_changed(&self) -> bool {
        self.is_dirty || self.layout.is_stale
    }

    /// Lays out and paints. `above` adds egui windows over the game's UI. Passes may outnumber pictures.
    pub fn pass(&mut self, input: RawInput, mut above: impl FnMut(&mut egui::Ui)) -> egui::PlatformOutput {
        self.is_dirty |= self.layout.is_stale || (self.is_typing() && !input.events.is_empty());
        let output = self.context.clone().run_ui(input, |ui| {
            self.paint(ui);
            above(ui);
        });
        self.textures.append(output.textures_delta);
        self.shapes = output.shapes;
        output.platform_output
    }

    fn paint(&mut self, ui: &mut egui::Ui) {
        let screen = ui.max_rect().size();
        let area = self.inset.map_or(ui.max_rect(), |inset| inset.screen);
        if (screen, Some(area)) != (self.layout.screen, self.layout.area) {
            self.layout.screen = screen;
            self.layout.area = Some(area);
            self.style.unit = Style::unit_for(area.size());
            self.layout.forget_sizes();
        }
        if !self.is_typing_above() {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        let tools = Tools { context: &self.context, style: &self.style, assets: &self.assets };
        if self.layout.is_stale {
            let before = self.layout.controls().map(|(id, item, _)| (id.clone(), std::mem::discriminant(&item.widget)));
            let (before, had_modal) = (Vec::from_iter(before), self.layout.has_modal());
            self.layout.arrange(&self.ui, tools);
            self.controls.follow_renaming(&before, &self.layout);
            self.controls.follow_modal(had_modal, &self.layout);
        }
        let world = self.inset.map_or(ui.max_rect(), |inset| inset.world);
        world_labels::paint(&ui.painter().with_clip_rect(world), &self.style, &self.world_labels, &self.view);
        panels::panels(ui, &self.layout, &mut self.controls, &mut self.images, tools);
        self.messages.paint(ui.painter(), self.style.unit);
        self.images.forget_unused(&self.context);
    }

    /// What the last pass painted.
    pub fn picture(&mut self) -> Picture {
        self.is_dirty = false;
        let pixels_per_point = self.context.pixels_per_point();
        let primitives = self.context.tessellate(std::mem::take(&mut self.shapes), pixels_per_point);
        Picture { primitives, textures: std::mem::take(&mut self.textures), pixels_per_point, world: None }
    }

    /// Where the control with this id, or else the widget with this text, was last painted, in screen fractions.
    pub fn find(&self, name: &str) -> Option<Rect> {
        let items = || self.layout.panels.iter().flat_map(|placed| &placed.items);
        let by_id = items().find(|item| item.control().is_some_and(|id| id == name));
        let rect = by_id.or_else(|| items().find(|item| item.widget.text() == Some(name)))?.rect;
        let [min, max] = [rect.min, rect.max].map(|corner| (corner.to_vec2() / self.layout.screen).to_pos2());
        Some(Rect { min, max })
    }
}

impl Drop for Gui {
    fn drop(&mut self) {
        self.textures.clear();
    }
}
