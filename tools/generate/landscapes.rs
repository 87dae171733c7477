//! The backdrops. Each is one mesh, so it costs a game one entity.

use glam::{Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::mesh::{Mesh, ball, lathe, mix, sheet};
use crate::objects::{cactus, chapel, flower, oak, pine, rock};

pub fn all() -> Vec<(&'static str, Mesh)> {
    vec![
        ("river/left_shore", shore(-1.0, &mut Pcg32::seed_from_u64(1))),
        ("river/right_shore", shore(1.0, &mut Pcg32::seed_from_u64(2))),
        ("river/hills", paper_hills(&mut Pcg32::seed_from_u64(3))),
        ("disks/desert", desert(&mut Pcg32::seed_from_u64(4))),
        ("ufo/stars", stars(&mut Pcg32::seed_from_u64(5))),
    ]
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Rolling ground, from 0 to 1.
fn swell(x: f32, z: f32) -> f32 {
    0.5 + 0.3 * (x * 0.11 + z * 0.05).sin() * (z * 0.09).cos() + 0.2 * (x * 0.043 - z * 0.061 + 1.0).sin()
}

fn planted(mesh: Mesh, at: Vec3, random: &mut Pcg32) -> Mesh {
    mesh.scaled(random.random_range(0.75..1.35)).turned(0.0, random.random_range(0.0..360.0), 0.0).at(at.x, at.y, at.z)
}

/// Land on one side of a river that runs along z. The origin is at the water's edge, level with the meadow.
/// Nothing tall stands in front of z = -4, where it could hide a figure.
fn shore(side: f32, random: &mut Pcg32) -> Mesh {
    const INLAND: [f32; 16] =
        [-1.3, -0.1, 0.9, 3.5, 7.0, 11.0, 15.0, 20.0, 26.0, 33.0, 42.0, 54.0, 70.0, 95.0, 130.0, 200.0];
    let ground = |inland: f32, z: f32| {
        let bend =
            9.0 * ramp(-6.0, -40.0, z) * (z * 0.042 + 0.4).sin() + 0.5 * (z * 0.45).sin() * ramp(3.0, 6.0, z.abs());
        let hills = swell(inland * side, z) * ramp(2.0, 45.0, inland) * ramp(-7.0, -60.0, z) * 10.0;
        vec3(inland + bend * side, hills - 2.6 * ramp(0.6, -1.3, inland), z)
    };
    let depth = |row: usize| {
        let step = row as f32 - 9.0;
        -step * 2.6 - step.powi(3) * 0.034
    };
    let mut land = sheet(INLAND.len(), 25, |column, row| ground(INLAND[column], depth(row))).painted(|at| match at.y {
        y if y < -0.6 => mix(0x9a7b52, 0xb59a6b, random.random()),
        y => mix(0x6fae45, 0x97c457, y / 12.0 + random.random_range(0.0..0.35)),
    });

    for tree in 0..46 {
        let far = (tree as f32 / 46.0).powf(1.5);
        let at = ground(random.random_range(3.0..26.0 + 60.0 * far), -9.0 - 85.0 * far);
        let shade = random.random();
        let tree =
            if tree % 3 == 0 { oak(mix(0x5c9a3e, 0xc9a83c, shade)) } else { pine(mix(0x2a6b48, 0x478a4a, shade)) };
        land += planted(tree, at, random);
    }
    for step in 0..9 {
        let z = if step < 4 { 4.5 + step as f32 * 3.1 } else { 11.0 - step as f32 * 4.3 };
        land += planted(rock(0x9a9da3), ground(random.random_range(-0.7..0.6), z), random);
    }
    for color in [0xffffff, 0xffd84a, 0xf58fb0].repeat(10) {
        land += planted(flower(color), ground(random.random_range(1.5..16.0), random.random_range(3.5..14.0)), random);
    }
    for peak in 0..5 {
        let (radius, height) = (random.random_range(36.0..52.0), random.random_range(17.0..28.0));
        let mountain = lathe(&[(radius, -3.0), (radius * 0.24, height * 0.72)], 7, 0x6f86a3)
            + lathe(&[(radius * 0.24, height * 0.72), (0.0, height)], 7, 0xf4f7fb);
        land += planted(mountain, vec3(12.0 + peak as f32 * 42.0, 0.0, random.random_range(-215.0..-185.0)), random);
    }
    if side > 0.0 {
        let site = ground(15.0, -30.0);
        land += chapel().turned(0.0, -18.0, 0.0).at(site.x, site.y, site.z);
    }
    land.stretched(side, 1.0, 1.0)
}

/// Layers of cut paper, 100 wide, for a view from the side.
fn paper_hills(random: &mut Pcg32) -> Mesh {
    let mut hills = Mesh::default();
    for (layer, color) in [0x5f9fae, 0x7fb5c6, 0xa3cbdc].into_iter().enumerate() {
        let layer = layer as f32;
        let crest = |x: f32| 3.6 + layer * 1.2 + (1.6 + layer * 1.7) * swell(x * 2.6 + layer * 40.0, layer * 17.0);
        let outline = sheet(101, 2, |column, row| {
            let x = column as f32 - 50.0;
            vec3(x, if row == 0 { -3.0 } else { crest(x) }, -layer * 2.0)
        });
        hills += outline.painted(|_| color);
        for _ in 0..if layer < 2.0 { 30 } else { 0 } {
            let (x, size) = (random.random_range(-30.0..30.0), random.random_range(0.6..1.1));
            let foot = vec3(x, crest(x) - 0.2, -layer * 2.0);
            hills.polygon(
                &[foot - Vec3::X * size * 0.45, foot + Vec3::X * size * 0.45, foot + Vec3::Y * size * 1.6],
                color,
            );
        }
    }
    hills.glowing()
}

/// Pale sand and rock, against which red, green and blue all stand out.
fn desert(random: &mut Pcg32) -> Mesh {
    let ground = |x: f32, z: f32| vec3(x, swell(x, z) * 4.0 * ramp(-8.0, -60.0, z), z);
    let mut land = sheet(25, 17, |column, row| {
        let (across, back) = (column as f32 - 12.0, row as f32);
        ground(across * (3.5 + back * back * 0.12), 22.0 - back * 4.0 - back.powi(3) * 0.07)
    })
    .painted(|_| mix(0xe2bf88, 0xedd2a0, random.random()));

    for mesa in 0..11 {
        let (radius, height) = (random.random_range(9.0..22.0), random.random_range(12.0..26.0));
        let outline = [(1.6, -0.1), (1.05, 0.36), (0.98, 0.58), (0.92, 0.62), (0.86, 1.0), (0.0, 1.02)];
        let strata = lathe(&outline, 7, 0).painted(|at| match at.y {
            y if y < 0.36 => 0xd9ab7c,
            y if (0.58..0.62).contains(&y) => 0xeccfa6,
            _ => 0xc98f68,
        });
        let at = ground((mesa as f32 - 5.0) * 42.0 + 18.0, random.random_range(-220.0..-120.0));
        land += planted(strata.stretched(radius, height, radius * 0.7), at, random);
    }
    for plant in 0..50 {
        let z = -5.0 - plant as f32 * 1.5;
        let at = ground(random.random_range(-1.0..1.0) * (26.0 - z), z);
        land += planted(if plant % 2 == 0 { cactus(0x93a06b) } else { rock(0xbf9c78).scaled(1.4) }, at, random);
    }
    // The camera backs away in a tall window, and then sees this.
    land += sheet(25, 13, |column, row| ground((column as f32 - 12.0) * 3.5, 118.0 - row as f32 * 8.0))
        .painted(|_| mix(0xe2bf88, 0xedd2a0, random.random()));
    land
}

/// Stars 900 away, in the half of the sky that lies toward -z.
fn stars(random: &mut Pcg32) -> Mesh {
    let mut sky = Mesh::default();
    for _ in 0..260 {
        let size = 0.9 + 2.2 * random.random::<f32>().powi(4);
        let star = ball(size, 3, mix(0x8fa4ff, 0xfff3d6, random.random())).at(0.0, 0.0, -900.0);
        sky += star.turned(random.random_range(-22.0..34.0), random.random_range(-60.0..60.0), 0.0);
    }
    sky.glowing()
}
