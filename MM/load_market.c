/* Reading a Matrix Market file into a dense matrix. */
#include "load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

enum { MOST_WORDS = 6, BATCH = 8192, LONGEST_SIDE = INT32_MAX };

typedef struct {
    const char *at[MOST_WORDS];
    int count;
} Words;

/* Cuts `text` into words, up to a comment. */
static Words words_of(char *text) {
    Words words = {0};
    for (text += strspn(text, BLANKS); *text && *text != '%' && words.count < MOST_WORDS;) {
        words.at[words.count++] = text;
        text += strcspn(text, BLANKS "%");
        if (*text == '%')
            *text = '\0';
        if (*text) {
            *text++ = '\0';
            text += strspn(text, BLANKS);
        }
    }
    return words;
}

/* The next line that is neither blank nor a comment; no words at the end of the file. */
static Words next_words(Lines *lines) {
    Words words = {0};
    while (!words.count && lines_next(lines))
        words = words_of(lines->line);
    return words;
}

/* Only blank lines and comments may come before it. */
static Words find_banner(Lines *lines) {
    while (lines_next(lines)) {
        char first = lines->line[strspn(lines->line, BLANKS)];
        char *text = lines->line + strspn(lines->line, BLANKS "%");
        if (first && first != '%')
            break;
        if (strncasecmp(text, "MatrixMarket", strlen("MatrixMarket")) == 0)
            return words_of(text);
    }
    return (Words){0};
}

static bool read_banner(Market *market) {
    static const Field fields[] = {FIELD_REAL, FIELD_REAL, FIELD_INTEGER, FIELD_INTEGER, FIELD_PATTERN};
    static const int mirrors[] = {0, 1, 1, -1};
    Lines *lines = &market->lines;
    Words words = find_banner(lines);
    lines->number = max64(lines->number, 1);
    if (words.count != 5 || strcasecmp(words.at[1], "matrix") != 0)
        return lines_refuse(lines, "expected a banner such as '%%%%MatrixMarket matrix array real general', "
                                   "with plain spaces between its five words");
    int format = list_find("array,coordinate", words.at[2]);
    int field = list_find("real,double,integer,unsigned-integer,pattern", words.at[3]);
    int symmetry = list_find("general,symmetric,hermitian,skew-symmetric", words.at[4]);
    if (format < 0)
        return lines_refuse(lines, "the format '%.40s' is neither array nor coordinate", words.at[2]);
    if (field < 0)
        return lines_refuse(lines, "the field '%.40s' is not real, integer or pattern", words.at[3]);
    if (symmetry < 0)
        return lines_refuse(lines, "the symmetry '%.40s' is not general, symmetric or skew-symmetric",
                            words.at[4]);
    market->coordinate = format;
    market->field = fields[field];
    market->mirror = mirrors[symmetry];
    return market->coordinate || market->field != FIELD_PATTERN ||
           lines_refuse(lines, "an array cannot have the field pattern");
}

static bool read_whole(const Lines *lines, const char *what, const char *word, int64_t least, int64_t most,
                       int64_t *value) {
    char *end;
    *value = strtoll(word, &end, 10);
    return (!*end && *value >= least && *value <= most) ||
           lines_refuse(lines, "the %s %.40s is not a whole number from %ld to %ld", what, word, least, most);
}

static bool read_size(Market *market) {
    Lines *lines = &market->lines;
    Words words = next_words(lines);
    if (words.count != 2 + market->coordinate)
        return lines_refuse(lines, "expected the size: %s",
                            market->coordinate ? "rows, columns and the entry count" : "rows and columns");
    if (!read_whole(lines, "row count", words.at[0], 1, LONGEST_SIDE, &market->rows) ||
        !read_whole(lines, "column count", words.at[1], 1, LONGEST_SIDE, &market->columns))
        return false;
    if (market->mirror && market->rows != market->columns)
        return lines_refuse(lines, "a %ssymmetric matrix must be square, not %ld x %ld",
                            market->mirror < 0 ? "skew-" : "", market->rows, market->columns);
    if (market->coordinate)
        return read_whole(lines, "entry count", words.at[2], 0, INT64_C(1) << 50, &market->entries);
    market->entries =
        market->mirror ? market->rows * (market->rows + market->mirror) / 2 : market->rows * market->columns;
    return true;
}

bool market_open(Market *market, const char *path, Error *error) {
    *market = (Market){0};
    return lines_open(&market->lines, path, error) && read_banner(market) && read_size(market);
}

static bool overflows(double value, bool fp64) {
    return !(fabs(value) < (fp64 ? INFINITY : 0x1.ffffffp127));
}

/* Counted from 0. */
typedef struct {
    int64_t row, column;
} Entry;

/* An entry whose value waits to be converted. That takes most of the time, so threads share a batch. */
typedef struct {
    Entry entry;
    int64_t line;
    double value;
    enum { UNCONVERTED, NUMBER, NO_NUMBER } state;
    char word[44];
} Pending;

static void convert(Pending *pending, const char *word) {
    const char *end;
    pending->value = read_real(word, &end);
    pending->state = *end ? NO_NUMBER : NUMBER;
}

static bool check_value(const Market *market, const Pending *pending, bool fp64) {
    const Lines *lines = &market->lines;
    const char *word = pending->word;
    double value = pending->value;
    if (pending->state == NO_NUMBER)
        return lines_refuse(lines, "'%.40s' is not a number", word);
    if (!isfinite(value) && strpbrk(word, "nN"))
        return lines_refuse(lines, "the value %.40s is not finite", word);
    if (overflows(value, fp64))
        return lines_refuse(lines, "the value %.40s overflows %s", word, fp64 ? "fp64" : "fp32");
    return market->field != FIELD_INTEGER || value == rint(value) ||
           lines_refuse(lines, "the value %.40s is not an integer, as the banner says", word);
}

/* An array runs down each column, from the diagonal if it is symmetric, and from below it if skew. */
static Entry top_of_column(const Market *market, int64_t column) {
    return (Entry){market->mirror ? column + (market->mirror < 0) : 0, column};
}

static bool read_entry(const Market *market, Words words, Pending *pending) {
    Entry *entry = &pending->entry;
    const Lines *lines = &market->lines;
    bool valued = market->field != FIELD_PATTERN;
    if (words.count != 2 * market->coordinate + valued)
        return lines_refuse(lines, "expected %s on this line",
                            !market->coordinate ? "one value"
                            : valued            ? "a row, a column and a value"
                                                : "only a row and a column");
    if (market->coordinate) {
        if (!read_whole(lines, "row index", words.at[0], 1, market->rows, &entry->row) ||
            !read_whole(lines, "column index", words.at[1], 1, market->columns, &entry->column))
            return false;
        *entry = (Entry){entry->row - 1, entry->column - 1};
    }
    const char *word = valued ? words.at[words.count - 1] : "1";
    if (!memccpy(pending->word, word, '\0', sizeof pending->word))
        convert(pending, word);
    pending->word[sizeof pending->word - 1] = '\0';
    return true;
}

/* An entry that is given on both sides of the diagonal may be meant once or twice. */
static bool add_entry(const Market *market, Entry entry, double value, bool fp64, double *matrix) {
    const Lines *lines = &market->lines;
    int64_t row = entry.row + 1, column = entry.column + 1;
    if (market->mirror < 0 && row == column && value != 0)
        return lines_refuse(lines,
                            "entry (%ld, %ld) is on the diagonal of a skew-symmetric matrix, and is not 0",
                            row, column);
    if (market->mirror && row != column && value != 0 &&
        matrix[entry.column * market->columns + entry.row] != 0)
        return lines_refuse(lines,
                            "entries (%ld, %ld) and (%ld, %ld) are both given: store one triangle, or "
                            "call the matrix general",
                            row, column, column, row);
    double *sum = matrix + entry.row * market->columns + entry.column;
    *sum += value;
    return !overflows(*sum, fp64) || lines_refuse(lines, "the sum of the entries at (%ld, %ld) overflows %s",
                                                  row, column, fp64 ? "fp64" : "fp32");
}

static void mirror_entries(const Market *market, double *matrix) {
    int64_t side = market->rows;
#pragma omp parallel for schedule(dynamic, 64)
    for (int64_t row = 0; row < side; row++)
        for (int64_t column = 0; column < row; column++) {
            double *below = matrix + row * side + column, *above = matrix + column * side + row;
            if (*below != 0)
                *above = market->mirror * *below;
            else if (*above != 0)
                *below = market->mirror * *above;
        }
}

/* Reads entries from number `first` on, of which an array's next is `*next`, up to a full batch, the last
 * entry or a fault. Returns how many. */
static int gather(Market *market, int64_t first, Entry *next, Pending *batch) {
    Lines *lines = &market->lines;
    int count = 0;
    for (; count < BATCH && first + count < market->entries; count++) {
        Words words = next_words(lines);
        batch[count] = (Pending){*next, lines->number};
        if (!words.count)
            lines_refuse(lines, "too few entries: the file ends after %ld of %ld", first + count,
                         market->entries);
        if (!words.count || !read_entry(market, words, &batch[count]))
            break;
        if (++next->row == market->rows)
            *next = top_of_column(market, next->column + 1);
    }
    return count;
}

/* A fault among these stands on an earlier line than one that ended the batch, so it is the one reported. */
static void add_batch(const Market *market, Pending *batch, int count, bool fp64, double *matrix) {
#pragma omp parallel for if (count == BATCH)
    for (int i = 0; i < count; i++)
        if (batch[i].state == UNCONVERTED)
            convert(&batch[i], batch[i].word);
    Error fault = {0};
    Market earlier = *market;
    earlier.lines.error = &fault;
    for (const Pending *pending = batch; pending < batch + count && !failed(&fault); pending++) {
        earlier.lines.number = pending->line;
        if (check_value(&earlier, pending, fp64))
            add_entry(&earlier, pending->entry, pending->value, fp64, matrix);
    }
    if (failed(&fault))
        *market->lines.error = fault;
}

bool market_read(Market *market, bool fp64, double *matrix) {
    Lines *lines = &market->lines;
    Pending *batch = host_allocate(BATCH * (int64_t)sizeof *batch, "reading", lines->error);
    Entry next = top_of_column(market, 0);
    for (int64_t first = 0; batch && first < market->entries && !failed(lines->error); first += BATCH)
        add_batch(market, batch, gather(market, first, &next, batch), fp64, matrix);
    free(batch);
    if (failed(lines->error))
        return false;
    if (next_words(lines).count)
        return lines_refuse(lines, "too many entries: the header calls for %ld", market->entries);
    if (market->mirror)
        mirror_entries(market, matrix);
    return !failed(lines->error);
}
