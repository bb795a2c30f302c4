# shellcheck shell=bash
# SEARCH on a user's texts and patterns.

counts() {
    jq '.result.passes[].count' out | xargs
}

test_overlapping_matches_are_all_written() {
    printf 'abababa-aba' >text
    for variant in tuned baseline vendor; do
        exits 0 gridmark run search --variant $variant --input text --pattern aba --output positions
        equal "$(xargs <positions)" "0 2 4 8"
    done
    holds out "Class           =                        U"
    holds out "    0  input       3             4"
}

test_several_passes_are_numbered() {
    printf 'to be or not to be' >text
    exits 0 gridmark run search --input text --pattern be --pattern question --pattern 'o ' --output positions
    equal "$(cat positions)" $'0\t3\n0\t16\n2\t1\n2\t14'
}

test_bytes_are_taken_as_they_are() {
    printf '\xef\xbb\xbfa\0\r\n\xffa\0\r\na\0\n' >text
    printf 'a\0\r\n' >pattern
    exits 0 gridmark run search --input text --pattern-file pattern --output positions
    equal "$(xargs <positions)" "3 8"
}

test_positions_agree_with_grep_through_a_pipe() {
    seq 500000 >text
    seq 500000 | exits 0 gridmark run search --input - --pattern 12 --samples 1 --output positions
    grep -bo 12 text | cut -d: -f1 | cmp - positions
}

test_standard_input_is_read_from_where_it_stands() {
    printf 'header\nhead' >text
    {
        read -r _
        exits 0 gridmark run search --input - --pattern ead --output positions
    } <text
    equal "$(cat positions)" 1
}

test_no_match_is_dropped_when_every_position_is_one() {
    head -c 300000 /dev/zero | tr '\0' a >text
    exits 0 gridmark run search --input text --pattern aaa --samples 1 --output positions
    seq 0 299997 | cmp - positions
}

test_empty_text_and_overlong_pattern_find_nothing() {
    : >empty
    printf ab >short
    for text in empty short; do
        exits 0 gridmark run search --input $text --pattern abc --json --output positions
        equal "$(counts)" 0
        equal "$(wc -c <positions)" 0
    done
}

test_patterns_without_input_search_the_generated_texts() {
    exits 0 gridmark run search --size 4000 --pattern A --pattern C --pattern G --pattern T --json
    local prose dna
    prose=$(counts | cut -d' ' -f1-4)
    dna=$(counts | cut -d' ' -f5-8)
    equal "$prose" "0 0 0 0"
    equal $((${dna// /+})) 4000
}

test_digest_follows_text_and_patterns() {
    digest() {
        printf %s "$1" | gridmark run search --input - --pattern "$2" --pattern "$3" | grep -F 'Input digest'
    }
    equal "$({ digest abc a bc && digest abc a bc && digest abd a bc && digest abc ab c; } | sort -u | wc -l)" 3
}

test_bad_input_is_refused() {
    printf abc >text
    refuses 2 "pattern 2 of 2 is empty" gridmark run search --input text --pattern a --pattern ''
    refuses 2 "add --pattern" gridmark run search --input text
    refuses 2 "cannot read missing" gridmark run search --input missing --pattern a
    refuses 2 "Is a directory" gridmark run search --input . --pattern a
    refuses 2 "--size does not go with --input" gridmark run search --input text --pattern a --size 2
}

test_a_text_beyond_the_memory_is_refused_with_its_size() {
    truncate -s 15000000000000 text 2>/dev/null || skip "this file system has no large sparse files"
    refuses 4 "text does not fit: it has 15" gridmark run search --input text --pattern a
}

# Every pair of bases is sought, so a match lies across each cut. With 20 bytes, some ranks own nothing.
test_ranks_find_what_one_process_finds() {
    need_mpi
    for options in '--size 20 --variant baseline' '--size 999 --variant vendor' '--size 70001'; do
        read -ra job <<<"run search $options --samples 1 --threads 1 --json $(echo --pattern={A,C,G,T}{A,C,G,T})"
        gridmark "${job[@]}" | jq -c .result >whole
        NPB_TIMER_FLAG=1 exits 0 ranks 5 "$GRIDMARK" "${job[@]}"
        jq -c .result out | cmp - whole
        equal "$(jq -c '[.ranks, .sections.exchange > 0]' out)" '[5,true]'
    done
    GRIDMARK_FAULT=one-position exits 3 ranks 3 "$FAULTY" run search --samples 1 --threads 1
}
