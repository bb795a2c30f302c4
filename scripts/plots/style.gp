# What all figures share. A figure's own program sets its size and margins in pixels and
# the names of its axes, then runs `eval frame`.

# Okabe and Ito's colours, and viridis: both can be told apart with any common colour blindness.
array colours[8] = [0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0x56b4e9, 0xcc79a7, 0x332288, 0x555555]
array symbols[8] = [7, 5, 9, 13, 11, 15, 2, 1]
colour(i) = colours[(int(i) - 1) % 8 + 1]
symbol(i) = symbols[(int(i) - 1 + (int(i) - 1) / 8) % 8 + 1]
set palette defined (0 '#440154', 1 '#414487', 2 '#2a788e', 3 '#22a884', 4 '#7ad151', 5 '#fde725')
ink = '#222222'; faint = '#666666'; alarm = '#d55e00'

larger(a, b) = a > b ? a : b
smaller(a, b) = a < b ? a : b

# Pixels: the mean width of a letter, and the room for the headings and for the notes.
letter = 7.4
head = 72
foot = 10 + 16 * notes_count
width = 900
x_name = ''; y_name = ''

face = 'DejaVu Sans'
small = ',10'
set encoding utf8
set border 3 linecolor rgb faint
set tics out nomirror scale 0.6 textcolor rgb ink
set style line 100 linecolor rgb '#e6e6e6' linewidth 1
set errorbars 0.6
set key noautotitle
unset key

svg = "set terminal svg size width, height fixed noenhanced background 'white' font face.',sans-serif,12'; " . \
      "set output file.'.svg'"
png = "set terminal pngcairo size 2 * width, 2 * height noenhanced background 'white' font face.',12' " . \
      "fontscale 1.5 linewidth 2 pointscale 2; set output file.'.png'"

frame = "set margins screen 1. * left / width, screen 1 - 1. * right / width, " . \
        "screen 1. * bottom / height, screen 1 - 1. * top / height; " . \
        "set label heading at screen 20. / width, 1 - 22. / height font ',16' textcolor rgb ink; " . \
        "set label subheading at screen 20. / width, 1 - 44. / height textcolor rgb faint; " . \
        "set label x_name at graph 0.5, screen (bottom - 42.) / height center textcolor rgb ink; " . \
        "set label y_name at screen 26. / width, graph 0.5 center rotate by 90 textcolor rgb ink; " . \
        "set for [i = 1:notes_count] label notes[i] at screen 20. / width, (foot + 6. - 16 * i) / height " . \
        "font ',11' textcolor rgb faint; eval svg"

# A tick's text is a format, in which a per cent sign must be doubled.
doubled(text, at) = at == 0 ? text : text[1:at] . '%' . plain(text[at + 1:])
plain(text) = doubled(text, strstrt(text, '%'))
