// Debian's Fathom opens a table on its first probe, which is not safe for threads; later probes are. A probe
// also reads the tables of the captures that may follow. So before threads share the probes of some material,
// one of them opens all the tables that those could read.
#pragma once

#include "chess/table_bans.h"

// Calls `probe` with a position for each table that is not in `opened` yet, and adds the table there. Those
// positions have no capture, so each probe reads that one table.
void open_tables_for(const Position *position, MaterialSet *opened,
                     void (*probe)(const void *context, const Position *position), const void *context);
