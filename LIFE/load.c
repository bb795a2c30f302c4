/* A user's pattern becomes the job's input: the whole packed grid, on the host. */
#include <stdlib.h>
#include <string.h>

#include "load.h"

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* By the first line of cells. Only a line of nothing but o could be in either format. */
static bool is_plaintext(const Lines *lines, bool has_plaintext_comment) {
    const char *text = skip_blanks(lines->line);
    bool declared = has_plaintext_comment || has_extension(lines->path, ".cells");
    if (strchr(text, '=') || (!declared && text[strspn(text, ".Oo* \t")]))
        return false;
    return declared || strpbrk(text, ".O*");
}

static bool read_pattern(Pattern *pattern) {
    Lines *lines = &pattern->lines;
    bool has_plaintext_comment = false;
    while (lines_next(lines)) {
        const char *text = skip_blanks(lines->line);
        if (starts_with(text, "#Life 1.0") || starts_with(text, "[M2]") || starts_with(text, "#MCell"))
            return lines_refuse(lines, "the format %.10s is not read; save the pattern as RLE", text);
        if (strncmp(text, "#r", 2) == 0 && !read_rule(pattern, text + 2))
            return false;
        has_plaintext_comment |= *text == '!';
        if (*text && *text != '#' && *text != '!')
            return is_plaintext(lines, has_plaintext_comment) ? read_cells(pattern) : read_rle(pattern);
    }
    return fail(lines->error, EXIT_USAGE, "%s holds no pattern", lines->path);
}

bool life_load(Job *job, const Sources *sources, Error *error) {
    Pattern pattern = {.memory_bytes = sources->memory_bytes};
    if (sources->size_given)
        memcpy(pattern.torus, job->size, sizeof pattern.torus);
    if (lines_open(&pattern.lines, sources->files[0], error) && read_pattern(&pattern) &&
        pattern_reach(&pattern, 0, 0) && pattern_fits(&pattern))
        job->input = pattern_on_torus(&pattern, job->size);
    lines_close(&pattern.lines);
    free(pattern.words);
    if (job->input)
        job->digest = digest_bytes(0, job->input, words_across(job->size[0]) * job->size[1] * 8);
    return job->input != NULL;
}
