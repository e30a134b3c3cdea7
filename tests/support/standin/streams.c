// Streams, events, copies and graphs.
#include <pthread.h>
#include <stdatomic.h>

#include "standin.h"

typedef struct Command {
    void (*run)(const void *arguments);
    _Alignas(8) char arguments[384];
} Command;

struct CUgraph_st {
    Command *commands;
    size_t count;
};

struct CUgraphExec_st {
    struct CUgraph_st graph;
};

struct CUstream_st {
    struct CUgraph_st queue;
    CUgraph recording;
    size_t queued, done; // Commands, since the stream was created.
    int card;
    bool is_being_timed;
};

struct CUevent_st {
    CUstream stream;
    size_t position;
    bool is_timed, is_start; // Nobody waits for the second kind.
    bool ends_timing;        // It is no batch, since the number of those depends on the machine's speed.
    double time;             // In ticks.
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_recording;
static atomic_long batches[8], graph_launches, in_flight, most_in_flight;
static atomic_bool is_lost;
static double ticks; // Only the thread that computes moves them on.

// What the driver takes to start a kernel, outside a graph.
enum { LAUNCH_TICKS = 20 };

__attribute__((destructor)) static void report(void) {
    if (batches[0] || batches[1])
        fprintf(stderr, "stand-in: batches %ld and %ld, graph launches %ld, most in flight %ld\n",
                (long)batches[0], (long)batches[1], (long)graph_launches, (long)most_in_flight);
}

void standin_lose_card(void) {
    is_lost = true;
}

void standin_spend(double amount) {
    ticks += amount;
}

bool standin_is_recording(void) {
    return is_recording;
}

static void append(CUgraph list, const Command *command) {
    list->commands = realloc(
        list->commands, (list->count + 1) * sizeof *command); // NOLINT(bugprone-suspicious-realloc-usage)
    REQUIRE(list->commands);
    list->commands[list->count++] = *command;
}

void standin_enqueue(CUstream stream, void (*run)(const void *arguments), const void *arguments,
                     size_t size) {
    Command command = {.run = run};
    REQUIRE(stream && stream->card == standin_card() && size <= sizeof command.arguments);
    memcpy(command.arguments, arguments, size);
    pthread_mutex_lock(&mutex);
    REQUIRE(is_recording == (stream->recording != NULL));
    append(stream->recording ? stream->recording : &stream->queue, &command);
    stream->queued += !stream->recording;
    pthread_mutex_unlock(&mutex);
}

static void spend_launch(const void *arguments) {
    (void)arguments;
    standin_spend(LAUNCH_TICKS);
}

void standin_launch(CUstream stream, const char *name, void (*run)(const void *arguments),
                    const void *arguments, size_t size) {
    if (standin_setting("STANDIN_TRACE", 0))
        fprintf(stderr, "stand-in: launch %s\n", name);
    if (!is_recording)
        standin_enqueue(stream, spend_launch, "", 0);
    standin_enqueue(stream, run, arguments, size);
}

static bool take_command(CUstream stream, size_t position, Command *command) {
    pthread_mutex_lock(&mutex);
    CUgraph queue = &stream->queue;
    const bool has_more = stream->done < MIN(position, stream->queued);
    if (has_more) {
        *command = queue->commands[0];
        memmove(queue->commands, queue->commands + 1, --queue->count * sizeof *command);
        stream->done++;
    }
    pthread_mutex_unlock(&mutex);
    return has_more;
}

// One thread at a time computes. Others may queue more work meanwhile.
static void run_until(CUstream stream, size_t position) {
    static pthread_mutex_t computing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&computing);
    for (Command command; take_command(stream, position, &command);)
        command.run(command.arguments);
    pthread_mutex_unlock(&computing);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    REQUIRE(Flags == CU_STREAM_NON_BLOCKING);
    *phStream = standin_new(sizeof **phStream);
    (*phStream)->card = standin_card();
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream hStream) {
    REQUIRE(!hStream->recording);
    run_until(hStream, SIZE_MAX);
    return is_lost ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
    free(hStream->queue.commands);
    standin_delete(hStream);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
    *phEvent = standin_new(sizeof **phEvent);
    (*phEvent)->is_timed = !(Flags & CU_EVENT_DISABLE_TIMING);
    (*phEvent)->is_start = !(Flags & CU_EVENT_BLOCKING_SYNC);
    return CUDA_SUCCESS;
}

static void note_time(const void *arguments) {
    (*(const CUevent *)arguments)->time = ticks;
}

// Drivers before 12.8 have only this name for it.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart,
                            CUevent hEnd); // NOLINT(readability-redundant-*)

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
    REQUIRE(hStart->is_timed && hEnd->is_timed && !hEnd->stream);
    *pMilliseconds =
        (float)((hEnd->time - hStart->time) * 1e-6 * (double)standin_setting("STANDIN_SLOWDOWN", 1));
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    REQUIRE(!hStream->recording && !hEvent->stream);
    if (hEvent->is_timed)
        standin_enqueue(hStream, note_time, &hEvent, sizeof(CUevent));
    hEvent->ends_timing = hStream->is_being_timed;
    hStream->is_being_timed = hEvent->is_start;
    if (hEvent->is_start)
        return CUDA_SUCCESS;
    hEvent->stream = hStream;
    hEvent->position = hStream->queued;
    const long count = ++in_flight;
    most_in_flight = MAX(most_in_flight, count);
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent) {
    if (!hEvent->stream)
        return CUDA_SUCCESS;
    run_until(hEvent->stream, hEvent->position);
    hEvent->stream = NULL;
    in_flight--;
    batches[standin_card()] += !hEvent->ends_timing;
    const bool is_late = batches[standin_card()] > standin_setting("STANDIN_LOST", INT32_MAX);
    return is_lost || (is_late && standin_card() == 0) ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
    standin_delete(hEvent);
    return CUDA_SUCCESS;
}

typedef struct Copy {
    void *to;
    const void *from;
    size_t size;
    bool is_spoilt;
} Copy;

static void run_copy(const void *arguments) {
    const Copy *copy = arguments;
    if (copy->is_spoilt)
        memset(copy->to, 0xff, copy->size);
    else
        memcpy(copy->to, copy->from, copy->size);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount, CUstream hStream) {
    REQUIRE(standin_is_pinned(srcHost, ByteCount));
    const Copy copy = {standin_memory(dstDevice, ByteCount), srcHost, ByteCount, false};
    standin_enqueue(hStream, run_copy, &copy, sizeof copy);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream) {
    REQUIRE(standin_is_pinned(dstHost, ByteCount));
    const Copy copy = {dstHost, standin_memory(srcDevice, ByteCount), ByteCount,
                       standin_card() == 0 && batches[0] >= standin_setting("STANDIN_NAN", INT32_MAX)};
    standin_enqueue(hStream, run_copy, &copy, sizeof copy);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
    REQUIRE(!hStream->recording && mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    hStream->recording = standin_new(sizeof *hStream->recording);
    is_recording = true;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
    REQUIRE(is_recording && hStream->recording);
    *phGraph = hStream->recording;
    hStream->recording = NULL;
    is_recording = false;
    if (!standin_setting("STANDIN_PLAIN", 0))
        return CUDA_SUCCESS;
    cuGraphDestroy(*phGraph);
    *phGraph = NULL;
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags) {
    REQUIRE(flags == 0);
    *phGraphExec = standin_new(sizeof **phGraphExec);
    for (size_t i = 0; i < hGraph->count; i++)
        append(&(*phGraphExec)->graph, &hGraph->commands[i]);
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
    graph_launches++;
    for (size_t i = 0; i < hGraphExec->graph.count; i++) {
        const Command *command = &hGraphExec->graph.commands[i];
        standin_enqueue(hStream, command->run, command->arguments, sizeof command->arguments);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
    free(hGraph->commands);
    standin_delete(hGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
    return cuGraphDestroy(&hGraphExec->graph);
}
