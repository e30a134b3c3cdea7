// Device memory and pinned memory.
#include <pthread.h>
#include <sys/mman.h>

#include "standin.h"

enum { PAGE = 4096, ALIGNMENT = 256, HOST = -1 };

// No pointer has this bit, so a host that follows a device address crashes.
#define DEVICE_BIT (1ULL << 62)

typedef struct Block {
    char *start, *mapping;
    size_t size, mapped;
    int card;
    bool is_being_filled; // By a call that may return before it is done.
    struct Block *next;
} Block;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Block *blocks;

static size_t capacity(void) {
    return (size_t)standin_setting("STANDIN_MEGABYTES", 1024) << 20;
}

static size_t used_on(int card) {
    size_t used = 0;
    pthread_mutex_lock(&mutex);
    for (const Block *block = blocks; block; block = block->next)
        used += block->card == card ? block->size : 0;
    pthread_mutex_unlock(&mutex);
    return used;
}

// It ends just before a page that cannot be touched.
static char *add_block(size_t size, int card) {
    REQUIRE(size > 0 && !standin_is_recording());
    Block *block = standin_new(sizeof *block);
    const size_t usable = (size + PAGE - 1) / PAGE * PAGE;
    char *mapping = mmap(NULL, usable + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mapping != MAP_FAILED && mprotect(mapping + usable, PAGE, PROT_NONE) == 0);
    memset(mapping, 0xff, usable);
    pthread_mutex_lock(&mutex);
    *block = (Block){
        mapping + (usable - size) / ALIGNMENT * ALIGNMENT, mapping, size, usable + PAGE, card, false, blocks};
    blocks = block;
    pthread_mutex_unlock(&mutex);
    return block->start;
}

static Block *find_block(uintptr_t address, size_t size, int card) {
    pthread_mutex_lock(&mutex);
    Block *block = blocks;
    while (block && !(block->card == card && address >= (uintptr_t)block->start &&
                      address + size <= (uintptr_t)block->start + block->size))
        block = block->next;
    pthread_mutex_unlock(&mutex);
    return block;
}

static CUresult remove_block(uintptr_t address, int card) {
    Block *block = find_block(address, 1, card);
    REQUIRE(block && (uintptr_t)block->start == address);
    pthread_mutex_lock(&mutex);
    Block **link = &blocks;
    while (*link && *link != block)
        link = &(*link)->next;
    *link = block->next;
    pthread_mutex_unlock(&mutex);
    munmap(block->mapping, block->mapped);
    standin_delete(block);
    return CUDA_SUCCESS;
}

void *standin_memory(CUdeviceptr address, size_t size) {
    const Block *block = find_block(address ^ DEVICE_BIT, size, standin_card());
    REQUIRE(block && !block->is_being_filled);
    return block->start + ((address ^ DEVICE_BIT) - (uintptr_t)block->start);
}

size_t standin_memory_size(CUdeviceptr allocation) {
    const Block *block = find_block(allocation ^ DEVICE_BIT, 1, standin_card());
    REQUIRE(block);
    return block->size;
}

bool standin_is_pinned(const void *start, size_t size) {
    return find_block((uintptr_t)start, size, HOST) != NULL;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev) {
    (void)dev;
    *bytes = capacity();
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
    *total = capacity();
    *free = *total - used_on(standin_card());
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    if (used_on(standin_card()) + bytesize > capacity())
        return CUDA_ERROR_OUT_OF_MEMORY;
    *dptr = (uintptr_t)add_block(bytesize, standin_card()) ^ DEVICE_BIT;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
    return remove_block(dptr ^ DEVICE_BIT, standin_card());
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags) {
    REQUIRE(standin_card() >= 0 && Flags == 0);
    *pp = add_block(bytesize, HOST);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p) {
    return remove_block((uintptr_t)p, HOST);
}

static void *start_filling(CUdeviceptr address, size_t size) {
    void *memory = standin_memory(address, size);
    Block *block = find_block((uintptr_t)memory, size, standin_card());
    REQUIRE(block);
    block->is_being_filled = true;
    return memory;
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
    memset(start_filling(dstDevice, N), uc, N);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount) {
    memcpy(start_filling(dstDevice, ByteCount), srcHost, ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    REQUIRE(!standin_is_recording());
    pthread_mutex_lock(&mutex);
    for (Block *block = blocks; block; block = block->next)
        block->is_being_filled &= block->card != standin_card();
    pthread_mutex_unlock(&mutex);
    return CUDA_SUCCESS;
}
