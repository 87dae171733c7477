//! The lesser and the greater of two floats, with the same bits on every system.

/// Stands in for `min` and `max`, which may return either of 0 and -0. Here a tie gives `bound`. As with those, a NaN
/// is ignored unless both numbers are NaN.
pub trait Bounded {
    /// Returns the greater of the two.
    fn at_least(self, bound: Self) -> Self;
    /// Returns the lesser of the two.
    fn at_most(self, bound: Self) -> Self;
}

macro_rules! impl_bounded {
    ($float:ty) => {
        impl Bounded for $float {
            #[inline]
            fn at_least(self, bound: Self) -> Self {
                if self > bound || bound.is_nan() { self } else { bound }
            }

            #[inline]
            fn at_most(self, bound: Self) -> Self {
                if self < bound || bound.is_nan() { self } else { bound }
            }
        }
    };
}

impl_bounded!(f32);
impl_bounded!(f64);
