//! The rigged figures. Their heads are large, so that they read at forty pixels.

use crate::mesh::{Mesh, Rgb, ball, block, cone, lathe, post};
use crate::rig::Joint::{Chest, Head, LeftArm, LeftLeg, RightArm, RightLeg};

const SKIN: Rgb = 0xf2c39b;
const GOLD: Rgb = 0xf5bd38;
const INK: Rgb = 0x24202b;
const STEEL: Rgb = 0xb9c3cf;
const WOOD: Rgb = 0x6b4426;

pub fn all() -> Vec<(&'static str, Mesh)> {
    vec![("river/priest", priest()), ("river/devil", devil()), ("patrol/player", player()), ("patrol/guard", guard())]
}

struct Outfit {
    skin: Rgb,
    shirt: Rgb,
    trousers: Rgb,
    boots: Rgb,
}

fn body(Outfit { skin, shirt, trousers, boots }: Outfit) -> Mesh {
    let head = ball(0.33, 10, skin).at(0.0, 0.54, 0.0) + ball(0.05, 4, skin).at(0.0, 0.5, -0.33);
    let chest = lathe(&[(0.0, -0.42), (0.29, -0.38), (0.27, -0.2), (0.3, 0.12), (0.12, 0.27)], 8, shirt);
    let arm = post(0.085, 0.1, 0.42, 6, shirt).at(0.33, -0.22, 0.0) + ball(0.095, 6, skin).at(0.33, -0.28, 0.0);
    let leg =
        post(0.09, 0.12, 0.45, 6, trousers).at(0.13, -0.78, 0.0) + block(0.2, 0.14, 0.32, boots).at(0.13, -0.83, -0.05);
    head.on(Head)
        + chest.stretched(1.0, 1.0, 0.82).on(Chest)
        + arm.clone().mirrored().on(LeftArm)
        + arm.on(RightArm)
        + leg.clone().mirrored().on(LeftLeg)
        + leg.on(RightLeg)
}

fn eyes(color: Rgb) -> Mesh {
    block(0.07, 0.1, 0.05, color).at(0.12, 0.58, -0.295).paired().on(Head)
}

fn belt(color: Rgb) -> Mesh {
    post(0.3, 0.295, 0.09, 8, color).at(0.0, -0.26, 0.0).stretched(1.0, 1.0, 0.84).on(Chest)
}

fn cross(height: f32) -> Mesh {
    let beam = height * 0.22;
    block(beam, height, 0.04, GOLD) + block(height * 0.68, beam, 0.04, GOLD).at(0.0, height * 0.14, 0.0)
}

fn priest() -> Mesh {
    const ROBE: Rgb = 0xfaf6ec;
    const STOLE: Rgb = 0x3566c9;
    let skirt = lathe(&[(0.0, -0.8), (0.43, -0.8), (0.28, -0.22)], 10, ROBE)
        + lathe(&[(0.445, -0.81), (0.42, -0.7)], 10, STOLE);
    let mitre = lathe(&[(0.27, 0.76), (0.31, 0.96), (0.0, 1.3)], 8, ROBE)
        + post(0.295, 0.3, 0.08, 8, GOLD).at(0.0, 0.72, 0.0)
        + cross(0.2).at(0.0, 0.93, -0.285);
    let beard = cone(0.2, 0.3, 6, 0xdcdce2).turned(195.0, 0.0, 0.0).at(0.0, 0.43, -0.19);
    let stole = block(0.09, 0.62, 0.05, STOLE).at(0.16, -0.12, -0.225).paired() + cross(0.24).at(0.0, -0.04, -0.26);
    body(Outfit { skin: SKIN, shirt: ROBE, trousers: ROBE, boots: WOOD })
        + eyes(INK)
        + skirt
        + (mitre + beard).on(Head)
        + stole.on(Chest)
}

fn devil() -> Mesh {
    const RED: Rgb = 0xe03a2f;
    const DARK: Rgb = 0x701524;
    let horn = post(0.1, 0.075, 0.2, 6, 0xfff0cf).turned(0.0, 0.0, -42.0).at(0.19, 0.76, 0.0)
        + cone(0.08, 0.28, 6, 0xfff0cf).turned(0.0, 0.0, 8.0).at(0.315, 0.88, 0.0);
    let face = block(0.17, 0.045, 0.05, INK).turned(0.0, -15.0, 25.0).at(0.12, 0.665, -0.29)
        + block(0.13, 0.05, 0.05, INK).turned(0.0, -12.0, 18.0).at(0.06, 0.4, -0.29)
        + cone(0.03, 0.07, 4, 0xffffff).turned(180.0, 0.0, 0.0).at(0.08, 0.41, -0.32);
    let wing = cone(0.24, 0.62, 3, DARK).stretched(1.0, 1.0, 0.12).turned(0.0, -20.0, -52.0).at(0.18, 0.02, 0.24);
    let tail = post(0.04, 0.03, 0.55, 4, RED) + cone(0.11, 0.2, 4, DARK).at(0.0, 0.52, 0.0);
    let prong = cone(0.04, 0.3, 4, GOLD);
    let fork = post(0.025, 0.025, 1.2, 4, INK).at(0.0, -0.5, 0.0)
        + (block(0.3, 0.05, 0.05, GOLD) + prong.clone().at(0.13, 0.0, 0.0).paired() + prong).at(0.0, 0.7, 0.0);
    body(Outfit { skin: RED, shirt: RED, trousers: DARK, boots: INK })
        + eyes(0xffe84a).glowing()
        + belt(INK)
        + (horn + face).paired().on(Head)
        + wing.paired().on(Chest)
        + tail.turned(35.0, 0.0, 65.0).at(0.0, -0.42, 0.18)
        + fork.turned(-10.0, 0.0, -16.0).at(0.35, -0.28, -0.08).on(RightArm)
}

fn player() -> Mesh {
    const TUNIC: Rgb = 0x1fb5c9;
    const SCARF: Rgb = 0xffc933;
    let cap = lathe(&[(0.0, 0.68), (0.39, 0.68), (0.3, 0.82), (0.0, 1.0)], 8, TUNIC)
        + cone(0.06, 0.42, 4, 0xffffff).turned(50.0, 0.0, -15.0).at(0.22, 0.8, 0.0)
        + ball(0.31, 8, 0x8a4a22).at(0.0, 0.55, 0.08);
    let gear = post(0.24, 0.2, 0.11, 8, SCARF).at(0.0, 0.18, 0.0)
        + block(0.4, 0.4, 0.2, 0xb9793c).at(0.0, -0.06, 0.31)
        + block(0.43, 0.14, 0.24, SCARF).at(0.0, 0.11, 0.31);
    body(Outfit { skin: SKIN, shirt: TUNIC, trousers: 0x2c3f66, boots: WOOD })
        + eyes(INK)
        + belt(WOOD)
        + cap.on(Head)
        + gear.on(Chest)
}

fn guard() -> Mesh {
    const COAT: Rgb = 0xd23434;
    let helmet = lathe(&[(0.0, 0.66), (0.42, 0.64), (0.33, 0.72), (0.25, 0.88), (0.0, 0.95)], 10, STEEL).polished()
        + ball(0.2, 6, COAT).stretched(0.4, 0.9, 1.5).at(0.0, 0.98, 0.05)
        + block(0.26, 0.05, 0.05, WOOD).at(0.0, 0.44, -0.31);
    let armour = ball(0.15, 6, STEEL).at(0.33, 0.16, 0.0).paired() + block(0.34, 0.3, 0.08, STEEL).at(0.0, 0.0, -0.22);
    let spear = post(0.025, 0.025, 1.5, 4, WOOD).at(0.0, -0.45, 0.0) + cone(0.08, 0.32, 4, STEEL).at(0.0, 1.02, 0.0);
    body(Outfit { skin: SKIN, shirt: COAT, trousers: INK, boots: INK })
        + eyes(INK)
        + belt(GOLD)
        + helmet.on(Head)
        + armour.polished().on(Chest)
        + spear.turned(-22.0, 0.0, 0.0).at(0.36, -0.28, -0.06).on(RightArm)
}
