/* Goto's blocking. A packed block of B stays in L2 while panels of A, one tile high, sweep along it; a tile
 * of C is summed in registers from a few vectors of B and one broadcast entry of A a row.
 *
 * A panel of A is packed by whole cache lines, [line of k][row][entry], so packing transposes nothing.
 * A panel of B is [k][vector]. Only the tile's arithmetic depends on the precision. */
#include <string.h>

#include "tuned_cpu.h"

enum {
    HEIGHT = TILE_HEIGHT(VECTOR_BYTES),
    VECTORS = TILE_VECTORS(VECTOR_BYTES),
    WIDTH_BYTES = VECTORS * VECTOR_BYTES,
    LINES_BYTES = HEIGHT * CACHE_LINE /* one line of k of a panel of A */
};

typedef struct {
    const char *a, *b; /* packed panels */
    const char *ahead; /* a line of this is prefetched for each line of k: the next panel of A */
    char *c;
    int64_t stride; /* of C, in bytes */
    int64_t lines;  /* of k */
    bool add;       /* to what C holds */
} Tile;

#define FOR_TILE(row, vector)                                                                                \
    FOR_UNROLLED(row, HEIGHT)                                                                                \
        FOR_UNROLLED(vector, VECTORS)

/* Unrolled, GCC spills sums; the loop's own instructions fit beside the multiplications. */
#define ROLLED _Pragma("GCC unroll 1")

#define DEFINE_TILE(name, Real)                                                                              \
    static void name(const Tile *tile) {                                                                     \
        typedef Real Vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(Real)), may_alias));    \
        enum { LINE = CACHE_LINE / sizeof(Real) };                                                           \
        const Real *a = (const Real *)tile->a;                                                               \
        const Vector *b = (const Vector *)tile->b;                                                           \
        Vector sums[HEIGHT][VECTORS];                                                                        \
        FOR_TILE(i, j)                                                                                       \
            sums[i][j] = (Vector){0};                                                                        \
        for (int64_t line = 0; line < tile->lines; line++, a += HEIGHT * LINE, b += VECTORS * LINE) {        \
            prefetch_for(tile, line);                                                                        \
            ROLLED for (int k = 0; k < LINE; k++) FOR_TILE(i, j) sums[i][j] +=                               \
                a[i * LINE + k] * b[k * VECTORS + j];                                                        \
        }                                                                                                    \
        const Tile end = *tile;                                                                              \
        if (end.add)                                                                                         \
            FOR_TILE(i, j)                                                                                   \
                sums[i][j] += ((const Vector *)(end.c + i * end.stride))[j];                                 \
        FOR_TILE(i, j)                                                                                       \
            ((Vector *)(end.c + i * end.stride))[j] = sums[i][j];                                            \
    }

/* One row of the tile of C for each of the first lines of k, so that the misses do not come all at once. */
PORTABLE void prefetch_for(const Tile *tile, int64_t line) {
    __builtin_prefetch(tile->ahead + line * CACHE_LINE, 0, 2);
    if (line < HEIGHT) {
        const char *row = tile->c + line * tile->stride;
        for (int byte = 0; byte < WIDTH_BYTES; byte += CACHE_LINE)
            __builtin_prefetch(row + byte, 1);
        __builtin_prefetch(row + WIDTH_BYTES - 1, 1);
    }
}

DEFINE_TILE(fp32_tile, float)
DEFINE_TILE(fp64_tile, double)

/* A piece of a row-major matrix. */
typedef struct {
    char *first;
    int64_t stride, rows, bytes;
} Piece;

static Piece piece_of(const void *matrix, int64_t width, Part rows, Part columns, int64_t bytes) {
    return (Piece){(char *)matrix + (rows.offset * width + columns.offset) * bytes, width * bytes,
                   rows.extent, columns.extent * bytes};
}

/* Copies `size` bytes of a piece from a row and a byte on, with zeros for what lies outside it. */
PORTABLE void copy_padded(char *to, Piece piece, int64_t row, int64_t byte, int64_t size) {
    if (row < piece.rows && byte + size <= piece.bytes) {
        memcpy(to, piece.first + row * piece.stride + byte, (size_t)size);
        return;
    }
    memset(to, 0, (size_t)size);
    if (row < piece.rows)
        memcpy(to, piece.first + row * piece.stride + byte, (size_t)(piece.bytes - byte));
}

static void pack_a(char *to, Piece a) {
    for (int64_t top = 0; top < a.rows; top += HEIGHT)
        for (int64_t byte = 0; byte < a.bytes; byte += CACHE_LINE)
            for (int64_t row = top; row < top + HEIGHT; row++, to += CACHE_LINE) {
                __builtin_prefetch(a.first + min64(row + HEIGHT, a.rows - 1) * a.stride + byte, 0, 2);
                copy_padded(to, a, row, byte, CACHE_LINE);
            }
}

static void pack_b(char *to, Piece b, int64_t depth) {
    enum { ROWS = 8 };
    for (int64_t top = 0; top < depth; top += ROWS)
        for (int64_t byte = 0; byte < b.bytes; byte += WIDTH_BYTES)
            for (int64_t row = top; row < top + ROWS; row++) {
                for (int next = 0; next < WIDTH_BYTES; next += CACHE_LINE)
                    __builtin_prefetch(b.first + min64(row + ROWS, b.rows - 1) * b.stride + byte + next, 0,
                                       2);
                copy_padded(to + byte * depth + row * WIDTH_BYTES, b, row, byte, WIDTH_BYTES);
            }
}

/* A tile that overhangs the edge of C goes through a whole one on the stack. */
static void edge_tile(void (*multiply)(const Tile *), Tile tile, int64_t rows, int64_t bytes) {
    _Alignas(CACHE_LINE) char whole[HEIGHT][WIDTH_BYTES];
    Piece c = {tile.c, tile.stride, rows, bytes};
    for (int row = 0; tile.add && row < HEIGHT; row++)
        copy_padded(whole[row], c, row, 0, WIDTH_BYTES);
    tile.c = whole[0];
    tile.stride = WIDTH_BYTES;
    multiply(&tile);
    for (int row = 0; row < rows; row++)
        memcpy(c.first + row * c.stride, whole[row], (size_t)bytes);
}

/* One panel of A against the whole packed block of B. */
static void sweep_panel(const Share *share, Tile tile, int64_t depth, int64_t rows, int64_t bytes) {
    void (*multiply)(const Tile *) = share->product.fp64 ? fp64_tile : fp32_tile;
    tile.b = share->packed_b;
    tile.ahead = tile.a + tile.lines * LINES_BYTES;
    for (int64_t byte = 0; byte < bytes; byte += WIDTH_BYTES) {
        if (rows >= HEIGHT && byte + WIDTH_BYTES <= bytes)
            multiply(&tile);
        else
            edge_tile(multiply, tile, min64(rows, HEIGHT), min64(bytes - byte, WIDTH_BYTES));
        tile.b += depth * WIDTH_BYTES;
        tile.c += WIDTH_BYTES;
        if (byte < (HEIGHT - 1) * WIDTH_BYTES)
            tile.ahead += tile.lines * CACHE_LINE;
    }
}

/* Adds A[rows][terms] B[terms][the share's columns] to C. */
static void multiply_slab(const Share *share, Part rows, Part terms) {
    const Product *product = &share->product;
    int64_t bytes = real_bytes(product->fp64), lines = divide_up(terms.extent * bytes, CACHE_LINE);
    int64_t depth = lines * CACHE_LINE / bytes;
    pack_a(share->packed_a, piece_of(product->a, product->k, rows, terms, bytes));
    for (int64_t done = 0; done < share->block.columns.extent; done += share->blocking.columns) {
        Part columns = step_of(share->block.columns, done, share->blocking.columns);
        pack_b(share->packed_b, piece_of(product->b, product->n, terms, columns, bytes), depth);
        Piece c = piece_of(product->c, product->n, rows, columns, bytes);
        for (int64_t top = 0; top < c.rows; top += HEIGHT) {
            Tile tile = {.a = share->packed_a + top * lines * CACHE_LINE,
                         .c = c.first + top * c.stride,
                         .stride = c.stride,
                         .lines = lines,
                         .add = terms.offset > share->terms.offset};
            sweep_panel(share, tile, depth, c.rows - top, c.bytes);
        }
    }
}

void ISA_NAME(mm_multiply_tiles)(const Share *share) {
    Part rows = share->block.rows, terms = share->terms;
    Blocking blocking = share->blocking;
    for (int64_t row = 0; row < rows.extent && share->block.columns.extent > 0; row += blocking.rows)
        for (int64_t term = 0; term < terms.extent; term += blocking.depth)
            multiply_slab(share, step_of(rows, row, blocking.rows), step_of(terms, term, blocking.depth));
}
