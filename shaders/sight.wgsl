// A cone of sight, cut from a plane: it opens toward -z from the plane's middle, and stops at walls.
struct Params {
    angle: f32,    // in degrees, from edge to edge
    cell: f32,     // the width of a cell of the map
    corner: vec2f, // the x and z at which a window of 16 by 16 cells begins
    // Each number is a row of that window, with a bit set for each wall.
    rows_1: vec4f,
    rows_2: vec4f,
    rows_3: vec4f,
    rows_4: vec4f,
}

fn is_wall(at: vec2f) -> bool {
    let cell = vec2u(clamp(at, vec2f(0.0), vec2f(15.0)));
    let odd = (cell.y & 4u) != 0u;
    let rows = select(select(params.rows_1, params.rows_2, odd), select(params.rows_3, params.rows_4, odd), cell.y > 7u);
    return ((u32(rows[cell.y & 3u]) >> cell.x) & 1u) != 0u;
}

// Visits each cell that the line from `start` along `way` enters. Both are in cells.
fn is_blocked(start: vec2f, way: vec2f) -> bool {
    let stride = 1.0 / max(abs(way), vec2f(1e-6));
    var cell = floor(start);
    var next = select(start - cell, cell + 1.0 - start, way > vec2f(0.0)) * stride;
    while min(next.x, next.y) < 1.0 {
        let axis = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), next.x < next.y);
        cell += axis * sign(way);
        next += axis * stride;
        if is_wall(cell) {
            return true;
        }
    }
    return false;
}

fn surface(s: Surface) -> Surface {
    var out = s;
    let at = s.uv * 2.0 - 1.0;
    // How a step across the screen moves on the plane and in the world gives the way from the plane's middle to here.
    let across = dpdx(at);
    let down = dpdy(at);
    let pixels = vec2f(at.x * down.y - at.y * down.x, across.x * at.y - across.y * at.x)
        / (across.x * down.y - across.y * down.x);
    let from_eye = dpdx(s.position.xz) * pixels.x + dpdy(s.position.xz) * pixels.y;

    let reach = length(at);
    let off_axis = degrees(abs(atan2(at.x, -at.y)));
    let inside = (1.0 - smoothstep(-1.0, 1.0, off_axis - params.angle / 2.0)) * (1.0 - smoothstep(0.98, 1.0, reach));
    out.color.a *= inside * (1.0 - 0.6 * reach);
    if inside > 0.0 && is_blocked((s.position.xz - params.corner) / params.cell, -from_eye / params.cell) {
        out.color.a = 0.0;
    }
    return out;
}
