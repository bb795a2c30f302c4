# shellcheck shell=bash disable=SC2016,SC2154
# Record files and NPB logs: appending, damage, repeats, and the forms that logs take.

# shellcheck source=tests/examples.sh
source "$root/tests/examples.sh"

append_run() {
    gridmark run sp --size 6 --steps 1 --samples 1 --threads 1 --record "$1"
}

append_up_to_1_kb() {
    (ulimit -f 1 && append_run "$1" >/dev/null)
}

test_a_cut_off_last_line_is_skipped_and_spoils_no_append() {
    made_up 1 3 | head -c -20 >records
    exits 0 gridmark export records
    equal "$(wc -l <out)" 2
    holds err "records:3: skipping the last line"
    exits 0 append_run records
    equal "$(jq -r .class records | paste -sd ' ')" "A A U"
}

test_a_last_record_without_its_newline_is_kept() {
    made_up 1 2 | head -c -1 >records
    exits 0 append_run records
    equal "$(jq -r .class records | paste -sd ' ')" "A A U"
}

test_a_failed_write_is_an_error_and_loses_nothing() {
    made_up 1 5 | tee records >before
    refuses 4 "cannot write records" append_up_to_1_kb records
    cmp records before
    refuses 4 "No space left" append_run /dev/full
}

test_records_are_not_added_to_another_kind_of_file() {
    printf 'x = 3, y = 1\n3o!' | tee glider.rle >before
    refuses 2 "not a record file" append_run glider.rle
    cmp glider.rle before
}

test_damage_is_refused_with_file_and_line() {
    local case
    for case in 'del(.steps)|steps' '.schema = 2|schema 2 is newer' '.seconds = 0|seconds' '.mops = "inf"|mops' \
        '.verification = "ok"|verification' '.size = "64"|size' '[.]|not a record'; do
        { made_up 1 1 && echo && made_up 1 1 "${case%|*}"; } >records
        refuses 2 "records:3: " gridmark export records
        holds err "${case#*|}"
    done
    { made_up 1 600 && made_up 1 1 | head -c 50 && echo && made_up 1 1; } >records
    refuses 2 "records:601: damaged record" gridmark compare records records
}

test_a_record_given_twice_counts_once() {
    mkdir folder
    made_up 1 3 >folder/a.jsonl
    { printf '\xef\xbb\xbf' && jq -cS . folder/a.jsonl | sed 's/$/\r/'; } >folder/b.jsonl
    npb_run SP A 2.00 500.00 SUCCESSFUL | tee folder/job.o17 >folder/job.copy
    printf '\x89PNG\0' >folder/plot.png
    exits 0 gridmark export folder folder/a.jsonl
    equal "$(wc -l <out)" 4
}

test_a_schema_1_file_still_opens() {
    local file=$root/tests/data/schema-1.jsonl
    exits 0 gridmark export "$file"
    equal "$(rows .verification)" "successful successful successful failed skipped successful"
    exits 3 gridmark compare "$file" "$file" --json
    equal "$(rows 'select(.benchmark == "life") | .new.seconds * 1000 | round')" 7
    exits 0 gridmark history "$file"
}

test_a_job_output_gives_its_whole_runs_and_names_the_rest() {
    {
        echo 'slurmstepd: Size = 3'
        npb_run SP A 2.00 500.25 SUCCESSFUL | sed 's/$/\r/'
        npb_run FT B 1 1 SUCCESSFUL | head -n 4
        npb_run CG C 3.50 77.10 SUCCESSFUL ' Total processes =  64' | sed 's/^/ 0: /'
        npb_run EP W 0.00 9.5 SUCCESSFUL | sed 's/Class    /class_npb/; s/Completed\./Completed/'
        npb_run MG U 1.00 9.5 'NOT PERFORMED'
        npb_run LU A 1.00 9.5 UNSUCCESSFUL
        npb_run BT A 1.00 9.5 SUCCESSFUL | head -n 13
    } >job.out
    exits 0 gridmark export job.out
    equal "$(rows '[.benchmark, .class, .ranks, .seconds, .mops, .verification[:4]] | map((numbers + 0) // . | tostring) | join(",")')" \
        "sp,A,1,2,500.25,succ cg,C,64,3.5,77.1,succ ep,W,1,null,9.5,succ mg,U,1,null,null,skip lu,A,1,null,null,fail"
    equal "$(head -n 1 out | jq -c '[.size, .steps, .threads, .build.cflags]')" '[[64,64,64],400,4,"-O3"]'
    holds err "FT is incomplete"
    holds err "BT is incomplete"
}

test_lines_may_end_in_a_carriage_return_alone() {
    npb_run SP A 2.00 500.25 SUCCESSFUL | tr '\n' '\r' >job.out
    made_up 0.25 2 | tr '\n' '\r' >records
    exits 0 gridmark export job.out records
    equal "$(rows '.mops | floor')" '500 4000 3980'
}

test_logs_without_one_clear_result_are_refused() {
    echo 'Segmentation fault' >job.out
    refuses 2 "Benchmark Completed" gridmark export job.out
    npb_run SP A 2.00 500.25 SUCCESSFUL ' Time in seconds = 9.00' >job.out
    refuses 2 "job.out:12: a second 'Time in seconds'" gridmark export job.out
}

test_gridmarks_own_report_is_a_log() {
    gridmark run sp --samples 1 --threads 1 --record records >report
    exits 0 gridmark export report
    jq -se '.[0].size == .[1].size and (.[0].mops - .[1].mops | fabs) < 0.01' out records
}
