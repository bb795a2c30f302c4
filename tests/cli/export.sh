# shellcheck shell=bash disable=SC2016,SC2154
# gridmark export, in each format.

# shellcheck source=tests/examples.sh
source "$root/tests/examples.sh"

awkward_label='=1+"2",<b>|`$(id)`_'$'\n''é'

labelled() {
    made_up 0.25 1 | jq -c --arg text "$awkward_label" '.label = $text'
}

test_json_lines_come_back_as_they_were() {
    labelled >records
    exits 0 gridmark export records records
    equal "$(jq -S . out)" "$(jq -S . records)"
}

test_csv_keeps_a_label_as_text() {
    { labelled && made_up 9 1 '.verification = "failed" | .label = " @x" | .knobs = {grid: 9, block: "8x8"}'; } >records
    exits 0 gridmark export records --format csv
    holds out ",\"'=1+\"\"2\"\",<b>|\`\$(id)\`_"
    holds out 'é",,sp,A,64x64x64,400,,,,cuda,tuned,,,,,,,successful,,0.25,,4000,'
    holds out ",\"' @x\",,sp,A,64x64x64,400,,,,cuda,tuned,9,8x8,\"grid=9 block=8x8\",,,,failed,,,,,"
    equal "$(head -n 1 out | tr -cd ,)" "$(tail -n 1 out | tr -cd ,)"
}

test_markdown_keeps_a_label_as_text() {
    labelled >records
    exits 0 gridmark export records --format markdown
    equal "$(wc -l <out)" 3
    holds out '| =1+"2",&lt;b&gt;\|\`\$(id)\`\_ é | sp A cuda tuned |  | 250.0 ms |  | 4000 | successful |'
}

test_gbench_has_a_row_for_each_process_with_a_time() {
    { made_up 0.25 3 && made_up 2 2 '.class = "B" | .run = "one"' && made_up 1 1 '.verification = "failed"'; } >records
    exits 0 gridmark export records --format gbench
    equal "$(rows '.benchmarks[] | "\(.name):\(.repetition_index)/\(.repetitions):\(.real_time / 1e6 | round)"')" \
        "sp/A/cuda/tuned:0/3:250 sp/A/cuda/tuned:1/3:251 sp/A/cuda/tuned:2/3:249 sp/B/cuda/tuned:0/1:2005"
    jq -e '.context.caches == [] and all(.benchmarks[]; .run_type == "iteration" and .time_unit == "ns")' out
    holds err "left out 1 of 5"
}

test_damage_leaves_no_half_export() {
    { made_up 1 2 && echo '{"schema":1,'; } >records
    local format
    for format in jsonl csv markdown gbench; do
        refuses 2 "records:3:" gridmark export records --format $format
        [[ ! -s out ]]
    done
}

test_latest_keeps_each_configurations_last_records_in_their_order() {
    made_up 1 6 '.date = "2027-01-0\([5, 1, 4, 2, 9, 3][$i])" | .label = "\($i % 2)"' >records
    exits 0 gridmark export records --latest 2
    equal "$(rows '.date[-1:]')" '5 2 9 3'
    refuses 2 "--latest" gridmark export records --latest 0
}
