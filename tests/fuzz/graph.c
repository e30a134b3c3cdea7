// Graph files with a right checksum. What loads is searched, and gives legal lines.
#include <math.h>
#include <zlib.h>

#include "base/buffer.h"
#include "chess/movegen.h"
#include "fuzz.h"
#include "mcts/graph/file.h"
#include "mcts/search/search.h"
#include "options/options.h"

enum { NET_HASH_OFFSET = 16 };

static void check_answer(void *context, const SearchReport *report, AnswerKind kind) {
    (void)context;
    assert(kind == ANSWER_SEARCHED);
    for (const MoveReport *line = report->moves; line < report->moves + report->line_count; line++) {
        Position position = report->position;
        for (int i = 0; i < line->pv_length; i++) {
            const Position before = position;
            MoveList moves;
            generate_moves(&before, &moves);
            assert(move_list_find(&moves, line->pv[i]) >= 0);
            position_play(&before, line->pv[i], &position);
        }
    }
}

static void search(Graph *graph, Backend *backend, const char *position) {
    static Settings settings;
    Game game = {0};
    Error error;
    settings_init(&settings);
    settings.search.threads = settings.search.seed = 1;
    settings.search.multi_pv = 5;
    const SearchLimits limits = {
        .time = {.target = INFINITY, .latest = INFINITY}, .nodes = 400, .playouts = 60};
    game_parse(&game, position, (Notifier){0}, &error);
    Search *running =
        search_start(&game, &settings.search, &limits, (SearchListener){.answer = check_answer}, &error);
    const bool has_run = search_run(running, graph, backend, (ExclusiveTask){0}, &error);
    assert(has_run);
    search_release(running);
    search_await_answer(running);
    search_release(running);
    game_free(&game);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Graph graph;
    static Backend *backend;
    uint64_t net_hash = 0;
    Error error = {0};
    if (size < NET_HASH_OFFSET + sizeof net_hash)
        return INPUT_UNWANTED;
    if (!backend && graph_reserve(&graph, 1, &error))
        backend = backend_open(&(BackendChoice){.name = "random"}, (Notifier){0}, &error);
    memcpy(&net_hash, data + NET_HASH_OFFSET, sizeof net_hash);
    Buffer file = {0};
    buffer_append(&file, data, size, &error);
    buffer_append(&file, &(uint32_t){(uint32_t)crc32_z(0, data, size)}, sizeof(uint32_t), &error);
    static Settings settings;
    settings_init(&settings);
    GraphStamp stamp;
    if (graph_load(&graph, net_hash, &settings.search, fuzz_file((uint8_t *)file.data, file.size), &stamp,
                   &error)) {
        search(&graph, backend, "startpos moves d2d4 d7d5");
        search(&graph, backend, "startpos");
    } else {
        assert(error.message[0]);
    }
    free(file.data);
    return 0;
}
