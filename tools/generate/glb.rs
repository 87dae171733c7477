//! Writes a mesh as binary glTF. It has no normals, which glTF defines to mean flat shading.

use std::collections::HashMap;

use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::mesh::{Finish, Mesh, Rgb};
use crate::rig::{CLIPS, Clip, Joint};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const KEYFRAMES: u16 = 12;

pub fn still(mesh: &Mesh) -> Vec<u8> {
    let mut file = File::default();
    let mut document = file.document(mesh, false);
    document["nodes"] = json!([{ "mesh": 0 }]);
    document["scenes"] = json!([{ "nodes": [0] }]);
    file.finish(document)
}

/// With the skeleton and every clip. Node `n` is joint `n`, and the mesh comes last.
pub fn rigged(mesh: &Mesh) -> Vec<u8> {
    let mut file = File::default();
    let mut document = file.document(mesh, true);
    let mut nodes = Joint::ALL.map(joint_node).to_vec();
    nodes.push(json!({ "mesh": 0, "skin": 0 }));
    let unbind = Joint::ALL.map(|joint| Mat4::from_translation(-joint.pivot()));
    let unbind = file.accessor(&unbind, "MAT4", FLOAT, json!({}));
    document["skins"] = json!([{ "joints": Joint::ALL.map(|joint| joint as u8), "inverseBindMatrices": unbind }]);
    document["scenes"] = json!([{ "nodes": [0, nodes.len() - 1] }]);
    document["nodes"] = nodes.into();
    document["animations"] = CLIPS.iter().map(|clip| file.animation(clip)).collect();
    file.finish(document)
}

fn joint_node(joint: Joint) -> Value {
    let offset = joint.pivot() - joint.parent().map_or(Vec3::ZERO, Joint::pivot);
    let mut node = json!({ "name": format!("{joint:?}"), "translation": offset });
    let children: Vec<_> = Joint::ALL.into_iter().filter(|child| child.parent() == Some(joint)).collect();
    if !children.is_empty() {
        node["children"] = children.into_iter().map(|child| child as u8).collect();
    }
    node
}

fn material(finish: Finish) -> Value {
    match finish {
        Finish::Matt => json!({ "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0.9 } }),
        Finish::Polished => json!({ "pbrMetallicRoughness": { "metallicFactor": 0.2, "roughnessFactor": 0.35 } }),
        Finish::Glowing => json!({ "extensions": { "KHR_materials_unlit": {} } }),
    }
}

fn linear(color: Rgb) -> [u8; 4] {
    let [_, red, green, blue] = color.to_be_bytes();
    let channels = csscolorparser::Color::from_rgba8(red, green, blue, 255).to_linear_rgba();
    channels.map(|channel| (channel * 255.0).round() as u8)
}

#[derive(Default)]
struct File {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl File {
    /// Stores `items`, and gives the index of their accessor, which starts from the fields in `accessor`.
    fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], shape: &str, component: u32, mut accessor: Value) -> usize {
        accessor["bufferView"] = self.views.len().into();
        accessor["count"] = items.len().into();
        accessor["type"] = shape.into();
        accessor["componentType"] = component.into();
        self.accessors.push(accessor);
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items) }));
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.accessors.len() - 1
    }

    fn document(&mut self, mesh: &Mesh, skinned: bool) -> Value {
        let mut finishes = vec![Finish::Matt, Finish::Polished, Finish::Glowing];
        finishes.retain(|finish| mesh.faces.iter().any(|face| face.finish == *finish));
        let mut primitives = Vec::new();
        for (material, finish) in finishes.iter().enumerate() {
            primitives.push(self.primitive(mesh, *finish, skinned));
            primitives[material]["material"] = material.into();
        }
        json!({
            "asset": { "version": "2.0", "generator": "Coracle's tools/generate" },
            "extensionsUsed": ["KHR_materials_unlit"],
            "scene": 0,
            "meshes": [{ "primitives": primitives }],
            "materials": finishes.into_iter().map(material).collect::<Value>(),
        })
    }

    fn primitive(&mut self, mesh: &Mesh, finish: Finish, skinned: bool) -> Value {
        let (mut positions, mut colors, mut joints, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut known = HashMap::new();
        for face in mesh.faces.iter().filter(|face| face.finish == finish) {
            for corner in face.corners {
                // Rounding joins near-equal corners, and hides the last bits of one system's sine from another's.
                let rounded = (corner * 2048.0).round().as_ivec3();
                indices.push(*known.entry((rounded, face.color, face.joint as u8)).or_insert_with(|| {
                    positions.push(rounded.as_vec3() / 2048.0);
                    colors.push(linear(face.color));
                    joints.push([face.joint as u8, 0, 0, 0]);
                    u16::try_from(positions.len() - 1).expect("a model has under 65,536 vertices")
                }));
            }
        }
        let extreme = |pick: fn(Vec3, Vec3) -> Vec3| positions.iter().copied().reduce(pick);
        let bounds = json!({ "min": extreme(Vec3::min), "max": extreme(Vec3::max) });
        let mut attributes = json!({
            "POSITION": self.accessor(&positions, "VEC3", FLOAT, bounds),
            "COLOR_0": self.accessor(&colors, "VEC4", UNSIGNED_BYTE, json!({ "normalized": true })),
        });
        if skinned {
            let weights = vec![[u8::MAX, 0, 0, 0]; joints.len()];
            attributes["JOINTS_0"] = self.accessor(&joints, "VEC4", UNSIGNED_BYTE, json!({})).into();
            attributes["WEIGHTS_0"] =
                self.accessor(&weights, "VEC4", UNSIGNED_BYTE, json!({ "normalized": true })).into();
        }
        json!({ "attributes": attributes, "indices": self.accessor(&indices, "SCALAR", UNSIGNED_SHORT, json!({})) })
    }

    fn animation(&mut self, clip: &Clip) -> Value {
        let phases = (0..=KEYFRAMES).map(|frame| f32::from(frame) / f32::from(KEYFRAMES));
        let (times, poses): (Vec<_>, Vec<_>) = phases.map(|phase| (phase * clip.seconds, (clip.pose)(phase))).unzip();
        let input = self.accessor(&times, "SCALAR", FLOAT, json!({ "min": [0], "max": [clip.seconds] }));

        let places: Vec<_> = poses.iter().map(|pose| Joint::Hips.pivot() + pose.shift).collect();
        let mut tracks = vec![(Joint::Hips, "translation", self.accessor(&places, "VEC3", FLOAT, json!({})))];
        for joint in Joint::ALL {
            let turns: Vec<_> = poses.iter().map(|pose| pose.turn(joint)).collect();
            tracks.push((joint, "rotation", self.accessor(&turns, "VEC4", FLOAT, json!({}))));
        }
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for (joint, path, output) in tracks {
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": joint as u8, "path": path } }));
            samplers.push(json!({ "input": input, "output": output }));
        }
        json!({ "name": clip.name, "samplers": samplers, "channels": channels })
    }

    fn finish(self, mut document: Value) -> Vec<u8> {
        document["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        document["bufferViews"] = self.views.into();
        document["accessors"] = self.accessors.into();
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.bytes.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.bytes.len()), b"BIN\0", &self.bytes].concat()
    }
}
