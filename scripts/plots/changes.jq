# Figures of what `gridmark compare --json` and `gridmark history --json` print.

def changes_text: map("\(.what) \(.old) → \(.new)") | phrase("; ");
def ratio_text: "\(if . >= 1 then "+" else "−" end)\(. - 1 | fabs | percent)";

def comparison_figures:
  map(select(.verdict)) | . as $rows
  | range(0; length; 40) as $first
  | $rows[$first:$first + 40]
  | { program: "compare", name: ["compare"], section: "Comparison", title: "New time against old",
      subtitle: ([.[] | .old.device, .new.device] | distinct | phrase(" · ")),
      notes: ["Bars: confidence intervals over processes. The shaded band is the threshold."],
      values: { threshold: (.[0].threshold // 0), farthest: ([1, (.[] | .ratio, .low, .high | positive | ., 1 / .)] | max),
                names: map(.name | clip(64)),
                verdicts: map([.verdict, (.ratio | positive | ratio_text)] | phrase) },
      tables: { rows: [map([.ratio, .low // .ratio, .high // .ratio, {slower: 1, failed: 1, faster: 2, same: 3}[.verdict] // 4])] } };

def history_figures:
  .[] | select([.points[]?.seconds | positive] | length > 1)
  | ([.points[].seconds | positive] | median | time_unit) as $time
  | (.points | length) as $count
  | ([range(6) * ($count - 1) / 5 | round] | unique) as $ticks
  | def scaled: (positive * $time.scale) // null;
    { program: "history", name: [.benchmark, .class, .variant, .backend, "history"], section: "History",
      title: "\(.name): history", subtitle: .device,
      notes: ( ["A dot is one process; the line is the level between step changes."]
               + [ .steps | to_entries[-6:][]
                   | "Step \(.key + 1), \(.value.ratio | ratio_text): \(.value.changes | changes_text | select(. != "") // "nothing on record changed")" ] ),
      values: { unit: "time (\($time.name))", steps: [.steps[].index + 0.5], tick_at: [$ticks[] + 1],
                ticks: [$ticks[] as $at | .points[$at].date // "\($at + 1)" | .[:16] | sub("T"; " ")] },
      tables: { points: [.points | map([(.seconds | scaled), (.level | scaled), if .verification == "failed" then 1 else 0 end])] } };
