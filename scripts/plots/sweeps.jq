# Figures of the points of a sweep: a heat map, and throughput against one knob.

# Orders 32 before 256, and shapes by their volume.
def natural:
  tostring as $text
  | try ($text | split("x") | map(tonumber) | [0, product] + .) catch [1, $text];

# One cell from the records of one point. A wrong answer outweighs any right ones.
def cell($unit):
  current
  | if any(.verification == "failed") then {state: "failed"}
    elif whole | length > 0 then whole | centre(throughput($unit)) + {state: "whole"}
    elif any(.seconds) then map(select(.seconds)) | centre(throughput($unit)) + {state: "shortened"}
    else {state: "skipped"} end;

# Tables of points with one knob across and the others down. Single runs with knobs set count as a sweep.
def sweep_tables:
  jobs | group_by([.sweep, job, hardware, workers, .variant, .label]) | sort_by(map(.date) | max) | reverse[]
  | unit as $unit
  | (map(select(.default)) | whole) as $defaults
  | map(.point = (.swept // .knobs)) | group_by(.point | keys)[]
  | . as $records
  | [(.[0].point | keys_unsorted[]) as $knob | {$knob, count: (map(.point[$knob]) | unique | length)} | select(.count > 1)]
  | select(length > 0)
  | (max_by([.knob == "block", (.knob | endswith("block")), .count]).knob) as $across
  | (map(.knob) - [$across]) as $down
  | def row: . as $point | [$down[] | $point[.] | natural];
    def column: .[$across] | natural;
    ($records | map(.point) | unique_by(row)) as $rows
  | ($records | map(.point) | unique_by(column)) as $columns
  | ($rows | map(row)) as $row_keys
  | ($columns | map(column)) as $column_keys
  | def place: {row: (row as $key | $row_keys | bsearch($key)), column: (column as $key | $column_keys | bsearch($key))};
    ($records | group_by(.point) | map(cell($unit) + (.[0].point | place + {point: .}))) as $cells
  | { record: $records[0], $unit, $across, $down, $cells,
      rows: [$rows[] | [.[$down[]]] | phrase], columns: [$columns[][$across] | tostring],
      best: ($cells | map(select(.state == "whole")) | max_by(.value)),
      default: (if $defaults == [] then null else
        $defaults | centre(throughput($unit)) + (.[0].knobs | place) end) };

def sweep_title: .record | "\(problem_text) \(.variant), \(job_text)";
def sweep_subtitle: .record | [device_text, .label] | phrase(" · ");
def sweep_name(kind): (.record | stem + [.variant, .backend]) + [kind, .across];

def best_note:
  select(.best)
  | [ "Best: \(.best.point | knobs_text), \(.best.value | figure) \(.unit.name)",
      (select(.default) | "\(.best.value / .default.value | figure(3)) times the default") ]
  | phrase + ".";

# Keeps the `most` fastest rows or columns. `axis` is "row" or "column".
def narrowed($axis; $most):
  "\($axis)s" as $names
  | if .[$names] | length <= $most then . else
      (.cells | group_by(.[$axis]) | sort_by(map(select(.state == "whole").value) | -(max // 0))
       | .[:$most] | map(.[0][$axis]) | sort) as $kept
      | def renumber: if . then .[$axis] |= (. as $old | $kept | bsearch($old)) else . end;
        .omitted += ["Only the fastest \($most) of \(.[$names] | length) settings of \(if $axis == "row" then .down else [.across] end | phrase) are drawn."]
      | .[$names] |= [.[$kept[]]]
      | .cells |= map(renumber | select(.[$axis] >= 0))
      | .best |= renumber
      | .default |= renumber
    end;

def heat_map:
  narrowed("row"; 48) | narrowed("column"; 32)
  | def at($other): $other and .row == $other.row and .column == $other.column;
    . as {$best, $default}
  | { program: "heatmap", name: sweep_name("heatmap"), title: sweep_title, subtitle: sweep_subtitle,
      notes: ([best_note,
               (["± is the spread of the samples, where there were several.",
                 (select(any(.cells[]; .state == "shortened")) | "White cells ran a shortened job, and are not ranked.")] | phrase(" "))]
              + .omitted),
      values: { unit: .unit.name, across, down: (.down | phrase), best: ($best.value // 1),
                rows: (.rows | map(clip(40))), columns: (.columns | map(clip(12))),
                figures: [.cells[] | if .value then .value | figure(3) else "" end],
                remarks: [.cells[] | [ if .state == "shortened" then "shortened" elif at($best) then "best"
                                       elif at($default) then "default" else null end,
                                       (select(.state == "whole") | spread_text) ] | phrase(" ")] },
      tables: { cells: [[.cells[] | [.column + 1, .row + 1, .value, {whole: 0, shortened: 1, skipped: 2, failed: 3}[.state],
                                     if at($best) then 1 else 0 end]]] } };

def knob_lines:
  narrowed("row"; 8) | narrowed("column"; 32)
  | select(any(.cells[]; .value))
  | . as $table
  | { program: "lines", name: sweep_name("throughput"), title: sweep_title, subtitle: sweep_subtitle,
      notes: ([[whisker_note, (select(any(.cells[]; .state == "shortened")) | "Grey rings: shortened jobs."),
                (select(any(.cells[]; .value | not)) | "Gaps: skipped or wrong.")] | phrase(" ")] + .omitted),
      values: { unit: .unit.name, across, axis: "names", key_title: (.down | phrase | clip(30)),
                names: (.rows | map(clip(30))), ticks: (.columns | map(clip(12))), tick_at: [.columns | keys[] + 1] },
      tables: { points: [ (.rows | keys[]) as $row
                          | [ (.columns | keys[]) as $column
                              | (first($table.cells[] | select(.row == $row and .column == $column)) // {})
                              | [$column + 1, .value, .low, .high, if .state == "shortened" then 1 else 0 end] ] ] } };

# The page finds a sweep's figures by its number.
def sweep_figures: [sweep_tables] | to_entries[] | {section: .key} + (.value | heat_map, knob_lines);
