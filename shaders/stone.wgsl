// Courses of stone, laid in the world's space so that they keep their size on a box of any scale.
struct Params {
    size: vec3f,  // of one stone
    joint: f32,   // how dark the joints are
    variety: f32, // how much stones differ
}
const defaults = Params(vec3f(1.0), 0.4, 0.22);

fn surface(s: Surface) -> Surface {
    var out = s;
    let facing = abs(s.normal);
    let across = select(s.position.x, s.position.z, facing.x > 0.5);
    let size = vec2f(params.size.x, select(params.size.y, params.size.z, facing.y > 0.5));
    var at = vec2f(across, select(s.position.y, s.position.z, facing.y > 0.5)) / size + 0.013;
    let pixel = length(fwidth(at * size));
    at.x += 0.5 * floor(at.y);

    let stone = floor(at);
    let tone = fract(sin(dot(stone % 64.0, vec2f(12.9898, 78.233))) * 437.585) - 0.5;
    let margin = (0.5 - abs(fract(at) - 0.5)) * size;
    let face = smoothstep(0.025 - pixel * 0.5, 0.025 + pixel * 0.5, min(margin.x, margin.y));
    out.color = vec4f(s.color.rgb * (1.0 + tone * params.variety) * mix(1.0 - params.joint, 1.0, face), s.color.a);
    return out;
}
