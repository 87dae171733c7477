use super::*;

/// Its top is at 3.
const LEDGE: &str = "position: (0, 2.75, 0), scale: (6, 0.5, 6), collider: (one_way: true)";

#[test]
fn a_body_jumps_through_and_lands_on_top_but_a_short_jump_falls_back() {
    for (shape, half) in SHAPES {
        for (speed, lands_at) in [(9.0, 3.0), (7.5, 0.0)] {
            let (mut stage, floor) = Stage::floored();
            let ledge = stage.spawn(LEDGE);
            let body = stage.spawn(&format!("{shape}, position: (0, {half}, 0), body: (velocity: (0, {speed}, 0))"));
            stage.run(180);
            assert_near(stage.at(body), [0.0, lands_at + half, 0.0], 2e-3);
            assert_eq!(stage.ground(body), Some(if lands_at > 0.0 { ledge } else { floor }), "{shape}");
        }
    }
}

#[test]
fn a_move_passes_through_its_side_and_bottom_and_stops_on_its_top() {
    let mut stage = Stage::new();
    let (ledge, walker) = (stage.spawn(LEDGE), stage.spawn("position: (-5, 2.75, 0), collider: ()"));
    for delta in [[5.0, 0.0, 0.0], [0.0, -2.0, 0.0], [0.0, 5.0, 0.0]] {
        assert!(stage.slide(walker, delta).is_none());
        assert_eq!(stage.ground(walker), None);
    }
    assert_eq!(stage.slide(walker, [0.0, -50.0, 0.0]).map(|hit| hit.entity), Some(ledge));
    assert_near(stage.at(walker), [0.0, 3.5, 0.0], 2e-3);
}

#[test]
fn a_rising_one_catches_and_carries_and_a_sinking_one_passes_through() {
    let (mut stage, _) = Stage::floored();
    let ledge = stage.spawn(LEDGE);
    let body = stage.spawn("position: (-1, 5, 0), collider: (), body: ()");
    let walker = stage.spawn("position: (1, 5, 0), collider: ()");
    let lift = |stage: &mut Stage, step: f32, ticks: usize| {
        stage.ticks(ticks, |stage| {
            stage.slide(walker, [0.0, -0.07, 0.0]);
            stage.nudge(ledge, [0.0, step, 0.0]);
        });
        stage.ticks(120, |stage| _ = stage.slide(walker, [0.0, -0.07, 0.0]));
        [body, walker].map(|rider| (stage.at(rider).y * 100.0).round() / 100.0)
    };
    assert_eq!(lift(&mut stage, 0.1, 60), [9.5; 2]);
    stage.teleport(body, [-1.0, 0.5, 0.0]);
    stage.teleport(walker, [1.0, 0.5, 0.0]);
    assert_eq!(lift(&mut stage, -0.1, 86), [0.5; 2]);
}

#[test]
fn its_top_turns_with_it() {
    let mut stage = Stage::new();
    stage.spawn("rotation: (0, 0, 90), scale: (6, 0.5, 6), collider: (one_way: true)");
    let walker = stage.spawn("position: (3, 0, 0), collider: ()");
    assert!(stage.slide(walker, [-6.0, 0.0, 0.0]).is_none());
    stage.slide(walker, [6.0, 0.0, 0.0]);
    assert_near(stage.at(walker), [-0.75, 0.0, 0.0], 2e-3);
}
