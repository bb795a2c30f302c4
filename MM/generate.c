/* The input: entries uniform in [-1, 1) that the precision holds exactly, or a user's matrices. */
#include "harness/generator.h"
#include "problem.h"

typedef struct {
    void *entries;
    Block block;   /* of the whole matrix, */
    int64_t width; /* whose rows are this long */
    uint64_t stream;
    bool fp64;
} Window;

SPAN_KERNEL(mm_draw_entries, Window) {
    Block block = args->block;
    int64_t first = block.rows.offset * args->width + block.columns.offset;
    int64_t gap = args->width - block.columns.extent;
    FOR_SPAN(entry, span) {
        int64_t index = first + entry + (gap ? entry / block.columns.extent * gap : 0);
        uint64_t bits = draw(INPUT_SEED, args->stream, (uint64_t)index);
        if (args->fp64)
            ((double *)args->entries)[entry] = (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
        else
            ((float *)args->entries)[entry] = (float)(int32_t)(bits >> 40) * 0x1p-23f - 1;
    }
}

#if HOST_PASS

void mm_generate(Run *run) {
    const Operands *operands = run->job->input;
    void *a = run->buffers[MM_A], *b = run->buffers[MM_B];
    if (operands) {
        device_write(run->device, a, operands->a, run->plan->buffers[MM_A].bytes, run->error);
        device_write(run->device, b, operands->b, run->plan->buffers[MM_B].bytes, run->error);
        return;
    }
    Product product = mm_shape(run->job);
    Block block = mm_block(run->job);
    Part depth = {0, product.k};
    Window rows = {a, {block.rows, depth}, product.k, 0, product.fp64};
    Window columns = {b, {depth, block.columns}, run->job->size[AXIS_N], 1, product.fp64};
    run_span(run, &mm_draw_entries, &rows, product.m * product.k);
    run_span(run, &mm_draw_entries, &columns, product.k * product.n);
}

#endif
