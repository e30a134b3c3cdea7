// The backends of this build.
#pragma once

#include "backends/backend.h"

#define AUTO_BACKEND "auto"

// NULL after the last.
const BackendOps *backend_at(int index);

// AUTO_BACKEND and then each backend's name; NULL after the last.
const char *backend_name_at(int index);

// The error lists the backends, or says how to build the one that was left out.
const BackendOps *backend_named(Text name, Error *error);

// A line for each kind that this build lacks.
void backends_report_missing(Notifier lines);
