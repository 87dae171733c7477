//! Paints a frame's UI with egui, and turns the player's use of it into input events. It needs no window.
//!
//! The widgets arrive as data. `arrange` and `flow` place them in a `Layout`, `panels` and `widgets` paint that as
//! egui's shapes, and `painter` draws those on the GPU. egui's own widgets are used only to edit text.
//!
//! `input`, `controls` and `keys` handle each click and key as it arrives, using the layout that was last painted. So
//! the window learns at once whether the UI took the input, and the answer matches what the player saw.
//!
//! A *pass* is one run of egui, which lays out and paints everything. A *control* is a widget that takes input.

mod arrange;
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
mod placed;
mod slider;
mod style;
mod text;
mod widgets;
mod world_labels;

use std::rc::Rc;
use std::sync::Arc;

use controls::Controls;
use egui::epaint::ClippedShape;
use egui::{Context, Pos2, RawInput, Rect};
pub use fonts::PLAIN_FONT;
use glam::Vec2;
use images::ImageCache;
pub use keys::KeyPress;
use layout::Layout;
use messages::Messages;
pub use painter::{GpuPainter, Picture};
use style::Style;

use crate::assets::Assets;
use crate::base::{Diagnostic, Name};
use crate::frame::View;
use crate::frame::ui::{Theme, Ui, WorldLabel};

/// Where the game shows while the overlay's panels take up part of the window, in egui's points.
#[derive(Clone, Copy, PartialEq)]
pub struct Inset {
    /// The rectangle that the world is drawn into.
    pub world: Rect,
    /// The part of `world` that stands for the player's screen. The game's panels go in it.
    pub screen: Rect,
}

/// A game's UI, with its world labels and the runtime's messages.
///
/// For each frame, call the `set_` methods, then `run_pass` to lay out and paint, and then `take_picture`.
/// The methods for the pointer and the keys may be called at any time between.
pub struct Gui {
    context: Context,
    inset: Option<Inset>,
    assets: Rc<Assets>,
    /// The game's font files. `None` until `set_game` is first called.
    font_paths: Option<Vec<Name>>,
    style: Style,
    /// The widgets of the last tick.
    ui: Rc<Ui>,
    world_labels: Vec<WorldLabel>,
    /// The camera that projects the world labels.
    view: View,
    layout: Layout,
    controls: Controls,
    images: ImageCache,
    messages: Messages,
    /// What the last pass painted.
    shapes: Vec<ClippedShape>,
    /// The changes to egui's textures from every pass since the last picture.
    texture_changes: egui::TexturesDelta,
    /// Whether something has happened that the last picture does not show.
    needs_repaint: bool,
}

/// What laying out and painting need besides the widgets.
#[derive(Clone, Copy)]
struct Resources<'a> {
    context: &'a Context,
    style: &'a Style,
    assets: &'a Assets,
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
            context,
            inset: None,
            assets,
            font_paths: None,
            style: Style::default(),
            ui: Rc::default(),
            world_labels: Vec::new(),
            view: View::default(),
            layout: Layout::default(),
            controls: Controls::default(),
            images: ImageCache::default(),
            messages: Messages::default(),
            shapes: Vec::new(),
            texture_changes: Default::default(),
            needs_repaint: true,
        }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Sets the game's files, theme and fonts. Call it before the first pass. It is cheap when nothing has changed.
    pub fn set_game(&mut self, assets: Rc<Assets>, theme: &Theme, font_paths: Vec<Name>) {
        let has_same_files = Rc::ptr_eq(&assets, &self.assets) && self.font_paths.as_ref() == Some(&font_paths);
        if has_same_files && *theme == self.style.theme {
            return;
        }

        let font_files = font_paths.iter().filter_map(|path| assets.font(path).ok()).map(|bytes| bytes.to_vec());
        let fonts = fonts::load(font_files.collect());
        self.context.set_fonts(fonts.definitions);
        self.style.needs_fake_bold = fonts.needs_fake_bold;
        self.style.theme = theme.clone();
        self.assets = assets;
        self.font_paths = Some(font_paths);
        self.layout.forget_text_sizes();
    }

    /// Sets the widgets to show, which are those of the last tick.
    pub fn set_ui(&mut self, ui: &Rc<Ui>) {
        if Rc::ptr_eq(ui, &self.ui) {
            return;
        }
        if ui.panels != self.ui.panels {
            self.layout.is_stale = true;
        }
        self.ui = ui.clone();
    }

    /// Interpolates the world labels between two ticks, so that they keep up with the entities, and sets the camera
    /// that projects them. `blend` runs from 0 at `earlier`, the UI of the tick before, to 1 at the UI given to
    /// `set_ui`.
    pub fn place_world_labels(&mut self, earlier: &Ui, blend: f32, view: &View) {
        let labels = world_labels::interpolate(&earlier.world_labels, &self.ui.world_labels, blend);
        let camera_moves_them = *view != self.view && !labels.is_empty();
        if camera_moves_them || labels != self.world_labels {
            self.needs_repaint = true;
        }
        self.world_labels = labels;
        self.view = view.clone();
    }

    /// Confines the game to a part of the window, or with `None` gives it the whole.
    pub fn set_inset(&mut self, inset: Option<Inset>) {
        if inset != self.inset {
            self.needs_repaint = true;
        }
        self.inset = inset;
    }

    pub fn inset(&self) -> Option<Inset> {
        self.inset
    }

    /// Converts a position from fractions of the window to fractions of the game's screen, which may be inset.
    pub fn window_to_game_screen(&self, at: Vec2) -> Vec2 {
        let Some(inset) = self.inset else { return at };
        let fraction = (self.to_points(at) - inset.screen.min) / inset.screen.size();
        Vec2::new(fraction.x, fraction.y)
    }

    /// Converts a position from fractions of the window to egui's points.
    fn to_points(&self, at: Vec2) -> Pos2 {
        Pos2::new(at.x * self.layout.window_size.x, at.y * self.layout.window_size.y)
    }

    /// Sets the problems and the notice that show at the top of the window.
    pub fn set_messages(&mut self, problems: &[Diagnostic], notice: Option<String>) {
        let has_changed = self.messages.set(problems, notice);
        self.needs_repaint |= has_changed;
    }

    /// Returns whether another pass would give a different picture.
    pub fn needs_repaint(&self) -> bool {
        self.needs_repaint || self.layout.is_stale
    }

    /// Runs one pass of egui, which lays out and paints the UI. `overlay` adds egui windows over the game's UI.
    ///
    /// There may be several passes for one `take_picture`.
    pub fn run_pass(&mut self, input: RawInput, mut overlay: impl FnMut(&mut egui::Ui)) -> egui::PlatformOutput {
        // egui edits a text field during the pass, so any input may change what the field shows.
        let may_edit_text = self.is_typing() && !input.events.is_empty();
        if self.layout.is_stale || may_edit_text {
            self.needs_repaint = true;
        }

        let context = self.context.clone();
        let output = context.run_ui(input, |ui| {
            self.paint(ui);
            overlay(ui);
        });
        self.texture_changes.append(output.textures_delta);
        self.shapes = output.shapes;
        output.platform_output
    }

    fn paint(&mut self, ui: &mut egui::Ui) {
        let window = ui.max_rect();
        let areas = self.inset.unwrap_or(Inset { world: window, screen: window });
        self.resize(window.size(), areas.screen);

        // `keys` moves the focus among the game's controls, so egui must not act on Tab and the arrows as well.
        if !self.is_typing_in_overlay() {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        if self.layout.is_stale {
            self.update_layout();
        }

        let resources = Resources { context: &self.context, style: &self.style, assets: &self.assets };
        world_labels::paint(&ui.painter().with_clip_rect(areas.world), &self.style, &self.world_labels, &self.view);
        panels::paint(ui, &self.layout, &mut self.controls, &mut self.images, resources);
        self.messages.paint(ui.painter(), self.style.scale);
        self.images.evict_unused(&self.context);
    }

    /// Rescales the UI if the window, or the game's part of it, has changed.
    fn resize(&mut self, window_size: egui::Vec2, game_area: Rect) {
        if window_size == self.layout.window_size && Some(game_area) == self.layout.game_area {
            return;
        }
        self.layout.window_size = window_size;
        self.layout.game_area = Some(game_area);
        self.style.scale = Style::scale_for(game_area.size());
        self.layout.forget_text_sizes();
    }

    /// Lays the widgets out again, and carries the focus and any drag over to the new layout.
    fn update_layout(&mut self) {
        let old_controls = controls::summarize(&self.layout);
        let had_modal = self.layout.has_modal();

        let resources = Resources { context: &self.context, style: &self.style, assets: &self.assets };
        self.layout.arrange(&self.ui, resources);

        self.controls.follow_renaming(&old_controls, &self.layout);
        self.controls.follow_modal(had_modal, &self.layout);
    }

    /// Takes what the last pass painted, as triangles for a `GpuPainter`.
    pub fn take_picture(&mut self) -> Picture {
        self.needs_repaint = false;
        let pixels_per_point = self.context.pixels_per_point();
        let primitives = self.context.tessellate(std::mem::take(&mut self.shapes), pixels_per_point);
        let texture_changes = std::mem::take(&mut self.texture_changes);
        Picture { primitives, texture_changes, pixels_per_point, world: None }
    }

    /// Returns where the control with this id, or else the widget with this text, was last painted. The rectangle is in
    /// fractions of the window.
    pub fn find(&self, name: &str) -> Option<Rect> {
        let items = || self.layout.panels.iter().flat_map(|panel| &panel.items);
        let by_id = items().find(|item| item.control_id().is_some_and(|id| id == name));
        let item = by_id.or_else(|| items().find(|item| item.widget.text() == Some(name)))?;

        let to_fractions = |point: Pos2| (point.to_vec2() / self.layout.window_size).to_pos2();
        Some(Rect { min: to_fractions(item.rect.min), max: to_fractions(item.rect.max) })
    }
}

impl Drop for Gui {
    fn drop(&mut self) {
        // egui treats dropping texture changes that were never applied as a bug.
        self.texture_changes.clear();
    }
}
