/* Plaintext patterns: a line a row, a dot for a dead cell and O for a live one. An empty line is a dead row.
 */
#include <string.h>

#include "load.h"

static bool read_row(Pattern *pattern, int64_t row, const char *text) {
    int64_t column = 0;
    for (;;) {
        column += (int64_t)strspn(text + column, ".");
        int64_t live = (int64_t)strspn(text + column, "Oo*");
        if (!live)
            break;
        if (!pattern_paint(pattern, row, column, live))
            return false;
        column += live;
    }
    if (*skip_blanks(text + column))
        return lines_refuse(&pattern->lines, "%s in column %ld is not a cell; a .cells row has . and O",
                            character_text(text[column]).text, column + 1);
    return column == 0 || pattern_reach(pattern, column, row + 1);
}

bool read_cells(Pattern *pattern) {
    Lines *lines = &pattern->lines;
    int64_t row = 0, first_indent = skip_blanks(lines->line) - lines->line, uneven_line = 0;
    bool has_dots = false;
    do {
        const char *text = skip_blanks(lines->line);
        if (*text == '!' || *text == '#')
            continue;
        if (*text && text - lines->line != first_indent && !uneven_line)
            uneven_line = lines->number;
        has_dots = has_dots || strchr(text, '.');
        if (!read_row(pattern, row++, text))
            return false;
    } while (lines_next(lines));
    if (uneven_line && !has_dots)
        return fail(lines->error, EXIT_USAGE,
                    "%s:%ld: blanks may be indentation or dead cells; write a dead cell as a dot",
                    lines->path, uneven_line);
    return !failed(lines->error);
}
