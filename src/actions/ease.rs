use crate::data::choice;

choice! {
    /// After `Linear`, each family has three members in a row: in, out, and in then out.
    pub enum Ease {
        Linear = "linear",
        QuadIn = "quad_in", QuadOut = "quad_out", QuadInOut = "quad_in_out",
        CubicIn = "cubic_in", CubicOut = "cubic_out", CubicInOut = "cubic_in_out",
        QuartIn = "quart_in", QuartOut = "quart_out", QuartInOut = "quart_in_out",
        QuintIn = "quint_in", QuintOut = "quint_out", QuintInOut = "quint_in_out",
        SineIn = "sine_in", SineOut = "sine_out", SineInOut = "sine_in_out",
        ExpoIn = "expo_in", ExpoOut = "expo_out", ExpoInOut = "expo_in_out",
        CircIn = "circ_in", CircOut = "circ_out", CircInOut = "circ_in_out",
        BackIn = "back_in", BackOut = "back_out", BackInOut = "back_in_out",
        ElasticIn = "elastic_in", ElasticOut = "elastic_out", ElasticInOut = "elastic_in_out",
        BounceIn = "bounce_in", BounceOut = "bounce_out", BounceInOut = "bounce_in_out",
    }
}

impl Ease {
    /// How far along a move is, at `time` from 0 to 1.
    #[inline(always)]
    pub fn at(self, time: f32) -> f32 {
        let Some(index) = (self as u8).checked_sub(1) else { return time };
        match index / 3 {
            0 => mirrored(index, time, |time| time * time),
            1 => mirrored(index, time, |time| time * time * time),
            _ => self.of_a_costlier_family(index, time),
        }
    }

    #[inline(never)]
    fn of_a_costlier_family(self, index: u8, time: f32) -> f32 {
        match (self, index / 3) {
            // By convention, these two have constants of their own.
            (Self::BackInOut, _) => simple_easing::back_in_out(time),
            (Self::ElasticInOut, _) => simple_easing::elastic_in_out(time),
            (_, 2) => mirrored(index, time, simple_easing::quart_in),
            (_, 3) => mirrored(index, time, simple_easing::quint_in),
            (_, 4) => mirrored(index, time, simple_easing::sine_in),
            (_, 5) => mirrored(index, time, simple_easing::expo_in),
            (_, 6) => mirrored(index, time, simple_easing::circ_in),
            (_, 7) => mirrored(index, time, simple_easing::back_in),
            (_, 8) => mirrored(index, time, simple_easing::elastic_in),
            _ => mirrored(index, time, simple_easing::bounce_in),
        }
    }
}

/// A family's member, from its curve for `_in`. It has no branch on `time`, which a crowd would mispredict.
#[inline(always)]
fn mirrored(index: u8, time: f32, ease_in: impl Fn(f32) -> f32) -> f32 {
    match index % 3 {
        0 => ease_in(time),
        1 => 1.0 - ease_in(1.0 - time),
        _ => {
            let from_middle = 2.0 * time - 1.0;
            0.5 + (1.0 - ease_in(1.0 - from_middle.abs())) * 0.5f32.copysign(from_middle)
        }
    }
}
