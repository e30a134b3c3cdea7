// The thread that watches a search: it reports progress, and answers on time whatever the workers are doing.
#pragma once

// The thread's function. `search` is a Search. It returns once the listener has had its answer.
void timekeeper_run(void *search);
