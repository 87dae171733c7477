// Draws the sky and the overlay's lines. src/render/flat.rs has already projected and coloured their vertices.

struct FlatVertex {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn vs_main(@location(0) clip: vec4f, @location(1) color: vec4f) -> FlatVertex {
    return FlatVertex(clip, color);
}

@fragment
fn fs_main(in: FlatVertex) -> @location(0) vec4f {
    return in.color;
}
