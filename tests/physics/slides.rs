use glam::{Vec3, vec3};

use super::{SHAPES, Stage, assert_near};

#[test]
fn a_move_slides_along_a_wall_and_reports_the_contact_once() {
    for body in ["", "body: (gravity_scale: 0)"] {
        let mut stage = Stage::new();
        let wall = stage.block([3.0, 0.0, 0.0], [1.0, 4.0, 100.0]);
        let walker = stage.spawn(&format!("collider: (), {body}"));
        assert_eq!(stage.slide(walker, [1.0, 0.0, 0.0]), None);
        let hit = stage.slide(walker, [50.0, 0.0, 2.0]).unwrap();
        assert_eq!((hit.entity, hit.normal), (wall, Vec3::NEG_X));
        stage.ticks(30, |stage| assert!(stage.slide(walker, [0.1, 0.0, 0.1]).is_some()));
        assert_near(stage.at(walker), [2.0, 0.0, 5.0], 1e-4);
        assert_eq!(stage.take().len(), 1);
        stage.tick(|stage| _ = stage.slide(walker, [-1.0, 0.0, 0.0]));
        stage.tick(|stage| _ = stage.slide(walker, [2.0, 0.0, 0.0]));
        assert_eq!(stage.take().len(), 1);
    }
}

#[test]
fn a_move_catches_on_no_seam_of_a_floor_or_a_wall() {
    for ((shape, height), origin) in SHAPES.into_iter().flat_map(|shape| [(shape, 0.0), (shape, 1000.3)]) {
        for press in [0.0, 0.001, 0.1, 3.0] {
            let mut stage = Stage::new();
            for (x, row) in (-2..25).flat_map(|x| [(x as f32, 0.0), (x as f32, 1.0), (x as f32, -1.0)]) {
                stage.block([origin + x, -0.5, row], [1.0; 3]);
                stage.block([origin + x, row + 1.5, 1.5], [1.0; 3]);
            }
            let walker = stage.spawn(&format!("position: ({origin}, {height}, 0), {shape}"));
            stage.slide(walker, [0.0, 0.0, 2.0]);
            let start = stage.at(walker);
            stage.ticks(160, |stage| _ = stage.slide(walker, [0.125, -press, press]));
            assert_near(stage.at(walker), start + Vec3::X * 20.0, 2e-3);
            assert!(stage.ground(walker).is_some());
        }
    }
}

#[test]
fn a_ramp_of_tiles_has_no_seams_either() {
    for (shape, _) in SHAPES {
        let mut stage = Stage::new();
        let ramp = stage.spawn("rotation: (0, 0, 20)");
        for tile in -3..30 {
            stage.spawn_under(Some(ramp), &format!("position: ({tile}, 0, 0), scale: (1, 1, 4), collider: ()"));
        }
        let walker = stage.spawn(&format!("position: (0, 3, 0), {shape}"));
        stage.slide(walker, [0.0, -2.1, 0.0]);
        let (start, along) = (stage.at(walker), stage.world.pose(ramp).orientation * Vec3::X);
        stage.ticks(200, |stage| _ = stage.slide(walker, [0.1, 0.0, 0.0]));
        assert_near(stage.at(walker), start + along * along.x * 20.0, 0.02);
    }
}

#[test]
fn a_sharp_corner_holds_a_walker_still() {
    for (shape, _) in SHAPES {
        let mut stage = Stage::new();
        for yaw in [20, -20] {
            stage.spawn(&format!("rotation: (0, {yaw}, 0), scale: (30, 4, 0.1), collider: ()"));
        }
        let walker = stage.spawn(&format!("position: (-8, 0, 0.5), {shape}"));
        stage.ticks(100, |stage| _ = stage.slide(walker, [0.3, 0.0, 0.0]));
        let wedged = stage.at(walker);
        stage.ticks(100, |stage| _ = stage.slide(walker, [0.3, 0.0, 0.0]));
        assert_near(stage.at(walker), wedged, 1e-4);
        assert_near(wedged, [-2.0, 0.0, 0.0], 0.45);
    }
}

#[test]
fn a_move_gets_out_of_an_overlap_even_from_deep_in_a_seam() {
    for depth in [0.2, 0.9] {
        let mut stage = Stage::new();
        (0..36).for_each(|tile| _ = stage.block([(tile / 6) as f32, -1.0, (tile % 6) as f32], [1.0, 2.0, 1.0]));
        let walker = stage.spawn(&format!("position: (2.5, {}, 2.4), collider: ()", 0.5 - depth));
        stage.slide(walker, [0.1, 0.0, 0.0]);
        assert_near(stage.at(walker), [2.6, 0.5, 2.4], 1e-3);
    }
}

#[test]
fn a_platform_carries_a_walker_whenever_in_the_tick_it_moves() {
    let way = vec3(0.1, -0.05, 0.0);
    for order in 0..4 {
        let (mut stage, platform) = Stage::floored();
        let walker = stage.spawn("position: (0, 2, 0), collider: ()");
        stage.tick(|stage| _ = stage.slide(walker, [0.0, -5.0, 0.0]));
        for _ in 0..50 {
            stage.tick(|stage| {
                (order == 0).then(|| stage.nudge(platform, way));
                (order < 3).then(|| stage.slide(walker, [0.0, -0.01, 0.0]));
                (order % 2 == 1).then(|| stage.nudge(platform, way));
            });
            (order == 2).then(|| stage.nudge(platform, way));
        }
        stage.run(1);
        assert_near(stage.at(walker), Vec3::Y * 0.5 + way * 50.0, 1e-3);
        assert_eq!((stage.ground(walker), stage.take().len()), (Some(platform), 1));
    }
}

#[test]
fn ground_ends_with_a_jump_a_teleport_or_the_ground_itself() {
    let (mut stage, floor) = Stage::floored();
    let walker = stage.spawn("position: (0, 0.5, 0), collider: ()");
    let leavings: [fn(&mut Stage, _, _); 4] = [
        |stage, walker, _| _ = stage.slide(walker, [0.0, 0.1, 0.0]),
        |stage, walker, _| stage.teleport(walker, [0.0, 5.0, 0.0]),
        |stage, walker, _| stage.nudge(walker, [0.0, 5.0, 0.0]),
        |stage, _, floor| stage.destroy(floor),
    ];
    for leave in leavings {
        stage.slide(walker, [0.0, -9.0, 0.0]);
        assert_eq!(stage.ground(walker), Some(floor));
        leave(&mut stage, walker, floor);
        assert_eq!(stage.ground(walker), None);
    }
}

#[test]
fn a_move_pressed_to_the_floor_still_names_the_wall() {
    let mut stage = Stage::new();
    let floor = stage.block([0.0, -1.0, 0.0], [100.0, 1.0, 100.0]);
    let wall = stage.block([3.0, 0.0, 0.0], [1.0, 4.0, 100.0]);
    let walker = stage.spawn("collider: ()");
    assert_eq!(stage.slide(walker, [1.0, -0.1, 0.0]).unwrap().entity, floor);
    assert_eq!(stage.slide(walker, [5.0, -0.1, 0.0]).unwrap().entity, wall);
}
