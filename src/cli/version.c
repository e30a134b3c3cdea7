#include <stdio.h>

#include "cli/modes.h"
#include "commit.h"
#include "version.h"

void print_version(void) {
    puts("Leeward " LEEWARD_VERSION " (commit " LEEWARD_COMMIT ")");
}
