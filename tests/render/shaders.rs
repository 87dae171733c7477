use super::studio::{Studio, centre, flat, scene};
use crate::assets::samples::files;

const TINT: &str = "struct Params { gain: f32, tint: vec4f }
const defaults = Params(1.0, vec4f(0.0, 0.0, 1.0, 1.0));
fn surface(s: Surface) -> Surface { var out = s; out.color = params.tint * params.gain; return out; }";

fn studio(code: &str) -> Studio {
    Studio::new(&[("shaders/a.wgsl", code.as_bytes())])
}

fn quad(x: f32, params: &str) -> String {
    format!(
        r#"mesh: "quad", position: ({x}, 0, 0), material: (shader: "shaders/a.wgsl", unlit: true, params: ({params}))"#
    )
}

#[test]
fn a_shader_moves_vertices_and_colours_the_surface() {
    let code = "fn vertex(v: Vertex) -> Vertex { var out = v; out.position.y += sin(v.position.x * 4.0 + scene.time) * 0.2; return out; }
        fn surface(s: Surface) -> Surface { var out = s; out.color = vec4f(0.1, 0.3 + s.position.y, 0.6, 1.0); return out; }";
    let plane = |material| scene(&[format!(r#"mesh: "plane", scale: 3.5, material: ({material})"#)]);
    studio(code).compare("shader", &plane(r#"shader: "shaders/a.wgsl""#), &plane(""));
}

#[test]
fn each_entity_has_its_own_params_over_the_defaults() {
    let picture =
        studio(TINT).shoot(&flat(&[quad(-1.0, ""), quad(0.0, r##"tint: "#c86432""##), quad(1.0, "gain: 0.5")]));
    assert_eq!(
        [40, 80, 120].map(|x| picture.get_pixel(x, 60).0),
        [[0, 0, 255, 255], [200, 100, 50, 255], [0, 0, 188, 255]]
    );
}

#[test]
fn a_wrong_param_is_reported_once_and_the_rest_draw() {
    let (mut studio, frame) = (studio(TINT), flat(&[quad(0.0, r#"gian: 2, tint: "red""#)]));
    assert_eq!(centre(&studio.draw(&frame)), [255, 0, 0]);
    assert!(studio.renderer.take_problems()[0].to_string().contains("did you mean `gain`?"));
    studio.shoot(&frame);
}

#[test]
fn endless_loops_end() {
    let code = "fn spin() { while /* { */ true { loop {} } }
        fn surface(s: Surface) -> Surface {
            var turns = 0;
            for (;;) { turns++; continue; }
            spin();
            var out = s;
            out.color = vec4f(f32(turns == 1024), 0.0, 0.0, 1.0);
            return out;
        }";
    assert_eq!(centre(&studio(code).shoot(&flat(&[quad(0.0, "")]))), [255, 0, 0]);
}

#[test]
fn the_last_good_shader_draws_until_a_good_one_is_saved() {
    let (mut studio, frame) = (studio(TINT), flat(&[quad(0.0, "")]));
    studio.shoot(&frame);
    for (code, color, problems) in
        [("fn surface(", [0, 0, 255], 1), (&TINT.replace("0.0, 0.0, 1.0", "1.0, 0.0, 0.0"), [255, 0, 0], 0)]
    {
        studio.assets = studio.assets.reloaded(files(&[("shaders/a.wgsl", code.as_bytes())]));
        assert_eq!((centre(&studio.shoot(&frame)), studio.assets.reload_problems().len()), (color, problems));
    }
}
