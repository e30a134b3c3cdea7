/* libleeward: a chess engine for the nets of Leela Chess Zero. Its manual is library.md.
 *
 * Engines are independent, and any thread may use one, but only for one call at a time: a second call gets
 * LEEWARD_BUSY. Callbacks come on the calling thread. The library never prints, exits or handles a signal.
 *
 * A position is a FEN, an EPD line, or UCI's "position startpos moves e2e4", with or without its first word.
 * Moves are written as in UCI. Values are for the side to move: q is the chance of a win less that of a loss,
 * d the chance of a draw, and m the plies that are left. */
#ifndef LEEWARD_H
#define LEEWARD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LEEWARD_POLICY_SIZE = 1858, LEEWARD_PLANES = 112, LEEWARD_MAX_MOVES = 416 };

typedef enum leeward_status {
    LEEWARD_OK,
    LEEWARD_FAILED, /* A net, a file, a device or memory has failed. */
    LEEWARD_BAD_OPTION,
    LEEWARD_BAD_POSITION,
    LEEWARD_BAD_ARGUMENT,
    LEEWARD_BUSY,
    LEEWARD_STOPPED
} leeward_status;

/* A function that fails fills in its `error`, unless that is NULL. */
typedef struct leeward_error {
    leeward_status code;
    char message[1024];
} leeward_error;

const char *leeward_version(void);

/* Frees a result. */
void leeward_free(void *result);

/* ---- Engines ---- */

typedef struct leeward_engine leeward_engine;

/* The name is a flag's, without its dashes, or a UCI option's. `_` may stand for `-`. */
typedef struct leeward_option {
    const char *name, *value;
} leeward_option;

/* Loads the net. A config file is read only if the option `config` names one. */
leeward_status leeward_open(const leeward_option *options, size_t count, leeward_engine **engine,
                            leeward_error *error);

/* Also closes the engine's queues. It fails only with LEEWARD_BUSY, and is harmless on NULL. */
leeward_status leeward_close(leeward_engine *engine);

/* Changes options, all or none. An open queue keeps its own, and meanwhile the net and the tablebases cannot
 * change. */
leeward_status leeward_set(leeward_engine *engine, const leeward_option *options, size_t count,
                           leeward_error *error);

/* Waits until a large net's precision is calibrated, or a GPU's fast paths are raced. Without it the engine
 * does that while it is idle. */
leeward_status leeward_calibrate(leeward_engine *engine, leeward_error *error);

/* Ends the call that is running, if any: a search gives its result so far, and other long calls give
 * LEEWARD_STOPPED. It returns at once, and may be called from any thread or callback, but no signal handler.
 */
void leeward_stop(leeward_engine *engine);

/* Takes the oldest of the engine's last 64 remarks, such as which net it has loaded. Gives 0 if none is left.
 * Those that deserve attention start with "WARNING: ". It may be called at any time. */
int leeward_next_notice(leeward_engine *engine, char *text, size_t size);

typedef struct leeward_info {
    char backend[64];
    char details[512]; /* Such as the device and the precision. */
    int input_format;  /* As lc0's files number it. */
    int has_wdl, has_moves_left;
    int chess960; /* The option. */
} leeward_info;

leeward_status leeward_describe(leeward_engine *engine, leeward_info *info, leeward_error *error);

/* ---- Evaluating ---- */

/* Arrays of the caller's, with a row for each position. Any may be NULL. */
typedef struct leeward_outputs {
    float *q, *d, *m;
    float *policy; /* Rows of LEEWARD_POLICY_SIZE: the softmax at temperature 1, and 0 for illegal moves. */
    float *logits; /* Likewise, before the softmax, and minus infinity for illegal moves. */
} leeward_outputs;

/* All positions are checked first, and the error for a bad one names its index. */
leeward_status leeward_evaluate(leeward_engine *engine, const char *const *positions, size_t count,
                                const leeward_outputs *outputs, leeward_error *error);

/* A net sees the board from the side to move, and some input formats mirror it too. */
typedef struct leeward_view {
    int move_count;
    char moves[LEEWARD_MAX_MOVES][6];    /* The legal moves, */
    uint16_t indices[LEEWARD_MAX_MOVES]; /* and their places in the policy. */
    uint8_t squares[64]; /* The board's square for each of the net's, where a1 is 0 and b1 1. */
} leeward_view;

/* It needs no engine. `input_format` and `chess960` are those of leeward_info. */
leeward_status leeward_view_of(const char *position, int input_format, int chess960, leeward_view *view,
                               leeward_error *error);

/* The move at an index of the policy, on the board as the net sees it. Empty if there is no such index. */
void leeward_policy_move(int index, char move[6]);

/* ---- Searching ---- */

/* The first limit that is reached ends the search, and 0 is no limit. Without any, it runs until it is
 * stopped. */
typedef struct leeward_limits {
    int64_t nodes; /* With the visits that earlier searches have left in the graph. */
    double movetime_ms;
    double clock_ms, increment_ms; /* Of the side to move, who takes a share of it. */
    int moves_to_go;
    int depth, mate;
    const char *moves; /* The only moves to search, with blanks between. NULL for all. */
} leeward_limits;

typedef struct leeward_move {
    char move[6];
    uint32_t visits;
    float prior;
    float q, d, m;  /* NaN without a visit, unless a rule or a tablebase gives the outcome. */
    int mate;       /* In moves: positive if it wins, negative if it loses, and 0 if no mate is proven. */
    const char *pv; /* From the move itself on, with blanks between. */
} leeward_move;

typedef struct leeward_result {
    char bestmove[6]; /* Empty if there is no legal move. */
    float q, d, m;    /* NaN if the search ended before the net's first evaluation. */
    int mate, depth, seldepth, move_count;
    int64_t nodes, evaluations;
    double time_ms;            /* 0 from a queue, whose searches share their time. */
    const leeward_move *moves; /* The best first. */
} leeward_result;

/* It is called when the best move or the depth changes, and each second. Anything but 0 ends the search. */
typedef int leeward_progress(void *context, const leeward_result *result);

/* `progress` may be NULL. The graph stays for later searches. */
leeward_status leeward_search(leeward_engine *engine, const char *position, const leeward_limits *limits,
                              leeward_progress *progress, void *context, leeward_result **result,
                              leeward_error *error);

/* Empties the graph, and forgets the time that earlier moves have saved. */
leeward_status leeward_new_game(leeward_engine *engine, leeward_error *error);

leeward_status leeward_save_graph(leeward_engine *engine, const char *path, leeward_error *error);
leeward_status leeward_load_graph(leeward_engine *engine, const char *path, leeward_error *error);

/* A queue searches many positions at once, in shared batches, each in a graph of its own. Its calls count as
 * calls of its engine, and other calls may come between them. Keep it full, for speed. */
typedef struct leeward_queue leeward_queue;

/* *capacity becomes the number of positions that may have been put and not yet taken. */
leeward_status leeward_queue_open(leeward_engine *engine, int64_t nodes, leeward_queue **queue,
                                  size_t *capacity, leeward_error *error);
leeward_status leeward_queue_put(leeward_queue *queue, const char *position, leeward_error *error);

/* Waits for the oldest position's result. Once it has been stopped or has failed, the queue can only be
 * closed. */
leeward_status leeward_queue_take(leeward_queue *queue, leeward_result **result, leeward_error *error);

/* It fails only with LEEWARD_BUSY, and is harmless on NULL. */
leeward_status leeward_queue_close(leeward_queue *queue);

/* ---- Inside the net ---- */

/* Fills [count, LEEWARD_PLANES, 8, 8] with the net's input. */
leeward_status leeward_planes(leeward_engine *engine, const char *const *positions, size_t count,
                              float *planes, leeward_error *error);

typedef struct leeward_layer {
    char name[48];
    int rank, shape[3]; /* For one position. */
} leeward_layer;

/* The layers whose activations can be had. The list is a result, for leeward_free(). */
leeward_status leeward_layers(leeward_engine *engine, leeward_layer **layers, size_t *count,
                              leeward_error *error);

/* Fills outputs[i] with the activations of the layer names[i], for each position in turn. They are computed
 * on the CPU in fp32, whatever the backend. */
leeward_status leeward_activations(leeward_engine *engine, const char *const *positions, size_t count,
                                   const char *const *names, float *const *outputs, size_t name_count,
                                   leeward_error *error);

#ifdef __cplusplus
}
#endif

#endif
