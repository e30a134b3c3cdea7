// Finds the Syzygy files in a list of folders and below them, and tells the whole ones from the damaged.
#pragma once

#include "chess/table_bans.h"
#include "os/system.h"

typedef struct TableScan {
    // Those that hold tables, with PATH_LIST_SEPARATOR between them. They are absolute, since Fathom opens a
    // file only when it is needed, and a program around the library may have changed its folder by then.
    char folders[16 * PATH_SIZE];
    TableSet whole;
    TableSet damaged; // Without those that a whole file in an earlier folder stands before.
    int most_men;     // In a whole WDL table.
    size_t wdl_count, dtz_count, damaged_count;
    Error first_damage;
} TableScan;

// `scan` must be zeroed. It warns of each damaged file.
void table_scan(TableScan *scan, const char *folders, Notifier notifier);
