/* The two random texts and their patterns, with copies and near misses planted at random places. */
#include "problem.h"

enum { PLANTING_STRIDE = 4093, LONGEST_CLASS_PATTERN = 64 };

/* Each text has three streams of the generator. */
enum { STREAM_TEXT, STREAM_PATTERNS, STREAM_PLANTING, STREAMS };

typedef struct {
    int index;
    uint8_t letters[256];
    int lengths[CLASS_PATTERNS];
    uint8_t *bytes;
    Part held;
} Text;

PORTABLE uint64_t text_draw(const Text *text, int stream, int64_t index) {
    return draw(INPUT_SEED, STREAMS * (uint64_t)text->index + (uint64_t)stream, (uint64_t)index);
}

PORTABLE uint8_t pattern_letter(const Text *text, int64_t pattern, int64_t at) {
    return text->letters[text_draw(text, STREAM_PATTERNS, 8 * pattern + at / 8) >> (at % 8 * 8) & 255];
}

SPAN_KERNEL(search_letters, Text) {
    FOR_SPAN(task, span) {
        uint64_t random = text_draw(args, STREAM_TEXT, args->held.offset / 8 + task), word = 0;
        for (int shift = 0; shift < 64; shift += 8)
            word |= (uint64_t)args->letters[random >> shift & 255] << shift;
        ((uint64_t *)args->bytes)[task] = word;
    }
}

SPAN_KERNEL(search_plant, Text) {
    FOR_SPAN(task, span) {
        int64_t site = args->held.offset / PLANTING_STRIDE + task, pattern = site % CLASS_PATTERNS;
        int64_t length = args->lengths[pattern];
        uint64_t random = text_draw(args, STREAM_PLANTING, site);
        int64_t start = PLANTING_STRIDE * site + (int64_t)(random >> 32) % (PLANTING_STRIDE - length + 1) -
                        args->held.offset;
        int64_t spoiled = site / CLASS_PATTERNS % 4 == 3 ? (int64_t)(random & 0xffffffff) % length : -1;
        for (int64_t at = max64(0, -start); at < min64(length, args->held.extent - start); at++)
            args->bytes[start + at] = at == spoiled ? '#' : pattern_letter(args, pattern, at);
    }
}

#if HOST_PASS

#include <string.h>

static const struct {
    const char *letters;
    uint8_t shares[27]; /* of 256 */
} alphabets[CLASS_TEXTS] = {
    {" etaoinshrdlcumwfgypbvkjxqz",
     {45, 26, 19, 17, 16, 15, 14, 13, 13, 12, 9, 8, 6, 6, 5, 5, 4, 4, 4, 4, 3, 2, 2, 1, 1, 1, 1}},
    {"ACGT", {64, 64, 64, 64}},
};

static Text class_text(int index) {
    Text text = {.index = index, .lengths = {4, 6, 8, 12, 16, 20, 32, LONGEST_CLASS_PATTERN}};
    uint8_t *entry = text.letters;
    for (int letter = 0; alphabets[index].letters[letter]; entry += alphabets[index].shares[letter++])
        memset(entry, alphabets[index].letters[letter], alphabets[index].shares[letter]);
    return text;
}

const Patterns *search_class_patterns(void) {
    static struct {
        Patterns header;
        uint8_t bytes[CLASS_TEXTS * CLASS_PATTERNS * LONGEST_CLASS_PATTERN];
    } made;
    if (made.header.count)
        return &made.header;
    int64_t used = 0;
    for (int index = 0; index < CLASS_TEXTS; index++) {
        Text text = class_text(index);
        for (int pattern = 0; pattern < CLASS_PATTERNS; pattern++) {
            for (int at = 0; at < text.lengths[pattern]; at++)
                made.bytes[used++] = pattern_letter(&text, pattern, at);
            made.header.starts[++made.header.count] = used;
        }
    }
    made.header.longest = LONGEST_CLASS_PATTERN;
    return &made.header;
}

static void generate_text(Run *run, const Search *search, int index) {
    Text text = class_text(index);
    text.bytes = search->texts + index * search->text_stride;
    text.held = (Part){search->owned.offset, search->held};
    int64_t sites = min64(run->job->size[0] / PLANTING_STRIDE,
                          divide_up(text.held.offset + text.held.extent, PLANTING_STRIDE));
    run_span(run, &search_letters, &text, divide_up(text.held.extent, 8));
    run_span(run, &search_plant, &text, max64(0, sites - text.held.offset / PLANTING_STRIDE));
}

void search_generate(Run *run) {
    const Job *job = run->job;
    Search search = search_of(run);
    const Patterns *patterns = search_patterns(job);
    device_write(run->device, run->buffers[SEARCH_PATTERNS], patterns, patterns_size(patterns), run->error);
    device_fill(run->device, run->buffers[SEARCH_TEXTS], 0, TEXT_MARGIN, run->error);
    for (int index = 0; index < text_count(job); index++) {
        uint8_t *bytes = search.texts + index * search.text_stride;
        if (user_text(job))
            device_write(run->device, bytes, user_text(job), search.held, run->error);
        else
            generate_text(run, &search, index);
        device_fill(run->device, bytes + search.held, 0, search.text_stride - search.held, run->error);
    }
}

#endif
