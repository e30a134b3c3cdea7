#include "teacher.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "chess/notation.h"
#include "os/posix/kernel.h"

bool teacher_start(Teacher *teacher, const char *program, Error *error) {
    int to[2];
    int from[2];
    if (!kernel_open_pipe(to) || !kernel_open_pipe(from))
        return FAIL(error, "cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, to[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, from[1], STDOUT_FILENO);
    const int code = posix_spawnp(&teacher->process, program, &actions, NULL,
                                  (char *[]){(char *)program, NULL}, kernel_environment());
    posix_spawn_file_actions_destroy(&actions);
    close(to[0]);
    close(from[1]);
    teacher->input = fdopen(to[1], "w");
    teacher->output = fdopen(from[0], "r");
    if (code != 0 || !teacher->input || !teacher->output)
        return FAIL(error, "cannot start %s: %s", program, strerror(code ? code : errno));
    fputs("uci\n", teacher->input);
    return true;
}

void teacher_stop(Teacher *teacher) {
    fclose(teacher->input);
    fclose(teacher->output);
    waitpid(teacher->process, NULL, 0);
}

static Text word_after(const char *line, const char *key) {
    const char *cursor = strstr(line, key);
    cursor = cursor ? cursor + strlen(key) : "";
    return text_next_word(&cursor);
}

// A line with a bound is from an iteration that was cut short.
static void read_info(const char *line, const Position *position, Judgement *judgement) {
    const Move move = move_from_uci(position, word_after(line, " pv "));
    int64_t number = 0;
    if (move == NO_MOVE || strstr(line, "bound "))
        return;
    if (text_to_integer(word_after(line, " score cp "), &number))
        judgement->centipawns = (int)CLAMP(number, -MATE_CENTIPAWNS, MATE_CENTIPAWNS);
    else if (text_to_integer(word_after(line, " score mate "), &number))
        judgement->centipawns = number > 0 ? MATE_CENTIPAWNS : -MATE_CENTIPAWNS;
    if (judgement->iterations < MAX_ITERATIONS)
        judgement->best_by_iteration[judgement->iterations++] = move;
}

bool teacher_judge(Teacher *teacher, const char *setup, const Position *position, int nodes,
                   Judgement *judgement, Error *error) {
    *judgement = (Judgement){0};
    fprintf(teacher->input, "position %s\ngo nodes %d\n", setup, nodes);
    fflush(teacher->input);
    for (char line[4096]; fgets(line, sizeof line, teacher->output);) {
        if (strncmp(line, "bestmove ", 9) == 0) {
            judgement->best = move_from_uci(position, word_after(line, "bestmove "));
            return judgement->best != NO_MOVE ||
                   FAIL(error, "the teacher's move is not legal after: %s", setup);
        }
        read_info(line, position, judgement);
    }
    return FAIL(error, "the teacher has exited after: %s", setup);
}
