// leeward_search(). The search's reports go through the inbox, so that the callback comes on the calling
// thread.
#pragma once

#include "library/handle.h"

SearchListener search_listener(leeward_engine *self);
