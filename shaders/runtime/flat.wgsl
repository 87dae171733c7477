// The sky and the overlay's lines, which arrive already projected and coloured.

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn place(@location(0) clip: vec4f, @location(1) color: vec4f) -> Point {
    return Point(clip, color);
}

@fragment
fn fill(point: Point) -> @location(0) vec4f {
    return point.color;
}
