use std::collections::VecDeque;

use coracle::physics::Report;
use glam::Vec3;

use super::{Stage, TICK, assert_near, blueprint};

#[test]
fn a_warm_step_with_bodies_coming_and_going_allocates_nothing() {
    let (mut stage, _) = Stage::floored();
    let sweeper = stage.block([0.0, 1.0, 3.0], [1.0; 3]);
    (0..4).for_each(|x| _ = stage.spawn(&format!("position: ({}, 1, 0), collider: (trigger: true)", 2 * x)));
    let ball = blueprint(
        r#"position: (0, 2, 0), body: (velocity: (9, 0, 0), bounce: 0.2, friction: 1), collider: (shape: "capsule", height: 1)"#,
    );
    let (mut live, mut destroyed, mut exits) = (VecDeque::new(), Vec::new(), 0);
    let mut churn = |stage: &mut Stage| {
        exits += stage.reports.drain(..).filter(|report| matches!(report, Report::Exit { .. })).count();
        stage.slide(sweeper, [0.01, -0.1, 0.0]);
        live.push_back(stage.world.spawn(&ball, None, &mut |_, _| {}).unwrap());
        if live.len() > 100 {
            stage.world.destroy(live.pop_front().unwrap(), &mut destroyed);
            stage.physics.remove(destroyed.pop().unwrap(), &mut stage.reports);
        }
    };
    stage.ticks(1500, &mut churn);
    assert_eq!(crate::support::allocations::count(|| stage.ticks(200, &mut churn)), 0);
    assert!(exits > 400);
}

#[test]
fn a_warm_step_in_which_an_action_moves_a_body_allocates_nothing() {
    let mut stage = Stage::new();
    let ball = stage.spawn("position: (0, 2, 0), body: (velocity: (0, 0, 3)), collider: ()");
    let mut run_steered = |ticks: usize| {
        for _ in 0..ticks {
            let Stage { world, physics, gravity, reports } = &mut stage;
            world.begin_tick();
            world.steer(ball, world.position(ball) + Vec3::X * 0.01);
            world.with_steered_bodies_frozen(|world| physics.step(world, *gravity, TICK, reports));
            world.recycle();
        }
    };

    run_steered(100);
    assert_eq!(crate::support::allocations::count(|| run_steered(100)), 0);
    assert_near(stage.at(ball), [2.0, 2.0, 0.0], 1e-3);
}
