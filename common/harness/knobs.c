#include "harness/knobs.h"

#include <string.h>

#include "harness/text.h"

int knob_count(const Knob *knobs) {
    int count = 0;
    while (knobs && knobs[count].name)
        count++;
    return count;
}

int knob_find(const Knob *knobs, const char *name) {
    for (int i = 0; knobs && knobs[i].name; i++)
        if (strcmp(knobs[i].name, name) == 0)
            return i;
    return -1;
}

static bool parse_value(const Knob *knob, const char *text, Shape *value, Error *error) {
    *value = shape_of(1, 1, 1);
    if (knob->kind == KNOB_SHAPE)
        return parse_shape(knob->name, text, value, error);
    if (knob->kind == KNOB_NUMBER)
        return parse_whole(knob->name, text, 1, INT32_MAX, &value->x, error);
    value->x = list_find(knob->values, text);
    return value->x >= 0 ||
           fail(error, EXIT_USAGE, "%s must be one of %s, not '%s'", knob->name, knob->values, text);
}

bool knob_set(const Knob *knobs, Settings *settings, const char *name, const char *text, Error *error) {
    int index = knob_find(knobs, name);
    if (index < 0) {
        char names[512] = "";
        for (int i = 0; i < knob_count(knobs); i++)
            append(names, sizeof names, "%s%s", i ? ", " : "", knobs[i].name);
        return fail(error, EXIT_USAGE, "there is no knob '%s'; the variant has %s", name,
                    *names ? names : "none");
    }
    return settings->given[index] = parse_value(&knobs[index], text, &settings->values[index], error);
}

void knob_format(const Knob *knob, Shape value, char text[KNOB_TEXT]) {
    if (knob->kind == KNOB_CHOICE)
        list_item(knob->values, (int)value.x, text, KNOB_TEXT);
    else
        snprintf(text, KNOB_TEXT, "%s", shape_text(value).text);
}
