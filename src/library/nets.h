// The two forms in which an engine of the library runs its net. Only a task on the engine's thread may ask
// for them.
#pragma once

#include "engine/search_resources.h"

// The search's backend. It is refined first if that is quick, or if the caller `is_patient`; but only until
// `stop`.
Backend *nets_refined(SearchResources *resources, bool is_patient, const atomic_bool *stop);

// The backend for activations, which is opened into *inspector when it is first needed.
Backend *nets_inspector(Backend **inspector, const SearchResources *resources, Error *error);
