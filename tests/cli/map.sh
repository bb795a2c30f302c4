# shellcheck shell=bash
# gridmark map: the examples of docs/mappings.md, the tables, and refusals.

# tasks_of THREAD...: the tasks of those threads in ./out, which holds map --json's lines.
tasks_of() {
    jq -sc "[.[$(IFS=, && echo "$*")].tasks]" out
}

squeeze() {
    tr -s ' ' <out >squeezed
}

test_stride_examples() {
    exits 0 gridmark map stride --tasks 23 --grid 2x1x1 --block 5x1x1 --json
    equal "$(tasks_of 0 2 3)" '[[0,10,20],[2,12,22],[3,13]]'
    equal "$(tail -n 1 out)" '{"block":[1,0,0],"thread":[4,0,0],"tasks":[9,19]}'
    exits 0 gridmark map stride --tasks 23 --grid 1x1x1 --block 1x1x1 --json
    equal "$(jq -c .tasks out)" "[$(seq -s, 0 22)]"
    exits 0 gridmark map stride --tasks 40 --grid 2x3x1 --block 2x1x4 --json
    equal "$(jq -s 'map(.tasks) == [(range(40) | [.]), (range(8) | [])]' out)" true
    exits 0 gridmark map stride --tasks 23 --grid 1x1x1 --block 2x2x2 --json
    equal "$(tasks_of 0)" '[[0,8,16]]'
    equal "$(tail -n 1 out)" '{"block":[0,0,0],"thread":[1,1,1],"tasks":[7,15]}'
}

test_tile_trace_example() {
    exits 0 gridmark map tile --size 4 --grid 2x2 --block 2x2 --trace
    equal "$(grep -c ' add A' out) $(grep -c ' save C' out)" '64 16'
    equal "$(grep -E '\(0,1,0\) +\(0,0,0\) +(add|save)' out | grep -oE '[ABC]\[[0-9]+\]' | xargs)" \
        'A[8] B[0] A[9] B[4] A[10] B[8] A[11] B[12] C[8]'
    equal "$(tail -n 4 out | xargs)" '56 62 68 74 152 174 196 218 248 286 324 362 344 398 452 506'
    exits 0 gridmark map tile --size 4 --grid 2x2 --block 2x2 --trace --json
    equal "$(jq -sc '.[8].steps' out)" '[{"add":[8,0]},{"add":[9,4]},{"add":[10,8]},{"add":[11,12]},{"save":8,"value":248}]'
}

test_tile_of_a_product_that_is_not_square_on_a_small_grid() {
    exits 0 gridmark map tile --size 2x3x4 --grid 1 --block 2 --json
    equal "$(tasks_of 0 1)" '[[0,2,3,5],[1,4]]'
    exits 0 gridmark map tile --size 2x3x4 --grid 1 --block 2 --trace
    holds out '2 threads in 4 launches'
    equal "$(tail -n 2 out | xargs)" '42 48 54 114 136 158'
}

test_box_example() {
    exits 0 gridmark map box --size 12 --block 8x4x2
    holds out '1000 interior points'
    holds out 'grid 2x3x5'
    holds out 'Idle threads: 920 of 1920'
    exits 0 gridmark map box --size 12 --block 8x4x2 --json
    equal "$(jq -sc '[length, (map(select(.tasks == [])) | length), .[0].tasks]' out)" '[1920,920,[157]]'
}

test_chunk_example() {
    exits 0 gridmark map chunk --size 1000 --pattern-length 20 --grid 9 --block 10 --json
    equal "$(jq -sc '[.[0,9,10,88,89] | [.start, .end]]' out)" '[[0,30],[99,130],[111,141],[976,1000],[987,1000]]'
    exits 0 gridmark map chunk --size 1000 --pattern-length 20 --grid 9 --block 10
    squeeze
    holds squeezed '89 (8,0,0) (9,0,0) 987 1000 13'
    exits 0 gridmark map chunk --size 3 --pattern-length 2 --block 4 --json
    equal "$(jq -sc 'map([.start, .end])' out)" '[[0,0],[0,0],[0,0],[0,3]]'
}

test_the_table_shows_tasks_idle_threads_and_balance() {
    exits 0 gridmark map stride --tasks 23 --grid 2 --block 5
    squeeze
    holds squeezed '9 (1,0,0) (4,0,0) 2 9 19'
    holds out 'Load balance: 76.7%'
    exits 0 gridmark map stride --tasks 40 --grid 2x3 --block 2x1x4
    equal "$(grep -c ' idle$' out)" 8
    holds out 'Idle threads: 8 of 48'
}

test_a_huge_mapping_gives_a_summary() {
    exits 0 timeout 10 "$GRIDMARK" map stride --tasks 1000000000000000 --grid 2000000000 --block 1000
    squeeze
    holds squeezed '2000000000000 500'
    exits 0 timeout 10 "$GRIDMARK" map tile --size 1000000 --grid 1 --block 2
    squeeze
    holds squeezed '500000000000 1 3 5 7 ... 999999999999'
    exits 0 timeout 10 "$GRIDMARK" map box --size 1020
    (($(wc -l <out) < 20)) || fail "$(wc -l <out) lines"
}

test_refusals() {
    refuses 2 'stride, tile, box or chunk' gridmark map spiral
    refuses 2 'needs --tasks' gridmark map stride
    refuses 2 '--trace does not apply' gridmark map box --size 5 --trace
    refuses 2 '--size does not apply' gridmark map stride --tasks 4 --size 5
    refuses 2 '3 or more' gridmark map box --size 2
    refuses 2 '--block' gridmark map tile --size 4 --block 0x4
    refuses 2 'too large' gridmark map box --size 10000000
    refuses 2 'small products' gridmark map tile --size 100 --trace
    refuses 2 'summary' gridmark map stride --tasks 100000000000 --json
    exits 4 gridmark map stride --tasks 4 --backend cuda
}
