// Every option. Names, flags, ranges and defaults are lc0's, where lc0 has the option.
#include "mcts/contempt.h"
#include "mcts/graph/graph.h"
#include "mcts/time/manager.h"
#include "options/options.h"
#include "os/log.h"

#define AT(member) .offset = offsetof(Settings, member), .size = sizeof(((Settings *)0)->member)
#define UNREAD .size = 0

#define FLAG(where, value) .type = OPTION_FLAG, where, .initial = #value
#define INTEGER(where, value, low, high)                                                                     \
    .type = OPTION_INTEGER, where, .initial = #value, .min = (low), .max = (high)
#define REAL(where, value, low, high)                                                                        \
    .type = OPTION_REAL, where, .initial = #value, .min = (low), .max = (high)
#define CHOICE(where, value, names) .type = OPTION_CHOICE, where, .initial = (value), .choices = (names)
#define TEXT(where, value) .type = OPTION_TEXT, where, .initial = (value)
#define PATH(where, value) .type = OPTION_PATH, where, .initial = (value)

// In the order of their enums.
static const char *const SCORE_TYPES[] = {"centipawn",
                                          "centipawn_with_drawscore",
                                          "centipawn_2019",
                                          "centipawn_2018",
                                          "win_percentage",
                                          "Q",
                                          "W-L",
                                          "WDL_mu",
                                          NULL};
static const char *const FPU_STRATEGIES[] = {"reduction", "absolute", NULL};
static const char *const ROOT_FPU_STRATEGIES[] = {"reduction", "absolute", "same", NULL};
static const char *const BOOK_ORDERS[] = {"sequential", "shuffled", "random", NULL};
static const char *const HISTORY_FILLS[] = {"no", "fen_only", "always", NULL};
static const char *const CONTEMPT_MODES[] = {"play", "white_side_analysis", "black_side_analysis", "disable",
                                             NULL};

static bool check_time_manager(const char *value, Notifier notifier, Error *error) {
    TimePolicy policy;
    return time_policy_parse(value, &policy, notifier, error);
}

static bool check_contempt(const char *value, Notifier notifier, Error *error) {
    (void)notifier;
    float lead = 0;
    return contempt_lead(value, "", &lead, error);
}

// The only way to know that a log can be written is to open it. No game should be lost for want of a log.
static bool open_log(const char *value, Notifier notifier, Error *error) {
    if (!log_open(value, error))
        notify(notifier, "WARNING: %s; going on without it", error->message);
    return true;
}

// ValueOnly overrides the style that the mode chose, for as long as it is on.
static void apply_value_only(Settings *settings) {
    if (settings->is_value_only) {
        settings->style_of_mode = settings->style;
        settings->style = PLAY_VALUE_HEAD;
    } else {
        settings->style = settings->style_of_mode;
    }
}

// clang-format off
const Option OPTIONS[] = {
    {"WeightsFile", "weights", PATH(AT(backend.weights), AUTODISCOVER), .letter = 'w',
     .help = "The net: an lc0 weight file, gzip or plain, or <built in>."},
    {"Backend", "backend", .type = OPTION_BACKEND, AT(backend.name), .initial = AUTO_BACKEND, .letter = 'b',
     .help = "What evaluates positions. auto is the best that works."},
    {"BackendOptions", "backend-opts", TEXT(AT(backend.options), ""), .letter = 'o',
     .help = "The backend's keys, such as isa=avx2,precision=fp32."},
    {"Threads", "threads", INTEGER(AT(search.threads), 0, 0, MAX_THREADS), .letter = 't',
     .help = "Computing threads, the backend's included. 0 is every allowed core, or 2 for each GPU."},
    {"Hash", "hash", INTEGER(AT(hash_megabytes), 512, 1, MAX_GRAPH_MEGABYTES),
     .help = "Megabytes for the search graph. They are taken as they are needed. The default is at most a quarter of the memory."},
    {"RamLimitMb", "ramlimit-mb", INTEGER(AT(ram_limit_megabytes), 0, 0, 1e8),
     .help = "Replaces Hash, unless it is 0, as a ceiling: the graph gets at most three quarters of the memory."},
    {"MinibatchSize", "minibatch-size", INTEGER(AT(search.batch_size), 0, 0, MAX_BATCH),
     .help = "Positions that a thread evaluates at once. 0 is the backend's choice."},
    {"LogFile", "logfile", PATH(AT(log_file), ""), .letter = 'l', .check = open_log,
     .help = "Appends all input and output to this file, or to <stderr>."},
    {"ConfigFile", "config", PATH(AT(config_file), DEFAULT_CONFIG), .letter = 'c',
     .help = "A file of flags, read at the start. Empty for none."},
    {NULL, "preload", FLAG(AT(preload), false),
     .help = "Loads the net at the start, not at the first position."},
    {"Seed", "seed", INTEGER(AT(search.seed), 0, 0, 2147483647),
     .help = "For noise and temperature. 0 is a new one for each search."},
    {"ClearTree", NULL, .type = OPTION_BUTTON, .initial = "",
     .help = "Forgets all analysis before the next search."},
    {"GraphFile", "graph-file", PATH(AT(graph_file), ""), .help = "Where the analysis is saved, and loaded from."},
    {"SaveGraph", NULL, .type = OPTION_BUTTON, .initial = "", .help = "Saves it. A running search goes on."},
    {"LoadGraph", NULL, .type = OPTION_BUTTON, .initial = "", .help = "Replaces the present analysis with it."},
    {"GraphAutosave", "graph-autosave", INTEGER(AT(autosave_seconds), 0, 0, 1e6),
     .help = "Seconds of search without a time limit between saves. It also loads the file at the start, and saves at the end. 0 is off."},
    {"SyzygyPath", "syzygy-paths", PATH(AT(syzygy_paths), ""), .letter = 's',
     .help = "Folders of Syzygy tables, with : between, or ; on Windows. Their subfolders count too."},
    {"SyzygyFastPlay", "syzygy-fast-play", FLAG(AT(search.hurries_in_tables), false),
     .help = "In a won table position, plays only the fastest ways to the next capture or pawn move."},

    {"UCI_Chess960", "chess960", FLAG(AT(display.chess960), false),
     .help = "Prints castling as the king taking its rook."},
    {"UCI_ShowWDL", "show-wdl", FLAG(AT(display.show_wdl), false),
     .help = "Prints the chances of a win, a draw and a loss."},
    {"UCI_ShowMovesLeft", "show-movesleft", FLAG(AT(display.show_moves_left), false),
     .help = "Prints the expected number of moves left, if the net has that head."},
    {"UCI_ShowEPS", "show-eps", FLAG(AT(display.show_eps), false),
     .help = "Prints the net's evaluations per second."},
    {"MultiPV", "multipv", INTEGER(AT(search.multi_pv), 1, 1, 500),
     .help = "Lines to print."},
    {"MultiPVMinShare", "multipv-min-share", INTEGER(AT(search.multi_pv_share), 0, 0, 50),
     .help = "The least per cent of the visits that each of those lines gets."},
    {"PerPVCounters", "per-pv-counters", FLAG(AT(display.per_pv_counters), false),
     .help = "Makes each line's nodes those of its own move."},
    {"ScoreType", "score-type", CHOICE(AT(display.score_type), "WDL_mu", SCORE_TYPES),
     .help = "The scale of the printed score."},
    {"VerboseMoveStats", "verbose-move-stats", FLAG(AT(display.verbose_move_stats), false), .letter = 'v',
     .help = "Prints each move's visits, prior and values before bestmove."},
    {"LogLiveStats", "log-live-stats", FLAG(AT(display.live_move_stats), false),
     .help = "Prints those with every update too."},

    {"Ponder", "ponder", FLAG(UNREAD, false),
     .help = "Tells the host that it may send go ponder."},
    {"MoveOverheadMs", "move-overhead", INTEGER(AT(move_overhead_ms), 200, 0, 1e8),
     .help = "Milliseconds kept back from the clock for the host's delays; of a movetime, at most 5%."},
    {"Move Overhead", NULL, INTEGER(AT(move_overhead_ms), 200, 0, 1e8),
     .help = "Another name for MoveOverheadMs."},
    {"TimeManager", "time-manager", TEXT(AT(time_manager), "legacy"), .check = check_time_manager,
     .help = "legacy or alphazero, with keys, such as legacy(steepness=5)."},
    {"Slowmover", "slowmover", REAL(AT(slowmover), 1, 0, 100),
     .help = "Scales the time that legacy gives to a move."},
    {"SmartPruningFactor", "smart-pruning-factor", REAL(AT(search.smart_pruning_factor), 1.33, 0, 10),
     .help = "On a clock, moves early once the best move cannot be overtaken. Higher is sooner; 0 is off."},
    {"SmartPruningMinimumBatches", "smart-pruning-minimum-batches", INTEGER(AT(search.smart_pruning_min_batches), 0, 0, 10000),
     .help = "Batches before that may happen."},
    {"MinimumKLDGainPerNode", "minimum-kldgain-per-node", REAL(AT(search.min_kld_gain), 0, 0, 1),
     .help = "Stops when the root's visit shares change by less than this for each visit. 0 is off."},
    {"KLDGainAverageInterval", "kldgain-average-interval", INTEGER(AT(search.kld_interval), 100, 1, 1e7),
     .help = "Visits between two of those tests."},
    {"NodesLimit", "nodes-limit", INTEGER(AT(nodes_limit), 0, 0, 2147483647),
     .help = "The most visits for any search, as go nodes would set. 0 is no limit."},
    {"UCI_LimitStrength", "limit-strength", FLAG(AT(limits_strength), false),
     .help = "Plays at about UCI_Elo, by fewer nodes and a temperature. go infinite keeps its full strength."},
    {"UCI_Elo", "elo", INTEGER(AT(elo), 1350, 1000, 2000),
     .help = "Approximate: on Stockfish's scale, and for the built-in net. A stronger net plays above it."},
    {"ValueOnly", "value-only", FLAG(AT(is_value_only), false), .on_change = apply_value_only,
     .help = "Plays as the valuehead mode does, with no search."},
    {"NodesAsPlayouts", "nodes-as-playouts", FLAG(AT(search.nodes_as_playouts), false),
     .help = "Makes go nodes ignore the visits of earlier searches."},
    {"NodesPerSecondLimit", "nps-limit", REAL(AT(search.nps_limit), 0, 0, 1e6),
     .help = "Slows the search to this speed. 0 is off."},

    {"CPuct", "cpuct", REAL(AT(search.cpuct.init), 1.745, 0, 100),
     .help = "The weight of exploration."},
    {"CPuctBase", "cpuct-base", REAL(AT(search.cpuct.base), 38739, 1, 1e9),
     .help = "The visits at which that weight starts to grow."},
    {"CPuctFactor", "cpuct-factor", REAL(AT(search.cpuct.factor), 3.894, 0, 1000),
     .help = "How fast it grows."},
    {"RootHasOwnCpuctParams", "root-has-own-cpuct-params", FLAG(AT(search.root_has_own_cpuct), false),
     .help = "Turns on the next three."},
    {"CPuctAtRoot", "cpuct-at-root", REAL(AT(search.root_cpuct.init), 1.745, 0, 100),
     .help = "CPuct for the root."},
    {"CPuctBaseAtRoot", "cpuct-base-at-root", REAL(AT(search.root_cpuct.base), 38739, 1, 1e9),
     .help = "CPuctBase for the root."},
    {"CPuctFactorAtRoot", "cpuct-factor-at-root", REAL(AT(search.root_cpuct.factor), 3.894, 0, 1000),
     .help = "CPuctFactor for the root."},
    {"FpuStrategy", "fpu-strategy", CHOICE(AT(search.fpu.strategy), "reduction", FPU_STRATEGIES),
     .help = "Whether an unvisited move is worth less than its parent by FpuValue, or FpuValue itself."},
    {"FpuValue", "fpu-value", REAL(AT(search.fpu.value), 0.33, -100, 100),
     .help = "That amount."},
    {"FpuStrategyAtRoot", "fpu-strategy-at-root", CHOICE(AT(search.root_fpu.strategy), "same", ROOT_FPU_STRATEGIES),
     .help = "FpuStrategy for the root."},
    {"FpuValueAtRoot", "fpu-value-at-root", REAL(AT(search.root_fpu.value), 1, -100, 100),
     .help = "FpuValue for the root, unless its strategy is same."},
    {"PolicyTemperature", "policy-softmax-temp", REAL(AT(search.policy_temperature), 1.359, 0.1, 10),
     .help = "Higher flattens the net's priors."},
    {"HistoryFill", "history-fill", CHOICE(AT(search.history_fill), "fen_only", HISTORY_FILLS),
     .help = "When the net is shown copies of the first position in place of unknown earlier ones."},
    {NULL, "history-fill-new", CHOICE(AT(search.history_fill), "fen_only", HISTORY_FILLS),
     .help = "Another name for --history-fill, which lc0 0.32 uses."},
    {"TwoFoldDraws", "two-fold-draws", FLAG(AT(search.two_fold_draws), true),
     .help = "Counts a first repetition within the search as a draw."},
    {"StickyEndgames", "sticky-endgames", FLAG(AT(search.sticky_endgames), true),
     .help = "Proves mates and draws by passing them up the graph."},
    {"FinishEndgames", "finish-endgames", FLAG(AT(search.finishes_endgames), true),
     .help = "Steers won positions towards mate by rules of thumb: against a bare king, and with a net that has no moves-left head."},
    {"BestMoveMinShare", "best-move-min-share", REAL(AT(search.choice_share), 0.2, 0, 1),
     .help = "Plays the move of best Q among those with this share of the most visited one's visits. 1 is by visits alone."},
    {"DrawScore", "draw-score", REAL(AT(search.draw_score), 0, -1, 1),
     .help = "What a draw is worth to White."},

    {"Temperature", "temperature", REAL(AT(search.temperature.initial), 0, 0, 100),
     .help = "Plays at random: at 1 in proportion to the visits, at 0 the best move."},
    {"TempDecayMoves", "tempdecay-moves", INTEGER(AT(search.temperature.decay_moves), 0, 0, 640),
     .help = "Moves over which it falls to TempEndgame."},
    {"TempDecayDelayMoves", "tempdecay-delay-moves", INTEGER(AT(search.temperature.decay_delay_moves), 0, 0, 100),
     .help = "Moves before it starts to fall."},
    {"TempCutoffMove", "temp-cutoff-move", INTEGER(AT(search.temperature.cutoff_move), 0, 0, 1000),
     .help = "The move from which TempEndgame applies. 0 is never."},
    {"TempEndgame", "temp-endgame", REAL(AT(search.temperature.endgame), 0, 0, 100),
     .help = "The final temperature."},
    {"TempValueCutoff", "temp-value-cutoff", REAL(AT(search.temperature.value_cutoff), 100, 0, 100),
     .help = "Never picks a move that is this many points of winning chance below the most visited."},
    {"TempVisitOffset", "temp-visit-offset", REAL(AT(search.temperature.visit_offset), 0, -1000, 1000),
     .help = "Added to each move's visits before picking."},
    {"DirichletNoiseEpsilon", "noise-epsilon", REAL(AT(search.noise_share), 0, 0, 1),
     .help = "The share of noise in the root's priors."},
    {"DirichletNoiseAlpha", "noise-alpha", REAL(AT(search.noise_alpha), 0.3, 0, 1e7),
     .help = "Lower puts that noise on fewer moves."},

    {"MovesLeftMaxEffect", "moves-left-max-effect", REAL(AT(search.moves_left.max_effect), 0.0345, 0, 1),
     .help = "The most that a shorter win or a longer loss is preferred by."},
    {"MovesLeftThreshold", "moves-left-threshold", REAL(AT(search.moves_left.threshold), 0.8, 0, 1),
     .help = "The size of Q from which it is."},
    {"MovesLeftSlope", "moves-left-slope", REAL(AT(search.moves_left.slope), 0.0027, 0, 1),
     .help = "The preference for each ply."},
    {"MovesLeftConstantFactor", "moves-left-constant-factor", REAL(AT(search.moves_left.constant_factor), 0, -1, 1),
     .help = "It is scaled by a polynomial in Q's excess over the threshold: the constant term."},
    {"MovesLeftScaledFactor", "moves-left-scaled-factor", REAL(AT(search.moves_left.scaled_factor), 1.6521, -2, 2),
     .help = "The linear term."},
    {"MovesLeftQuadraticFactor", "moves-left-quadratic-factor", REAL(AT(search.moves_left.quadratic_factor), -0.6521, -1, 1),
     .help = "The quadratic term."},

    {"Contempt", "contempt", TEXT(AT(contempt), ""), .check = check_contempt,
     .help = "The Elo lead to assume: a number, and name=number for opponents, with commas between."},
    {"ContemptMode", "contempt-mode", CHOICE(AT(search.contempt.mode), "play", CONTEMPT_MODES),
     .help = "Who has that lead. play is the engine, and nobody under go infinite."},
    {"UCI_Opponent", NULL, TEXT(AT(opponent), ""),
     .help = "The host's description of the opponent, in which Contempt looks for its names."},
    {"UCI_RatingAdv", NULL, REAL(AT(rating_advantage), 0, -10000, 10000),
     .help = "The lead where Contempt gives none."},
    {"ContemptMaxValue", "contempt-max-value", REAL(AT(search.contempt.max_elo_lead), 420, 0, 10000),
     .help = "The largest lead to assume."},
    {"WDLContemptAttenuation", "wdl-contempt-attenuation", REAL(AT(search.contempt.attenuation), 1, -10, 10),
     .help = "Scales the effect of the lead."},
    {"WDLCalibrationElo", "wdl-calibration-elo", REAL(AT(search.contempt.calibration_elo), 0, 0, 10000),
     .help = "Fits the chances of a draw to players of this rating. 0 keeps the net's."},
    {"WDLEvalObjectivity", "wdl-eval-objectivity", REAL(AT(search.contempt.objectivity), 1, 0, 1),
     .help = "The share of contempt that is taken back out of printed scores."},
    {"WDLDrawRateReference", "wdl-draw-rate-reference", REAL(AT(search.contempt.draw_rate_reference), 0.5, 0.001, 0.999),
     .help = "The net's own draw rate in level positions."},
    {"WDLDrawRateTarget", "wdl-draw-rate-target", REAL(AT(search.contempt.draw_rate_target), 0, 0, 0.999),
     .help = "The draw rate to fit it to, without WDLCalibrationElo. 0 keeps it."},
    {"WDLBookExitBias", "wdl-book-exit-bias", REAL(AT(search.contempt.book_exit_bias), 0.65, -2, 2),
     .help = "How uneven the openings are at which the lead is meant."},
    {"WDLMaxS", "wdl-max-s", REAL(AT(search.contempt.max_scale), 1.4, 0, 10),
     .help = "Limits the rescaling in very sharp positions."},

    {"OutOfOrderEval", "out-of-order-eval", FLAG(AT(search.out_of_order), true),
     .help = "Backs up known results at once, without a place in the batch."},
    {"MaxOutOfOrderEvalsFactor", "max-out-of-order-evals-factor", REAL(AT(search.out_of_order_factor), 2.4, 0, 100),
     .help = "How many of those a batch may have, for each of its places."},
    {"MaxCollisionVisits", "max-collision-visits", INTEGER(AT(search.collisions.most), 80000, 1, 1e8),
     .help = "Visits for each batch that may run into a leaf in flight, in a large search. Without a GPU, at most its size."},
    {"MaxCollisionVisitsScalingStart", "max-collision-visits-scaling-start", INTEGER(AT(search.collisions.ramp_start), 28, 1, 1e5),
     .help = "The size of search up to which it is 1."},
    {"MaxCollisionVisitsScalingEnd", "max-collision-visits-scaling-end", INTEGER(AT(search.collisions.ramp_end), 145000, 0, 1e8),
     .help = "The size from which it is MaxCollisionVisits."},
    {"MaxCollisionVisitsScalingPower", "max-collision-visits-scaling-power", REAL(AT(search.collisions.ramp_power), 1.25, 0.01, 100),
     .help = "The curve between the two."},

    // Accepted, so that lc0's configurations work.
    {"NNCacheSize", "nncache", INTEGER(AT(selfplay.cache_entries), 2000000, 0, 999999999),
     .help = "The most evaluations that self-play caches for each net. Other modes have the graph instead."},
    {"CacheHistoryLength", "cache-history-length", INTEGER(UNREAD, 0, 0, 7)},
    {"DisplayCacheUsage", "display-cache-usage", FLAG(UNREAD, false)},
    {"StrictTiming", "strict-uci-timing", FLAG(UNREAD, false)},
    {"MaxPrefetch", "max-prefetch", INTEGER(UNREAD, 32, 0, 1024)},
    {"MaxCollisionEvents", "max-collision-events", INTEGER(UNREAD, 917, 1, 65536)},
    {"MaxConcurrentSearchers", "max-concurrent-searchers", INTEGER(UNREAD, 1, 0, 128)},
    {"SearchSpinBackoff", "search-spin-backoff", FLAG(UNREAD, false)},
    {"TaskWorkers", "task-workers", INTEGER(UNREAD, -1, -1, 128)},
    {"MinimumProcessingWork", "minimum-processing-work", INTEGER(UNREAD, 20, 2, 1e5)},
    {"MinimumPerTaskProcessing", "minimum-per-task-processing", INTEGER(UNREAD, 8, 1, 1e5)},
    {"MinimumPickingWork", "minimum-picking-work", INTEGER(UNREAD, 1, 1, 1e5)},
    {"MinimumRemainingPickingWork", "minimum-remaining-picking-work", INTEGER(UNREAD, 20, 0, 1e5)},
    {"IdlingMinimumWork", "idling-minimum-work", INTEGER(UNREAD, 0, 0, 10000)},
    {"ThreadIdlingThreshold", "thread-idling-threshold", INTEGER(UNREAD, 1, 0, 128)},
    {"SolidTreeThreshold", "solid-tree-threshold", INTEGER(UNREAD, 100, 1, 2e9)},
    {"GarbageCollectionDelay", "garbage-collection-delay", REAL(UNREAD, 10, 0, 100)},
    {NULL, "show-hidden", FLAG(UNREAD, false)},
    {NULL, "header-only-once", FLAG(UNREAD, false), .scope = FOR_BACKENDBENCH},
    {NULL, "clippy", FLAG(UNREAD, false), .scope = FOR_BACKENDBENCH},

    {NULL, "nodes", INTEGER(AT(bench.nodes), -1, -1, 999999999), .scope = FOR_BENCHMARK,
     .help = "Visits for each position. -1 is no limit in benchmark, and a number that suits the net in bench."},
    {NULL, "movetime", INTEGER(AT(bench.movetime), 10000, -1, 999999999), .scope = FOR_BENCHMARK,
     .help = "Milliseconds for each position. -1 is no limit, and the default in bench."},
    {NULL, "num-positions", INTEGER(AT(bench.position_count), 34, 1, 34), .scope = FOR_BENCHMARK,
     .help = "How many of the built-in positions to search. The default in bench is 10."},
    {NULL, "fen", TEXT(AT(bench.fen), ""), .scope = FOR_BENCHMARK | FOR_BACKENDBENCH,
     .help = "One position to use instead of the built-in ones."},
    {NULL, "batches", INTEGER(AT(bench.batches), 100, 1, 999999999), .scope = FOR_BACKENDBENCH,
     .help = "Batches of each size, on each thread."},
    {NULL, "start-batch-size", INTEGER(AT(bench.first_batch_size), 1, 1, MAX_BATCH), .scope = FOR_BACKENDBENCH,
     .help = "The first size."},
    {NULL, "max-batch-size", INTEGER(AT(bench.last_batch_size), 256, 1, MAX_BATCH), .scope = FOR_BACKENDBENCH,
     .help = "The last size."},
    {NULL, "batch-step", INTEGER(AT(bench.batch_step), 1, 1, 256), .scope = FOR_BACKENDBENCH,
     .help = "The step between sizes."},
    {NULL, "seconds", INTEGER(AT(bench.tune_seconds), 120, 1, 86400), .scope = FOR_TUNE,
     .help = "The time limit. In gpucheck it is for each net."},

    {NULL, "visits", INTEGER(AT(selfplay.visits), -1, -1, 999999999), .scope = FOR_SELFPLAY,
     .help = "Visits for each move, with those of a reused tree. -1 is no limit."},
    {NULL, "playouts", INTEGER(AT(selfplay.playouts), -1, -1, 999999999), .scope = FOR_SELFPLAY,
     .help = "New visits for each move. -1 is no limit."},
    {NULL, "movetime", INTEGER(AT(selfplay.movetime), -1, -1, 999999999), .scope = FOR_SELFPLAY,
     .help = "Milliseconds for each move, which the games share. -1 is no limit."},
    {NULL, "games", INTEGER(AT(selfplay.games), -1, -2, 999999999), .scope = FOR_SELFPLAY,
     .help = "Games to play. -1 is for ever, and -2 once through the book."},
    {NULL, "parallelism", INTEGER(AT(selfplay.parallelism), 8, 1, 256), .scope = FOR_SELFPLAY,
     .help = "Games at once."},
    {NULL, "workers", INTEGER(AT(selfplay.workers), 0, 0, MAX_THREADS), .scope = FOR_SELFPLAY,
     .help = "Threads that the games are shared among. 0 is as for Threads."},
    {NULL, "training", FLAG(AT(selfplay.is_training), false), .scope = FOR_SELFPLAY,
     .help = "Writes a file of V6 records for each game."},
    {NULL, "training-dir", PATH(AT(selfplay.training_folder), ""), .scope = FOR_SELFPLAY,
     .help = "Where the folder for those is made. The default is the cache folder."},
    {NULL, "checkpoint-dir", PATH(AT(selfplay.checkpoint_folder), ""), .scope = FOR_SELFPLAY,
     .help = "Where unfinished games are kept. The default is checkpoints/ in that place."},
    {NULL, "pgn", PATH(AT(selfplay.pgn_file), ""), .scope = FOR_SELFPLAY,
     .help = "Appends each game to this file."},
    {NULL, "tournament-results-file", PATH(AT(selfplay.summary_file), ""), .scope = FOR_SELFPLAY,
     .help = "Appends the final score to this file."},
    {NULL, "client-version", TEXT(AT(selfplay.client_version), ""), .scope = FOR_SELFPLAY,
     .help = "Gives lczero-client the name Lc0 with this version. Use it only with the server's consent."},
    {NULL, "share-trees", FLAG(AT(selfplay.shares_trees), true), .scope = FOR_SELFPLAY,
     .help = "Players with the same net use one tree."},
    {NULL, "reuse-tree", FLAG(AT(selfplay.reuses_tree), false), .scope = FOR_SELFPLAY,
     .help = "Keeps the tree from move to move."},
    {NULL, "resign-percentage", REAL(AT(selfplay.resign_percentage), 0, 0, 100), .scope = FOR_SELFPLAY,
     .help = "Resigns below this expected score."},
    {NULL, "resign-wdlstyle", FLAG(AT(selfplay.resigns_by_wdl), false), .scope = FOR_SELFPLAY,
     .help = "Ends the game instead when any result, a draw too, is that close to certain."},
    {NULL, "resign-earliest-move", INTEGER(AT(selfplay.resign_earliest_move), 0, 0, 1000),
     .scope = FOR_SELFPLAY,
     .help = "The first move at which that may happen."},
    {NULL, "resign-playthrough", REAL(AT(selfplay.resign_playthrough), 0, 0, 100), .scope = FOR_SELFPLAY,
     .help = "Per cent of games that are played out anyway."},
    {NULL, "minimum-allowed-visits", INTEGER(AT(selfplay.least_visits), 0, 0, 1000000),
     .scope = FOR_SELFPLAY,
     .help = "Picks again if the move has fewer visits."},
    {NULL, "discarded-start-chance", REAL(AT(selfplay.discarded_start_chance), 0, 0, 100),
     .scope = FOR_SELFPLAY,
     .help = "Per cent of games that start after a move that was rejected so."},
    {NULL, "openings-pgn", PATH(AT(selfplay.book), ""), .scope = FOR_SELFPLAY,
     .help = "The book: PGN or EPD, plain or gzip."},
    {NULL, "openings-mode", CHOICE(AT(selfplay.book_order), "sequential", BOOK_ORDERS),
     .scope = FOR_SELFPLAY,
     .help = "The order of the openings."},
    {NULL, "mirror-openings", FLAG(AT(selfplay.mirrors_openings), false), .scope = FOR_SELFPLAY,
     .help = "Plays each opening twice, with the colours swapped."},
    {NULL, "opening-stop-prob", REAL(AT(selfplay.opening_stop_chance), 0, 0, 1), .scope = FOR_SELFPLAY,
     .help = "The least chance of leaving the book before each move. 0 is never."},
    {NULL, "move-thinking", FLAG(AT(selfplay.shows_moves), false), .scope = FOR_SELFPLAY,
     .help = "Prints a bestmove line for each move."},
    {NULL, "verbose-thinking", FLAG(AT(selfplay.shows_thinking), false), .scope = FOR_SELFPLAY,
     .help = "Prints an info line for each move."},
    {NULL, "policy-mode-size", INTEGER(AT(selfplay.policy_mode_size), 0, 0, 1024), .scope = FOR_SELFPLAY,
     .help = "Plays this many games at once, up to 256, by the net's first choice, with no search."},
    {NULL, "value-mode-size", INTEGER(AT(selfplay.value_mode_size), 0, 0, 256), .scope = FOR_SELFPLAY,
     .help = "Likewise, by the value of the position after each move."},
    {NULL, "interactive", FLAG(AT(selfplay.is_interactive), false), .scope = FOR_SELFPLAY,
     .help = "Must be false: the games start at once, and no commands are read."},
};
// clang-format on

const int OPTION_COUNT = COUNT_OF(OPTIONS);

_Static_assert(COUNT_OF(OPTIONS) <= MAX_OPTIONS, "Settings.unread has a place for each row");
_Static_assert(sizeof(ScoreType) == sizeof(int), "a choice is stored as an int");
