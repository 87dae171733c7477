// What a game's material can use; docs/graphics.md describes it. Names that start with rt_ are the runtime's own.
// Positions and directions are in the world, and colours are in linear light.

struct Vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    // The position in the mesh's own space.
    local: vec3f,
    // The entity's position.
    origin: vec3f,
}

struct Surface {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    // From the surface to the camera.
    view: vec3f,
    color: vec4f,
    roughness: f32,
    metal: f32,
    emission: vec3f,
}

struct rt_Light {
    // A position and the inverse square of its range, or the direction to a sun and 0.
    place: vec4f,
    color: vec4f,
}

// Matches `SceneUniform` in src/render/uniform.rs.
struct rt_Scene {
    rt_to_clip: mat4x4f,
    camera: vec3f,
    time: f32,
    rt_forward: vec3f,
    rt_orthographic: f32,
    // The direction to the sun.
    sun: vec3f,
    rt_light_count: u32,
    sun_color: vec3f,
    rt_exposure: f32,
    sky_top: vec3f,
    rt_fog_near: f32,
    sky_horizon: vec3f,
    rt_fog_rate: f32,
    sky_ground: vec3f,
    rt_ambient: f32,
    // In sRGB, as fog is laid over the finished colour so that it meets the sky.
    rt_fog_color: vec3f,
    // Where tone mapping starts.
    rt_knee: f32,
    // Light from above, from the sides and from below.
    rt_skylight: array<vec4f, 3>,
    // The far depth of each shadow cascade, and how quickly the last one fades.
    rt_cascade_ends: vec4f,
    rt_sun_right: vec3f,
    // A texel of a shadow map, as a fraction of it.
    rt_shadow_step: f32,
    // For each cascade: its scale across and in depth, and its texel in metres; then its offset.
    rt_cascades: array<mat2x4f, 3>,
    rt_lights: array<rt_Light, 32>,
}

// Each pipeline is compiled with only the features that it needs. The bits match src/render/features.rs.
const RT_UNLIT = (RT_FEATURES & 1u) != 0u;
const RT_TEXTURED = (RT_FEATURES & 2u) != 0u;
const RT_REGION = (RT_FEATURES & 4u) != 0u;
const RT_MAPS = (RT_FEATURES & 8u) != 0u;
const RT_NORMAL_MAP = (RT_FEATURES & 16u) != 0u;
const RT_CUTOUT = (RT_FEATURES & 32u) != 0u;
const RT_BLENDED = (RT_FEATURES & 64u) != 0u;
const RT_TWO_SIDED = (RT_FEATURES & 128u) != 0u;
const RT_SHADOWS = (RT_FEATURES & 256u) != 0u;
const RT_FINE_SHADOWS = (RT_FEATURES & 512u) != 0u;
const RT_LIGHTS = (RT_FEATURES & 1024u) != 0u;
const RT_FOG = (RT_FEATURES & 2048u) != 0u;

@group(0) @binding(0) var<uniform> scene: rt_Scene;
@group(1) @binding(0) var rt_color_map: texture_2d<f32>;
@group(1) @binding(4) var rt_sampler: sampler;

// The material's texture. Only `surface` can call it.
fn texture_at(uv: vec2f) -> vec4f {
    return textureSample(rt_color_map, rt_sampler, uv);
}

// The sky's colour in a direction.
fn sky_at(direction: vec3f) -> vec3f {
    let down = 1.0 - saturate(direction.y);
    let above = mix(scene.sky_top, scene.sky_horizon, down * down * down * down);
    return mix(above, scene.sky_ground, smoothstep(0.0, 0.5, -direction.y));
}

// A colour as a picker shows it, in linear light.
fn from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}
