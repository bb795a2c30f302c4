/* The rule of a pattern file, with Golly's suffix for a bounded grid. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "load.h"

/* In lower case and without blanks or separators. Counts come survival first unless they are labelled; a
 * third number is that of the states. The last two are in the notations of Larger than Life. */
static const char *const spellings[] = {"b3s23",
                                        "b3s32",
                                        "s23b3",
                                        "s32b3",
                                        "b3/23",
                                        "23/3",
                                        "32/3",
                                        "23/3/2",
                                        "b3s23/2",
                                        "b3s23c2",
                                        "b3s23g2",
                                        "g2b3s23",
                                        "life",
                                        "conway",
                                        "conways",
                                        "conwaylife",
                                        "conwayslife",
                                        "gameoflife",
                                        "conwaysgameoflife",
                                        "r1c0m0s23b33nm",
                                        "r1c2s23b3"};

static bool is_conways(const char *rule, size_t length) {
    char plain[32];
    size_t used = 0;
    for (size_t i = 0; i < length && used + 1 < sizeof plain; i++) {
        /* A slash separates only where no letter does. */
        bool parts_numbers = rule[i] == '/' && isdigit((unsigned char)*skip_blanks(rule + i + 1));
        if (isalnum((unsigned char)rule[i]) || parts_numbers)
            plain[used++] = (char)tolower((unsigned char)rule[i]);
    }
    plain[used] = '\0';
    for (int i = 0; i < COUNT_OF(spellings); i++)
        if (strcmp(plain, spellings[i]) == 0)
            return true;
    return false;
}

/* "T100,50", or "T100" for a square. A side of 0, which is endless, or with a shift is not a plain torus. */
static bool is_torus(const char *suffix, int64_t sides[2]) {
    if (toupper((unsigned char)*suffix) != 'T')
        return false;
    char *end;
    sides[0] = sides[1] = strtoll(suffix + 1, &end, 10);
    if (*skip_blanks(end) == ',')
        sides[1] = strtoll(skip_blanks(end) + 1, &end, 10);
    return !*skip_blanks(end) && sides[0] > 0 && sides[1] > 0;
}

static const char *topology_name(char letter) {
    switch (toupper((unsigned char)letter)) {
    case 'P':
        return "a bounded plane";
    case 'K':
        return "a Klein bottle";
    case 'C':
        return "a cross-surface";
    case 'S':
        return "a sphere";
    default:
        return "a tube, a shifted torus or no grid at all";
    }
}

bool read_rule(Pattern *pattern, const char *rule) {
    const Lines *lines = &pattern->lines;
    rule = skip_blanks(rule);
    size_t length = strcspn(rule, ":");
    if (length > 0 && !is_conways(rule, length))
        return lines_refuse(lines, "the rule is %.*s, and Gridmark runs only Conway's two-state rule, B3/S23",
                            (int)min64((int64_t)length, 80), rule);
    const char *suffix = rule[length] ? skip_blanks(rule + length + 1) : "";
    int64_t sides[2];
    if (!*suffix)
        return true;
    if (!is_torus(suffix, sides))
        return lines_refuse(lines,
                            "the topology :%.40s is %s, and Gridmark runs only on a plain torus, :Tw,h",
                            suffix, topology_name(*suffix));
    if (pattern->torus[0])
        return true;
    if (min64(sides[0], sides[1]) < LEAST_SIDE || max64(sides[0], sides[1]) > FARTHEST_CELL)
        return lines_refuse(lines, "the torus :%.40s must have sides from %d to 2^40", suffix, LEAST_SIDE);
    memcpy(pattern->torus, sides, sizeof sides);
    return true;
}
