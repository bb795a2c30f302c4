# The figure of what `gridmark map --json` prints: a cell for each task, in the colour of its owner's block.

def most_cells: 16384;

# The three layouts give {what, width, height, cells: [{x, y, thread}], ticks: [{at, text}], planes}.

# Tasks in reading order. Where the threads fit in a row, each keeps its columns.
def wrapped($threads; $each):
  ([length * 2 | sqrt | ceil, 16] | max) as $wide
  | ([length, if $threads <= $wide then $wide - $wide % $threads else $wide end] | min) as $width
  | (length / $width | ceil) as $height
  | { $width, $height, cells: map({thread, x: (.task % $width), y: (.task / $width | floor)}),
      ticks: [range(0; $height; $height / 16 | ceil) | {at: ., text: "\(. * $width * $each)"}] };

def matrix($rows; $columns):
  { width: $columns, height: $rows, cells: map({thread, x: (.task % $columns), y: (.task / $columns | floor)}),
    ticks: [range(0; $rows; $rows / 16 | ceil) | {at: ., text: tostring}] };

# The interior of each plane of a box, with a gap between planes.
def planes($nx; $ny; $nz):
  ([$nz - 2, (1.5 * ($nz - 2) * $ny / $nx | sqrt | ceil)] | min) as $across
  | def corner: {x: ((. - 1) % $across * ($nx - 1)), y: ((. - 1) / $across | floor * $ny + 1)};
    { width: ($across * ($nx - 1) - 1), height: (($nz - 2) / $across | ceil * $ny - 1), ticks: [],
      planes: [range(1; $nz - 1) | corner + {text: "z = \(.)"}],
      cells: map((.task / $nx / $ny | floor | corner) as $corner
                 | {thread, x: ($corner.x + .task % $nx - 1), y: ($corner.y + (.task / $nx | floor) % $ny - 1)}) };

def owned_tasks:
  select((map(.tasks | length) | add) <= most_cells)
  | [to_entries[] | {thread: .key, task: .value.tasks[]}];

# A cell stands for `$each` start positions, and shows the owner of the first.
def owned_positions($bytes; $each):
  [(to_entries[] | select(.value.end > .value.start) | {thread: .key, first: .value.start}), {first: $bytes}] as $owners
  | [ range(1; $owners | length) as $next | $owners[$next - 1]
      | {thread, task: range(.first / $each | ceil; $owners[$next].first / $each | ceil)} ];

def layout($size):
  length as $threads
  | ($size[1] // $size[0]) as $second
  | if $mapping == "stride" then owned_tasks | wrapped($threads; 1) + {what: "\(length) tasks", down: "task"}
    elif $mapping == "tile" then
      owned_tasks | matrix($size[0]; $second) + {what: "the entries of a \($size[0]) x \($second) matrix", down: "row"}
    elif $mapping == "box" then
      owned_tasks | planes($size[0]; $second; $size[2] // $size[0]) + {what: "\(length) interior points"}
    else
      ($size[0] / 4096 | ceil) as $each
      | owned_positions($size[0]; $each) | wrapped($threads + most_cells; $each)
        + {what: (["\($size[0]) start positions", ($each | select(. > 1) | "\(.) to a cell")] | phrase), down: "byte"}
    end;

# $mapping and $size are what `gridmark map` was given.
def mapping_figure:
  def shape: map(. + 1 | tostring) | join("x");
  . as $threads
  | (last.thread | map(. + 1) | product) as $per_block
  | (length / $per_block) as $blocks
  | def colour: if $blocks <= 7 then . / $per_block | floor else $threads[.].block | (.[0] + 3 * .[1] + 2 * .[2]) % 7 end;
    layout($size | ascii_downcase | split("x") | map(tonumber))
  | { program: "map", name: ["map", $mapping], title: "Mapping \($mapping): \(.what)",
      subtitle: ($threads | "grid \(last.block | shape), block \(last.thread | shape): \(length) threads, \(map(select(.tasks == [] or .start and .start == .end)) | length) idle"),
      notes: ["A cell has the colour of its owner's block, paler for an odd thread, and the owner's number where that fits."],
      values: { cells_across: .width, cells_down: .height, down: (.down // ""), digits: ($threads | length - 1 | tostring | length),
                ticks: [.ticks[].text], tick_at: [.ticks[].at],
                planes: [.planes[]?.text], plane_x: [.planes[]?.x], plane_y: [.planes[]?.y],
                blocks: [select($blocks <= 7) | range($blocks) | "block (\($threads[. * $per_block].block | phrase(",")))"] },
      tables: {cells: [.cells | map([.x, .y, (.thread | colour + 1), .thread])]} };
