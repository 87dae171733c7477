// A river seen from above, flowing toward +z. Only the light ripples, so one flat plane of any size will do.
struct Params { flow: f32, ripple: f32 }
const defaults = Params(0.9, 0.055);

// The slope of one train of waves.
fn slope(at: vec2f, heading: vec2f, pace: f32) -> vec2f {
    return normalize(heading) * cos(dot(at, heading) + scene.time * pace);
}

fn surface(s: Surface) -> Surface {
    var out = s;
    let carried = s.position.xz - vec2f(0.0, scene.time * params.flow);
    let at = carried + 0.6 * sin(carried.yx * vec2f(0.7, 0.45) + scene.time * 0.3);
    let waves = slope(at, vec2f(0.5, 1.3), 0.6) + slope(at, vec2f(-1.1, 1.9), 1.0) * 0.7
        + slope(at, vec2f(1.7, 3.3), -1.3) * 0.5;
    // Far waves are smaller than a pixel, and would only flicker.
    let nearness = 1.0 - smoothstep(25.0, 110.0, distance(s.position, scene.camera));
    out.normal = normalize(vec3f(0.0, 1.0, 0.0) - vec3f(waves.x, 0.0, waves.y) * params.ripple * nearness);

    let mirrored = sky_at(abs(reflect(-s.view, out.normal)));
    let grazing = pow(1.0 - max(dot(s.view, out.normal), 0.0), 5.0) * 0.7;
    // Thin lines of foam follow one contour of the waves, and come and go in patches.
    let contour = abs(waves.y - 1.0) / (0.07 + fwidth(waves.y));
    let crest = (1.0 - smoothstep(0.4, 1.0, contour)) * smoothstep(0.1, 0.7, waves.x) * nearness * nearness;
    let depth = s.color.rgb * (1.0 + 0.07 * waves.y * nearness) * (1.0 - grazing);
    out.color = vec4f(mix(depth, vec3f(0.8), crest * 0.3), s.color.a);
    out.emission = mirrored * grazing * 0.8;
    out.roughness = 0.45;
    return out;
}
