/* Run-length encoded patterns: an optional header, then runs of b (dead), o (live) and $ (end of row). */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "load.h"

/* The text after `name =`, or NULL if `text` does not start so. */
static const char *value_of(const char *text, const char *name) {
    text = skip_blanks(text);
    if (strncasecmp(text, name, strlen(name)) != 0)
        return NULL;
    text = skip_blanks(text + strlen(name));
    return *text == '=' ? skip_blanks(text + 1) : NULL;
}

/* Reads `name = number` and its comma, and returns what follows, or NULL. */
static const char *read_side(const char *text, const char *name, int64_t *side) {
    text = text ? value_of(text, name) : NULL;
    if (!text || !isdigit((unsigned char)*text))
        return NULL;
    char *end;
    *side = strtoll(text, &end, 10);
    text = skip_blanks(end);
    return skip_blanks(text + (*text == ','));
}

static bool read_header(Pattern *pattern) {
    int64_t width = 0, height = 0;
    const char *rest = read_side(read_side(pattern->lines.line, "x", &width), "y", &height);
    const char *rule = rest ? value_of(rest, "rule") : NULL;
    if (!rest || (*rest && !rule))
        return lines_refuse(&pattern->lines, "the header must read like x = 3, y = 3, rule = B3/S23");
    return (!rule || read_rule(pattern, rule)) && pattern_reach(pattern, width, height) &&
           pattern_fits(pattern);
}

/* It lasts from line to line, since some writers break a line inside a count. */
typedef struct {
    int64_t row, column;
    int64_t count; /* NO_COUNT before its first digit */
    bool ended;
} Cursor;

enum { NO_COUNT = -1 };

static bool refuse_tag(const Pattern *pattern, const char *tag) {
    bool prefixed = *tag >= 'p' && *tag <= 'y' && isupper((unsigned char)tag[1]);
    if (prefixed || (*tag >= 'B' && *tag <= 'X'))
        return lines_refuse(&pattern->lines,
                            "%.*s is a state of a many-state pattern; Conway's rule has b and o",
                            1 + prefixed, tag);
    return lines_refuse(&pattern->lines, "%s has no meaning in RLE, which has counts, b, o, $ and !",
                        character_text(*tag).text);
}

/* Golly's many-state writer has . and A for the two states. Synthesis diagrams mark cells as x, y or z. */
static bool is_live(const char *tag) {
    return *tag == 'o' || *tag == 'A' || (*tag >= 'x' && *tag <= 'z' && !isupper((unsigned char)tag[1]));
}

static bool read_runs(Pattern *pattern, Cursor *cursor, const char *text) {
    Cursor at = *cursor;
    for (; *text && *text != '!' && *text != '#'; text++) {
        if (*text >= '0' && *text <= '9') {
            at.count = max64(at.count, 0) * 10 + (*text - '0');
            if (at.count > FARTHEST_CELL)
                return lines_refuse(&pattern->lines, "a run count is too large: it is 2^40 at most");
            continue;
        }
        int64_t count = at.count == NO_COUNT ? 1 : at.count;
        if (*text == 'b' || *text == '.') {
            at.column += count;
        } else if (is_live(text)) {
            if (count > 0 && !pattern_paint(pattern, at.row, at.column, count))
                return false;
            at.column += count;
        } else if (*text == '$') {
            at.row += count;
            at.column = 0;
        } else if (*text == ' ' || *text == '\t') {
            continue;
        } else {
            return refuse_tag(pattern, text);
        }
        at.count = NO_COUNT;
        if (max64(at.row, at.column) > FARTHEST_CELL)
            return pattern_reach(pattern, at.column, at.row);
    }
    at.ended = *text == '!';
    *cursor = at;
    return true;
}

bool read_rle(Pattern *pattern) {
    Lines *lines = &pattern->lines;
    bool more = !value_of(lines->line, "x") || (read_header(pattern) && lines_next(lines));
    Cursor cursor = {.count = NO_COUNT};
    for (; more; more = !cursor.ended && lines_next(lines)) {
        const char *text = skip_blanks(lines->line);
        if (!(strncmp(text, "#r", 2) == 0 ? read_rule(pattern, text + 2) : read_runs(pattern, &cursor, text)))
            return false;
    }
    if (!cursor.ended && cursor.count != NO_COUNT)
        return lines_refuse(lines, "the file ends inside a run, after the count %ld", cursor.count);
    return !failed(lines->error);
}
