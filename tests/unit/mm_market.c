/* Matrix Market files: every form, every refusal, and round trips. */
#include <stdlib.h>
#include <string.h>

#include "../../MM/load.h"
#include "unit.h"

#define BANNER "%%MatrixMarket matrix "
#define ARRAY BANNER "array real general\n"
#define COORDINATE BANNER "coordinate real general\n"

static const char *file_of(const char *name, const char *text) {
    return temporary_file(name, text, (int64_t)strlen(text));
}

static Job load(const char *path, Precision precision, Error *error) {
    Job job = {.precision = precision};
    mm_load(&job, &(Sources){.files = &path, .file_count = 1, .memory_bytes = 1 << 30}, error);
    return job;
}

/* The file holds this row-major matrix, and B is its transpose. */
static void expect_matrix(const char *path, Precision precision, int64_t rows, int64_t columns,
                          const double *entries, const char *label) {
    Error error = {0};
    Job job = load(path, precision, &error);
    const Operands *operands = job.input;
    bool fp64 = precision == PRECISION_FP64;
    bool same =
        operands && job.size[AXIS_M] == rows && job.size[AXIS_N] == rows && job.size[AXIS_K] == columns;
    for (int64_t index = 0; same && index < rows * columns; index++) {
        double entry = fp64 ? entries[index] : (float)entries[index];
        same = real_at(operands->a, index, fp64) == entry &&
               real_at(operands->b, index % columns * rows + index / columns, fp64) == entry;
    }
    EXPECT(same, "%s\nwas misread. %s", label, error.text);
    mm_unload(job.input);
}

TEST(every_form_gives_its_matrix) {
    static const struct {
        const char *text;
        int64_t rows, columns;
        double entries[9];
    } forms[] = {
        {ARRAY "2 3\n1\n2\n3\n4\n5\n6\n", 2, 3, {1, 3, 5, 2, 4, 6}},
        {BANNER "array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6", 3, 3, {1, 2, 3, 2, 4, 5, 3, 5, 6}},
        {BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, {0, -1, -2, 1, 0, -3, 2, 3, 0}},
        {BANNER "array real skew-symmetric\n1 1\n", 1, 1, {0}},
        {BANNER "array real general\r% old Mac\r1 2\r7\r\r8\r", 1, 2, {7, 8}},
        {COORDINATE "2 2 0\n", 2, 2, {0}},
        {COORDINATE "1 2 4\n1 2 1e8\n1 1 .1\n1 2 1\n1 2 -1e8\n", 1, 2, {0.1, 1}},
        {COORDINATE "1 3 3\n1 1 1.5D+02\n1 2 -25.d-2\n1 3 +3.4028235E38\n", 1, 3, {150, -0.25, 3.4028235e38}},
        {BANNER "coordinate pattern symmetric\n3 3 3\n2 1\n1 3\n2 2\n", 3, 3, {0, 1, 1, 1, 1, 0, 1, 0, 0}},
        {BANNER "coordinate integer skew-symmetric\n2 2 3\n1 2 7\n1 1 0\n1 2 1\n", 2, 2, {0, 8, -8, 0}},
        {"\xEF\xBB\xBF\r\n% first\r\n %%matrixmarket  MATRIX Coordinate\tReal GENERAL \r\n\r\n%\r\n 1\t2 2 "
         "\r\n"
         "% between\r\n1 2 4 % beside\r\n \t\r\n1 1 3%\r\n\r\n% last",
         1,
         2,
         {3, 4}},
    };
    for (int index = 0; index < COUNT_OF(forms); index++)
        for (Precision precision = PRECISION_FP32; precision <= PRECISION_FP64; precision++)
            expect_matrix(file_of("a.mtx", forms[index].text), precision, forms[index].rows,
                          forms[index].columns, forms[index].entries, forms[index].text);
}

TEST(bad_files_are_refused_with_their_line) {
    static const char *const cases[][2] = {
        {"", "a.mtx:1: expected a banner"},
        {"2 2\n1\n2\n3\n4\n", "a.mtx:1: expected a banner"},
        {"%%MatrixMarket vector array real general\n", "a.mtx:1: expected a banner"},
        {BANNER "array\xC2\xA0real general\n1 1\n1\n", "a.mtx:1: expected a banner"},
        {BANNER "array real general\r1 1\r\rx\r", "a.mtx:4: 'x' is not a number"},
        {BANNER "sparse real general\n", "a.mtx:1: the format 'sparse'"},
        {BANNER "array complex general\n1 1\n1 2\n", "a.mtx:1: the field 'complex'"},
        {BANNER "array real lower\n", "a.mtx:1: the symmetry 'lower'"},
        {BANNER "array pattern general\n", "a.mtx:1: an array cannot"},
        {COORDINATE "%\n2 2\n", "a.mtx:3: expected the size"},
        {ARRAY "0 2\n", "a.mtx:2: the row count 0"},
        {ARRAY "2 99999999999999999999\n", "a.mtx:2: the column count 9999"},
        {COORDINATE "2 2 -1\n", "a.mtx:2: the entry count -1"},
        {BANNER "array real symmetric\n2 3\n", "a.mtx:2: a symmetric matrix must be square"},
        {COORDINATE "2 3 1\n0 1 1\n", "a.mtx:3: the row index 0"},
        {COORDINATE "2 3 1\n3 1 1\n", "a.mtx:3: the row index 3"},
        {COORDINATE "2 3 1\n1 4 1\n", "a.mtx:3: the column index 4"},
        {COORDINATE "2 3 1\n1 1.5 1\n", "a.mtx:3: the column index 1.5"},
        {COORDINATE "2 3 1\n1 1\n", "a.mtx:3: expected a row, a column and a value"},
        {COORDINATE "2 3 1\n1 1 1 2\n", "a.mtx:3: expected a row, a column and a value"},
        {ARRAY "2 2\n1 2\n3 4\n", "a.mtx:3: expected one value"},
        {ARRAY "1 1\n1,5\n", "a.mtx:3: '1,5' is not a number"},
        {ARRAY "1 1\nNaN\n", "a.mtx:3: the value NaN is not finite"},
        {ARRAY "1 1\n-inf\n", "a.mtx:3: the value -inf is not finite"},
        {ARRAY "1 1\n3.4028236e38\n", "a.mtx:3: the value 3.4028236e38 overflows fp32"},
        {COORDINATE "1 1 2\n1 1 3e38\n1 1 3e38\n", "a.mtx:4: the sum of the entries at (1, 1) overflows"},
        {BANNER "array integer general\n1 1\n1.5\n", "a.mtx:3: the value 1.5 is not an integer"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n2 2 1\n", "a.mtx:3: entry (2, 2) is on the diagonal"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "a.mtx:4: entries (1, 2) and (2, 1)"},
        {ARRAY "1 3\n1\n2\n", "a.mtx:4: too few entries: the file ends after 2 of 3"},
        {COORDINATE "1 1 999999999999\n1 1 1\n", "a.mtx:3: too few entries"},
        {ARRAY "1 1\n1\n\n2\n", "a.mtx:5: too many entries"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++)
        EXPECT_REFUSED(EXIT_USAGE, cases[index][1], "mm --backend cpu --input %s",
                       file_of("a.mtx", cases[index][0]));
}

TEST(products_that_cannot_be_are_refused) {
    const char *row = file_of("row.mtx", ARRAY "1 2\n1\n1e309\n");
    const char *huge = file_of("huge.mtx", COORDINATE "2147483647 2147483647 1\n1 1 1\n");
    EXPECT_REFUSED(EXIT_USAGE, "row.mtx:4: the value 1e309 overflows fp64", "mm --precision fp64 --input %s",
                   row);
    EXPECT_REFUSED(EXIT_USAGE, "row.mtx:2: the shapes do not multiply", "mm --input %s --input %s", row, row);
    EXPECT_REFUSED(EXIT_USAGE, "is 1x1x2, but --size says 2x2x2", "mm --size 2 --input %s", row);
    EXPECT_REFUSED(EXIT_CANNOT_RUN, "huge.mtx:2: a 2147483647 x 2147483647 matrix is too large",
                   "mm --input %s", huge);
}

/* Writes a random matrix of whole numbers, with its entries in a random order and some in two parts. */
static const char *random_file(const char *name, int64_t rows, int64_t columns, double *entries) {
    enum { LINES = 300 };
    char text[32 * LINES] = "";
    append(text, sizeof text, "%s%ld %ld %d\n", COORDINATE, rows, columns, LINES);
    for (int line = 0; line < LINES; line++) {
        int64_t row = random_between(0, rows - 1), column = random_between(0, columns - 1);
        int64_t value = random_between(-9, 9);
        entries[row * columns + column] += (double)value;
        append(text, sizeof text, "%ld %ld %ld\n", row + 1, column + 1, value);
    }
    return file_of(name, text);
}

TEST(the_written_product_reads_back) {
    enum { SIDE = 70 };
    for (int round = 0; round < 6; round++) {
        int64_t m = random_between(1, SIDE), n = random_between(40, SIDE), k = random_between(1, SIDE);
        double a[SIDE * SIDE] = {0}, b[SIDE * SIDE] = {0}, c[SIDE * SIDE] = {0};
        const char *first = random_file("a.mtx", m, k, a), *second = random_file("b.mtx", k, n, b);
        const char *output = file_of("c.mtx", "");
        for (int64_t index = 0; index < m * n * k; index++)
            c[index / k] += a[index / k / n * k + index % k] * b[index % k * n + index / k % n];
        FOR_EACH_BACKEND(backend) {
            EXPECT_VERIFIED("mm --backend %s --precision %s --input %s --input %s --output %s",
                            backend_names[backend], round % 2 ? "fp32" : "fp64", first, second, output);
            expect_matrix(output, PRECISION_FP64, m, n, c, "the product");
        }
    }
}

/* Times the 1 x 1 identity, a value that needs every digit comes back as it was. */
TEST(written_values_keep_every_bit) {
    const double values[] = {0x1.0000000000001p-3, 0x1.f7e152p+9};
    char text[256] = "";
    append(text, sizeof text, "%s2 1\n%.17g\n%.17g\n", ARRAY, values[0], values[1]);
    const char *column = file_of("a.mtx", text), *one = file_of("b.mtx", ARRAY "1 1\n1\n"),
               *output = file_of("c.mtx", "");
    for (Precision precision = PRECISION_FP32; precision <= PRECISION_FP64; precision++) {
        EXPECT_VERIFIED("mm --backend cpu --precision %s --input %s --input %s --output %s",
                        precision == PRECISION_FP32 ? "fp32" : "fp64", column, one, output);
        expect_matrix(output, precision, 2, 1, values, "the product");
    }
}
