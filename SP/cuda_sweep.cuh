/* The solve of three lines by one warp.
 *
 * Elimination is a chain of dependent operations, so its speed is that of one link. A lane therefore does as
 * little as it can: one component of one line, from one end to the middle. The three lanes that share a
 * matrix each factor it, which costs nothing since they run together. Operands are loaded a batch of rows
 * ahead, so that no memory access is part of the chain. */
#pragma once

#include "cuda_physics.cuh"

enum { BATCH = 4 }; /* rows; even */

/* A lane's place in an array, in bytes from its start. */
template <typename Element, typename Offset> struct Cursor {
    Element *array;
    Offset at, step;

    __device__ Element &operator*() const {
        return *(Element *)((char *)array + at);
    }
    __device__ void advance() {
        at = opaque(at + step);
    }
    __device__ void turn() {
        step = -step;
        advance();
    }
};

/* For one matrix and one component: a Wave and R, which elimination replaces by (near, far) and y. */
struct Row {
    double2 matrix;
    double value;
};

template <typename Offset> struct RowCursor {
    Cursor<double2, Offset> matrix;
    Cursor<double, Offset> value;

    __device__ void advance() {
        matrix.advance();
        value.advance();
    }
    __device__ Row take() {
        Row row = {*matrix, *value};
        advance();
        return row;
    }
};

/* Calls `work` on the rows of some batches, two at a time. All lanes have loaded a row before any works on
 * it. */
template <typename Offset, typename Work>
DEVICE void for_batches(RowCursor<Offset> &source, int batches, Work work) {
    Row even[BATCH], odd[BATCH];
    const auto load = [&](Row(&rows)[BATCH]) {
#pragma unroll
        for (int n = 0; n < BATCH; n++)
            rows[n] = source.take();
    };
    const auto finish = [&](Row(&rows)[BATCH]) {
        __syncwarp();
#pragma unroll
        for (int n = 0; n < BATCH; n += 2)
            work(rows[n], rows[n + 1]);
    };
    if (batches == 0)
        return;
    load(even);
#pragma unroll 1
    for (; batches > 2; batches -= 2) {
        load(odd);
        finish(even);
        load(even);
        finish(odd);
    }
    if (batches == 2)
        load(odd);
    finish(even);
    if (batches == 2)
        finish(odd);
}

/* A lane's half of a line. Both halves reach the middle together: the rows that make no full batch come
 * first, and where the length is odd the shorter half sits out the very first. */
struct Half {
    int batches, odd_rows, idle_rows;
    bool writes_values, writes_matrix;
    double advection;
};

struct Eliminated {
    Factors last, second_last;
    double last_y, second_last_y;
};

struct TwoFactors {
    Factors first, second;
};

/* sp_eliminate() on two rows in turn. The second pivot is taken times the first, so that its reciprocal need
 * not wait for the first's. */
DEVICE TwoFactors eliminate_two(double before, Column first, Column second, double after, Factors last,
                                Factors second_last) {
    Factors row = sp_eliminate(before, first.diagonal, second.above, last, second_last);
    double pivot = first.diagonal - second_last.far - row.lower * last.near;
    double upper = second.above - row.lower * last.far, lower = first.below - last.near;
    double scale = quick_reciprocal((second.diagonal - last.far) * pivot - lower * upper);
    return {row, {lower, (after * pivot - lower) * scale, pivot * scale}};
}

/* Leaves `target` just past the half's last row. */
template <typename Offset>
DEVICE Eliminated eliminate(RowCursor<Offset> &target, const Half &half, const SpScheme *scheme) {
    /* A `far` of 1 two rows back takes 1 from the first diagonal entry. */
    Eliminated done = {{}, {0, 0, 1}, 0, 0};
    const auto column_of = [&](double2 wave) {
        return sp_column_of({wave.x, wave.y}, half.advection, scheme);
    };
    Column column = column_of(*target.matrix);
    double before = 0;
    RowCursor<Offset> source = target;
    source.matrix.advance(); /* a row needs the next point's column */

    const auto finish = [&](Factors factors, Column next, double value) {
        double y = sp_forward(factors, value, done.last_y, done.second_last_y);
        if (half.writes_matrix)
            *target.matrix = {factors.near, factors.far};
        if (half.writes_values)
            *target.value = y;
        target.advance();
        before = column.below;
        column = next;
        done = {factors, done.last, y, done.last_y};
    };
    const auto work = [&](Row row) {
        Column next = column_of(row.matrix);
        finish(sp_eliminate(before, column.diagonal, next.above, done.last, done.second_last), next,
               row.value);
    };
#pragma unroll 1
    for (int n = 0; n < half.odd_rows; n++) {
        Row row = {*source.matrix, *source.value};
        __syncwarp();
        if (n >= half.idle_rows) {
            source.advance();
            work(row);
        }
    }
    for_batches(source, half.batches, [&](Row first, Row second) {
        Column next = column_of(first.matrix), second_next = column_of(second.matrix);
        TwoFactors factors =
            eliminate_two(before, column, next, second_next.above, done.last, done.second_last);
        finish(factors.first, next, first.value);
        finish(factors.second, second_next, second.value);
    });
    return done;
}

DEVICE double from_other_half(double value) {
    return __shfl_xor_sync(ALL_LANES, value, WARP / 2);
}

/* Solves the four rows in the middle, and gives X at the two points just past this half. */
DEVICE double2 meet(const Eliminated &done) {
    double near = from_other_half(done.second_last.near), far = from_other_half(done.second_last.far);
    double y = from_other_half(done.second_last_y);

    /* The last row without the farther of those points: own X[last] + coupling X[next] = value. */
    double own = 1 - done.last.far * far, coupling = done.last.near - done.last.far * near;
    double value = done.last_y - done.last.far * y;
    double other_own = from_other_half(own), other_coupling = from_other_half(coupling);
    double other_value = from_other_half(value);
    double scale = quick_reciprocal(own * other_own - coupling * other_coupling);
    double last = (value * other_own - coupling * other_value) * scale;
    double next = (other_value * own - other_coupling * value) * scale;
    return {next, sp_backward(near, far, y, next, last)};
}

template <typename Offset>
DEVICE void substitute(RowCursor<Offset> source, const Half &half, double2 beyond) {
    source.matrix.turn();
    source.value.turn();
    Cursor<double, Offset> target = source.value;
    const auto work = [&](Row row) {
        beyond = {sp_backward(row.matrix.x, row.matrix.y, row.value, beyond.x, beyond.y), beyond.x};
        if (half.writes_values)
            *target = beyond.x;
        target.advance();
    };
    __syncwarp();
    for_batches(source, half.batches, [&](Row first, Row second) {
        work(first);
        work(second);
    });
#pragma unroll 1
    for (int n = 0; n < half.odd_rows; n++)
        if (n >= half.idle_rows && half.writes_values)
            work(source.take());
}

/* Where the lines of a tile lie. Steps are in elements of the arrays. */
template <typename Offset> struct Lines {
    double2 *matrices;
    double *values;
    Offset matrix_point_step, matrix_line_step, value_point_step, value_line_step;
    int count, length;
};

template <typename Element, typename Offset>
DEVICE Cursor<Element, Offset> cursor_at(Element *array, Offset element, Offset step) {
    return {array, opaque(element * (Offset)sizeof(Element)), opaque(step * (Offset)sizeof(Element))};
}

/* Replaces R by X, three lines to a warp. A warp's lanes that have no work of their own follow its last line,
 * and write nothing. */
template <typename Offset>
DEVICE void solve_lines(const Lines<Offset> &lines, const SpScheme *scheme, int axis) {
    const int first_line = LINES_PER_WARP * warp_index();
    if (first_line >= lines.count)
        return;
    const int lane = (int)threadIdx.x % (WARP / 2), own_line = first_line + lane / SP_COMPONENTS;
    const int line = min(own_line, min(first_line + LINES_PER_WARP, lines.count) - 1);
    const int component = line == own_line ? lane % SP_COMPONENTS : SP_COMPONENTS - 1;
    const bool from_top = threadIdx.x % WARP >= WARP / 2;
    const int start = from_top ? lines.length - 1 : 0, direction = from_top ? -1 : 1;
    const int batches = lines.length / (2 * BATCH);
    const Half half = {
        batches,          (lines.length + 1) / 2 - BATCH * batches, from_top ? lines.length % 2 : 0,
        line == own_line, line == own_line && component >= 2,       direction * scheme->axes[axis].advection};
    RowCursor<Offset> cursor = {
        cursor_at(lines.matrices,
                  line * lines.matrix_line_step + start * lines.matrix_point_step + sp_wave_of(component),
                  direction * lines.matrix_point_step),
        cursor_at(lines.values, line * lines.value_line_step + start * lines.value_point_step + component,
                  direction * lines.value_point_step)};

    const Eliminated done = eliminate(cursor, half, scheme);
    substitute(cursor, half, meet(done));
}
