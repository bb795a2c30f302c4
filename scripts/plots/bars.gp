# A bar for each row, under headings. $bars: row, value, its low and high ends, colour.

left = 52 + letter * names_longest; right = 20 + letter * texts_longest; top = head - 6; bottom = foot + 60
height = top + bottom + 26 * (names_count + headings_count)
x_name = unit
eval frame

stats $bars using 4 nooutput
set xrange [0:STATS_max * 1.02]
set yrange [names_count + headings_count + 0.7:0.4]
unset ytics
set border 1
set grid xtics linestyle 100
set style fill solid 1 noborder
set for [i = 1:headings_count] label headings[i] at screen 20. / width, first heading_at[i] + 0.1 textcolor rgb ink front

plot $bars using ($2 / 2):1:($2 / 2):(0.36):(colour($5)) with boxxyerror linecolor rgb variable, \
     '' using 2:1:3:4 with xerrorbars linecolor rgb ink pointtype 0, \
     '' using (0):1:(names[$0 + 1]) with labels right offset -1, 0 textcolor rgb faint, \
     '' using 4:1:(texts[$0 + 1]) with labels left offset 0.7, 0 textcolor rgb ink
