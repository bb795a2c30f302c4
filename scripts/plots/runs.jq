# Figures across jobs: variants side by side, throughput against size and threads, and time by phase.

def variant_order: [. != "tuned", .];
def variant_text: [.variant, (.label | clip(44))] | phrase(" · ");

# `rows` are {heading} or {name, value, low, high, text, colour}.
def bars($rows):
  [$rows | to_entries[] | .value + {row: (.key + 1)}]
  | map(select(.heading)) as $headings
  | map(select(.heading | not))
  | { program: "bars",
      values: { headings: [$headings[].heading | clip(100)], heading_at: [$headings[].row],
                names: map(.name | clip(64)), texts: map(.text) },
      tables: {bars: [map([.row, .value, .low, .high, .colour])]} };

def variant_figures:
  jobs | whole | group_by([problem, hardware])[]
  | select(any(.kind != "sweep") or shared(.variant) == null)
  | unit as $unit
  | (map(.variant) | unique | sort_by(variant_order)) as $variants
  | shared(workers_text) as $workers
  | [ group_by(job)[]
      | {heading: (.[0] | job_text)},
        ( group_by([.variant, .label]) | map(fastest($unit)) | sort_by(-.value)[]
          | . + { name: (.record | [variant_text, (select($workers == null) | workers_text)] | phrase),
                  colour: (.record.variant as $variant | $variants | index($variant) + 1),
                  text: ([(.value | figure), (.settings | select(. > 1) | "best of \(.)")] | phrase) } ) ] as $rows
  | .[0]
  | bars($rows[:60])
    * { name: [.benchmark, .precision, .backend, "variants"], section: "Results",
        title: "\(problem_text): variants side by side", subtitle: ([.device, $workers] | phrase),
        notes: ["\(whisker_note) Each bar is the best setting on record.",
                ($rows | select(length > 60) | "Only the first 60 of \(length) rows are drawn.")],
        values: {unit: $unit.name} };

# A line for each group of `series` that has several values of `x`.
def curves(series; x):
  unit as $unit
  | [group_by(series)[] | group_by(x) | select(length > 1) | map(fastest($unit) | .x = (.record | x))]
  | select(length > 0)
  | (sort_by(-(map(.value) | max))[:8] | sort_by(.[0].record.variant | variant_order)) as $lines
  | { program: "lines", section: "Scaling", points: $lines,
      notes: [ "\(whisker_note) Each point is the best setting on record.",
               (select(length > 8) | "Only the fastest 8 of \(length) lines are drawn.") ],
      values: {unit: $unit.name, key_title: ""},
      tables: {points: [$lines[] | map([.x, .value, .low, .high, 0])]} };

def size_figures:
  jobs | whole | group_by([problem, hardware])[]
  | .[0] as $first
  | shared(workers_text) as $workers
  | curves([.variant, .label, workers]; .size | product)
  | ([.points[][]] | unique_by(.record | job)) as $jobs
  | ($jobs | map(select(.record.class != "U"))) as $classes
  | . * { name: ($first | [.benchmark, .precision, .backend, "sizes"]),
          title: "\($first | problem_text): throughput against problem size",
          subtitle: ([([$first.device, $workers] | phrase), "class \($jobs | map(.record.class) | distinct | phrase)"] | phrase(" · ")),
          values: { axis: "sizes", across: "problem size (the product of its axes)",
                    names: [.points[][0].record | [variant_text, (select($workers == null) | workers_text)] | phrase | clip(36)],
                    ticks: [$classes[].record.class], tick_at: [$classes[].x] } };

def thread_figures:
  jobs | whole | group_by([job, hardware])[]
  | .[0] as $first
  | any(.ranks > 1) as $split
  | curves([.variant, .label, .ranks > 1]; .threads * .ranks)
  | . * { name: ($first | stem + [.backend, "threads"]),
          title: "\($first | problem_text), \($first | job_text): throughput against threads", subtitle: $first.device,
          values: { axis: "threads", across: (if $split then "threads of all ranks" else "threads" end),
                    names: [.points[][0].record | [variant_text, (select(.ranks > 1) | "ranks")] | phrase | clip(36)] } };

def phase_figures:
  jobs | whole | map(select([.sections[]? | positive] | length > 1)) | group_by([job, hardware])[]
  | unit as $unit
  | [ group_by([.variant, .label, workers])[]
      | fastest($unit).record as $best
      | map(select(.knobs == $best.knobs)) | current
      | . as $records
      | { heading: ($best | [variant_text, workers_text] | phrase),
          phases: [ $best.sections | to_entries[] | select(.value | positive) | .key as $name
                    | $records | map(select(.sections[$name] | positive)) | centre(.sections[$name]) + {$name} ] } ][:6] as $groups
  | ([$groups[].phases[].value] | max | time_unit) as $time
  | .[0]
  | bars([ $groups | to_entries[] | (.key + 1) as $colour | .value
           | (.phases | map(.value) | add) as $total
           | {heading: "\(.heading): \($total | time_text)"},
             ( .phases[] | . + {$colour, text: "\(.value * $time.scale | figure(3)) (\(.value / $total | percent))"}
               | (.value, .low, .high) *= $time.scale ) ])
    * { name: (stem + [.backend, "phases"]), section: "Results",
        title: "\(problem_text), \(job_text): time by phase", subtitle: .device,
        notes: ["Whiskers: the spread of the whole job's samples, over all processes."], values: {unit: "time (\($time.name))"} };

def run_figures: variant_figures, phase_figures, size_figures, thread_figures;
