/* inputsp.data, which NPB reads with three list-directed READs: the steps, dt, and the three grid sizes.
 *
 * Each READ starts on a new line, skips blank ones and ignores the rest of its last. Blanks or one comma
 * separate values, and "3*64" is three 64s. */
#include <ctype.h>
#include <string.h>

#include "harness/lines.h"
#include "harness/text.h"
#include "problem.h"

#define BLANKS " \t\f\v"
#define ENDS_A_VALUE BLANKS ",;/!#"

enum { MOST_POINTS_LOG2 = 50 };

typedef struct {
    Lines lines;
    const char *rest; /* of the current line */
    char value[64];
    int64_t repeats; /* how many more times `value` stands */
    char what[600];  /* "path:line: the name of the value", for messages */
} List;

static void start_read(List *list) {
    list->rest = "";
    list->repeats = 0;
}

/* Moves to the next value, on this line or a later one. */
static bool skip_separator(List *list, const char *name) {
    list->rest += strspn(list->rest, BLANKS);
    list->rest += *list->rest == ',';
    while (list->rest[strspn(list->rest, BLANKS)] == '\0') {
        if (!lines_next(&list->lines))
            return lines_refuse(&list->lines, "the file ends before %s", name);
        list->rest = list->lines.line;
    }
    list->rest += strspn(list->rest, BLANKS);
    return true;
}

static bool take_repeat_count(List *list) {
    char *star = strchr(list->value, '*');
    if (!star)
        return true;
    *star = '\0';
    if (!parse_whole(list->what, list->value, 1, INT32_MAX, &list->repeats, list->lines.error))
        return false;
    list->repeats--;
    memmove(list->value, star + 1, strlen(star + 1) + 1);
    return true;
}

static bool next_value(List *list, const char *name) {
    bool repeated = list->repeats > 0;
    if (!repeated && !skip_separator(list, name))
        return false;
    snprintf(list->what, sizeof list->what, "%s:%ld: %s", list->lines.path, list->lines.number, name);
    if (repeated) {
        list->repeats--;
        return true;
    }
    size_t length = strcspn(list->rest, ENDS_A_VALUE);
    if (length == 0)
        return lines_refuse(&list->lines, "expected %s before '%c'", name, *list->rest);
    if (length >= sizeof list->value)
        return lines_refuse(&list->lines, "%s is too long to be a number", name);
    memcpy(list->value, list->rest, length);
    list->value[length] = '\0';
    list->rest += length;
    return take_repeat_count(list);
}

static bool whole_value(const List *list, int64_t least, int64_t *value) {
    return parse_whole(list->what, list->value + (list->value[0] == '+'), least, INT32_MAX, value,
                       list->lines.error);
}

/* A READ of one value. Fortran would take "1,000" and "1,5e-3" for 1, which nobody means. */
static bool read_single(List *list, const char *name) {
    start_read(list);
    if (!next_value(list, name))
        return false;
    if (list->rest[0] == ',' && isdigit((unsigned char)list->rest[1]))
        return lines_refuse(&list->lines,
                            "%s has a comma in it; use a decimal point, and no separator of thousands", name);
    return true;
}

static bool read_steps(List *list, Job *job) {
    return read_single(list, "the number of steps") && whole_value(list, 1, &job->steps);
}

static bool read_dt(List *list, Job *job) {
    return read_single(list, "dt") && parse_positive(list->what, list->value, &job->dt, list->lines.error);
}

static bool read_size(List *list, int64_t size[3]) {
    static const char *const names[3] = {"the first of three grid sizes", "the second of three grid sizes",
                                         "the third of three grid sizes"};
    int64_t room = INT64_C(1) << MOST_POINTS_LOG2;
    start_read(list);
    for (int axis = 0; axis < 3; axis++) {
        if (!next_value(list, names[axis]) || !whole_value(list, SP_LEAST_SIZE, &size[axis]))
            return false;
        room /= size[axis];
    }
    return room > 0 || lines_refuse(&list->lines, "the grid has more than 2^%d points", MOST_POINTS_LOG2);
}

bool sp_load(Job *job, const Sources *sources, Error *error) {
    List list = {.rest = ""};
    int64_t size[3];
    if (!lines_open(&list.lines, sources->files[0], error))
        return false;
    bool complete = read_steps(&list, job) && read_dt(&list, job) && read_size(&list, size);
    lines_close(&list.lines);
    if (complete && !sources->size_given)
        memcpy(job->size, size, sizeof size);
    return complete;
}
