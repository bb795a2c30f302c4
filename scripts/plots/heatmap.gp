# A cell for each point of a sweep. $cells: column, row, throughput, state, whether it is the best.
WHOLE = 0; SHORTENED = 1; SKIPPED = 2; FAILED = 3

left = 52 + letter * rows_longest; right = 104; top = head; bottom = foot + 60
width = larger(width, left + right + 80 * columns_count)
height = top + bottom + larger(38 * rows_count, 76)
x_name = across; y_name = down
eval frame

set border 0
set tics scale 0
set xrange [0.5:columns_count + 0.5]
set yrange [rows_count + 0.5:0.5]
set xtics (); set for [i = 1:columns_count] xtics add (plain(columns[i]) i)
unset ytics
set for [i = 1:rows_count] label rows[i] at graph 0, first i right offset -1, 0 textcolor rgb ink

set cbrange [0:best]
set colorbox user origin screen 1 - (right - 14.) / width, screen 1. * bottom / height \
    size screen 14. / width, screen 1. * (height - top - bottom) / height noborder
set cbtics autofreq
if (rows_count < 5) { set cbtics (0, sprintf('%.3g', best) best) }
set label unit at screen 1 - 16. / width, graph 0.5 center rotate by 90

only(state) = $4 == state ? $1 : NaN
text_colour(value, state) = state == WHOLE && value < 0.6 * best ? 0xffffff : state == WHOLE ? 0 : 0x555555
set style fill solid 1 border linecolor rgb 'white'

plot $cells using (only(WHOLE)):2:(0.5):(0.5):3 with boxxyerror fillcolor palette, \
     '' using (only(SHORTENED)):2:(0.47):(0.44) with boxxyerror fillstyle empty linecolor rgb '#999999' dashtype 2, \
     '' using (only(SKIPPED)):2:(0.5):(0.5) with boxxyerror fillcolor rgb '#dddddd', \
     '' using (only(SKIPPED)):2:('skipped') with labels textcolor rgb '#555555', \
     '' using (only(FAILED)):2:(0.5):(0.5) with boxxyerror fillcolor rgb alarm, \
     '' using (only(FAILED)):2:('WRONG') with labels textcolor rgb 'white', \
     '' using ($5 > 0 ? $1 : NaN):2:(0.5):(0.5) with boxxyerror fillstyle empty linecolor rgb 'black' linewidth 3, \
     '' using 1:($2 - (remarks[$0 + 1] eq '' ? 0 : 0.17)):(figures[$0 + 1]):(text_colour($3, $4)) with labels textcolor rgb variable, \
     '' using 1:($2 + 0.22):(remarks[$0 + 1]):(text_colour($3, $4)) with labels font ',9' textcolor rgb variable
