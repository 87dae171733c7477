use std::collections::VecDeque;

use coracle::physics::Report;

use super::{Stage, blueprint};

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
