// The entry points for meshes, sprites and particles: rt_vs_ for the vertex stage, and rt_fs_ for the fragment stage.
// src/render/pipelines.rs chooses among them. The functions rt_vertex and rt_surface call the game's shader, if any.

@group(0) @binding(4) var rt_joints: texture_2d<f32>;
@group(1) @binding(1) var rt_emission_map: texture_2d<f32>;
@group(1) @binding(2) var rt_roughness_metal_map: texture_2d<f32>;
@group(1) @binding(3) var rt_normal_map: texture_2d<f32>;

struct rt_MeshVertex {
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
    // Roughness, metal, the alpha cutoff, and how much the surface hides what is behind it.
    @location(12) factors: vec4f,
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
    @location(6) @interpolate(flat, either) factors: vec4f,
}

// Takes a normal into the world. The cofactors keep it right under uneven scale, and need no division.
fn rt_transform_normal(axes: mat3x3f, normal: vec3f) -> vec3f {
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return rt_normalize(cofactors * normal) * select(1.0, -1.0, dot(cofactors[0], axes[0]) < 0.0);
}

// Takes a vertex into the world, lets the game's shader move it, and projects it.
fn rt_transform_vertex(mesh: rt_MeshVertex, instance: rt_Instance) -> rt_Varyings {
    let axes = mat3x3f(instance.x, instance.y, instance.z);
    let position = axes * mesh.position + instance.origin;
    let normal = rt_transform_normal(axes, mesh.normal);
    let uv = mesh.uv * instance.tiling - min(instance.tiling, vec2f(0.0));
    let v = rt_vertex(Vertex(position, normal, uv, mesh.color * instance.color, mesh.position, instance.origin));
    let clip = scene.rt_to_clip * vec4f(v.position, 1.0);
    return rt_Varyings(clip, v.position, v.normal, v.uv, v.color, instance.region, instance.emission, instance.factors);
}

@vertex
fn rt_vs_rigid(mesh: rt_MeshVertex, instance: rt_Instance) -> rt_Varyings {
    return rt_transform_vertex(mesh, instance);
}

// Returns the three rows of a joint's transform. The texture holds 512 joints to a row.
fn rt_joint(index: u32) -> mat3x4f {
    let at = vec2u((index & 511u) * 3u, index >> 9u);
    return mat3x4f(
        textureLoad(rt_joints, at, 0),
        textureLoad(rt_joints, at + vec2u(1u, 0u), 0),
        textureLoad(rt_joints, at + vec2u(2u, 0u), 0),
    );
}

@vertex
fn rt_vs_skinned(
    mesh: rt_MeshVertex,
    instance: rt_Instance,
    @location(14) joints: vec4u,
    @location(15) weights: vec4f,
) -> rt_Varyings {
    let at = joints + instance.first_joint;
    let rows = rt_joint(at.x) * weights.x + rt_joint(at.y) * weights.y
        + rt_joint(at.z) * weights.z + rt_joint(at.w) * weights.w;
    let normal = vec4f(mesh.normal, 0.0) * rows;
    return rt_transform_vertex(rt_MeshVertex(vec4f(mesh.position, 1.0) * rows, normal, mesh.uv, mesh.color), instance);
}

// Returns the surface as the vertices and the instance give it, before any texture or shader.
fn rt_untextured_surface(in: rt_Varyings) -> Surface {
    let view = mix(rt_normalize(scene.camera - in.position), -scene.rt_forward, scene.rt_orthographic);
    let normal = rt_normalize(in.normal);
    return Surface(in.position, normal, in.uv, view, in.color, in.factors.x, in.factors.y, in.emission);
}

// Samples the colour texture. It repeats within a region, and never reads the neighbouring frames.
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

// Applies the normal map. Meshes have no tangents, so they come from how the texture lies on the screen.
fn rt_mapped_normal(s: Surface) -> vec3f {
    let across = cross(dpdy(s.position), s.normal);
    let down = cross(s.normal, dpdx(s.position));
    let tangent = across * dpdx(s.uv.x) + down * dpdy(s.uv.x);
    let bitangent = across * dpdx(s.uv.y) + down * dpdy(s.uv.y);
    let scale = inverseSqrt(max(max(dot(tangent, tangent), dot(bitangent, bitangent)), 1e-36))
        * sign(dot(dpdx(s.position), across));
    let bump = textureSample(rt_normal_map, rt_sampler, s.uv).xyz * 2.0 - 1.0;
    return rt_normalize((tangent * bump.x - bitangent * bump.y) * scale + s.normal * bump.z);
}

// Returns the surface after its textures and the game's shader, or discards a pixel that is cut out.
fn rt_full_surface(in: rt_Varyings, front: bool) -> Surface {
    var s = rt_untextured_surface(in);
    if RT_TWO_SIDED {
        s.normal *= select(-1.0, 1.0, front);
    }
    if RT_TEXTURED {
        s.color *= rt_texel(in.uv, in.region);
    }
    if RT_MAPS {
        let texel = textureSample(rt_roughness_metal_map, rt_sampler, in.uv);
        s.roughness *= texel.g;
        s.metal *= texel.b;
        s.emission *= textureSample(rt_emission_map, rt_sampler, in.uv).rgb;
    }
    if RT_NORMAL_MAP {
        s.normal = rt_mapped_normal(s);
    }
    s = rt_surface(s);
    if RT_CUTOUT && s.color.a < in.factors.z {
        discard;
    }
    return s;
}

@fragment
fn rt_fs_pixel_lit(in: rt_Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var s = rt_full_surface(in, front);
    s.normal = rt_normalize(s.normal);
    var sunlight = 1.0;
    if RT_SHADOWS {
        sunlight = rt_sunlight(in.position, rt_normalize(in.normal) * select(1.0, -1.0, RT_TWO_SIDED && !front));
    }
    return rt_final_color(s, sunlight, in.factors.w);
}

// Runs in a shadow pass, only to discard the pixels that are cut out.
@fragment
fn rt_fs_shadow_cutout(in: rt_Varyings) {
    _ = rt_full_surface(in, true);
}

// Vertex lighting, for meshes that are only a few pixels across.

struct rt_VertexLit {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

fn rt_shade_vertex(placed: rt_Varyings) -> rt_VertexLit {
    var s = rt_untextured_surface(placed);
    if RT_TWO_SIDED {
        s.normal *= select(-1.0, 1.0, dot(s.normal, s.view) >= 0.0);
    }
    return rt_VertexLit(placed.clip, rt_final_color(s, 1.0, placed.factors.w));
}

@vertex
fn rt_vs_vertex_lit(mesh: rt_MeshVertex, instance: rt_Instance) -> rt_VertexLit {
    return rt_shade_vertex(rt_transform_vertex(mesh, instance));
}

@fragment
fn rt_fs_vertex_lit(in: rt_VertexLit) -> @location(0) vec4f {
    return in.color;
}

// Flat shading. A face takes its colour from its first vertex, so it can share the others with its neighbours.

struct rt_FlatShaded {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn rt_vs_flat_shaded(mesh: rt_MeshVertex, instance: rt_Instance) -> rt_FlatShaded {
    let shaded = rt_shade_vertex(rt_transform_vertex(mesh, instance));
    return rt_FlatShaded(shaded.clip, shaded.color);
}

@fragment
fn rt_fs_flat_shaded(in: rt_FlatShaded) -> @location(0) vec4f {
    return in.color;
}
