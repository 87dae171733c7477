use std::rc::Rc;

use coracle::assets::{ClipAt, Model, Poser};
use coracle::base::Result;
use glam::{Vec3, vec3};
use serde_json::{Value, json};

use super::samples::{Gltf, assets, png};
use super::{assert_says, refusal};

fn load(bytes: &[u8]) -> Result<Rc<Model>> {
    assets(&[("assets/m.glb", bytes)]).model("assets/m.glb")
}

fn edited(edit: impl FnOnce(&mut Gltf)) -> Result<Rc<Model>> {
    let mut gltf = Gltf::arm();
    edit(&mut gltf);
    load(&gltf.binary())
}

#[test]
fn what_a_mesh_leaves_out_is_filled_in() {
    let mut gltf = Gltf::strip();
    *gltf.primitive() = json!({ "attributes": { "POSITION": 0 }, "mode": 5 });
    let model = load(&gltf.text()).unwrap();
    let geometry = &model.parts[0].geometry;
    assert_eq!(geometry.indices.len(), 12);
    assert!(geometry.vertices.iter().all(|vertex| vertex.normal == Vec3::Z && vertex.color == [1.0; 4]));
    assert_eq!(model.parts[0].material.metal, 0.0);
}

#[test]
fn sparse_accessors_and_node_matrices_apply() {
    let mut gltf = Gltf::strip();
    let (indices, values) = (gltf.view(&[1]), gltf.view(bytemuck::cast_slice(&[4f32, 5.0, 6.0])));
    gltf.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    let matrix = [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 10, 0, 0, 1];
    gltf.json["nodes"] =
        json!([{ "mesh": 0, "translation": [1, 0, 0] }, { "matrix": matrix, "children": [0] }, { "mesh": 0 }]);
    gltf.json["scenes"] = json!([{ "nodes": [1] }]);
    let model = load(&gltf.binary()).unwrap();
    assert_eq!(model.parts.len(), 1, "node 2 is not in the scene");
    assert_eq!(model.parts[0].geometry.vertices[1].position, vec3(4.0, 5.0, 6.0));
    assert!(Vec3::from(model.rest_pose.nodes[0].translation).abs_diff_eq(vec3(10.0, 2.0, 0.0), 1e-5));
}

#[test]
fn clips_interpolate_in_three_ways_and_cross_fade() {
    let (mut gltf, target, ends) = (Gltf::strip(), (0, "translation"), [0.0, 0.0, 0.0, 8.0, 0.0, 0.0]);
    gltf.clip(None, target, "LINEAR", &ends);
    gltf.clip(Some("step"), target, "STEP", &ends);
    gltf.clip(
        Some("cubic"),
        target,
        "CUBICSPLINE",
        [0.0, 0.0, 16.0, 32.0, 8.0, 0.0].map(|x| [x, 0.0, 0.0]).as_flattened(),
    );
    let model = load(&gltf.binary()).unwrap();
    assert_eq!((model.clips[0].name.as_str(), model.clips[0].duration), ("0", 1.0));
    let x = |playing, fading| Poser::default().pose(&model, playing, fading).nodes[0].translation.x;
    let cases = [
        ("0", 0.25, 2.0),
        ("0", 5.0, 8.0),
        ("step", 0.99, 0.0),
        ("step", 1.0, 8.0),
        ("cubic", 0.25, 2.0),
        ("cubic", 0.5, 2.0),
    ];
    for (clip, time, expected) in cases {
        assert_eq!(x(ClipAt { name: clip, time }, None), expected, "{clip} at {time}");
    }
    assert_eq!(x(ClipAt { name: "0", time: 1.0 }, Some((ClipAt { name: "step", time: 0.0 }, 0.25))), 6.0);
}

#[test]
fn what_is_not_supported_is_named() {
    let draco = edited(|gltf| gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert_says(&refusal(draco), &["assets/m.glb", "KHR_draco_mesh_compression"]);
    let glassy = edited(|gltf| gltf.json["extensionsUsed"] = json!(["KHR_materials_transmission"])).unwrap();
    assert_says(&glassy.warnings[0].to_string(), &["warning", "assets/m.glb", "KHR_materials_transmission"]);
    assert_says(&refusal(edited(|gltf| gltf.primitive()["mode"] = 1.into())), &["points and lines"]);
}

#[test]
fn what_the_specification_makes_optional_may_be_left_out() {
    let mut gltf = Gltf::strip();
    gltf.clip(None, (0, "scale"), "STEP", &[1.0; 6]);
    gltf.json["animations"][0]["channels"][0]["target"] = json!({ "path": "pointer" });
    gltf.json["scenes"] = json!([{ "nodes": [0] }, { "name": "empty" }]);
    gltf.paint(json!({ "emissiveTexture": { "index": 0 } }), &[]);
    gltf.json["textures"] = json!([{}]);
    let bare = json!({ "attributes": {}, "indices": gltf.accessor("SCALAR", 5121, 3, &[0, 1, 2]) });
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(bare);
    let mut json = gltf.text();
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = |length: usize| (length as u32).to_le_bytes();
    let with_foreign_chunk: [&[u8]; 6] =
        [b"glTF\x02\0\0\0", &length(json.len() + 28), &length(json.len()), b"JSON", &json, b"\0\0\0\0MINE"];
    let model = load(&with_foreign_chunk.concat()).unwrap();
    assert_eq!(model.parts.len(), 1);
    assert_says(&model.warnings[0].message, &["texture"]);
}

#[test]
fn a_normal_map_has_its_own_scale_and_transform() {
    let (mut gltf, moved) = (Gltf::strip(), json!({ "KHR_texture_transform": { "offset": [3, 0] } }));
    let material = json!({ "normalTexture": { "index": 0, "scale": 0, "extensions": moved } });
    gltf.paint(material, &[&png(1, 1, |_, _| [218, 128, 218, 255])]);
    let model = load(&gltf.binary()).unwrap();
    assert_eq!(model.parts[0].material.maps[3].as_ref().unwrap().rgba, [128, 128, 255, 255]);
    assert_eq!(model.parts[0].geometry.vertices[0].uv.x, 3.0);
}

#[test]
fn json_that_would_fill_the_memory_is_refused() {
    let json = format!(r#"{{ "asset": {{ "version": "2.0" }}, "materials": [{}{{}}] }}"#, "{},".repeat(600_000));
    assert_says(&refusal(load(json.as_bytes())), &["limit", "objects"]);
}

#[test]
fn no_uri_leaves_the_game() {
    for uri in ["../../data.bin", "%2e%2e/%2e%2e/data.bin", "/data.bin", "file:///data.bin"] {
        assert_says(&refusal(load(&Gltf::strip().with_uri(Some(uri)))), &["assets/m.glb", "outside the game"]);
    }
}

#[test]
fn cycles_bad_indices_and_vast_counts_are_refused() {
    let cases: [(&str, Value, &str); 7] = [
        ("/nodes/2", json!({ "children": [1] }), "cycle"),
        ("/nodes/1/children", json!([2, 2]), "two parents"),
        ("/accessors/0/count", json!(u64::MAX), "limit"),
        ("/accessors/0/count", json!(3), "vertex 3"),
        ("/skins/0/joints", json!([1]), "joint"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end"),
        ("/nodes", json!(vec![json!({}); 20_001]), "limit"),
    ];
    for (pointer, value, expected) in cases {
        assert_says(&refusal(edited(|gltf| *gltf.json.pointer_mut(pointer).unwrap() = value)), &[expected]);
    }
}

fn numbers(value: &Value, pointer: String) -> Vec<String> {
    match value {
        Value::Number(_) => vec![pointer],
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, item)| numbers(item, format!("{pointer}/{at}"))).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, item)| numbers(item, format!("{pointer}/{key}"))).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn any_wrong_number_is_refused_or_poses_safely() {
    let mut good = Gltf::arm();
    good.paint(
        json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }),
        &[&png(1, 1, |_, _| [255; 4])],
    );
    good.stretch();
    let mut refused = 0;
    for pointer in numbers(&good.json, String::new()) {
        for number in [0, 1, 3, 99, u64::from(u32::MAX), u64::MAX] {
            let mut gltf = good.clone();
            *gltf.json.pointer_mut(&pointer).unwrap() = number.into();
            match load(&gltf.binary()) {
                Ok(model) => {
                    assert_eq!(
                        Poser::default().pose(&model, ClipAt { name: "left", time: 0.5 }, None).nodes.len(),
                        model.rest_pose.nodes.len()
                    )
                }
                Err(problem) => refused += usize::from(problem.message.contains("assets/m.glb")),
            }
        }
    }
    assert!(refused > 200, "{refused}");
}
