// Turns a surface into the colour on the screen: shadows, lighting, tone mapping and fog.

@group(0) @binding(2) var rt_shadow_map: texture_depth_2d_array;
@group(0) @binding(3) var rt_shadow_sampler: sampler_comparison;

// Returns how much of the sun reaches a point, from 0 in full shadow to 1.
fn rt_sunlight(position: vec3f, normal: vec3f) -> f32 {
    let depth = dot(position - scene.camera, scene.rt_forward);
    let ends = scene.rt_cascade_ends;
    let cascade = i32(depth > ends.x) + i32(depth > ends.y);
    let scale = rt_cascade_column(cascade, 0);
    // Stepping off the surface by the filter's reach keeps it from shading itself.
    let slope = sqrt(saturate(1.0 - dot(normal, scene.sun) * dot(normal, scene.sun)));
    let taps = select(2, 4, RT_FINE_SHADOWS);
    let lifted = position + (normal * (slope * 0.7 * f32(taps + 1)) + scene.sun) * scale.z;
    let across = vec2f(dot(lifted, scene.rt_sun_right), dot(lifted, cross(scene.sun, scene.rt_sun_right)));
    let clip = vec3f(across * scale.x, dot(lifted, scene.sun) * scale.y) + rt_cascade_column(cascade, 1).xyz;
    let step = scene.rt_shadow_step;
    let corner = clip.xy * vec2f(0.5, -0.5) + 0.5 - step * 0.5 * f32(taps - 1);
    var light = 0.0;
    if RT_FINE_SHADOWS {
        for (var tap = 0; tap < 16; tap++) {
            light += rt_shadow_tap(corner + vec2f(vec2i(tap & 3, tap >> 2)) * step, cascade, clip.z);
        }
    } else {
        light = rt_shadow_tap(corner, cascade, clip.z)
            + rt_shadow_tap(corner + step, cascade, clip.z)
            + rt_shadow_tap(corner + vec2f(step, 0.0), cascade, clip.z)
            + rt_shadow_tap(corner + vec2f(0.0, step), cascade, clip.z);
    }
    return mix(light / f32(taps * taps), 1.0, saturate((depth - ends.z) * ends.w + 1.0));
}

// Returns a cascade's scale (column 0) or offset (column 1). On a software driver, selects are much cheaper than an
// index that varies.
fn rt_cascade_column(cascade: i32, column: i32) -> vec4f {
    let near = select(scene.rt_cascades[0][column], scene.rt_cascades[1][column], cascade == 1);
    return select(near, scene.rt_cascades[2][column], cascade == 2);
}

fn rt_shadow_tap(uv: vec2f, cascade: i32, depth: f32) -> f32 {
    return textureSampleCompareLevel(rt_shadow_map, rt_shadow_sampler, uv, cascade, depth);
}

// Returns the ambient light on a surface whose normal has this y.
fn rt_skylight(up: f32) -> vec3f {
    let side = scene.rt_skylight[1].rgb;
    return side + (scene.rt_skylight[0].rgb - side) * max(up, 0.0) + (scene.rt_skylight[2].rgb - side) * max(-up, 0.0);
}

// Returns how much of one light a surface sends to the camera. It is Lambert plus GGX, scaled so that a white light
// of 1 shows a matt colour as it is.
fn rt_reflected_light(s: Surface, diffuse: vec3f, specular: vec3f, to_light: vec3f) -> vec3f {
    let halfway = rt_normalize(to_light + s.view);
    let facing = saturate(dot(s.normal, halfway));
    let grazing = dot(to_light, halfway);
    let width = max(s.roughness * s.roughness, 0.004);
    let peak = facing * facing * (width * width - 1.0) + 1.00001;
    let gloss = width * width / (peak * peak * max(0.1, grazing * grazing) * (width * 4.0 + 2.0));
    return (diffuse + specular * gloss) * saturate(dot(s.normal, to_light));
}

// Normalizes a vector, and leaves a zero one as it is.
fn rt_normalize(direction: vec3f) -> vec3f {
    return direction * inverseSqrt(max(dot(direction, direction), 1e-30));
}

// Adds up the light from the main sun, the sky and the other lights.
fn rt_light(s: Surface, sunlight: f32) -> vec3f {
    let diffuse = s.color.rgb * (1.0 - s.metal);
    let specular = mix(vec3f(0.04), s.color.rgb, s.metal);
    var total = rt_reflected_light(s, diffuse, specular, scene.sun) * scene.sun_color * sunlight;

    let facing = dot(s.normal, s.view);
    let mirrored = s.normal * (2.0 * facing) - s.view;
    let edge = 1.0 - saturate(facing);
    let polish = 1.0 - s.roughness;
    let fresnel = specular + max(vec3f(polish * polish) - specular, vec3f(0.0)) * (edge * edge * edge * edge * edge);
    let skylight = rt_skylight(s.normal.y);
    // A blue sky would turn gold green, so metal mirrors mostly its brightness.
    let sky = sky_at(mirrored) * scene.rt_ambient;
    let mirror = mix(sky, vec3f(sky.g), 0.7 * s.metal);
    total += diffuse * skylight + fresnel * mix(skylight, mirror, polish * polish);

    if RT_LIGHTS {
        for (var index = 0u; index < scene.rt_light_count; index++) {
            let light = scene.rt_lights[index];
            let offset = light.place.xyz - select(vec3f(0.0), s.position, light.place.w > 0.0);
            let reach = dot(offset, offset) * light.place.w;
            let window = saturate(1.0 - reach);
            let strength = window * window / (1.0 + 6.0 * reach);
            total += rt_reflected_light(s, diffuse, specular, rt_normalize(offset)) * light.color.rgb * strength;
        }
    }
    return total;
}

// Leaves colours below the knee as they are. Above it, they keep their hue and roll off to white.
fn rt_tone_map(color: vec3f) -> vec3f {
    let peak = max(max(color.r, color.g), max(color.b, 1e-6));
    let excess = max(peak - scene.rt_knee, 0.0);
    let room = max(1.0 - scene.rt_knee, 1e-3);
    let mapped = peak - excess + room * excess / (excess + room);
    let lost = 0.12 * (peak - mapped);
    return mix(color * (mapped / peak), vec3f(mapped), lost / (lost + 1.0));
}

// Approximates the sRGB curve with square roots, which cost far less than `pow`, to within a quarter of an 8-bit step.
fn rt_to_srgb(color: vec3f) -> vec3f {
    let clipped = saturate(color);
    let half = sqrt(clipped);
    let quarter = sqrt(half);
    let curve = 0.662002687 * half + 0.684122060 * quarter - 0.323583601 * sqrt(quarter) - 0.0225411470 * clipped;
    return select(curve, clipped * 12.92, clipped < vec3f(0.0031308));
}

// Returns the colour of a pixel, in premultiplied sRGB. `coverage` is 0 for a surface that only adds light.
fn rt_final_color(s: Surface, sunlight: f32, coverage: f32) -> vec4f {
    var shown: vec3f;
    if RT_UNLIT {
        shown = rt_to_srgb(s.color.rgb + s.emission);
    } else {
        shown = rt_to_srgb(rt_tone_map((rt_light(s, sunlight) + s.emission) * scene.rt_exposure));
    }
    if RT_FOG {
        let offset = s.position - scene.camera;
        let far = mix(length(offset), dot(offset, scene.rt_forward), scene.rt_orthographic);
        shown = mix(shown, scene.rt_fog_color * coverage, saturate((far - scene.rt_fog_near) * scene.rt_fog_rate));
    }
    if RT_BLENDED {
        return vec4f(shown, coverage) * saturate(s.color.a);
    }
    return vec4f(shown, 1.0);
}
