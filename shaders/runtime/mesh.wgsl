// The entry points for meshes, sprites and particles.

@group(0) @binding(4) var rt_joints: texture_2d<f32>;
@group(1) @binding(1) var rt_emission_map: texture_2d<f32>;
@group(1) @binding(2) var rt_finish_map: texture_2d<f32>;
@group(1) @binding(3) var rt_normal_map: texture_2d<f32>;

struct rt_Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

// Matches `Instance` in src/render/instance.rs.
struct rt_Instance {
    @location(4) x: vec3f,
    @location(5) y: vec3f,
    @location(6) z: vec3f,
    @location(7) origin: vec3f,
    @location(8) color: vec4f,
    @location(9) region: vec4f,
    @location(10) tiling: vec2f,
    @location(11) emission: vec3f,
    // Roughness, metal, the alpha below which it is cut out, and cover.
    @location(12) finish: vec4f,
    @location(13) first_joint: u32,
}

struct rt_Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat, either) region: vec4f,
    @location(5) @interpolate(flat, either) emission: vec3f,
    @location(6) @interpolate(flat, either) finish: vec4f,
}

// The cofactors keep normals right under uneven scale, and need no division.
fn rt_turn_normal(axes: mat3x3f, normal: vec3f) -> vec3f {
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return rt_unit(cofactors * normal) * select(1.0, -1.0, dot(cofactors[0], axes[0]) < 0.0);
}

fn rt_place(corner: rt_Corner, instance: rt_Instance) -> rt_Varyings {
    let axes = mat3x3f(instance.x, instance.y, instance.z);
    let position = axes * corner.position + instance.origin;
    let normal = rt_turn_normal(axes, corner.normal);
    let uv = corner.uv * instance.tiling - min(instance.tiling, vec2f(0.0));
    let v = rt_vertex(Vertex(position, normal, uv, corner.color * instance.color, corner.position, instance.origin));
    let clip = scene.rt_to_clip * vec4f(v.position, 1.0);
    return rt_Varyings(clip, v.position, v.normal, v.uv, v.color, instance.region, instance.emission, instance.finish);
}

@vertex
fn rt_rigid(corner: rt_Corner, instance: rt_Instance) -> rt_Varyings {
    return rt_place(corner, instance);
}

// The three rows of a joint's transform. The texture holds 512 joints to a line.
fn rt_joint(index: u32) -> mat3x4f {
    let at = vec2u((index & 511u) * 3u, index >> 9u);
    return mat3x4f(
        textureLoad(rt_joints, at, 0),
        textureLoad(rt_joints, at + vec2u(1u, 0u), 0),
        textureLoad(rt_joints, at + vec2u(2u, 0u), 0),
    );
}

@vertex
fn rt_skinned(
    corner: rt_Corner,
    instance: rt_Instance,
    @location(14) joints: vec4u,
    @location(15) weights: vec4f,
) -> rt_Varyings {
    let at = joints + instance.first_joint;
    let rows = rt_joint(at.x) * weights.x + rt_joint(at.y) * weights.y
        + rt_joint(at.z) * weights.z + rt_joint(at.w) * weights.w;
    let normal = vec4f(corner.normal, 0.0) * rows;
    return rt_place(rt_Corner(vec4f(corner.position, 1.0) * rows, normal, corner.uv, corner.color), instance);
}

fn rt_bare_surface(in: rt_Varyings) -> Surface {
    let view = mix(rt_unit(scene.camera - in.position), -scene.rt_forward, scene.rt_orthographic);
    return Surface(in.position, rt_unit(in.normal), in.uv, view, in.color, in.finish.x, in.finish.y, in.emission);
}

// Repeats within a region of the texture, and never reads the neighbouring frames.
fn rt_texel(uv: vec2f, region: vec4f) -> vec4f {
    if !RT_REGION {
        return texture_at(uv);
    }
    let across = dpdx(uv) * region.zw;
    let down = dpdy(uv) * region.zw;
    let margin = min(max(0.5 / vec2f(textureDimensions(rt_color_map)), max(abs(across), abs(down))), region.zw * 0.5);
    // With multisampling, a pixel on the rim can lie just outside the mesh. It must not wrap to the far side.
    let rim = fwidth(uv);
    let wrapped = select(fract(uv), uv, (uv > -rim) & (uv < 1.0 + rim));
    let inside = clamp(wrapped * region.zw, margin, region.zw - margin);
    return textureSampleGrad(rt_color_map, rt_sampler, region.xy + inside, across, down);
}

// Takes the tangents from how the texture lies on the screen.
fn rt_bumped(s: Surface) -> vec3f {
    let across = cross(dpdy(s.position), s.normal);
    let down = cross(s.normal, dpdx(s.position));
    let tangent = across * dpdx(s.uv.x) + down * dpdy(s.uv.x);
    let bitangent = across * dpdx(s.uv.y) + down * dpdy(s.uv.y);
    let scale = inverseSqrt(max(max(dot(tangent, tangent), dot(bitangent, bitangent)), 1e-36))
        * sign(dot(dpdx(s.position), across));
    let bump = textureSample(rt_normal_map, rt_sampler, s.uv).xyz * 2.0 - 1.0;
    return rt_unit((tangent * bump.x - bitangent * bump.y) * scale + s.normal * bump.z);
}

fn rt_full_surface(in: rt_Varyings, front: bool) -> Surface {
    var s = rt_bare_surface(in);
    if RT_TWO_SIDED {
        s.normal *= select(-1.0, 1.0, front);
    }
    if RT_TEXTURED {
        s.color *= rt_texel(in.uv, in.region);
    }
    if RT_MAPS {
        let finish = textureSample(rt_finish_map, rt_sampler, in.uv);
        s.roughness *= finish.g;
        s.metal *= finish.b;
        s.emission *= textureSample(rt_emission_map, rt_sampler, in.uv).rgb;
    }
    if RT_NORMAL_MAP {
        s.normal = rt_bumped(s);
    }
    s = rt_surface(s);
    if RT_CUTOUT && s.color.a < in.finish.z {
        discard;
    }
    return s;
}

@fragment
fn rt_shade(in: rt_Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var s = rt_full_surface(in, front);
    s.normal = rt_unit(s.normal);
    var sunlight = 1.0;
    if RT_SHADOWS {
        sunlight = rt_sunlight(in.position, rt_unit(in.normal) * select(1.0, -1.0, RT_TWO_SIDED && !front));
    }
    return rt_finish(s, sunlight, in.finish.w);
}

@fragment
fn rt_cut_shadow(in: rt_Varyings) {
    _ = rt_full_surface(in, true);
}

// What is only a few pixels across is lit at its vertices.

struct rt_Shaded {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

fn rt_shade_vertex(placed: rt_Varyings) -> rt_Shaded {
    var s = rt_bare_surface(placed);
    if RT_TWO_SIDED {
        s.normal *= select(-1.0, 1.0, dot(s.normal, s.view) >= 0.0);
    }
    return rt_Shaded(placed.clip, rt_finish(s, 1.0, placed.finish.w));
}

@vertex
fn rt_small(corner: rt_Corner, instance: rt_Instance) -> rt_Shaded {
    return rt_shade_vertex(rt_place(corner, instance));
}

@fragment
fn rt_fill(in: rt_Shaded) -> @location(0) vec4f {
    return in.color;
}

// A face that takes its colour from one vertex can share the others with its neighbours.

struct rt_Facet {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn rt_small_facet(corner: rt_Corner, instance: rt_Instance) -> rt_Facet {
    let shaded = rt_shade_vertex(rt_place(corner, instance));
    return rt_Facet(shaded.clip, shaded.color);
}

@fragment
fn rt_fill_facet(in: rt_Facet) -> @location(0) vec4f {
    return in.color;
}
