# shellcheck shell=bash
# LIFE from the command line: the files that it writes, Golly's view of them, and ranks.

life() {
    gridmark run life --samples 1 "$@"
}

test_a_glider_is_written_in_each_format() {
    printf '.O\n..O\nOOO\n' >glider.cells
    for format in rle cells pbm; do
        exits 0 life --input glider.cells --size 9x5 --steps 4 --output "moved.$format"
    done
    equal "$(tail -n 2 moved.rle | xargs)" "x = 9, y = 5, rule = B3/S23:T9,5 2\$5bo\$6bo\$4b3o!"
    equal "$(tail -n 5 moved.cells | xargs)" "......... ......... .....O... ......O.. ....OOO.."
    equal "$(od -An -tx1 moved.pbm | xargs)" "50 34 0a 39 20 35 0a 00 00 00 00 04 00 02 00 0e 00"
    refuses 2 ".rle, .cells or .pbm" life --output moved.png
}

test_a_pattern_has_one_digest_in_either_format() {
    printf '.O\n..O\nOOO\n' | life --input - --json >plain
    echo "bo\$2bo\$3o!" | life --input - --json >encoded
    echo "bo\$o\$3o!" | life --input - --json >other
    equal "$(jq -c '[.class, .size, .steps, .result.population]' plain)" '["U",[515,515],100,5]'
    equal "$(jq .input plain)" "$(jq .input encoded)"
    [[ $(jq .input plain) != "$(jq .input other)" ]] || fail "two patterns have one digest"
}

test_golly_continues_a_saved_torus_to_class_s() {
    need bgolly
    exits 0 life --steps 40 --output soup.rle
    bgolly -m 60 soup.rle >golly
    holds golly "60: 4,598"
}

life_on_ranks() {
    ranks "$1" "$2" run life --samples 1 --threads 1 "${@:3}"
}

test_ranks_take_uneven_and_thin_slabs() {
    need_mpi
    exits 0 life_on_ranks 5 "$GRIDMARK" --size 70x7 --steps 9
    NPB_TIMER_FLAG=1 exits 0 life_on_ranks 2 "$GRIDMARK" --size 21001x41 --steps 37 --json
    equal "$(jq -c '[.ranks, .verification, .sections.exchange > 0]' out)" '[2,"successful",true]'
    GRIDMARK_FAULT=one-cell exits 3 life_on_ranks 3 "$FAULTY" --size 99x50
    exits 2 life_on_ranks 4 "$GRIDMARK" --size 3
    holds err "a row for each rank"
}

test_ranks_share_a_gpu() {
    need_mpi
    use_gpu
    exits 0 life_on_ranks 2 "$GRIDMARK" --backend cuda --size 9001x43 --steps 77 --set kernel=march
}
