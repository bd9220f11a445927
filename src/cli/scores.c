#include "cli/scores.h"

#include "cli/table.h"

#include <stdio.h>

void scores_print(const cJSON *scores) {
    static const char *const headings[] = {"operator", ">level", ">cases", ">ran", ">passed", ">score", NULL};
    g_autoptr(Table) table = table_new(headings);
    for (const cJSON *entry = json_get(scores, "operators")->child; entry; entry = entry->next) {
        table_cell(table, TONE_PLAIN, json_get_text(entry, "task"));
        for (const char *const *heading = headings + 1; *heading; heading++)
            table_cellf(table, "%.*f", heading[1] ? 0 : 2, json_get_number(entry, *heading + 1));
    }
    putchar('\n');
    table_print(table);
    printf("CANN Bench's score: %.2f", json_get_number(scores, "total"));
    for (const cJSON *entry = json_get(scores, "levels")->child; entry; entry = entry->next)
        if (json_get_number(entry, "level") > 0)
            printf("; level %.0f: %.2f", json_get_number(entry, "level"), json_get_number(entry, "score"));
    puts(".");
}
