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
    #[inline]
    pub fn at(self, time: f32) -> f32 {
        let Some(index) = (self as u8).checked_sub(1) else { return time };
        // Each family is one curve, mirrored. Written without a branch on `time`, which a crowd would mispredict.
        let ease_in = |time: f32| match index / 3 {
            0 => time * time,
            1 => time * time * time,
            2 => (time * time) * (time * time),
            3 => (time * time) * (time * time) * time,
            4 => simple_easing::sine_in(time),
            5 => simple_easing::expo_in(time),
            6 => simple_easing::circ_in(time),
            7 => simple_easing::back_in(time),
            8 => simple_easing::elastic_in(time),
            _ => simple_easing::bounce_in(time),
        };
        match (index % 3, self) {
            (0, _) => ease_in(time),
            (1, _) => 1.0 - ease_in(1.0 - time),
            // By convention, these two have constants of their own.
            (_, Self::BackInOut) => simple_easing::back_in_out(time),
            (_, Self::ElasticInOut) => simple_easing::elastic_in_out(time),
            _ => {
                let from_middle = 2.0 * time - 1.0;
                0.5 + 0.5 * (1.0 - ease_in(1.0 - from_middle.abs())) * 1f32.copysign(from_middle)
            }
        }
    }
}
