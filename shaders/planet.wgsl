// Paints a turning globe and its air on a quad, so that its edge is round at any size. The sea is the entity's colour.
struct Params { land: vec4f, air: vec4f, clouds: f32 }

// Smooth blotches, from about -1 to 1.
fn blotches(point: vec3f) -> f32 {
    var at = point;
    var total = 0.0;
    var weight = 0.6;
    for (var octave = 0; octave < 4; octave++) {
        total += weight * dot(sin(at), cos(at.yzx * 1.3 + 1.7)) * 0.7;
        at = at.zxy * 2.1 + sin(at.yzx) + 3.0;
        weight *= 0.55;
    }
    return total;
}

fn surface(s: Surface) -> Surface {
    var out = s;
    let disc = (s.uv * 2.0 - 1.0) * vec2f(1.1, -1.1);
    let radius = length(disc);
    let edge = fwidth(radius);
    let normal = vec3f(disc, sqrt(max(1.0 - radius * radius, 0.0)));
    let turn = scene.time * 0.006;
    let globe = vec3f(normal.x * cos(turn) - normal.z * sin(turn), normal.y, normal.x * sin(turn) + normal.z * cos(turn));

    var ground = mix(s.color.rgb, params.land.rgb, smoothstep(0.12, 0.18, blotches(globe * 5.0)));
    if params.clouds > 0.0 {
        ground = mix(ground, vec3f(0.8), params.clouds * smoothstep(0.2, 0.6, blotches(globe.zxy * 9.0)));
    }
    let daylight = 0.06 + 0.94 * smoothstep(-0.2, 0.9, dot(normal, normalize(vec3f(-0.5, 0.7, 0.35))));
    let lit = mix(ground, params.air.rgb, 0.7 * pow(1.0 - normal.z, 5.0)) * daylight;
    let halo = 0.55 * pow(1.0 - smoothstep(0.98, 1.1, radius), 4.0);
    out.color = mix(vec4f(lit, 1.0), vec4f(params.air.rgb, halo), smoothstep(1.0 - edge, 1.0 + edge, radius));
    return out;
}
