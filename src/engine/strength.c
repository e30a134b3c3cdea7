#include "engine/strength.h"

#include <math.h>

typedef struct Level {
    double elo, nodes, temperature;
} Level;

// From matches with Stockfish at its UCI_Elo; docs/built-in-net.md has them. A new net needs new ones.
static const Level LEVELS[] = {
    {1000, 1, 0.72}, {1200, 1, 0.5},   {1350, 1, 0.31},   {1500, 6, 0.45},
    {1600, 8, 0.42}, {1850, 33, 0.35}, {2000, 550, 0.17},
};

void strength_limit(int elo, SearchParams *params, SearchLimits *limits) {
    const Level *low = LEVELS;
    while (low + 2 < LEVELS + COUNT_OF(LEVELS) && elo > low[1].elo)
        low++;
    const Level *high = low + 1;
    const double share = CLAMP((elo - low->elo) / (high->elo - low->elo), 0, 1);
    const int64_t nodes = llround(low->nodes * pow(high->nodes / low->nodes, share));
    const float temperature = (float)(low->temperature + share * (high->temperature - low->temperature));
    limits->nodes = limits->nodes ? MIN(limits->nodes, nodes) : nodes;
    limits->time.may_end_early = false;
    params->temperature =
        (TemperatureParams){.initial = temperature, .endgame = temperature, .value_cutoff = 100};
    params->nodes_as_playouts = false;
    params->threads = 1; // Several threads would spread so few visits differently, and change the strength.
}
