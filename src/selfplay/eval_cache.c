#include "selfplay/eval_cache.h"

#include <string.h>

#include "base/random.h"

// The few positions with more moves are not kept.
enum { MOST_MOVES = 57 };

typedef struct Entry {
    uint64_t key;
    SpinLock lock;
    char result[offsetof(EvalResult, logits) + MOST_MOVES * sizeof(float)];
} Entry;

bool eval_cache_reserve(EvalCache *cache, size_t count, Error *error) {
    cache->count = count;
    return !count || pages_reserve(&cache->pages, count * sizeof(Entry), "the evaluation cache", error);
}

void eval_cache_release(EvalCache *cache) {
    pages_release(&cache->pages);
}

// The legal moves are hashed too, because the planes do not always determine them: in Chess960 they do not
// show which rook may castle.
uint64_t eval_cache_key(const EvalRequest *request) {
    const uint64_t planes = hash_bytes(0, &request->planes, offsetof(InputPlanes, clock) + sizeof(float));
    return hash_bytes(planes, request->policy_indices, (size_t)request->move_count * sizeof(uint16_t)) | 1;
}

static Entry *lock_entry(const EvalCache *cache, uint64_t key, int move_count) {
    if (!cache->count || move_count > MOST_MOVES)
        return NULL;
    Entry *entry = (Entry *)cache->pages.start + ((key >> 32) * cache->count >> 32);
    spin_lock(&entry->lock);
    return entry;
}

bool eval_cache_find(const EvalCache *cache, uint64_t key, int move_count, EvalResult *result) {
    Entry *entry = lock_entry(cache, key, move_count);
    if (!entry)
        return false;
    const bool is_hit = entry->key == key;
    if (is_hit)
        memcpy(result, entry->result, result_size(move_count));
    spin_unlock(&entry->lock);
    return is_hit;
}

void eval_cache_store(const EvalCache *cache, uint64_t key, int move_count, const EvalResult *result) {
    Entry *entry = lock_entry(cache, key, move_count);
    if (!entry)
        return;
    entry->key = key;
    memcpy(entry->result, result, result_size(move_count));
    spin_unlock(&entry->lock);
}
