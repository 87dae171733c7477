// Water in cross-section, on a quad whose top edge is at y = 0: rolling bands that darken with depth.

fn wave(x: f32, band: f32) -> f32 {
    return 0.11 * sin(x * (1.3 - 0.17 * band) + scene.time * (1.8 - 0.7 * band) + band * 2.0);
}

fn surface(s: Surface) -> Surface {
    var out = s;
    let depth = wave(s.position.x, 0.0) - 0.2 - s.position.y;
    if depth < 0.0 {
        discard;
    }
    var shade = 1.15;
    for (var band = 1.0; band < 5.0; band += 1.0) {
        let line = wave(s.position.x, band) * (1.0 + band * 0.5) - band * (1.0 + band * 0.25);
        shade *= mix(0.8, 1.0, smoothstep(line - 0.04, line + 0.04, s.position.y));
    }
    out.color = vec4f(mix(vec3f(0.85, 0.95, 1.0), s.color.rgb * shade, smoothstep(0.08, 0.16, depth)), 1.0);
    return out;
}
