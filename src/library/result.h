// A search's result in the public form.
#pragma once

#include "engine/analysis.h"
#include "library/leeward.h"

// One block, which free() releases. It frees `analysis`. If that is NULL, or memory runs out, it fails.
leeward_result *result_take(Analysis *analysis, bool chess960, Error *error);
