// Searches a stream of positions, each for the same number of nodes. Many searches share each batch, so that
// small ones fill a GPU. Each has a graph of its own, so its result does not depend on the others.
//
// One thread puts positions in and takes their results out, in the same order:
//
//     while (has_input || search_stream_pending(stream)) {
//         while (has_input && search_stream_room(stream))
//             search_stream_put(stream, next_game(), error);
//         use(search_stream_take(stream, error));
//     }
#pragma once

#include "backends/backend.h"
#include "engine/analysis.h"
#include "options/settings.h"

typedef struct SearchStream SearchStream;

// It uses the backend's lanes, on as many threads as the settings say, and MinibatchSize is the size of the
// shared batches. The backend and the tables, which may be NULL, must outlive it. Hash bounds its graphs.
SearchStream *search_stream_open(Backend *backend, const Tablebase *tables, const Settings *settings,
                                 int64_t nodes, Error *error);

// Drops what is pending. Harmless on NULL.
void search_stream_close(SearchStream *stream);

// How many positions have been put and not taken, and how many more may be put. Their sum never changes.
int search_stream_pending(const SearchStream *stream);
int search_stream_room(const SearchStream *stream);

// Copies the game, whose last position is to be searched. There must be room.
bool search_stream_put(SearchStream *stream, const Game *game, Error *error);

// Waits for the result of the oldest pending position, which the caller is to free(). The threads go on with
// the others afterwards. After a failure, all later calls fail too.
Analysis *search_stream_take(SearchStream *stream, Error *error);

// The share of the places in the batches so far that held a position, from 0 to 1.
double search_stream_fullness(const SearchStream *stream);

// Waits for the batches in flight. The backend is then free for other work until the next take.
void search_stream_pause(SearchStream *stream);

// Makes the present take and all later ones fail, with ERROR_STOPPED. Any thread may call this one.
void search_stream_stop(SearchStream *stream);
