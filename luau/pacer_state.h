// The state of the collector's pacer, and the nominal sizes that it counts in. See `pacer.h`.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The nominal sizes of an object and of a thread, without the parts whose size varies.
#define NOMINAL_OBJECT 48
#define NOMINAL_THREAD 512

struct Pacer
{
    // The most that the heap may hold.
    size_t limit;
    // What may be allocated from the end of one cycle's marking to the end of the next one's.
    size_t allowance;
    // What has been allocated since marking last ended.
    uint64_t allocated;
    // The size of all that this cycle has found alive so far.
    size_t marked;
    // The bytes to mark for each byte that is allocated.
    size_t speed;
    // The marking that has been paid for and not done. It is negative when the last object cost more than was left.
    int64_t credit;
    // The table that is being marked in pieces, if any, and where the next piece starts.
    struct LuaTable* largetable;
    int nextslot;
    // Luau's own count of the real bytes in use, which it would keep in `totalbytes`.
    size_t realbytes;
};
