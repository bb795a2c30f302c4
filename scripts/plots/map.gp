# A mapping as coloured cells. $cells: x, y, the block's colour, the owner's number.

left = ticks_count > 0 ? 60 + letter * ticks_longest : 20; top = head; bottom = foot + (blocks_count > 0 ? 44 : 14)
cell = smaller(smaller(48, (width - left - 20.) / cells_across), larger(900. / cells_down, 2))
right = width - left - cell * cells_across
height = ceil(top + bottom + cell * cells_down)
y_name = down
eval frame

set border 0
unset xtics
unset ytics
set xrange [-0.5:cells_across - 0.5]
set yrange [cells_down - 0.5:-0.5]
set for [i = 1:ticks_count] label ticks[i] at graph 0, first tick_at[i] right offset -1, 0 textcolor rgb faint
set for [i = 1:planes_count] label planes[i] at plane_x[i] - 0.5, plane_y[i] - 0.5 offset 0, 0.5 font small textcolor rgb faint
set key at screen 20. / width, screen (foot + 30.) / height left top horizontal maxrows 1 Left reverse samplen 1.5

# Mixes a colour with white, channel by channel, so that dark text stands out on it.
mix(rgb, shift, share) = int(255 - share * (255 - (rgb >> shift & 255))) << shift
pale(rgb, share) = mix(rgb, 16, share) + mix(rgb, 8, share) + mix(rgb, 0, share)
points = smaller(13, (cell - 2) / (0.66 * digits))
gap = cell > 8 ? 0.5 / cell : 0
set style fill solid 1 noborder

plot $cells using 1:2:(0.5 - gap):(0.5 - gap):(pale(colour($3), int($4) % 2 ? 0.45 : 0.65)) with boxxyerror \
         linecolor rgb variable, \
     for [i = 1:points >= 7] $cells using 1:2:(sprintf('%d', $4)) with labels font sprintf(',%d', points), \
     for [i = 1:blocks_count] keyentry with boxes fillcolor rgb pale(colour(i), 0.65) title blocks[i]
