/* For large grids. A warp marches down a strip of a woven board with MARCH_DEPTH generations in flight: each
 * keeps its last two lines in registers, takes two more from the generation before, and hands two on. Triples
 * are vertical, so neighbouring words share them, and only a lane's outermost triples cross by shuffle.
 *
 * The board is cut into bands of lines. A band is a run of lanes, with two more for the words beyond the
 * seam; the bands' runs are laid end to end and dealt out to warps, whose outer lanes are halo. So no width
 * leaves lanes idle. */
#include <cuda_pipeline.h>

#include "tuned_cuda.h"

enum { WORDS = MARCH_LANE_WORDS, SECOND_HALF = 4, STEPS_AHEAD = 3, SLOTS = STEPS_AHEAD + 1 };

struct Line {
    Word words[WORDS];
};

struct LinePair {
    Line upper, lower;
};

/* The logic pipe takes an instruction every other cycle, and the multiply pipe fills some of the gaps: an
 * identity between bits that has no carries, such as a + b + c = ones + 2 twos, holds for whole words. */
DEVICE Word multiply_add(Word a, Word b, Word c) {
    Word result;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
    return result;
}

DEVICE Word add(const March &march, Word a, Word b) {
    return multiply_add(a, march.one, b);
}

/* Only the inner words take the longer way through the multiply pipe: the shuffles wait for the outer. */
DEVICE Triple sum_triple(const March &march, int word, Word outer, Word first, Word second) {
    Triple triple = triple_of(outer, first, second);
    if (word >= WORDS / 4 && word < WORDS - WORDS / 4)
        triple.ones = multiply_add(triple.twos, (Word)-2, add(march, outer, add(march, first, second)));
    return triple;
}

/* `triples` holds those of the line's own words, with a free place at each end. */
DEVICE Line next_line(const March &march, const Line &level, Triple (&triples)[WORDS + 2]) {
    triples[0] = {__shfl_up_sync(ALL_LANES, triples[WORDS].ones, 1),
                  __shfl_up_sync(ALL_LANES, triples[WORDS].twos, 1)};
    triples[WORDS + 1] = {__shfl_down_sync(ALL_LANES, triples[1].ones, 1),
                          __shfl_down_sync(ALL_LANES, triples[1].twos, 1)};
    Line next;
#pragma unroll
    for (int i = 0; i < WORDS; i += 2) {
        Triple first = triples[i + 1], second = triples[i + 2];
        Shared shared = share(first, second);
        /* first.twos + second.twos = low + twos, in every bit. */
        shared.twos = multiply_add(shared.low, march.minus_one, add(march, first.twos, second.twos));
        next.words[i] = next_state(level.words[i], shared, triples[i]);
        next.words[i + 1] = next_state(level.words[i + 1], shared, triples[i + 3]);
    }
    return next;
}

/* A copy that seems conditional has to land in the same registers. A plain one would be put off to the end
 * of the step, and every held line would need registers twice. */
DEVICE void overwrite(const March &march, Line &to, const Line &from) {
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        asm("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p mul.lo.u32 %0, %1, %2; }"
            : "+r"(to.words[i])
            : "r"(from.words[i]), "r"(march.one), "r"(march.minus_one));
}

DEVICE LinePair advance(const March &march, LinePair &held, const LinePair &taken) {
    Triple upper[WORDS + 2], lower[WORDS + 2];
#pragma unroll
    for (int i = 0; i < WORDS; i++) {
        upper[i + 1] = sum_triple(march, i, held.upper.words[i], held.lower.words[i], taken.upper.words[i]);
        lower[i + 1] = sum_triple(march, i, taken.lower.words[i], held.lower.words[i], taken.upper.words[i]);
    }
    LinePair next = {next_line(march, held.lower, upper), next_line(march, taken.upper, lower)};
    overwrite(march, held.upper, taken.upper);
    overwrite(march, held.lower, taken.lower);
    return next;
}

/* The condition is a predicate, since a branch would cut the step into pieces that cannot overlap. */
template <typename T> DEVICE void copy_ahead_if(bool wanted, T *to, const T *from) {
#if __CUDA_ARCH__ >= 800
    uint32_t address = shared_address(to);
    if (sizeof(T) == 16)
        asm volatile(
            "{ .reg .pred p; setp.ne.s32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }" ::"r"(
                address),
            "l"(from), "r"((int)wanted)
            : "memory");
    else
        asm volatile(
            "{ .reg .pred p; setp.ne.s32 p, %2, 0; @p cp.async.ca.shared.global [%0], [%1], 4; }" ::"r"(
                address),
            "l"(from), "r"((int)wanted)
            : "memory");
#else
    if (wanted)
        *to = *from;
#endif
}

DEVICE void store_if(bool wanted, uint4 *to, const Word *words) {
    asm volatile(
        "{ .reg .pred p; setp.ne.s32 p, %5, 0; @p st.global.v4.b32 [%0], {%1, %2, %3, %4}; }" ::"l"(to),
        "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]), "r"((int)wanted));
}

/* A step's two lines on their way in, by line, half and lane. */
struct Slot {
    uint4 halves[2][2][WARP];
    Word seam_sources[2][WARP];
};
static_assert(SLOTS * sizeof(Slot) == MARCH_SHARED_PER_WARP, "the plan reserves the slots");

/* A lane's place in the run of bands. */
struct Position {
    uint32_t column; /* in lanes */
    int first_line;
};

DEVICE Position position_of(const March &march, uint32_t number) {
    uint32_t band_lanes = march.line_size / 2 + MARCH_SEAM_LANES;
    return {number % band_lanes, march.first_line + (int)(number / band_lanes) * march.band_lines};
}

/* Of the first half of a lane's words. The second is SECOND_HALF further. */
DEVICE uint32_t offset_of(const March &march, int line, uint32_t column) {
    uint32_t line_start = (uint32_t)(line + MARCH_DEPTH * march.lines) % march.lines * march.line_size;
    return line_start + column / 4 * 8 + column % 4;
}

/* Brings a warp's lines in through shared memory. The 32 words of a step that lie beyond the seam are in no
 * board: each lane makes one of them, if it falls to this warp. */
struct Feed {
    Slot *slots;
    int lane, steps;
    uint32_t offset;

    bool mends;
    const Word *seam_sources[2];
    uint32_t seam_offset, seam_bit, seam_target;

    __device__ __forceinline__ Feed(const March &march, Slot *warp_slots, Position warp, Position own)
        : slots(warp_slots), lane(lane_index()), steps(march.band_lines / 2 + MARCH_DEPTH) {
        uint32_t half = march.line_size / 2;
        offset = offset_of(march, own.first_line - MARCH_DEPTH, own.column < half ? own.column : 0);

        int line = lane / 16, word = lane % 16;
        uint32_t target_lane = half - warp.column + word / WORDS;
        mends = target_lane < WARP;
        seam_sources[0] = opaque(march.from + 4 * (word / 4 % 2 * SECOND_HALF + word / WORDS) + word % 4);
        seam_sources[1] = opaque(march.from + march.seams[word].position);
        seam_bit = march.seams[word].bit;
        seam_offset = offset_of(march, warp.first_line - MARCH_DEPTH + line, 0);
        seam_target = ((line * 2 + word / 4 % 2) * WARP + target_lane) * 4 + word % 4;
    }

    __device__ __forceinline__ void request(const March &march, int step) {
        Slot &slot = slots[(uint32_t)step % SLOTS];
        for (int line = 0; line < 2; line++) {
            for (int half = 0; half < 2; half++)
                copy_ahead_if(step < steps, &slot.halves[line][half][lane],
                              (const uint4 *)march.from + offset + half * SECOND_HALF);
            offset = step_down(offset, march.line_size, march.board_size);
        }
        for (int i = 0; i < 2; i++)
            copy_ahead_if(mends, &slot.seam_sources[i][lane],
                          (const Word *)((const uint4 *)seam_sources[i] + seam_offset));
        seam_offset = step_down(seam_offset, 2 * march.line_size, march.board_size);
        __pipeline_commit();
    }

    /* With STEPS_AHEAD steps requested from this one on. */
    __device__ __forceinline__ void complete(int step) {
        Slot &slot = slots[(uint32_t)step % SLOTS];
        __pipeline_wait_prior(STEPS_AHEAD - 1);
        __syncwarp();
        Word word = __funnelshift_r(slot.seam_sources[0][lane], slot.seam_sources[1][lane] >> seam_bit, 1);
        if (mends)
            ((Word *)slot.halves)[seam_target] = word;
    }

    __device__ __forceinline__ Line line_in(const uint4 (&line)[2][WARP]) const {
        uint4 first = line[0][lane], second = line[1][lane];
        return {{first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w}};
    }

    __device__ __forceinline__ LinePair take(int step) const {
        const Slot &slot = slots[(uint32_t)step % SLOTS];
        __syncwarp();
        return {line_in(slot.halves[0]), line_in(slot.halves[1])};
    }
};

/* Writes a lane's finished lines one lane to the left, so that the seam lanes lie on the right only. */
struct Drain {
    uint32_t offset, stop;

    __device__ __forceinline__ Drain(const March &march, Position own) {
        uint32_t half = march.line_size / 2, lane = lane_index();
        bool useful =
            own.column - 1 < half && lane - 1 < MARCH_USEFUL_LANES && own.first_line < march.stop_line;
        offset = useful ? offset_of(march, own.first_line, own.column - 1) : 0;
        stop = useful ? min(own.first_line + march.band_lines, march.stop_line) * march.line_size : 0;
    }

    __device__ __forceinline__ void put(const March &march, const Line &line, bool finished) {
        uint4 *to = (uint4 *)march.to + offset;
        store_if(finished && offset < stop, to, line.words);
        store_if(finished && offset < stop, to + SECOND_HALF, line.words + 4);
        offset = min(offset + finished * march.line_size, stop);
    }

    __device__ __forceinline__ void put(const March &march, const LinePair &lines, bool finished) {
        put(march, lines.upper, finished);
        put(march, lines.lower, finished);
    }
};

static __global__ __launch_bounds__(LARGEST_BLOCK, 1) void march(const __grid_constant__ March march) {
    extern __shared__ Slot slots[];
    uint32_t warp = warp_index();
    uint32_t first_lane = (blockIdx.x * (blockDim.x / WARP) + warp) * MARCH_USEFUL_LANES;
    Position own = position_of(march, first_lane + lane_index());
    Feed feed(march, slots + warp * SLOTS, position_of(march, first_lane), own);
    Drain drain(march, own);

    for (int step = 0; step < STEPS_AHEAD; step++)
        feed.request(march, step);
    feed.complete(0);

    /* A step stores what the one before finished, so that it has work to do while the stores read their
     * registers. */
    LinePair held[MARCH_DEPTH] = {}, coming = feed.take(0), lines = {};
#pragma unroll 1
    for (int step = 0; step < feed.steps; step++) {
        drain.put(march, lines, step > MARCH_DEPTH);
        feed.request(march, step + STEPS_AHEAD);
        feed.complete(step + 1);
        lines = advance(march, held[0], coming);
        coming = feed.take(step + 1);
        lines = advance(march, held[1], lines);
#pragma unroll
        for (int generation = 2; generation < MARCH_DEPTH; generation += 2) {
            /* Each of the first steps reaches one more generation. */
            if (step < generation)
                break;
            lines = advance(march, held[generation + 1], advance(march, held[generation], lines));
        }
    }
    drain.put(march, lines, true);
    __pipeline_wait_prior(0);
}

extern "C" const void *life_march_kernel(void) {
    return (const void *)march;
}
