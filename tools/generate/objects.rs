//! Game pieces, and the things that stand in landscapes. White parts take their entity's colour.

use glam::vec3;

use crate::mesh::{Mesh, Rgb, ball, block, cone, lathe, post, sheet};

const WHITE: Rgb = 0xffffff;
const BARK: Rgb = 0x6e4a2e;
const PLANK: Rgb = 0xc08a4e;
const IRON: Rgb = 0x30333d;

pub fn all() -> Vec<(&'static str, Mesh)> {
    vec![
        ("lib/cloud", cloud()),
        ("river/boat", boat()),
        ("disks/disk", disk()),
        ("disks/shard", cone(0.5, 1.0, 3, WHITE).at(0.0, -0.4, 0.0).stretched(1.0, 1.0, 0.25)),
        ("disks/tower", tower()),
        ("ufo/saucer", saucer()),
        ("patrol/lantern", lantern()),
        ("patrol/pine", pine(0x2f7048)),
        ("patrol/oak", oak(0x5c9a3e)),
    ]
}

/// A planked hull 4 long on x, with its floor at y = -0.05.
fn boat() -> Mesh {
    const STATIONS: usize = 13;
    // Each strake's edge, as a share of the beam and a height: up the outside, over the rail, and down to the floor.
    const SECTION: [(f32, f32); 9] = [
        (0.0, -0.65),
        (0.7, -0.5),
        (0.87, -0.16),
        (0.96, 0.12),
        (1.0, 0.32),
        (1.05, 0.45),
        (0.88, 0.45),
        (0.76, -0.05),
        (0.0, -0.05),
    ];
    const COLORS: [Rgb; 8] = [0x5d3a20, 0x8a5630, 0xa86d3a, 0xf3e9d2, 0x2d6f95, 0xdba765, 0x94602f, PLANK];
    let mut side = Mesh::default();
    for (edges, color) in SECTION.windows(2).zip(COLORS) {
        let strake = sheet(STATIONS, 2, |station, edge| {
            let along = station as f32 / (STATIONS - 1) as f32 * 2.0 - 1.0;
            let (beam, height) = edges[edge];
            let sheer = 0.3 * along.powi(4) * (height + 0.65);
            vec3(along * (1.7 + 0.3 * beam), height + sheer, beam * (1.0 - along.abs().powi(3)))
        });
        side += strake.painted(|_| color);
    }
    let stem = post(0.09, 0.07, 0.9, 4, BARK).turned(0.0, 0.0, -8.0).at(1.86, 0.15, 0.0);
    let oar = post(0.04, 0.04, 1.5, 4, PLANK) + block(0.26, 0.6, 0.05, 0xf3e9d2);
    side += oar.turned(-52.0, -35.0, 0.0).at(-0.7, -0.3, 1.8);
    side.clone() + side.stretched(1.0, 1.0, -1.0) + stem.paired()
}

/// One unit across and one high, like the cylinder.
fn disk() -> Mesh {
    let rim = lathe(&[(0.0, -0.5), (0.5, -0.5), (0.5, -0.1), (0.44, 0.3), (0.34, 0.3)], 20, WHITE);
    let groove = lathe(&[(0.34, 0.3), (0.33, 0.1), (0.26, 0.1)], 20, 0x909090);
    let crown = lathe(&[(0.26, 0.1), (0.22, 0.5), (0.0, 0.5)], 20, WHITE);
    (rim + groove + crown).polished()
}

/// A trap house on stilts, 6 high, that opens toward +x.
fn tower() -> Mesh {
    let leg = post(0.16, 0.13, 3.6, 4, BARK).at(1.1, 0.0, 1.1);
    let brace = block(0.12, 3.6, 0.12, BARK).turned(0.0, 0.0, 36.0).at(0.0, 1.8, 1.1).paired();
    (leg + brace).ring(4)
        + block(3.2, 0.2, 3.2, BARK).at(0.0, 3.55, 0.0)
        + block(2.5, 2.5, 2.5, 0xefdcb8).at(0.0, 4.85, 0.0)
        + block(0.1, 2.0, 1.7, IRON).at(1.22, 4.85, 0.0)
        + block(1.0, 0.8, 0.1, IRON).at(0.0, 5.1, 1.22)
        + cone(2.4, 1.3, 4, 0x9a5a3c).at(0.0, 6.1, 0.0)
}

/// One unit across and three high, because the game flattens it to a ninth.
fn saucer() -> Mesh {
    let hull = lathe(&[(0.2, -0.95), (0.42, -0.45), (0.5, -0.1), (0.5, 0.1), (0.38, 0.45), (0.21, 0.7)], 20, WHITE);
    let dome = lathe(&[(0.21, 0.7), (0.19, 1.25), (0.12, 1.75), (0.0, 1.95)], 12, WHITE);
    let collar = lathe(&[(0.25, 0.64), (0.225, 0.85), (0.2, 0.85)], 12, 0x50505c);
    let engine = lathe(&[(0.0, -1.25), (0.14, -1.15), (0.2, -0.95)], 12, WHITE);
    let lamp = ball(0.032, 4, WHITE).stretched(1.0, 7.0, 1.0).at(0.0, 0.38, 0.42);
    let band = lathe(&[(0.505, -0.12), (0.505, 0.12)], 20, 0x50505c);
    (hull + collar + band).polished() + (dome + engine + lamp.ring(10)).glowing()
}

fn lantern() -> Mesh {
    post(0.3, 0.24, 0.14, 4, 0xd9d0bd)
        + post(0.07, 0.05, 0.4, 4, IRON)
        + ball(0.2, 12, 0xffdc8a).at(0.0, 0.55, 0.0).glowing()
}

fn cloud() -> Mesh {
    let puffs = [(-2.2, 0.0, 1.1), (-0.8, 0.5, 1.6), (0.9, 0.3, 1.35), (2.3, -0.1, 0.9)];
    let puffs = puffs.map(|(x, y, radius)| ball(radius, 10, WHITE).stretched(1.2, 0.7, 1.0).at(x, y * 0.7, 0.0));
    let shade = |y: f32| if y < -0.3 { 0xe4ecf7 } else { WHITE };
    puffs.into_iter().fold(Mesh::default(), |cloud, puff| cloud + puff).painted(|at| shade(at.y)).glowing()
}

pub fn pine(leaves: Rgb) -> Mesh {
    let tier = |radius: f32, y: f32| lathe(&[(0.0, y), (radius, y), (0.0, y + radius * 1.6)], 6, leaves);
    lathe(&[(0.2, -0.5), (0.16, 1.0)], 4, BARK) + tier(1.3, 0.8) + tier(1.0, 1.9) + tier(0.7, 2.9)
}

pub fn oak(leaves: Rgb) -> Mesh {
    lathe(&[(0.26, -0.5), (0.16, 1.6)], 4, BARK)
        + ball(1.25, 6, leaves).at(0.0, 2.3, 0.0)
        + ball(0.8, 5, leaves).at(0.85, 1.75, 0.3)
}

pub fn rock(color: Rgb) -> Mesh {
    lathe(&[(0.6, -0.3), (0.55, 0.25), (0.25, 0.5), (0.0, 0.52)], 5, color).stretched(1.3, 1.0, 1.0)
}

pub fn flower(color: Rgb) -> Mesh {
    lathe(&[(0.03, 0.0), (0.02, 0.25)], 3, 0x3f7d32) + lathe(&[(0.0, 0.2), (0.1, 0.28), (0.0, 0.35)], 4, color)
}

pub fn cactus(color: Rgb) -> Mesh {
    let limb = |radius: f32, height: f32| lathe(&[(radius, 0.0), (radius, height), (0.0, height + radius)], 5, color);
    let arm = limb(0.15, 0.55).turned(0.0, 0.0, -90.0) + limb(0.16, 0.7).at(0.6, -0.1, 0.0);
    limb(0.25, 2.3) + arm.clone().at(0.0, 1.3, 0.0) + arm.mirrored().at(0.0, 0.9, 0.0)
}

pub fn chapel() -> Mesh {
    const WALL: Rgb = 0xf4ecd9;
    const TILE: Rgb = 0xb5523b;
    let roof = post(2.1, 2.1, 5.4, 3, TILE).turned(90.0, 0.0, 0.0).stretched(1.1, 0.7, 1.0).turned(0.0, 90.0, 0.0);
    let window = block(0.5, 1.1, 0.1, 0x39507a);
    block(5.0, 5.0, 3.2, WALL)
        + roof.at(-2.7, 3.2, 0.0)
        + window.clone().at(1.2, 1.4, 1.6).paired()
        + block(2.0, 9.0, 2.0, WALL).at(-3.2, 1.5, 0.4)
        + window.at(-3.2, 4.8, 1.4)
        + cone(1.7, 2.6, 4, TILE).at(-3.2, 6.0, 0.4)
        + (block(0.14, 1.2, 0.14, 0xf5bd38) + block(0.7, 0.14, 0.14, 0xf5bd38).at(0.0, 0.2, 0.0)).at(-3.2, 9.0, 0.4)
}
