use coracle::frame::{Animation, ClipTime, Frame};
use serde_json::json;

use super::studio::{Studio, alike, centre, flat};
use crate::assets::samples::{Gltf, png};

fn studio(gltf: &Gltf) -> Studio {
    Studio::new(&[("assets/m.glb", &gltf.binary())])
}

fn figure(fields: &str) -> Frame {
    flat(&[format!(r#"mesh: "assets/m.glb", position: (0, -1, 0), {fields}"#)])
}

fn playing(mut frame: Frame, clip: &str, time: f32, fading: Option<f32>) -> Frame {
    let fading = fading.map(|weight| (ClipTime { clip: "right".into(), time: 1.0 }, weight));
    frame.draws[0].animation = Some(Box::new(Animation { playing: ClipTime { clip: clip.into(), time }, fading }));
    frame
}

#[test]
fn a_skin_bends_and_cross_fades() {
    let mut studio = studio(&Gltf::arm());
    let half_bent = playing(figure(""), "left", 0.5, None);
    studio.compare("skin", &half_bent, &figure(""));
    assert!(alike(&studio.shoot(&playing(figure(""), "left", 1.0, Some(0.25))), &studio.shoot(&half_bent)));
}

#[test]
fn morph_targets_follow_their_clip_and_their_rest_weights() {
    let mut gltf = Gltf::strip();
    gltf.stretch();
    let doubled = studio(&gltf).shoot(&figure("scale: 2"));
    assert!(alike(&studio(&gltf).shoot(&playing(figure(""), "grow", 1.0, None)), &doubled));
    assert!(!alike(&studio(&gltf).shoot(&playing(figure(""), "grow", 0.5, None)), &doubled));
    gltf.json["meshes"][0]["weights"] = json!([0, 1]);
    assert!(alike(&studio(&gltf).shoot(&figure("")), &doubled));
}

#[test]
fn a_clip_can_bring_a_model_into_view() {
    for (mut gltf, node) in [(Gltf::arm(), 1), (Gltf::strip(), 0)] {
        gltf.clip(Some("enter"), (node, "translation"), "LINEAR", &[50.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        gltf.json["nodes"][node]["translation"] = json!([50, 0, 0]);
        let mut studio = studio(&gltf);
        assert_eq!(centre(&studio.shoot(&figure(""))), [0; 3]);
        assert_ne!(centre(&studio.shoot(&playing(figure(""), "enter", 1.0, None))), [0; 3]);
    }
}

#[test]
fn material_vertex_and_entity_colours_multiply() {
    let mut gltf = Gltf::strip();
    let material = json!({ "pbrMetallicRoughness": { "baseColorFactor": [0.5, 1, 1, 1] }, "extensions": { "KHR_materials_unlit": {} } });
    gltf.paint(material, &[]);
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.floats("VEC3", &[1.0, 0.25, 1.0].repeat(6)).into();
    assert_eq!(centre(&studio(&gltf).shoot(&figure(r##"color: "#ffff40""##))), [188, 137, 64]);
}

#[test]
fn each_map_of_a_material_shows() {
    let stripes = |a: [u8; 4], b: [u8; 4]| png(16, 16, move |_, y| if y / 4 % 2 == 0 { a } else { b });
    let texture = json!({ "index": 0 });
    let cases = [
        (
            "color_map",
            json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "metallicFactor": 0, "baseColorTexture": texture } }),
            stripes([255, 0, 0, 255], [0; 4]),
        ),
        (
            "emission_map",
            json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": texture }),
            stripes([0, 255, 0, 255], [0, 0, 0, 255]),
        ),
        (
            "metal_map",
            json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": texture } }),
            stripes([255; 4], [0, 255, 0, 255]),
        ),
        (
            "normal_map",
            json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "normalTexture": texture }),
            stripes([128, 218, 218, 255], [128, 38, 218, 255]),
        ),
    ];
    for (name, material, image) in cases {
        let [with, without] = [image, png(1, 1, |_, _| [128, 128, 255, 255])].map(|image| {
            let mut gltf = Gltf::strip();
            gltf.paint(material.clone(), &[&image]);
            studio(&gltf).shoot(&figure(""))
        });
        super::studio::assert_reference(name, &with, &without);
    }
}

#[test]
fn a_skin_under_a_mirrored_node_keeps_its_front() {
    let (plain, mut mirrored) = (Gltf::arm(), Gltf::arm());
    mirrored.json["nodes"].as_array_mut().unwrap().push(json!({ "scale": [-1, 1, 1], "children": [0, 1] }));
    assert!(alike(&studio(&mirrored).shoot(&figure("")), &studio(&plain).shoot(&figure("scale: (-1, 1, 1)"))));
}
