// A program around the shared library, for test_many_engines.py. Each ENGINE is four arguments: a net, a
// backend, a folder of tablebases, and a log file.
//
//   many_engines together ENGINE...   two on each thread, opened and used at once; prints what each has found
//   many_engines alone ENGINE...      the same, one engine after another
//   many_engines churn ENGINE         opens, uses and closes it 1,000 times; prints what the process holds
#include <dirent.h>
#include <leeward.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENGINES = 8, ENGINE_ARGUMENTS = 4, ROUNDS = 3 };

// KRvK, KQvKR, KBNvK, and one from which captures lead into the tables.
static const char *const ENDINGS[] = {"8/8/8/4k3/8/8/8/R3K3 w - - 0 1", "3r4/8/8/4k3/8/8/8/1Q2K3 w - - 0 1",
                                      "8/8/8/4k3/8/8/8/1NB1K3 w - - 0 1",
                                      "3r4/8/8/4k3/8/8/3Q4/R3K3 w - - 0 1"};
enum { ENDING_COUNT = sizeof ENDINGS / sizeof *ENDINGS };

typedef struct User {
    char **arguments;
    leeward_engine *engine;
    char findings[4096];
} User;

static _Thread_local leeward_error error;

static void check(leeward_status status) {
    if (status == LEEWARD_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    abort();
}

static void open_engine(User *user, const char *precision) {
    const leeward_option options[] = {{"weights", user->arguments[0]},
                                      {"backend", user->arguments[1]},
                                      {"syzygy-paths", user->arguments[2]},
                                      {"logfile", user->arguments[3]},
                                      {"backend-opts", precision},
                                      {"threads", "1"},
                                      {"hash", "4"}};
    check(leeward_open(options, sizeof options / sizeof *options, &user->engine, &error));
}

static void note(User *user, const char *move, float value) {
    const size_t used = strlen(user->findings);
    snprintf(user->findings + used, sizeof user->findings - used, "%s %.6f ", move, (double)value);
}

static void use_engine(User *user, int nodes, int endings) {
    float q[ENDING_COUNT];
    float logits[3];
    leeward_result *result = NULL;
    leeward_queue *queue = NULL;
    size_t capacity = 0;
    user->findings[0] = '\0';
    check(leeward_new_game(user->engine, &error));
    check(leeward_evaluate(user->engine, ENDINGS, (size_t)endings, &(leeward_outputs){.q = q}, &error));
    check(leeward_activations(user->engine, ENDINGS, 1, &(const char *){"value.logits"}, &(float *){logits},
                              1, &error));
    check(leeward_queue_open(user->engine, nodes, &queue, &capacity, &error));
    for (int i = 0; i < endings; i++) {
        check(leeward_search(user->engine, ENDINGS[i], &(leeward_limits){.nodes = nodes}, NULL, NULL, &result,
                             &error));
        note(user, result->bestmove, result->q);
        leeward_free(result);
        check(leeward_queue_put(queue, ENDINGS[i], &error));
        check(leeward_queue_take(queue, &result, &error));
        note(user, result->bestmove, result->q);
        leeward_free(result);
        note(user, "net", q[i]);
    }
    note(user, "logit", logits[0]);
    check(leeward_queue_close(queue));
}

// One of its two engines is opened anew in each round, while the other threads probe their tables.
static void *use_two(void *context) {
    User *users = context;
    open_engine(&users[0], "precision=fp32");
    for (int round = 0; round < ROUNDS; round++) {
        open_engine(&users[1], "precision=fp32");
        use_engine(&users[0], 40, ENDING_COUNT);
        use_engine(&users[1], 40, ENDING_COUNT);
        check(leeward_close(users[1].engine));
    }
    check(leeward_close(users[0].engine));
    return NULL;
}

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

// Bytes of the heap, pages of the address space, open files, and threads.
static void print_holdings(void) {
    char sizes[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(sizes, sizeof sizes, file))
        abort();
    fclose(file);
    printf("%zu %ld %d %d\n", mallinfo2().uordblks, strtol(sizes, NULL, 10), count_entries("/proc/self/fd"),
           count_entries("/proc/self/task"));
}

static void churn(User *user) {
    char *tables = user->arguments[2];
    char none[] = "";
    for (int i = 1; i <= 1000; i++) {
        user->arguments[2] = i % 20 ? none : tables; // Fathom takes a while to look for all of its files.
        // With `auto`, an engine that is closed at once is in the middle of calibrating.
        open_engine(user, i % 10 == 5 ? "precision=auto" : "precision=fp32");
        if (i % 10 == 0)
            use_engine(user, 3, 1);
        check(leeward_close(user->engine));
        if (i == 100 || i == 1000)
            print_holdings();
    }
}

int main(int argc, char **argv) {
    static User users[MOST_ENGINES];
    pthread_t threads[MOST_ENGINES / 2];
    const int count = (argc - 2) / ENGINE_ARGUMENTS;
    if (count < 1 || count > MOST_ENGINES)
        return 2;
    for (int i = 0; i < count; i++)
        users[i].arguments = argv + 2 + (ptrdiff_t)i * ENGINE_ARGUMENTS;
    if (strcmp(argv[1], "churn") == 0) {
        setvbuf(stdout, NULL, _IONBF, 0); // Its buffer would count as a leak.
        churn(users);
        return 0;
    }
    const int thread_count = strcmp(argv[1], "together") == 0 ? count / 2 : 0;
    for (int i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, use_two, &users[(ptrdiff_t)2 * i]))
            abort();
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    for (int i = 2 * thread_count; i < count; i++) {
        open_engine(&users[i], "precision=fp32");
        use_engine(&users[i], 40, ENDING_COUNT);
        check(leeward_close(users[i].engine));
    }
    for (int i = 0; i < count; i++)
        puts(users[i].findings);
    return 0;
}
