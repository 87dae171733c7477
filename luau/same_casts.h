// Converts numbers to integers in the same way on every processor. C++ leaves a number that is out of range undefined,
// and ARM and WebAssembly differ from x86-64 there. These give what x86-64 gives, as Luau's machine code does.
#pragma once

#include <stdint.h>

inline int32_t coracle_toint32(double n)
{
    bool fits = n > -2147483649.0 && n < 2147483648.0;
    return fits ? int32_t(n) : INT32_MIN;
}

inline int64_t coracle_toint64(double n)
{
    bool fits = n >= -9223372036854775808.0 && n < 9223372036854775808.0;
    return fits ? int64_t(n) : INT64_MIN;
}

inline uint64_t coracle_touint64(double n)
{
    if (n >= 18446744073709551616.0)
        return 0;
    return n >= 9223372036854775808.0 ? uint64_t(n) : uint64_t(coracle_toint64(n));
}
