/* Instruction sets. Make compiles each *_simd.c once for each, with VECTOR_BYTES set to 16, 32 or 64.
 *
 *   ISA_DECLARE(void, sweep, (const Args *args));   in a header
 *   void ISA_NAME(sweep)(const Args *args) {...}    in the *_simd.c file
 *   ISA_PICK(sweep, isa)(&args);                    in the caller */
#pragma once

#include "platform/portable.h"

BEGIN_C

/* `generic` is what every processor of the family has: SSE2 or NEON. `avx2` includes FMA and BMI2;
 * `avx512` is F, BW, DQ and VL. */
typedef enum { ISA_GENERIC, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

#define ISA_NAMES "generic,avx2,avx512"

/* The widest set that this processor runs; it runs all the narrower ones too. */
Isa isa_best(void);

const char *isa_name(Isa isa);

static inline int isa_vector_bytes(Isa isa) {
    return 16 << isa;
}

END_C

#define ISA_PASTE(name, bytes) name##_##bytes
#define ISA_EXPAND(name, bytes) ISA_PASTE(name, bytes)
#define ISA_NAME(name) ISA_EXPAND(name, VECTOR_BYTES)

#define ISA_DECLARE(result, name, parameters)                                                                \
    result name##_16 parameters;                                                                             \
    result name##_32 parameters;                                                                             \
    result name##_64 parameters

#ifdef __x86_64__
#define ISA_EACH(name) name##_16, name##_32, name##_64
#else
#define ISA_EACH(name) name##_16
#endif

#define ISA_PICK(name, isa) ((__typeof__(name##_16) *const[ISA_COUNT]){ISA_EACH(name)}[isa])
