//! The inexact functions behind Luau's `math` and `^`, which `luau/same_math.h` declares.
//!
//! Each system's C library rounds these in its own way. These give the same bits everywhere.

use crate::base::powers;

/// Each line is `exported_name = module::function(parameters);`.
macro_rules! export {
    ($($name:ident = $module:ident::$function:ident($($parameter:ident),+);)*) => {$(
        // SAFETY: No other symbol starts with `coracle_` and ends with this function's name.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: f64),+) -> f64 {
            $module::$function($($parameter),+)
        }
    )*};
}

export! {
    coracle_acos = libm::acos(x);
    coracle_asin = libm::asin(x);
    coracle_atan = libm::atan(x);
    coracle_atan2 = libm::atan2(y, x);
    coracle_cos = libm::cos(x);
    coracle_cosh = libm::cosh(x);
    coracle_exp = powers::exp(x);
    coracle_log = powers::log(x);
    coracle_log10 = libm::log10(x);
    coracle_log2 = libm::log2(x);
    coracle_pow = powers::pow(x, y);
    coracle_sin = libm::sin(x);
    coracle_sinh = libm::sinh(x);
    coracle_tan = libm::tan(x);
    coracle_tanh = libm::tanh(x);
}
