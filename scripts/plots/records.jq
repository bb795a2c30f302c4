# What the figures and the page need to know about records.

# At least so many significant digits, without an exponent.
def figure(digits):
  if . == 0 then "0" else
    ([digits - 1 - (fabs | log10 | floor), 0] | max) as $decimals
    | (fabs * pow(10; $decimals) | round | tostring) as $whole
    | (if . < 0 then "-" else "" end)
      + if $decimals == 0 then $whole
        else ("0" * ($decimals + 1 - ($whole | length)) // "") + $whole | "\(.[:-$decimals]).\(.[-$decimals:])" end
  end;
def figure: figure(4);
def percent: "\(. * 100 | if . < 0.1 then . * 100 | round / 100 else figure(2) end)%";
def time_unit: if . >= 1 then {name: "s", scale: 1} elif . >= 1e-3 then {name: "ms", scale: 1e3} else {name: "µs", scale: 1e6} end;
def time_text: time_unit as $unit | "\(. * $unit.scale | figure) \($unit.name)";
def clip(most): if length > most then .[:most - 1] + "…" else . end;
def phrase(separator): map(select(. != null and . != "") | tostring) | join(separator);
def phrase: phrase(", ");
def counted(one; many): "\(.) \(if . == 1 then one else many end)";
def distinct: to_entries | unique_by(.value) | sort_by(.key) | map(.value);
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def product: reduce .[] as $factor (1; . * $factor);
def positive: numbers | select(. > 0);

# Adds the fields by which records are grouped, and drops those that are long or of a wrong type.
def prepared:
  (.whole // .) as $whole
  | (.machine | objects // {}) as $machine
  | (.verification == "successful" and ([.seconds | positive] | length > 0)) as $timed
  | { kind: (.kind // "run"), benchmark, backend, verification, reason, date, sweep, default,
      precision, input, dt, class: $whole.class, size: $whole.size, steps: $whole.steps,
      variant: (.variant | select(. != "unknown") // "NPB"),
      label: (.label // "" | tostring), threads: (.threads | positive // 1), ranks: (.ranks | positive // 1),
      shortened: (.shortened // false | . != false), knobs: (.knobs | objects // {}), swept: (.swept | objects // null),
      device: ((if .backend == "cuda" then $machine.gpu else $machine.cpu end) // "device not on record" | tostring),
      machine: $machine, build: (.build | objects // {}), telemetry: (.telemetry | objects // {}) }
    + if $timed then
        { seconds, mops: (.mops | positive // null), rate: (.rate | (objects | select(.value | positive)) // null),
          peak: (.peak | positive // null), limit: (.limit | objects // null),
          demand: (.demand | objects // null), sections: (.sections | objects // null),
          spread: (.spread | numbers // null) }
        + if .spread == null and ([.samples[]? | positive] | length > 1)
          then .seconds as $centre | {spread: ([.samples[] | positive - $centre | fabs] | median * 1.4826 / $centre)}
          else {} end
      else {} end;

def problem: [.benchmark, .precision];
def job: [.benchmark, .precision, (.class as $class | "SWABCDEF" | index($class) // 9), .class, .size, .steps, .dt, .input];
def hardware: [.backend, .device];
def workers: [.threads, .ranks];
def jobs: map(select(.kind != "limit"));
def whole: map(select(.seconds and (.shortened | not)));

def problem_text: [(.benchmark | ascii_upcase), .precision] | phrase(" ");
def size_text: .size | map(tostring) | join("x");
def class_text: if .class == "U" then "class U \(size_text)" else "class \(.class)" end;
def job_text: "class \(.class) (\([size_text, (.steps | select(. > 1) | "\(.) steps"), (.input | strings | "input \(.[:8])")] | phrase))";
def workers_text:
  [(select(.backend == "cpu") | .threads | counted("thread"; "threads")), (.ranks | select(. > 1) | "\(.) ranks")] | phrase;
def device_text: [.device, workers_text] | phrase;
def knobs_text: to_entries | map("\(.key)=\(.value)") | join(" ");
def stem: [.benchmark, .precision, .class];

# The text that all the records share, or null.
def shared(text): map(text) | unique | if length == 1 then .[0] else null end;

# The best unit of throughput that all the timed records have.
def unit:
  map(select(.seconds))
  | if all(.rate) and shared(.rate.unit) then {name: .[0].rate.unit, from: "rate"}
    elif all(.mops) then {name: "Mop/s", from: "mops"}
    else {name: "jobs/s", from: "seconds"} end;
def throughput($unit): if $unit.from == "rate" then .rate.value elif $unit.from == "mops" then .mops else 1 / .seconds end;

# The median over processes, and the range that takes in each process's own spread.
def centre(value):
  map({value: value, spread: (.spread // 0)})
  | { value: (map(.value) | median), low: (map(.value / (1 + .spread)) | min),
      high: (map(.value * (1 + .spread)) | max) };
def spread_text: if .high > .low then "±\([(.high - .low) / 2 / .value, 1e-4] | max | percent)" else "" end;
def whisker_note: "Whiskers: the spread of the samples, over all processes.";

# Of one configuration's records, those from the newest build and driver. Earlier ones are history.
def current:
  def origin: [.build, .machine.driver];
  (sort_by(.date) | last | origin) as $newest | map(select(origin == $newest));

# The fastest setting of the knobs among whole, timed records.
def fastest($unit):
  group_by([.knobs, workers])
  | length as $settings
  | map(current | centre(throughput($unit)) + {record: last, settings: $settings})
  | max_by(.value);
