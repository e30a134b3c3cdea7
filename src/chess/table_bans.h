// The damaged tables, which must not be read. Fathom takes whole folders, and a probe reads the tables of
// later positions too, so we have to foresee which it would open.
#pragma once

#include "chess/table_file.h"

// There are 1,511 tables of each kind for up to seven men.
enum { MAX_BANS = 2048 };

typedef struct MaterialSet {
    Material sorted[MAX_BANS];
    int count;
} MaterialSet;

// A zeroed one bans nothing.
typedef struct TableBans {
    MaterialSet wdl, dtz;
} TableBans;

void bans_add(TableBans *bans, TableName name);

bool bans_allow_wdl_probe(const TableBans *bans, const Position *position);
bool bans_allow_root_probe(const TableBans *bans, const Position *position);
