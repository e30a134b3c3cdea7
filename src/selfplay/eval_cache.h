// One net's recent results. The key is a hash of the net's whole input, history included, so a hit is what
// the net would give. Any thread may use it.
#pragma once

#include "backends/backend.h"
#include "os/memory.h"

typedef struct EvalCache {
    Pages pages;
    size_t count; // Of entries; 0 turns it off.
} EvalCache;

bool eval_cache_reserve(EvalCache *cache, size_t count, Error *error);
void eval_cache_release(EvalCache *cache);

uint64_t eval_cache_key(const EvalRequest *request);
bool eval_cache_find(const EvalCache *cache, uint64_t key, int move_count, EvalResult *result);
void eval_cache_store(const EvalCache *cache, uint64_t key, int move_count, const EvalResult *result);
