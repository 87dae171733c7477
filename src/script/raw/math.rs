//! The inexact functions behind Luau's `math` and `^`, which `luau/same_math.h` declares.
//!
//! Each system's C library rounds these in its own way. The `libm` crate gives the same bits everywhere.

/// Each line is `exported_name = libm_function(parameters);`.
macro_rules! export {
    ($($name:ident = $function:ident($($parameter:ident),+);)*) => {$(
        // SAFETY: No other symbol starts with `coracle_` and ends with this function's name.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: f64),+) -> f64 {
            libm::$function($($parameter),+)
        }
    )*};
}

export! {
    coracle_acos = acos(x);
    coracle_asin = asin(x);
    coracle_atan = atan(x);
    coracle_atan2 = atan2(y, x);
    coracle_cos = cos(x);
    coracle_cosh = cosh(x);
    coracle_exp = exp(x);
    coracle_log = log(x);
    coracle_log10 = log10(x);
    coracle_log2 = log2(x);
    coracle_pow = pow(x, y);
    coracle_sin = sin(x);
    coracle_sinh = sinh(x);
    coracle_tan = tan(x);
    coracle_tanh = tanh(x);
}
