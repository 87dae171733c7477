use coracle::physics::Report;
use glam::{Quat, Vec3, vec3};

use super::{G, SHAPES, Stage, assert_near};

const BALL: &str = r#"collider: (shape: "sphere")"#;

#[test]
fn bodies_fly_the_exact_parabola_with_or_without_a_collider_or_a_parent() {
    let mut stage = Stage::new();
    let parent = stage.spawn("rotation: (20, 50, 10), scale: (2, 3, 0.5)");
    let flyers = [(None, ""), (None, BALL), (Some(parent), ""), (Some(parent), BALL)]
        .map(|(parent, collider)| stage.spawn_under(parent, &format!("body: (velocity: (3, 10, 0)), {collider}")));
    stage.run(120);
    flyers.into_iter().for_each(|flyer| assert_near(stage.at(flyer), [6.0, 20.0 - 2.0 * G, 0.0], 5e-4));
}

#[test]
fn drag_follows_the_exact_exponential() {
    let mut stage = Stage::new();
    let body = stage.spawn("body: (velocity: (10, 0, 0), drag: 2)");
    stage.run(60);
    let kept = (-2.0_f32).exp();
    assert_near(*stage.velocity(body), [10.0 * kept, -G / 2.0 * (1.0 - kept), 0.0], 1e-4);
    assert_near(stage.at(body), [5.0 * (1.0 - kept), -G / 2.0 * (1.0 - (1.0 - kept) / 2.0), 0.0], 1e-4);
}

#[test]
fn every_shape_lands_once_and_then_stays_exactly_still() {
    for (shape, height) in SHAPES {
        let (mut stage, floor) = Stage::floored();
        let body = stage.spawn(&format!("position: (3, {}, 1), body: (), {shape}", height + 2.0));
        stage.run(60);
        let rest = stage.at(body);
        assert_near(rest, [3.0, height, 1.0], 1e-5);
        stage.run(300);
        assert_eq!((stage.at(body), *stage.velocity(body), stage.ground(body)), (rest, Vec3::ZERO, Some(floor)));
        assert!(!stage.world.is_in_motion());
        let [Report::Collide { mover, solid, point, normal, speed }] = stage.take()[..] else { panic!("{shape}") };
        assert_eq!((mover, solid, normal), (body, floor, Vec3::Y));
        assert_near(point.with_y(point.y + speed), [3.0, (4.0 * G).sqrt(), 1.0], 1e-3);
    }
}

#[test]
fn a_fast_body_stops_at_a_thin_wall() {
    for ((shape, _), speed) in SHAPES.into_iter().flat_map(|shape| [(shape, 600.0), (shape, 1e8)]) {
        let mut stage = Stage::new();
        stage.block([25.0, 0.0, 0.0], [0.1, 10.0, 10.0]);
        let body = stage.spawn(&format!("body: (velocity: ({speed}, 0, 0), gravity_scale: 0), {shape}"));
        stage.run(10);
        assert_near(stage.at(body), [24.35, 0.0, 0.0], 0.11);
        assert_eq!(*stage.velocity(body), Vec3::ZERO);
    }
}

#[test]
fn each_bounce_rises_by_the_square_of_bounce_and_they_come_to_an_end() {
    for bounce in [0.5_f32, 0.8, 1.0] {
        let (mut stage, _) = Stage::floored();
        let ball =
            stage.spawn(&format!("position: (0, 4.5, 0), body: (bounce: {bounce}, velocity: (1, 0, 0)), {BALL}"));
        let mut peaks = [0.0_f32; 4];
        while stage.reports.len() < 4 {
            let peak = &mut peaks[stage.reports.len()];
            *peak = peak.max(stage.at(ball).y - 0.5);
            stage.run(1);
        }
        assert_near(Vec3::from_slice(&peaks[1..]), [2, 4, 6].map(|power| 4.0 * bounce.powi(power)), 2e-3);
        stage.run(900);
        assert_eq!(stage.velocity(ball).y == 0.0, bounce < 1.0);
    }
}

#[test]
fn friction_stops_a_body_in_the_textbook_distance() {
    for (shape, height) in SHAPES {
        let (mut stage, _) = Stage::floored();
        let body =
            stage.spawn(&format!("position: (0, {height}, 0), body: (velocity: (3, 0, 4), friction: 0.5), {shape}"));
        stage.run(90);
        assert_near(stage.at(body), vec3(0.6, 0.0, 0.8) * 25.0 / G + Vec3::Y * height, 1e-3);
        assert_eq!(*stage.velocity(body), Vec3::ZERO);
    }
}

#[test]
fn a_slope_holds_a_body_only_if_friction_is_enough() {
    let (sin, cos) = 30.0_f32.to_radians().sin_cos();
    for ((shape, _), friction) in SHAPES.into_iter().flat_map(|shape| [0.0, 0.3, 0.7].map(|friction| (shape, friction)))
    {
        let mut stage = Stage::new();
        let slope = stage.spawn("rotation: (0, 0, 30), scale: (100, 1, 100), collider: ()");
        let body = stage.spawn(&format!("position: (0, 2, 0), body: (friction: {friction}), {shape}"));
        stage.run(60);
        let before = *stage.velocity(body);
        stage.run(60);
        let gained = (G * (sin - friction * cos)).max(0.0);
        assert_near(*stage.velocity(body) - before, vec3(-cos, -sin, 0.0) * gained, 5e-3);
        assert_eq!((stage.ground(body), stage.take().len()), (Some(slope), 1), "{shape}");
    }
}

#[test]
fn a_body_comes_to_rest_in_a_groove_and_in_a_corner() {
    for (shape, height) in SHAPES {
        let mut stage = Stage::new();
        stage.spawn("rotation: (0, 0, 40), scale: (20, 0.2, 20), collider: ()");
        stage.spawn("rotation: (0, 0, -40), scale: (20, 0.2, 20), collider: ()");
        let body = stage.spawn(&format!("position: (1, 4, 0), body: (), {shape}"));
        stage.run(400);
        assert!(!stage.world.is_in_motion() && stage.at(body).y > 0.5, "{shape} is at {}", stage.at(body));

        let (mut stage, _) = Stage::floored();
        stage.block([5.5, 0.0, 0.0], [1.0, 9.0, 20.0]);
        stage.block([0.0, 0.0, 5.5], [20.0, 9.0, 1.0]);
        let body = stage.spawn(&format!("position: (0, 2, 0), body: (velocity: (9, 0, 4)), {shape}"));
        stage.run(120);
        assert_near(stage.at(body), [4.4, height, 4.4], 0.101);
        assert_eq!((*stage.velocity(body), stage.take().len()), (Vec3::ZERO, 3));
    }
}

#[test]
fn a_body_slides_over_seams_at_full_speed() {
    for (shape, height) in SHAPES {
        let mut stage = Stage::new();
        (0..90).for_each(|tile| _ = stage.block([(tile / 3) as f32, -0.5, (tile % 3 - 1) as f32], [1.0; 3]));
        let body = stage.spawn(&format!("position: (0, {height}, 0.5), body: (velocity: (5, 0, 0)), {shape}"));
        stage.run(300);
        assert_near(stage.at(body), [25.0, height, 0.5], 1e-3);
    }
}

#[test]
fn a_resting_body_wakes_for_every_cause() {
    let causes: [fn(&mut Stage, _, _); 8] = [
        |stage, body, _| stage.velocity(body).y = 3.0,
        |stage, body, _| stage.nudge(body, [0.0, 3.0, 0.0]),
        |stage, body: coracle::base::Entity, _| stage.world.bodies.get_mut(body.slot()).unwrap().gravity_scale = -1.0,
        |stage, _, _| stage.gravity = Vec3::X,
        |stage, _, floor| stage.destroy(floor),
        |stage, _, floor| stage.teleport(floor, [0.0, -50.0, 0.0]),
        |stage, _, floor| stage.world.set_collider(floor, None),
        |stage, _, floor| stage.world.set_scale(floor, Vec3::splat(0.1)),
    ];
    for (index, cause) in causes.into_iter().enumerate() {
        let (mut stage, floor) = Stage::floored();
        let body = stage.spawn("position: (3, 0.5, 0), body: (), collider: ()");
        stage.run(10);
        cause(&mut stage, body, floor);
        let before = stage.at(body);
        stage.run(10);
        assert!((0.01..1.0).contains(&stage.at(body).distance(before)), "cause {index} left it at {}", stage.at(body));
    }
}

#[test]
fn a_platform_carries_a_body_whichever_way_it_goes() {
    for way in [vec3(0.05, 0.0, 0.02), vec3(0.0, 0.2, 0.0), vec3(0.03, -0.2, 0.0)] {
        let (mut stage, platform) = Stage::floored();
        let body = stage.spawn("position: (1, 0.5, 0), body: (), collider: ()");
        stage.run(10);
        stage.ticks(100, |stage| stage.nudge(platform, way));
        stage.run(10);
        assert_near(stage.at(body), vec3(1.0, 0.5, 0.0) + way * 100.0, 1e-3);
        assert_eq!((stage.ground(body), stage.take().len()), (Some(platform), 1));
    }
}

#[test]
fn a_turntable_carries_a_body_round() {
    let mut stage = Stage::new();
    let table = stage.spawn(r#"scale: (10, 1, 10), collider: (shape: "cylinder")"#);
    let body = stage.spawn("position: (3, 1, 0), body: (), collider: ()");
    stage.run(5);
    stage.ticks(90, |stage| stage.world.set_rotation(table, stage.world.rotation(table) + Vec3::Y));
    assert_near(stage.at(body), Quat::from_rotation_y(90.0_f32.to_radians()) * vec3(3.0, 1.0, 0.0), 1e-3);
}

#[test]
fn a_parent_of_both_body_and_floor_moves_the_body_once() {
    let mut stage = Stage::new();
    let ship = stage.spawn("");
    stage.spawn_under(Some(ship), "scale: (10, 1, 10), collider: ()");
    let cargo = stage.spawn_under(Some(ship), "position: (1, 1, 0), body: (), collider: ()");
    stage.run(5);
    stage.ticks(50, |stage| stage.nudge(ship, [0.1, 0.02, 0.0]));
    assert_near(stage.at(cargo), [6.0, 2.0, 0.0], 1e-3);
}

#[test]
fn a_moving_solid_pushes_a_body_at_any_speed_but_not_through_a_wall() {
    for pace in [0.1, 10.0] {
        let (mut stage, _) = Stage::floored();
        let pusher = stage.block([-3.0, 1.0, 0.0], [0.2, 2.0, 4.0]);
        let body = stage.spawn("position: (0, 0.5, 0), body: (), collider: ()");
        stage.block([9.0, 1.0, 0.0], [0.1, 2.0, 4.0]);
        stage.run(5);
        stage.ticks((10.0 / pace) as usize, |stage| stage.nudge(pusher, [pace, 0.0, 0.0]));
        assert_near(stage.at(body), [7.6, 0.5, 0.0], 2e-3);
        stage.ticks(15, |stage| stage.nudge(pusher, [0.1, 0.0, 0.0]));
        assert!(stage.at(body).x < 8.46);
    }
}

#[test]
fn a_body_crushed_into_a_corner_stays_on_its_side_of_the_walls() {
    let (mut stage, _) = Stage::floored();
    stage.block([0.504, 1.0, 0.0], [0.01, 9.0, 9.0]);
    let body = stage.spawn("position: (0, 0.5, 0), body: (), collider: ()");
    stage.block([-0.5, 0.5, 0.0], [1.0, 9.0, 9.0]);
    stage.run(10);
    assert_near(stage.at(body), [0.0, 0.5, 0.0], 2e-3);
}

#[test]
fn a_paddle_bats_a_bouncy_ball_away_at_twice_its_speed() {
    let mut stage = Stage::new();
    let paddle = stage.block([-3.0, 0.0, 0.0], [1.0; 3]);
    let ball = stage.spawn(&format!("body: (bounce: 1, gravity_scale: 0), {BALL}"));
    stage.ticks(60, |stage| stage.nudge(paddle, [0.1, 0.0, 0.0]));
    assert_near(*stage.velocity(ball), [12.0, 0.0, 0.0], 1e-2);
}

#[test]
fn bodies_pass_through_bodies_relatives_and_what_either_side_ignores() {
    let mut stage = Stage::new();
    let parent = stage.spawn("position: (0, -2, 0), collider: ()");
    let body =
        stage.spawn_under(Some(parent), r#"position: (0, 2, 0), tags: ["a"], body: (), collider: (ignore: ["b"])"#);
    stage.spawn_under(Some(body), "position: (0, -0.7, 0), collider: ()");
    stage.spawn("position: (0, -4, 0), body: (gravity_scale: 0), collider: ()");
    stage.spawn(r#"position: (0, -8, 0), collider: (ignore: ["a"])"#);
    stage.spawn(r#"position: (0, -10, 0), tags: ["b"], collider: ()"#);
    stage.block([9.0, -3.0, 0.0], [1.0; 3]);
    let ghost = stage.spawn("position: (9, 0, 0), body: (), collider: (trigger: true)");
    stage.run(120);
    assert_near(stage.at(body), [0.0, -2.0 * G, 0.0], 1e-3);
    assert_near(stage.at(ghost), [9.0, -2.0 * G, 0.0], 1e-3);
}

#[test]
fn tilted_shapes_rest_on_large_ones() {
    for (shape, height) in
        [("capsule", 0.5 + 0.5_f32.sqrt() / 2.0), ("cylinder", 1.5 * 0.5_f32.sqrt()), ("box", 1.5 * 0.5_f32.sqrt())]
    {
        for floor in ["box", "cylinder"] {
            let mut stage = Stage::new();
            stage.spawn(&format!("position: (0, -0.5, 0), scale: (500, 1, 500), collider: (shape: {floor:?})"));
            let fields = "position: (7, 3, 2), rotation: (45, 20, 0), scale: (1, 2, 1), body: ()";
            let body = stage.spawn(&format!("{fields}, collider: (shape: {shape:?}, height: 1)"));
            stage.run(120);
            assert_near(stage.at(body), [7.0, height, 2.0], 0.01);
            assert!(!stage.world.is_in_motion(), "a {shape} on a {floor}");
        }
    }
}
