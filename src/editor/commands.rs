//! What the toolbar's buttons and the keys do.

use egui::{Context, Key, Modifiers};

use super::authoring::{Authoring, OnConflict, Subject, UnsavableStep};
use super::gizmo::Tool;
use super::theme::{ACCENT, HIGHLIGHT};
use super::{Drawer, Editor, Selection, pick, timeline};
use crate::base::Result;
use crate::runtime::Session;

impl Editor {
    /// Returns whether to save. That waits for the panels, which have yet to hand over what was being typed.
    pub(super) fn take_keys(&mut self, context: &Context, session: &mut Session) -> bool {
        let pressed = |modifiers, key| context.input_mut(|input| input.consume_key(modifiers, key));
        let saves = pressed(Modifiers::COMMAND, Key::S);
        // While the right button is down, the letters fly the camera.
        if !saves && (self.is_typing || context.input(|input| input.pointer.secondary_down())) {
            return false;
        }
        // A button that kept the focus would take the space bar.
        context.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
        if pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || pressed(Modifiers::COMMAND, Key::Y) {
            self.redo(session);
        } else if pressed(Modifiers::COMMAND, Key::Z) {
            self.undo(session);
        } else if pressed(Modifiers::COMMAND, Key::D) {
            self.on_selection(session, Authoring::duplicate);
        }
        self.take_plain_keys(context, session);
        saves
    }

    /// The keys with no modifier. While the game is being played, they are its own.
    fn take_plain_keys(&mut self, context: &Context, session: &mut Session) {
        let pressed = |key| !self.is_playing && context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let keys = [Key::W, Key::E, Key::R, Key::F, Key::Delete, Key::Backspace, Key::Space, Key::Comma, Key::Period];
        let escapes = !egui::Popup::is_any_open(context) && pressed(Key::Escape);
        match keys.into_iter().chain([Key::Tab, Key::Backtick]).find(|key| pressed(*key)) {
            _ if escapes && self.gizmo.release() => self.authoring.cancel_drag(session),
            _ if escapes => self.authoring.select(session, Subject::SCENE),
            _ if context.input(|input| input.pointer.any_down()) => {}
            Some(Key::W) => self.gizmo.tool = Tool::Move,
            Some(Key::E) => self.gizmo.tool = Tool::Turn,
            Some(Key::R) => self.gizmo.tool = Tool::Scale,
            Some(Key::F) => self.frame_selection(session),
            Some(Key::Delete | Key::Backspace) => self.on_selection(session, Authoring::delete),
            Some(Key::Space) => session.set_paused(!session.timeline().is_paused),
            Some(Key::Comma) => timeline::step_back(session),
            Some(Key::Period) => session.step(),
            Some(Key::Tab) => self.hides_panels ^= true,
            Some(Key::Backtick) => {
                // The console must not start with a backtick typed into it.
                context.input_mut(|input| input.events.retain(|event| !matches!(event, egui::Event::Text(_))));
                self.toggle_drawer(Drawer::Console);
            }
            _ => {}
        }
    }

    /// Gives clicks and keys to the game, or takes them back.
    pub fn toggle_playing(&mut self) {
        self.set_playing(!self.is_playing);
    }

    /// The game aims clicks through its own camera, so playing gives up the free one.
    pub(super) fn set_playing(&mut self, plays: bool) {
        self.is_playing = plays;
        self.gizmo.release();
        self.camera.view.take_if(|_| plays);
    }

    pub(super) fn on_selection(
        &mut self,
        session: &mut Session,
        command: fn(&mut Authoring, &mut Session, &Subject) -> Result<()>,
    ) {
        if let Selection { subject, entity: Some(_) } = Selection::of(&mut self.authoring, session) {
            self.gizmo.release();
            self.status.check(command(&mut self.authoring, session, &subject));
        }
    }

    pub(super) fn undo(&mut self, session: &mut Session) {
        self.gizmo.release();
        if let Some(step) = self.status.check(self.authoring.undo(session)) {
            self.status.say(format!("Undid {step}"), ACCENT);
        }
    }

    pub(super) fn redo(&mut self, session: &mut Session) {
        self.gizmo.release();
        if let Some(step) = self.status.check(self.authoring.redo(session)) {
            self.status.say(format!("Redid {step}"), ACCENT);
        }
    }

    pub(super) fn save(&mut self, session: &mut Session, on_conflict: OnConflict) {
        self.gizmo.release();
        let saved = match self.authoring.save_scene(session, on_conflict) {
            Ok(saved) => saved.map_or("Nothing to save".into(), |path| format!("Saved {}", path.display())),
            Err(problem) => return self.status.refuse_save(&problem),
        };
        match self.authoring.summary(session).unsavable.split_last() {
            None => self.status.done(saved),
            Some((UnsavableStep { label: step, reason }, others)) => {
                let others = if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
                let reason = super::status::explain(reason);
                self.status
                    .say(format!("{saved}\nLeft out, for this run only: {step}{others}, as {reason}"), HIGHLIGHT);
            }
        }
    }

    pub(super) fn frame_selection(&mut self, session: &mut Session) {
        if let Some(entity) = Selection::of(&mut self.authoring, session).entity {
            let stage = session.runtime().stage();
            let bounds = pick::bounds(&stage, entity, self.blend).transformed(&stage.world.pose(entity).transform);
            self.is_playing = false;
            self.camera.frame(&self.view, bounds.centre.into(), bounds.half.length());
        }
    }
}
