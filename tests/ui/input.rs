use std::time::{Duration, Instant};

use coracle::app::Clock;
use coracle::input::{Bindings, Click, InputState, Stick};
use egui::pos2;

use super::*;

#[test]
fn a_tap_within_one_frame_reaches_exactly_one_tick() {
    let space = Bindings::default().bit_set("space").unwrap();
    for rate in [30, 60, 240] {
        let (start, mut screen) = (Instant::now(), Screen::showing(Vec::new()));
        let (mut clock, mut state) = (Clock::new(start), InputState::default());
        let mut seen = [0; 3];
        for frame in 0..rate * 2 {
            match frame {
                1 | 11 => screen.tap("space"),
                22 => screen.tap("space space"),
                _ => {}
            }
            for _ in 0..clock.advance(start + Duration::from_secs(1) * frame / rate) {
                state.begin_tick(&screen.tick());
                let now = [state.pressed(space), state.down(space), state.released(space)];
                seen.iter_mut().zip(now).for_each(|(count, now)| *count += u32::from(now));
            }
        }
        assert_eq!(seen, [4; 3], "at {rate} frames a second");
    }
}

#[test]
fn losing_focus_releases_everything() {
    let mut screen = Screen::showing(Vec::new());
    screen.collector.press_key(&mut screen.gui, key("d"), KeyPress::default());
    screen.collector.move_stick(&mut screen.gui, Stick::LeftY, 0.5);
    screen.press();
    screen.tick();
    screen.collector.release_all(&mut screen.gui, |_| true);
    let releases =
        [Event::Button(key("d"), false), Event::Button(Button::MOUSE_LEFT, false), Event::Stick(Stick::LeftY, 0.0)];
    assert_eq!(screen.tick(), releases);
}

#[test]
fn a_click_carries_the_aspect_and_the_blend_that_were_on_screen() {
    let mut screen = Screen::showing(Vec::new());
    screen.collector.resize([800, 400]);
    screen.collector.blend = 0.25;
    screen.click_at(pos2(0.125, 0.75));
    screen.collector.blend = 0.9;
    let click = Click { button: Button::MOUSE_LEFT, at: Vec2::new(0.125, 0.75), aspect: 2.0, blend: 0.25 };
    let events = screen.tick();
    assert!(events.contains(&Event::Aspect(2.0)) && events.contains(&Event::Click(click)), "{events:?}");
}

#[test]
fn only_changes_become_events() {
    let mut screen = Screen::showing(vec![(at(Anchor::Center), vec![label("Here")])]);
    screen.collector.resize([1920, 1080]);
    screen.collector.resize([0, 0]);
    for x in [0.25, 0.375, 0.5] {
        screen.point(pos2(x, 0.5));
    }
    let moved = [Event::Pointer(Vec2::splat(0.5)), Event::PointerDelta(Vec2::X * 0.25), Event::OverUi(true)];
    assert_eq!(screen.tick(), moved);
    screen.point(pos2(0.5, 0.5));
    screen.collector.press_key(&mut screen.gui, key("w"), KeyPress { repeat: true, shift: false });
    screen.collector.release(&mut screen.gui, key("q"));
    assert_eq!(screen.tick(), []);
}
