# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154 # jq's and gnuplot's variables are quoted; the runner sets $root
# plot.sh, sweep.sh and report.sh. A figure's texts are read from its SVG.

plot() {
    "$root/scripts/plot.sh" "$@"
}

# records FILTER [jq options]: a record for each object that FILTER gives, whose `speed` is in Gcell/s.
records() {
    jq -nc "${@:2}" "[$1]"' | to_entries[] | .key as $n | .value
        | {schema: 1, run: "r\($n)", benchmark: "life", class: "A", size: [64, 64], steps: 8, backend: "cuda",
           variant: "tuned", verification: "successful", machine: {gpu: "Card 9"}}
          + if .speed then {seconds: (1 / .speed), mops: (.speed * 1000), spread: 0.02, rate: {value: .speed, unit: "Gcell/s"}}
            else {} end + del(.speed)'
}

sweep_records() {
    records '({swept: {}, default: true, knobs: {grid: 8, block: "32"}, speed: 2},
        {swept: {grid: 8, block: "32"}, speed: 2}, {swept: {grid: 8, block: "16x16"}, speed: 7},
        {swept: {grid: 8, block: "1024"}, verification: "skipped", reason: "too large"},
        {swept: {grid: 64, block: "32"}, speed: 5}, {swept: {grid: 64, block: "1024"}, verification: "failed"},
        {swept: {grid: 64, block: "16x16"}, speed: 99, shortened: true, class: "U", steps: 1,
         whole: {class: "A", size: [64, 64], steps: 8}})
        | {kind: "sweep", sweep: "s", knobs: .swept, label: $name} + .' --arg name "${1:-}"
}

# shows FIGURE TEXT...: plots/FIGURE was drawn in both formats, with those texts.
shows() {
    local text
    [[ $(head -c 4 "plots/$1.png" | tail -c 3) == PNG ]] || fail "no $1.png among: $(ls plots)"
    grep -o '<text>.*' "plots/$1.svg" | sed 's/<[^>]*>//g; s/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' >texts
    for text in "${@:2}"; do
        holds texts "$text"
    done
}

test_a_sweep_marks_the_best_whole_point_and_keeps_the_others_apart() {
    need gnuplot
    sweep_records >sweep.jsonl
    exits 0 plot sweep.jsonl --output plots
    equal "$(cat err)" ''
    shows life-A-tuned-cuda-heatmap-block 'class A' 'Card 9' Gcell/s skipped WRONG shortened 'best ±2.0%' \
        'default ±2.0%' 'Best: grid=8 block=16x16, 7.000 Gcell/s, 3.50 times the default.'
    equal "$(grep -xE '32|16x16|1024' texts | xargs)" '32 16x16 1024'
    holds plots/life-A-tuned-cuda-heatmap-block.gp '2 1 7 0 1'
    holds plots/life-A-tuned-cuda-heatmap-block.gp '2 2 99 1 0'
    shows life-A-tuned-cuda-throughput-block 'class A' 'Card 9' Gcell/s grid 'shortened jobs'
    equal "$(wc -l <out)" 4
}

test_a_sweep_without_a_whole_point_has_no_best() {
    need gnuplot
    sweep_records | jq -c 'select(.shortened or .verification != "successful")' >sweep.jsonl
    exits 0 plot sweep.jsonl --output plots
    shows life-A-tuned-cuda-heatmap-block shortened skipped
    lacks texts 'Best'
}

test_variants_sizes_threads_and_phases() {
    need gnuplot
    records '{speed: 40, sections: {rhs: 0.003, "xsolve+ninvr": 0.001}}, {speed: 80, class: "B", size: [512, 512]},
        {speed: 3, variant: "baseline"}, {speed: 900, variant: "baseline", shortened: true},
        {speed: 901, variant: "vendor", verification: "failed"},
        ((1, 2, 4) | {speed: ., threads: ., backend: "cpu", machine: {cpu: "Chip 7"}})' >runs.jsonl
    exits 0 plot runs.jsonl --output plots
    equal "$(cat err)" ''
    shows life-cuda-variants 'Card 9' 'class A' 'class B' Gcell/s baseline 3.000 40.00 80.00
    lacks texts 900
    lacks texts vendor
    shows life-cuda-sizes 'Card 9' 'class A, B' Gcell/s
    shows life-A-cpu-threads 'Chip 7' 'class A' Gcell/s ideal
    shows life-A-cuda-phases 'time (ms)' xsolve+ninvr '3.00 (75%)' '1.00 (25%)'
    exits 0 plot runs.jsonl --class b --bench sp --bench life --output chosen
    equal "$(grep svg out)" chosen/life-cuda-variants.svg
    lacks chosen/life-cuda-variants.svg 'class A'
}

changing_records() {
    records 'range(24) | {speed: (if . < 12 then 10 else 8 end + . % 3 * 0.01), date: "2027-01-\(. + 5 | "0\(.)"[-2:])T10:00:00Z",
        build: {commit: (if . < 12 then "aaa" else "bbb" end)}, label: $name}' --arg name "${1:-}"
}

test_histories_and_comparisons() {
    need gnuplot
    changing_records >all.jsonl
    head -n 12 all.jsonl >old.jsonl
    tail -n 12 all.jsonl >new.jsonl
    exits 0 plot all.jsonl --output plots
    shows life-A-tuned-cuda-history 'Card 9' 'time (ms)' '2027-01-05' 'Step 1, +25%' 'aaa → bbb'
    shows life-cuda-variants 8.010
    exits 0 plot new.jsonl --baseline old.jsonl --output plots
    shows compare 'slower, +25%' 'Card 9'
    exits 0 plot - --output plots < <(gridmark compare new.jsonl old.jsonl --json)
    shows compare 'faster, −20%'
    exits 0 plot <(gridmark compare old.jsonl <(records '{verification: "failed"}') --json) --output plots
    shows compare failed
}

test_a_roofline_places_jobs_under_the_limits() {
    need gnuplot
    records '{kind: "limit", benchmark: "limits", class: "U", steps: 1, seconds: 1}
        + ({variant: "read", size: [2e9], rate: {value: 2, unit: "GB/s"}},
           {variant: "logic", size: [5e12], rate: {value: 5, unit: "Top/s"}})' >limits.jsonl
    exits 0 plot limits.jsonl --output plots
    equal "$(cat err)" ''
    records '{speed: 4, demand: {bytes_read: 1e6, bytes_written: 1e6, work: 1e9, pipe: "logic"}}' >runs.jsonl
    exits 0 plot limits.jsonl runs.jsonl --output plots
    shows cuda-roofline 'Card 9' 'read 2.000 GB/s' 'logic 5.00 Top/s' 'LIFE tuned'
    grep -q -E '^500 (4000000000|4e\+09) ' plots/cuda-roofline.gp || fail 'the job is not at 500 operations a byte and 4e9 a second'
}

test_mappings_as_cells() {
    need gnuplot
    exits 0 plot --map tile --size 2x3 --block 2x2 --output plots
    shows map-tile '2 x 3 matrix' '8 threads, 2 idle' 'block (1,0,0)'
    equal "$(sed -n '/^\$cells/,/^END/p' plots/map-tile.gp | awk 'NF == 4 { print $2 $1 ":" $4 }' | sort | xargs)" \
        '00:0 01:1 02:4 10:2 11:3 12:6'
    exits 0 plot --map box --size 12 --output plots
    shows map-box '1000 interior points' '920 idle' 'z = 10'
    exits 0 plot --map chunk --size 100000 --grid 3 --block 4 --output plots
    shows map-chunk '25 to a cell'
    equal "$(cat err)" ''
    refuses 2 'too large to draw' plot --map stride --tasks 20000 --output plots
    refuses 2 'needs --tasks' plot --map stride --output plots
}

test_a_label_stays_text() {
    need gnuplot
    local label='='\''a'\'' "b" `touch x` $(touch y) c_d^e <b> @f \n 5%s'
    { sweep_records "$label" && changing_records "$label"; } |
        jq -c --arg text "$label"$'\n&#x;\nsystem "touch z"' \
            'if .swept.block == "1024" then .swept.block = "9%s%n`id`" else . end | .machine.gpu = $text | .benchmark = "../life"' >all.jsonl
    exits 0 plot all.jsonl --output plots
    equal "$(cat err)" ''
    shows ___life-A-tuned-cuda-heatmap-block "$label" '9%s%n`id`'
    shows ___life-cuda-variants "$label"
    shows ___life-A-tuned-cuda-history "$label"
    lacks plots/___life-cuda-variants.svg '&#x;'
    exits 0 "$root/scripts/report.sh" all.jsonl --output page.html
    holds page.html '$(touch y) c_d^e &lt;b&gt;'
    lacks page.html '<b>'
    equal "$(find . -name '[xyz]')" ''
}

test_the_page_stands_alone_and_has_the_last_comparison() {
    need gnuplot
    mkdir -p results/baseline/A/compared
    { sweep_records && records '{speed: 4, telemetry: {throttle: ["power cap"], other_processes: 1}},
        {class: "B", verification: "failed", reason: "one cell differs"}'; } >results/runs.jsonl
    changing_records >all.jsonl
    head -n 12 all.jsonl >results/baseline/A/life.jsonl
    touch -d '1 hour ago' results/baseline/A/life.jsonl
    tail -n 12 all.jsonl >results/baseline/A/compared/1-new.jsonl
    exits 0 "$root/scripts/report.sh" results --output results/report.html
    local text
    for text in '250.0 ms' '4.000 Gcell/s' 'shared GPU; throttled: power cap' WRONG 'one cell differs' '>slower<' \
        '3 whole, 1 skipped, 1 shortened, 1 failed'; do
        holds results/report.html "$text"
    done
    equal "$(grep -oE '(src|href)="[^#]{5}' results/report.html | uniq -c | xargs -d '\n' | tr -d ' ')" '4src="data:'
    grep -m 1 -oP 'base64,\K[^"]+' results/report.html | base64 -d >first.svg
    holds first.svg 'slower, +25%'
    touch -d '1 hour' results/baseline/A/life.jsonl
    exits 0 "$root/scripts/report.sh" results --output results/report.html
    lacks results/report.html slower
}

test_sweep_sh_goes_from_nothing_to_pictures() {
    need gnuplot
    local sweep=("$root/scripts/sweep.sh" life --variant baseline --size 32 --steps 2 --samples 1 --threads 1 --output 'my plots')
    exits 0 "${sweep[@]}" --grid 1,2 --block 8,2048
    holds out 'grid=2 block=8'
    holds 'my plots/life-U-baseline-cpu-heatmap-block.svg' skipped
    exits 0 "${sweep[@]}" --grid 1,2 --block 8,16
    lacks 'my plots/life-U-baseline-cpu-heatmap-block.svg' skipped
    equal "$(wc -l <'my plots/sweep.jsonl') $(grep -c svg err)" '10 2'
    GRIDMARK=$FAULTY GRIDMARK_FAULT=untouched exits 3 "${sweep[@]}" --grid 1,2 --block 8,16
    holds 'my plots/life-U-baseline-cpu-heatmap-block.svg' WRONG
    exits 0 "${sweep[@]}" --grid 1 --block 8,8
    refuses 2 nonsense "${sweep[@]}" --set nonsense=1
}

test_refusals() {
    need gnuplot
    records '{speed: 1}' >runs.jsonl
    refuses 2 '--output' plot runs.jsonl
    refuses 2 absent.jsonl plot absent.jsonl --output plots
    refuses 2 '--colour' plot runs.jsonl --colour --output plots
    refuses 5 'nothing to draw' plot runs.jsonl --bench sp --output plots
    refuses 2 'not an HTML page' "$root/scripts/report.sh" runs.jsonl --output runs.jsonl
    holds runs.jsonl '"schema":1'
    [[ ! -e plots ]] || fail 'a refusal made the folder'
}
