// A cone of sight, cut from a plane: it opens toward -z from the plane's middle.
struct Params { angle: f32 } // in degrees, from edge to edge

fn surface(s: Surface) -> Surface {
    var out = s;
    let at = s.uv * 2.0 - 1.0;
    let reach = length(at);
    let off_axis = degrees(abs(atan2(at.x, -at.y)));
    let inside = (1.0 - smoothstep(-1.0, 1.0, off_axis - params.angle / 2.0)) * (1.0 - smoothstep(0.98, 1.0, reach));
    out.color.a *= inside * (1.0 - 0.65 * reach);
    return out;
}
