//! Small files of each kind, made in memory.

use std::io::Cursor;

use base64::Engine;
use coracle::assets::Assets;
use coracle::files::{Files, Layer};
use serde_json::{Value, json};

pub fn files(files: &[(&str, &[u8])]) -> Files {
    Files::new(Layer::in_memory("game", files.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec()))))
}

pub fn assets(list: &[(&str, &[u8])]) -> Assets {
    Assets::new(files(list))
}

fn encode(picture: image::DynamicImage, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    encode(image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()).into(), image::ImageFormat::Png)
}

pub fn jpeg() -> Vec<u8> {
    encode(
        image::RgbImage::from_fn(32, 16, |x, y| [x as u8 * 8, y as u8 * 16, 0].into()).into(),
        image::ImageFormat::Jpeg,
    )
}

pub fn wav(channels: u16, frames: u32) -> Vec<u8> {
    let spec =
        hound::WavSpec { channels, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    (0..frames * u32::from(channels)).for_each(|index| writer.write_sample((index % 100) as i16 * 100).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// A glTF file that is being put together.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with a quad from (-0.5, 0) to (0.5, 2), cut across at y = 1. It has no normals and no material.
    pub fn strip() -> Self {
        let json =
            json!({ "asset": { "version": "2.0" }, "bufferViews": [], "accessors": [], "nodes": [{ "mesh": 0 }] });
        let mut gltf = Self { json, buffer: Vec::new() };
        let corners = [0.0, 1.0, 2.0].map(|y| [-0.5, y, 0.0, 0.5, y, 0.0]);
        let positions = gltf.floats("VEC3", corners.as_flattened());
        let indices = gltf.accessor("SCALAR", 5121, 12, &[0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4]);
        gltf.json["meshes"] =
            json!([{ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }]);
        gltf
    }

    /// The strip with a joint at its middle. Over a second, "left" and "right" bend it by a right angle.
    pub fn arm() -> Self {
        let mut gltf = Self::strip();
        let joints = [0, 0, 1, 1, 1, 1].map(|joint| [joint, 0, 0, 0]);
        gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor("VEC4", 5121, 6, joints.as_flattened()).into();
        gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.floats("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(6)).into();
        let binds = [0.0, -1.0].map(|y| glam::Mat4::from_translation(glam::vec3(0.0, y, 0.0)).to_cols_array());
        let binds = gltf.floats("MAT4", binds.as_flattened());
        gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
        gltf.json["nodes"] = json!([{ "mesh": 0, "skin": 0 }, { "children": [2] }, { "translation": [0, 1, 0] }]);
        for (name, sign) in [("left", 1.0), ("right", -1.0)] {
            let turns = [glam::Quat::IDENTITY, glam::Quat::from_rotation_z(sign * 90f32.to_radians())];
            gltf.clip(Some(name), (2, "rotation"), "LINEAR", turns.map(|turn| turn.to_array()).as_flattened());
        }
        gltf
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        self.json[list] = items.clone().into();
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }))
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let width =
            if kind == "MAT4" { 16 } else { kind.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap()) };
        self.accessor(kind, 5126, numbers.len() / width, bytemuck::cast_slice(numbers))
    }

    /// A clip with keys at 0 and 1 s.
    pub fn clip(&mut self, name: Option<&str>, (node, path): (usize, &str), interpolation: &str, values: &[f32]) {
        let input = self.floats("SCALAR", &[0.0, 1.0]);
        let kind = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let output = self.floats(kind, values);
        let samplers = json!([{ "input": input, "output": output, "interpolation": interpolation }]);
        let channels = json!([{ "sampler": 0, "target": { "node": node, "path": path } }]);
        self.push("animations", json!({ "name": name, "samplers": samplers, "channels": channels }));
    }

    /// Two morph targets: one moves nothing, and the other doubles the size. The clip "grow" brings that in.
    pub fn stretch(&mut self) {
        self.primitive()["targets"] = json!([{}, { "POSITION": 0 }]);
        self.clip(Some("grow"), (0, "weights"), "LINEAR", &[1.0, 0.0, 0.0, 1.0]);
    }

    /// Lays the whole of each texture over the strip, and gives it a material.
    pub fn paint(&mut self, material: Value, images: &[&[u8]]) {
        let uvs = [1.0, 0.5, 0.0].map(|v| [0.0, v, 1.0, v]);
        self.primitive()["attributes"]["TEXCOORD_0"] = self.floats("VEC2", uvs.as_flattened()).into();
        for image in images {
            let view = self.view(image);
            let source = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
            self.push("textures", json!({ "source": source }));
        }
        self.primitive()["material"] = self.push("materials", material).into();
    }

    pub fn with_uri(&self, uri: Option<&str>) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len(), "uri": uri }]);
        json.to_string().into_bytes()
    }

    pub fn text(&self) -> Vec<u8> {
        self.with_uri(Some(&data_uri(&self.buffer)))
    }

    pub fn binary(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: self.with_uri(None).into(), bin: Some(self.buffer[..].into()) }.to_vec().unwrap()
    }
}
