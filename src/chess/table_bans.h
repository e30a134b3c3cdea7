// The tables that must not be read: damaged ones, and another engine's. Fathom takes whole folders, and a
// probe reads the tables of later positions too, so we have to foresee which it would open.
#pragma once

#include "chess/table_file.h"

// There are 1,511 tables of each kind for up to seven men.
enum { MAX_TABLES = 2048 };

typedef struct MaterialSet {
    Material sorted[MAX_TABLES];
    int count;
} MaterialSet;

bool material_set_contains(const MaterialSet *set, Material material);
void material_set_add(MaterialSet *set, Material material);

// A zeroed one is empty.
typedef struct TableSet {
    MaterialSet wdl, dtz;
} TableSet;

void table_set_add(TableSet *set, TableName name);

// Adds the tables of `more` that are not in `except`.
void table_set_add_all(TableSet *set, const TableSet *more, const TableSet *except);

bool bans_allow_wdl_probe(const TableSet *bans, const Position *position);
bool bans_allow_root_probe(const TableSet *bans, const Position *position);
