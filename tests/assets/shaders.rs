use coracle::data::{Entry, Value};
use coracle::files::Files;
use coracle::scene::Library;
use glam::dvec3;

use super::samples::assets;
use super::{assert_says, refusal};

const PASS: &str = "fn surface(s: Surface) -> Surface { return s; }";

fn problem(code: &str) -> String {
    refusal(assets(&[("shaders/a.wgsl", code.as_bytes())]).shader("shaders/a.wgsl"))
}

fn surface(body: &str) -> String {
    format!("// é\nfn surface(s: Surface) -> Surface {{\n{body}\nreturn s;\n}}")
}

#[test]
fn the_example_in_the_manual_is_valid() {
    let manual = include_str!("../../docs/graphics.md");
    let code = manual.split("```wgsl").nth(1).unwrap().split("```").next().unwrap();
    assert!(assets(&[("shaders/a.wgsl", code.as_bytes())]).shader("shaders/a.wgsl").unwrap().moves_vertices);
}

#[test]
fn ordinary_arrays_and_constants_are_valid() {
    let tables = "const N = 3u; const A = array<vec2f, N>(vec2f(1.0), vec2f(2.0), vec2f(3.0));
        struct Wave { N: f32, steps: array<array<f32, 8>, 8> }";
    let code = format!("{tables}{}", surface("var wave: Wave; for (var i = 0u; i < N; i++) { wave.N += A[i].x; }"));
    assets(&[("shaders/a.wgsl", code.as_bytes())]).shader("shaders/a.wgsl").unwrap();
}

#[test]
fn a_fault_names_its_line_in_the_games_file() {
    let cases = [
        (surface("let a = ;"), ":3:9", "expected"),
        (surface("let a = missing;"), ":3:9", "missing"),
        (surface("let a = s.color + s.normal;"), ":3", "error"),
        (surface("let a = s.colour;"), ":3", "colour"),
        (surface("rt_turns = 5;"), ":3:1", "belongs to the runtime"),
        ("\nfn surface(s: Surface) -> vec4f { return s.color; }".into(), ":2", "fn surface(s: Surface) -> Surface"),
        ("\nfn vertex(v: vec3f) -> Vertex { return Vertex(); }".into(), ":2", "fn vertex(v: Vertex) -> Vertex"),
        ("\nfn vertex() {}".into(), ":2", "fn vertex(v: Vertex) -> Vertex"),
        ("\nfn vertex(v: Vertex) -> Vertex { _ = texture_at(v.uv); return v; }".into(), ":2", "texture_at"),
        ("\nfn surface(s: Surface) -> Surface {".into(), ":2", "expected"),
        (String::new(), "", "no `surface`"),
        (format!("{PASS}\n@fragment fn main() {{}}"), ":2", "entry points"),
        (format!("{PASS}\n@group(2) @binding(0) var<uniform> mine: f32;"), ":2", "resources"),
        (format!("{PASS}\nstruct Params {{ turn: mat2x2f }}"), ":2", "`turn`"),
        (format!("{PASS}\nfn sky_at() {{}}"), ":2", "sky_at"),
    ];
    for (code, place, expected) in cases {
        assert_says(&problem(&code), &[&format!("shaders/a.wgsl{place}"), expected]);
    }
}

#[test]
fn what_would_hang_the_compiler_is_refused() {
    let doubling: String =
        (1..60).map(|n| format!("fn g{n}(x: f32) -> f32 {{ return g{0}(x) + g{0}(x + 1.0); }}\n", n - 1)).collect();
    let nesting: String = (1..40).map(|n| format!("const c{n} = array(c{0}, c{0});\n", n - 1)).collect();
    let cases = [
        format!("fn g0(x: f32) -> f32 {{ return x; }}\n{doubling}{PASS}"),
        format!("const c0 = 1.0;\n{nesting}{}", surface("var copy = c39;")),
        surface("var big: array<vec4f, 1000000>; big[0].x = 1.0;"),
        surface("let zero = array<f32, 500000000>()[5];"),
        surface(&format!("let a = s.metal{};", " + 1.0".repeat(5000))),
        surface(&format!("let a = {}1{};", "(".repeat(5000), ")".repeat(5000))),
        surface(&format!("if false {{}} {}", "else if false {} ".repeat(2000))),
        surface(&"_ = 1;".repeat(100_000)),
    ];
    for code in cases {
        assert_says(&problem(&code), &["shaders/a.wgsl:", "limit"]);
    }
}

#[test]
fn deep_nesting_is_an_error_and_no_overflow() {
    let blocks = format!("{}{}", "{".repeat(9000), "}".repeat(9000));
    for body in [blocks, format!("_ = min({}1);", "a<b,".repeat(9000)), format!("_ = {}1;", "-".repeat(9000))] {
        assert_says(&problem(&surface(&body)), &["shaders/a.wgsl:3"]);
    }
}

#[test]
fn params_are_checked_where_the_scene_writes_them() {
    let read = |params: &str| {
        let scene =
            format!("(entities: [(mesh: \"cube\", material: (shader: \"shaders/a.wgsl\",\nparams: ({params})))])");
        let shader = format!("struct Params {{ speed: f32, count: u32, flow: vec2f, tint: vec3f }}\n{PASS}");
        Library::new(Files::from_texts(&[("scenes/main.ron", &scene), ("shaders/a.wgsl", &shader)]))
            .scene("main")
            .map(drop)
    };
    read("speed: 2, count: 3, flow: (1, 0), tint: \"red\"").unwrap();
    for (params, expected) in
        [("sped: 1", "`speed`?"), ("count: 1.5", "whole"), ("flow: 1", "2 numbers"), ("tint: \"rde\"", "`red`?")]
    {
        assert_says(&read(params).unwrap_err().to_string(), &["scenes/main.ron:2", "shaders/a.wgsl", expected]);
    }
}

#[test]
fn a_vector_too_large_for_a_param_is_refused() {
    let shader = format!("struct Params {{ two: vec2f, three: vec3f, four: vec4f }}\n{PASS}");
    let assets = assets(&[("shaders/a.wgsl", shader.as_bytes())]);
    let check = |name: &str, vector| assets.check_params("shaders/a.wgsl", &[Entry::new(name, Value::Vector(vector))]);

    for name in ["two", "three", "four"] {
        check(name, dvec3(1.0, 2.0, 3.0)).unwrap();
        for vector in [dvec3(1e39, 0.0, 0.0), dvec3(0.0, -1e39, 0.0)] {
            assert_says(&refusal(check(name, vector)), &[name, "too large"]);
        }
    }
    // A `vec2f` does not use the z.
    check("two", dvec3(1.0, 2.0, 1e39)).unwrap();
}
