/* Hopper's instructions for a warpgroup's products. */
#pragma once

#include "platform/cuda_device.cuh"

/* Slots in shared memory as wgmma's operand: swizzled by 128 bytes, with 1024 to the next eight lines. Adding
 * 1 moves it on by a chunk. */
DEVICE uint64_t describe(unsigned slots) {
    return (slots & 0x3ffff) >> 4 | 1ull << 16 | (1024ull >> 4) << 32 | 1ull << 62;
}

DEVICE void products_begin() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

DEVICE void products_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int pending> DEVICE void products_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory");
}

/* Keeps the compiler from reading a sum before the wait that makes it valid. */
DEVICE int settled(int &sum) {
    asm volatile("" : "+r"(sum)::"memory");
    return sum;
}

/* multiply(): sums = a b + (keep ? sums : 0) over two chunks, for 64 rows and twice as many columns as a
 * thread has sums. The same registers serve for both kinds of operand, so sums of fp16 are a float's bits.
 * The instruction names every register. */
struct Fp16 {};
struct Int8 {};

// clang-format off
#define NAMES_32 "%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26," \
    "%27,%28,%29,%30,%31,%32,%33,%34"
#define NAMES_64 NAMES_32 ",%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53," \
    "%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66"
#define NAMES_96 NAMES_64 ",%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85," \
    "%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98"
#define NAMES_104 NAMES_96 ",%99,%100,%101,%102,%103,%104,%105,%106"

#define FOUR(i) "+r"(sums[i]), "+r"(sums[(i) + 1]), "+r"(sums[(i) + 2]), "+r"(sums[(i) + 3])
#define SIXTEEN(i) FOUR(i), FOUR((i) + 4), FOUR((i) + 8), FOUR((i) + 12)
#define SUMS_32 SIXTEEN(0), SIXTEEN(16)
#define SUMS_64 SUMS_32, SIXTEEN(32), SIXTEEN(48)
#define SUMS_96 SUMS_64, SIXTEEN(64), SIXTEEN(80)
#define SUMS_104 SUMS_96, FOUR(96), FOUR(100)

#define MULTIPLY(Kind, count, shape, more)                                                                   \
    DEVICE void multiply(Kind, int (&sums)[count], uint64_t a, uint64_t b, int keep) {                       \
        asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %2, 0;"                                           \
                     "wgmma.mma_async.sync.aligned." shape " {" NAMES_##count "}, %0, %1, keep" more "; }"   \
                     : "+l"(a), "+l"(b), "+r"(keep), SUMS_##count);                                          \
    }

#define MULTIPLY_BOTH(columns, count)                                                                        \
    MULTIPLY(Fp16, count, "m64n" #columns "k16.f32.f16.f16", ", 1, 1, 0, 0")                                 \
    MULTIPLY(Int8, count, "m64n" #columns "k32.s32.s8.s8", "")

MULTIPLY_BOTH(64, 32)
MULTIPLY_BOTH(128, 64)
MULTIPLY_BOTH(192, 96)
MULTIPLY_BOTH(208, 104)
// clang-format on
