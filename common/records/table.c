#include "records/table.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "harness/text.h"

Table table_new(const char *headings) {
    Table table = {json_array(), list_length(headings), 0};
    for (int column = 0; column < table.columns; column++) {
        Short heading;
        list_item(headings, column, heading.text, sizeof heading.text);
        bool right = heading.text[0] == '>';
        table.right |= (uint64_t)right << column;
        table_cell(&table, "%s", heading.text + right);
    }
    return table;
}

void table_cell(Table *table, const char *format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = ' ';
    json_array_append_new(table->cells, json_string_nocheck(text));
}

static const char *cell_at(const Table *table, size_t index) {
    return json_string_value(json_array_get(table->cells, index));
}

static size_t cells_to_print(const Table *table) {
    size_t count = json_array_size(table->cells);
    return count > (size_t)table->columns ? count : 0;
}

/* In characters, where UTF-8 may take several bytes for one. */
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

void table_print(Table *table, FILE *file) {
    size_t count = cells_to_print(table), columns = (size_t)table->columns;
    int widths[64] = {0}, blanks = 0;
    for (size_t i = 0; i < count; i++)
        widths[i % columns] = (int)max64(widths[i % columns], width_of(cell_at(table, i)));
    for (size_t i = 0; i < count; i++) {
        const char *text = cell_at(table, i);
        int spare = widths[i % columns] - width_of(text),
            before = table->right >> i % columns & 1 ? spare : 0;
        blanks += before;
        if (*text) {
            fprintf(file, "%*s%s", blanks, "", text);
            blanks = 0;
        }
        blanks += spare - before + 2;
        if (i % columns == columns - 1) {
            fputc('\n', file);
            blanks = 0;
        }
    }
    json_decref(table->cells);
}

static void print_escaped(const char *text, FILE *file) {
    for (; *text; text++) {
        if (strchr("<>&", *text))
            fputs(*text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;", file);
        else
            fprintf(file, "%s%c", strchr("\\`*_[]|~$", *text) ? "\\" : "", *text);
    }
}

void table_print_markdown(Table *table, FILE *file) {
    size_t columns = (size_t)table->columns;
    for (size_t i = 0; i < cells_to_print(table); i++) {
        fputs("| ", file);
        print_escaped(cell_at(table, i), file);
        fputs(i % columns == columns - 1 ? " |\n" : " ", file);
        if (i != columns - 1)
            continue;
        for (size_t column = 0; column < columns; column++)
            fputs(table->right >> column & 1 ? "|---:" : "|---", file);
        fputs("|\n", file);
    }
    json_decref(table->cells);
}
