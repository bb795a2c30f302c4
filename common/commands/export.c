/* gridmark export: records and NPB logs in other tools' formats. */
#include "records/export.h"

#include "commands/command.h"

static void export_main(const Arguments *arguments, Error *error) {
    static bool (*const exporters[])(Selection, Error *) = {export_jsonl, export_csv, export_markdown,
                                                            export_gbench};
    Selection selection = {arguments->operands, arguments->operand_count};
    int format = 0;
    if (arguments->operand_count == 0)
        error_set(error, EXIT_USAGE, "export takes record files, NPB logs or folders of them");
    else if (option_choice(arguments, "format", "jsonl,csv,markdown,gbench", &format, error) &&
             option_whole(arguments, "latest", 1, 10000, &selection.latest, error))
        exporters[format](selection, error);
}

static const Option options[] = {{"format", "jsonl|csv|markdown|gbench",
                                  "JSON Lines (the default), CSV, a table, or Google Benchmark's JSON"},
                                 {"latest", "N", "only the N latest records of each configuration"},
                                 {0}};

const Command export_command = {.name = "export",
                                .operands = "PATH...",
                                .summary = "Print records and NPB logs in another format.",
                                .example = "export results --format csv",
                                .options = {options},
                                .main = export_main};
