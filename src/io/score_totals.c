#include "io/score_totals.h"

#include <math.h>

/* An entry that was made, not read, holds its numbers as text. */
static double number_in(const cJSON *object, const char *key) {
    const cJSON *item = json_get(object, key);
    double value = cJSON_IsRaw(item) ? g_ascii_strtod(item->valuestring, NULL) : json_get_number(object, key);
    return isfinite(value) ? value : 0;
}

static void increase(cJSON *object, const char *key, double by) {
    double sum = number_in(object, key) + by;
    cJSON *number = cJSON_GetObjectItemCaseSensitive(object, key);
    if (number)
        cJSON_SetNumberHelper(number, sum);
    else
        cJSON_AddNumberToObject(object, key, sum);
}

static cJSON *member(cJSON *object, const char *key) {
    cJSON *found = cJSON_GetObjectItemCaseSensitive(object, key);
    return found ? found : cJSON_AddObjectToObject(object, key);
}

void score_totals_add(cJSON **tasks, const cJSON *entry) {
    const cJSON *scoring = json_get(entry, "scoring");
    const char *name = json_get_text(scoring, "task");
    if (!name)
        return;
    *tasks = *tasks ? *tasks : cJSON_CreateObject();
    cJSON *task = member(*tasks, name);
    if (!task->child) {
        increase(task, "level", number_in(scoring, "level"));
        increase(task, "listed", number_in(scoring, "cases"));
    }
    increase(task, "tried", 1);
    increase(task, "ran", cJSON_IsTrue(json_get(scoring, "ran")));
    increase(task, "passed", cJSON_IsTrue(json_get(scoring, "passed")));
    increase(task, "hap", number_in(entry, "score"));
}

static cJSON *level_entry(cJSON *levels, double level) {
    cJSON *entry;
    for (entry = levels->child; entry; entry = entry->next)
        if (number_in(entry, "level") == level)
            return entry;
    cJSON_AddItemToArray(levels, entry = cJSON_CreateObject());
    increase(entry, "level", level);
    return entry;
}

cJSON *score_totals(const cJSON *tasks) {
    cJSON *totals = cJSON_CreateObject();
    cJSON *operators = cJSON_AddArrayToObject(totals, "operators"), *levels = cJSON_AddArrayToObject(totals, "levels");
    for (const cJSON *task = tasks->child; task; task = task->next) {
        /* A case that the metadata lists and the run left out earns nothing. */
        double cases = MAX(number_in(task, "listed"), number_in(task, "tried"));
        double score =
            (20 * number_in(task, "ran") + 30 * number_in(task, "passed") + 50 * number_in(task, "hap")) / cases;
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddItemToArray(operators, entry);
        json_add(entry, "task", json_text(task->string));
        increase(entry, "level", number_in(task, "level"));
        increase(entry, "cases", cases);
        increase(entry, "ran", number_in(task, "ran"));
        increase(entry, "passed", number_in(task, "passed"));
        increase(entry, "score", score);
        increase(level_entry(levels, number_in(task, "level")), "score", score);
        increase(totals, "total", score);
    }
    return totals;
}
