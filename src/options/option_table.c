// Every option. Names, flags, ranges and defaults are lc0's, where lc0 has the option. A GUI shows each help
// by itself, so it names the options that it refers to, and gives its unit.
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

// The sets of modes that many options affect. valuehead is a search of one visit for each move, and
// policyhead one of the root alone. sysbench times a search with the random backend, and shows no move.
enum {
    SPEAKING_UCI = IN_UCI | IN_POLICYHEAD | IN_VALUEHEAD,
    WITH_ENGINE = SPEAKING_UCI | IN_BENCH | IN_SYSBENCH, // They go through engine/engine.h.
    WITH_GRAPH = IN_UCI | IN_BENCH | IN_SYSBENCH,        // They search in the graph that the engine keeps.
    STUDYING = IN_REVIEW | IN_ANALYSE,
    CHOOSING_MOVES = WITH_ENGINE | IN_SELFPLAY | STUDYING,
    PARTIAL = CHOOSING_MOVES & ~IN_REVIEW,       // They may favour a side, or leave something to chance.
    SEARCHING = CHOOSING_MOVES & ~IN_POLICYHEAD, // They look beyond the root.
    PLAYING = PARTIAL & ~IN_SYSBENCH,            // They show or play the move that they have chosen.
    WITH_NET = CHOOSING_MOVES | IN_EVAL | IN_BACKENDBENCH | IN_BACKEND_TOOLS,
};

// The names of each choice, in the order of its enum.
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
static const char *const DATA_TYPES[] = {"f32", "f16", "bf16", NULL};
static const char *const HISTORY_FILLS[] = {"no", "fen_only", "always", NULL};
static const char *const CONTEMPT_MODES[] = {"play", "white_side_analysis", "black_side_analysis", "disable",
                                             NULL};

static bool check_time_manager(const char *value, Notifier notifier, Error *error) {
    TimePolicy policy;
    return time_policy_parse(value, &policy, notifier, error);
}

static bool check_hlo_output(const char *value, Notifier notifier, Error *error) {
    (void)notifier;
    return !*value || FAIL(error, "Leeward does not write HLO, the format of XLA; use --output for ONNX");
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

// ValueOnly overrides the way of playing that the mode chose, for as long as it is on.
static void apply_value_only(Settings *settings) {
    if (settings->is_value_only) {
        settings->move_source_of_mode = settings->move_source;
        settings->move_source = PLAY_VALUE_HEAD;
    } else {
        settings->move_source = settings->move_source_of_mode;
    }
}

// clang-format off
const Option OPTIONS[] = {
    {"WeightsFile", "weights", PATH(AT(backend.weights), AUTODISCOVER), .letter = 'w', .affects = WITH_NET,
     .help = "The net to use: the path of a weight file in lc0's format, gzip or plain, or <built in>. "
             "<autodiscover> looks for a file in the usual folders."},
    {"Backend", "backend", .type = OPTION_BACKEND, AT(backend.name), .initial = AUTO_BACKEND, .letter = 'b',
     .affects = WITH_NET & ~IN_SYSBENCH,
     .help = "The code that runs the net on a CPU or a GPU. auto takes the best one that works on this "
             "machine."},
    {"BackendOptions", "backend-opts", TEXT(AT(backend.options), ""), .letter = 'o', .affects = WITH_NET,
     .help = "Settings for the backend, as key=value with commas between, such as isa=avx2,precision=fp32."},
    {"Threads", "threads", INTEGER(AT(search.threads), 0, 0, MAX_THREADS), .letter = 't',
     .affects = IN_UCI | IN_BENCH | IN_EVAL | IN_BACKENDBENCH | STUDYING,
     .help = "Threads that compute, those of the backend included. 0 is one for each core that the process "
             "may use, or 2 for each GPU."},
    {"Hash", "hash", INTEGER(AT(hash_megabytes), 512, 1, MAX_GRAPH_MEGABYTES),
     .affects = WITH_GRAPH | IN_SELFPLAY | STUDYING,
     .help = "Megabytes for the search graph, which are taken as they are needed. The default is at most a "
             "quarter of the machine's memory."},
    {"RamLimitMb", "ramlimit-mb", INTEGER(AT(ram_limit_megabytes), 0, 0, 1e8), .affects = WITH_GRAPH | STUDYING,
     .help = "A ceiling in megabytes for the search graph, which then gets at most three quarters of the "
             "machine's memory. Unless it is 0, it replaces Hash."},
    {"MinibatchSize", "minibatch-size", INTEGER(AT(search.batch_size), 0, 0, MAX_BATCH),
     .affects = SEARCHING | IN_EVAL,
     .help = "Positions that a thread sends to the net at once. 0 leaves the number to the backend, and on a GPU "
             "starts a search with smaller batches."},
    {"LogFile", "logfile", PATH(AT(log_file), ""), .letter = 'l', .check = open_log, .affects = WITH_NET,
     .help = "A file to which UCI input and output, and the program's remarks, are appended. <stderr> is "
             "standard error."},
    {"ConfigFile", "config", PATH(AT(config_file), DEFAULT_CONFIG), .letter = 'c',
     .affects = WITH_NET & ~IN_SELFPLAY,
     .help = "A file of flags, one on each line, which is read at the start. Empty for none."},
    {NULL, "preload", FLAG(AT(preload), false), .affects = SPEAKING_UCI,
     .help = "Loads the net that the flags or the config file name at the start, before any setoption, and "
             "not at the first position."},
    {"Seed", "seed", INTEGER(AT(search.seed), 0, 0, 2147483647), .affects = PARTIAL,
     .help = "The seed of the random numbers for noise and temperature. 0 is a new seed for each search."},
    {"ClearTree", NULL, .type = OPTION_BUTTON, .initial = "", .affects = WITH_GRAPH,
     .help = "Forgets all analysis before the next search."},
    {"GraphFile", "graph-file", PATH(AT(graph_file), ""), .affects = WITH_GRAPH,
     .help = "The file in which SaveGraph and GraphAutosave store the analysis, and from which LoadGraph "
             "reads it."},
    {"SaveGraph", NULL, .type = OPTION_BUTTON, .initial = "", .affects = WITH_GRAPH,
     .help = "Saves the present analysis to GraphFile. A running search goes on."},
    {"LoadGraph", NULL, .type = OPTION_BUTTON, .initial = "", .affects = WITH_GRAPH,
     .help = "Replaces the present analysis with the one in GraphFile."},
    {"GraphAutosave", "graph-autosave", INTEGER(AT(autosave_seconds), 0, 0, 1e6), .affects = WITH_GRAPH,
     .help = "Saves the analysis to GraphFile after every so many seconds of search without a time limit. "
             "It also loads the file at the start, and saves at the end. 0 is off."},
    {"SyzygyPath", "syzygy-paths", PATH(AT(syzygy_paths), ""), .letter = 's', .affects = CHOOSING_MOVES,
     .help = "Folders of Syzygy endgame tablebases, with : between, or ; on Windows. Their subfolders "
             "count too."},
    {"SyzygyFastPlay", "syzygy-fast-play", FLAG(AT(search.hurries_in_tables), false),
     .affects = PARTIAL,
     .help = "In a position that the tablebases give as won, plays only the fastest ways to the next "
             "capture or pawn move."},

    {"UCI_Chess960", "chess960", FLAG(AT(display.chess960), false), .affects = SPEAKING_UCI | IN_EVAL | IN_ANALYSE,
     .help = "Prints castling as the king taking its own rook, such as e1h1, as Chess960 needs."},
    {"UCI_ShowWDL", "show-wdl", FLAG(AT(display.show_wdl), false), .affects = SPEAKING_UCI,
     .help = "Adds the chances of a win, a draw and a loss to each info line, in thousandths."},
    {"UCI_ShowMovesLeft", "show-movesleft", FLAG(AT(display.show_moves_left), false), .affects = SPEAKING_UCI,
     .help = "Adds the expected number of moves left in the game to each info line, if the net has a "
             "moves-left head."},
    {"UCI_ShowEPS", "show-eps", FLAG(AT(display.show_eps), false), .affects = SPEAKING_UCI,
     .help = "Adds the net's evaluations per second to each info line."},
    {"MultiPV", "multipv", INTEGER(AT(search.multi_pv), 1, 1, 500), .affects = PARTIAL & ~IN_SELFPLAY,
     .help = "How many of the best moves are printed, each with its score and its line."},
    {"MultiPVMinShare", "multipv-min-share", INTEGER(AT(search.multi_pv_share), 0, 0, 50),
     .affects = SEARCHING & ~IN_REVIEW,
     .help = "The least share of the visits, in per cent, that each of the MultiPV best moves gets. 0 is "
             "off."},
    {"PerPVCounters", "per-pv-counters", FLAG(AT(display.per_pv_counters), false), .affects = SPEAKING_UCI,
     .help = "Prints as the nodes of each MultiPV line the visits of its own move, and not those of the "
             "whole search."},
    {"ScoreType", "score-type", CHOICE(AT(display.score_type), "WDL_mu", SCORE_TYPES),
     .affects = SPEAKING_UCI,
     .help = "Which of lc0's formulas turns the chances of a win, a draw and a loss into the printed "
             "score."},
    {"VerboseMoveStats", "verbose-move-stats", FLAG(AT(display.verbose_move_stats), false), .letter = 'v',
     .affects = SPEAKING_UCI,
     .help = "Prints each legal move's visits, prior and values before bestmove."},
    {"LogLiveStats", "log-live-stats", FLAG(AT(display.live_move_stats), false), .affects = SPEAKING_UCI,
     .help = "Prints each legal move's visits, prior and values with every update during a search, and "
             "before bestmove."},

    {"Ponder", "ponder", FLAG(UNREAD, false), .affects = SPEAKING_UCI,
     .help = "Tells the host that it may send go ponder, to have the engine think on the opponent's time."},
    {"MoveOverheadMs", "move-overhead", INTEGER(AT(move_overhead_ms), 200, 0, 1e8), .affects = SPEAKING_UCI,
     .help = "Milliseconds kept back from the clock for the host's delays. Of a movetime, at most 5% is "
             "kept back."},
    {"Move Overhead", NULL, INTEGER(AT(move_overhead_ms), 200, 0, 1e8), .affects = SPEAKING_UCI,
     .help = "Milliseconds kept back from the clock for the host's delays. It is another name for "
             "MoveOverheadMs."},
    {"TimeManager", "time-manager", TEXT(AT(time_manager), "adaptive"), .check = check_time_manager,
     .affects = SPEAKING_UCI,
     .help = "What divides the clock among the moves. adaptive thinks longer while the best move is in doubt. "
             "legacy and alphazero are lc0's, and take their keys in brackets, such as legacy(steepness=5)."},
    {"Slowmover", "slowmover", REAL(AT(slowmover), 1, 0, 100), .affects = SPEAKING_UCI,
     .help = "A factor on the time that adaptive or legacy gives to a move. Above 1 it thinks longer "
             "early in the game."},
    {"SmartPruningFactor", "smart-pruning-factor", REAL(AT(search.smart_pruning_factor), 1.33, 0, 10),
     .affects = IN_UCI | IN_SELFPLAY,
     .help = "Ends a search on a clock, or in self-play, once no move could overtake the best one with the "
             "visits left divided by this factor. Higher ends it sooner; 0 is off."},
    {"SmartPruningMinimumBatches", "smart-pruning-minimum-batches", INTEGER(AT(search.smart_pruning_min_batches), 0, 0, 10000),
     .affects = IN_UCI | IN_SELFPLAY,
     .help = "Batches that a search must finish before SmartPruningFactor may end it."},
    {"MinimumKLDGainPerNode", "minimum-kldgain-per-node", REAL(AT(search.min_kld_gain), 0, 0, 1),
     .affects = SEARCHING & ~IN_REVIEW,
     .help = "Ends a search when the moves' shares of the visits have settled: their Kullback-Leibler "
             "divergence from the last sample, per new visit, is below this value. 0 is off."},
    {"KLDGainAverageInterval", "kldgain-average-interval", INTEGER(AT(search.kld_interval), 100, 1, 1e7),
     .affects = SEARCHING & ~IN_REVIEW,
     .help = "Visits between the samples that MinimumKLDGainPerNode compares."},
    {"NodesLimit", "nodes-limit", INTEGER(AT(nodes_limit), 0, 0, 2147483647), .affects = WITH_GRAPH | IN_ANALYSE,
     .help = "The most visits for any search, as go nodes would set. 0 is no limit."},
    {"UCI_LimitStrength", "limit-strength", FLAG(AT(limits_strength), false), .affects = WITH_ENGINE | IN_ANALYSE,
     .help = "Plays at about the rating in UCI_Elo, by searching less and choosing with some chance. go "
             "infinite and go mate keep their full strength."},
    {"UCI_Elo", "elo", INTEGER(AT(elo), 1350, 1000, 2000), .affects = WITH_ENGINE | IN_ANALYSE,
     .help = "The rating that UCI_LimitStrength aims at. It is approximate, on Stockfish's scale, and for "
             "the built-in net: a stronger net plays above it."},
    {"ValueOnly", "value-only", FLAG(AT(is_value_only), false), .on_change = apply_value_only,
     .affects = PARTIAL & ~IN_VALUEHEAD,
     .help = "Plays without a search, as the valuehead mode does: the move to the position that the net "
             "likes best. In selfplay it needs a prefix such as player1."},
    {"NodesAsPlayouts", "nodes-as-playouts", FLAG(AT(search.nodes_as_playouts), false),
     .affects = WITH_GRAPH | IN_SELFPLAY,
     .help = "Makes a node limit count only new visits, and not those that are kept from earlier searches."},
    {"NodesPerSecondLimit", "nps-limit", REAL(AT(search.nps_limit), 0, 0, 1e6), .affects = CHOOSING_MOVES & ~STUDYING,
     .help = "Slows the search down to this many visits per second. 0 is off."},

    {"CPuct", "cpuct", REAL(AT(search.cpuct.init), 1.745, 0, 100), .affects = SEARCHING,
     .help = "How much the search explores moves with few visits. At a node with N visits the weight is "
             "CPuct + CPuctFactor * ln(1 + N / CPuctBase), as in lc0."},
    {"CPuctBase", "cpuct-base", REAL(AT(search.cpuct.base), 38739, 1, 1e9), .affects = SEARCHING,
     .help = "The visits of a node at about which its weight of exploration starts to grow above CPuct."},
    {"CPuctFactor", "cpuct-factor", REAL(AT(search.cpuct.factor), 3.894, 0, 1000), .affects = SEARCHING,
     .help = "How fast a node's weight of exploration grows above CPuct, with the logarithm of its visits. "
             "0 keeps it constant."},
    {"RootHasOwnCpuctParams", "root-has-own-cpuct-params", FLAG(AT(search.root_has_own_cpuct), false),
     .affects = SEARCHING,
     .help = "Makes the root use CPuctAtRoot, CPuctBaseAtRoot and CPuctFactorAtRoot for its weight of "
             "exploration."},
    {"CPuctAtRoot", "cpuct-at-root", REAL(AT(search.root_cpuct.init), 1.745, 0, 100), .affects = SEARCHING,
     .help = "Replaces CPuct, the weight of exploration, at the root if RootHasOwnCpuctParams is on."},
    {"CPuctBaseAtRoot", "cpuct-base-at-root", REAL(AT(search.root_cpuct.base), 38739, 1, 1e9),
     .affects = SEARCHING,
     .help = "Replaces CPuctBase, the visits at which exploration starts to grow, at the root if "
             "RootHasOwnCpuctParams is on."},
    {"CPuctFactorAtRoot", "cpuct-factor-at-root", REAL(AT(search.root_cpuct.factor), 3.894, 0, 1000),
     .affects = SEARCHING,
     .help = "Replaces CPuctFactor, the growth of exploration, at the root if RootHasOwnCpuctParams is on."},
    {"FpuStrategy", "fpu-strategy", CHOICE(AT(search.fpu.strategy), "reduction", FPU_STRATEGIES),
     .affects = SEARCHING,
     .help = "What a move is assumed to be worth before its first visit (first play urgency). reduction is "
             "its parent's value less a part of FpuValue, and absolute is FpuValue itself."},
    {"FpuValue", "fpu-value", REAL(AT(search.fpu.value), 0.33, -100, 100), .affects = SEARCHING,
     .help = "The penalty for a move that has no visit yet, or its whole value if FpuStrategy is absolute. "
             "A loss is -1 and a win 1. As in lc0, the penalty is scaled by the square root of the "
             "visited moves' priors."},
    {"FpuStrategyAtRoot", "fpu-strategy-at-root", CHOICE(AT(search.root_fpu.strategy), "same", ROOT_FPU_STRATEGIES),
     .affects = SEARCHING & ~IN_VALUEHEAD,
     .help = "What a move of the root is assumed to be worth before its first visit: as FpuStrategy, but "
             "with FpuValueAtRoot. same treats the root like any other node."},
    {"FpuValueAtRoot", "fpu-value-at-root", REAL(AT(search.root_fpu.value), 1, -100, 100),
     .affects = SEARCHING & ~IN_VALUEHEAD,
     .help = "Replaces FpuValue, the penalty or value of a move without a visit, at the root unless "
             "FpuStrategyAtRoot is same."},
    {"PolicyTemperature", "policy-softmax-temp", REAL(AT(search.policy_temperature), 1.359, 0.1, 10),
     .affects = CHOOSING_MOVES | IN_EVAL,
     .help = "The temperature of the softmax that gives the moves' priors. Above 1 they are flatter than "
             "the net's own, so the search is wider."},
    {"HistoryFill", "history-fill", CHOICE(AT(search.history_fill), "fen_only", HISTORY_FILLS),
     .affects = CHOOSING_MOVES | IN_EVAL | IN_BACKENDBENCH,
     .help = "When the net is shown copies of a game's first position in place of the unknown ones before "
             "it. fen_only does so except for the usual starting position."},
    {NULL, "history-fill-new", CHOICE(AT(search.history_fill), "fen_only", HISTORY_FILLS),
     .affects = CHOOSING_MOVES | IN_EVAL | IN_BACKENDBENCH,
     .help = "Another name for --history-fill, which lc0 0.32 uses."},
    {"TwoFoldDraws", "two-fold-draws", FLAG(AT(search.two_fold_draws), true), .affects = SEARCHING,
     .help = "Counts the first repetition of a position within the search as a draw."},
    {"StickyEndgames", "sticky-endgames", FLAG(AT(search.sticky_endgames), true), .affects = SEARCHING,
     .help = "Proves mates and draws, by passing the results of finished games up the search graph."},
    {"FinishEndgames", "finish-endgames", FLAG(AT(search.finishes_endgames), true), .affects = CHOOSING_MOVES,
     .help = "Steers won positions towards mate by rules of thumb: against a bare king, and with a net "
             "that has no moves-left head."},
    {"BestMoveMinShare", "best-move-min-share", REAL(AT(search.choice_share), 0.1, 0, 1),
     .affects = SEARCHING & ~IN_SYSBENCH,
     .help = "Plays the move of the best value among those that have at least this fraction of the most "
             "visited move's visits. 1 chooses by visits alone."},
    {"DrawScore", "draw-score", REAL(AT(search.draw_score), 0, -1, 1), .affects = PARTIAL,
     .help = "What a draw is worth to White, where a loss is -1 and a win 1. Black gets the opposite."},

    {"Temperature", "temperature", REAL(AT(search.temperature.initial), 0, 0, 100), .affects = PLAYING,
     .help = "How much chance goes into the move that is played: 0 plays the best move, and 1 picks in "
             "proportion to the visits."},
    {"TempDecayMoves", "tempdecay-moves", INTEGER(AT(search.temperature.decay_moves), 0, 0, 640),
     .affects = PLAYING,
     .help = "Moves of the game over which Temperature falls evenly towards 0, though never below "
             "TempEndgame. 0 keeps it constant."},
    {"TempDecayDelayMoves", "tempdecay-delay-moves", INTEGER(AT(search.temperature.decay_delay_moves), 0, 0, 100),
     .affects = PLAYING,
     .help = "Moves of the game before Temperature starts the fall that TempDecayMoves sets."},
    {"TempCutoffMove", "temp-cutoff-move", INTEGER(AT(search.temperature.cutoff_move), 0, 0, 1000),
     .affects = PLAYING,
     .help = "The number of the move from which TempEndgame replaces Temperature. 0 is never."},
    {"TempEndgame", "temp-endgame", REAL(AT(search.temperature.endgame), 0, 0, 100), .affects = PLAYING,
     .help = "The temperature from TempCutoffMove on, and the lowest to which TempDecayMoves lets "
             "Temperature fall."},
    {"TempValueCutoff", "temp-value-cutoff", REAL(AT(search.temperature.value_cutoff), 100, 0, 100),
     .affects = PLAYING,
     .help = "Keeps Temperature from picking a move whose expected score is more than this many percentage "
             "points below that of the most visited move."},
    {"TempVisitOffset", "temp-visit-offset", REAL(AT(search.temperature.visit_offset), 0, -1000, 1000),
     .affects = PLAYING,
     .help = "Visits added to each move's count before Temperature picks one. Below 0 it rules out the "
             "moves with few visits."},
    {"DirichletNoiseEpsilon", "noise-epsilon", REAL(AT(search.noise_share), 0, 0, 1),
     .affects = PARTIAL,
     .help = "The fraction of random noise that is mixed into the priors of the root's moves, as in "
             "AlphaZero's training. 0 is off."},
    {"DirichletNoiseAlpha", "noise-alpha", REAL(AT(search.noise_alpha), 0.3, 0, 1e7),
     .affects = PARTIAL,
     .help = "The shape of the noise that DirichletNoiseEpsilon mixes in. Lower puts it on fewer moves."},

    {"MovesLeftMaxEffect", "moves-left-max-effect", REAL(AT(search.moves_left.max_effect), 0.0345, 0, 1),
     .affects = SEARCHING,
     .help = "The cap on the moves-left bonus, by which the search prefers shorter wins and longer losses, "
             "as in lc0. It is in units of value, where a win is 1."},
    {"MovesLeftThreshold", "moves-left-threshold", REAL(AT(search.moves_left.threshold), 0.8, 0, 1),
     .affects = SEARCHING,
     .help = "How far a position's value must be from 0, where a win is 1, before the search prefers "
             "shorter wins and longer losses."},
    {"MovesLeftSlope", "moves-left-slope", REAL(AT(search.moves_left.slope), 0.0027, 0, 1),
     .affects = SEARCHING,
     .help = "The moves-left bonus for each ply by which a move shortens a win or lengthens a loss, in "
             "units of value, where a win is 1."},
    {"MovesLeftConstantFactor", "moves-left-constant-factor", REAL(AT(search.moves_left.constant_factor), 0, -1, 1),
     .affects = SEARCHING,
     .help = "The a of the factor a + b * x + c * x^2 on the moves-left bonus, where x goes from 0 at "
             "MovesLeftThreshold to 1 for a sure result."},
    {"MovesLeftScaledFactor", "moves-left-scaled-factor", REAL(AT(search.moves_left.scaled_factor), 1.6521, -2, 2),
     .affects = SEARCHING,
     .help = "The b of the factor a + b * x + c * x^2 on the moves-left bonus, where x goes from 0 at "
             "MovesLeftThreshold to 1 for a sure result."},
    {"MovesLeftQuadraticFactor", "moves-left-quadratic-factor", REAL(AT(search.moves_left.quadratic_factor), -0.6521, -1, 1),
     .affects = SEARCHING,
     .help = "The c of the factor a + b * x + c * x^2 on the moves-left bonus, where x goes from 0 at "
             "MovesLeftThreshold to 1 for a sure result."},

    {"Contempt", "contempt", TEXT(AT(contempt), ""), .check = check_contempt, .affects = PARTIAL,
     .help = "The lead in Elo over the opponent to assume, for which lc0's WDL rescaling shifts the net's "
             "chances. Give a number, and name=number for particular opponents, with commas between."},
    {"ContemptMode", "contempt-mode", CHOICE(AT(search.contempt.mode), "play", CONTEMPT_MODES),
     .affects = PARTIAL,
     .help = "Which side has the lead that Contempt gives. play is the engine's side, and neither under go "
             "infinite."},
    {"UCI_Opponent", NULL, TEXT(AT(opponent), ""), .affects = SPEAKING_UCI,
     .help = "The host's description of the opponent, in which the names that Contempt lists are looked "
             "for."},
    {"UCI_RatingAdv", NULL, REAL(AT(rating_advantage), 0, -10000, 10000), .affects = SPEAKING_UCI,
     .help = "The lead in Elo over the opponent to assume where Contempt gives none."},
    {"ContemptMaxValue", "contempt-max-value", REAL(AT(search.contempt.max_elo_lead), 420, 0, 10000),
     .affects = PARTIAL,
     .help = "The largest lead in Elo, for either side, that is taken from Contempt or UCI_RatingAdv."},
    {"WDLContemptAttenuation", "wdl-contempt-attenuation", REAL(AT(search.contempt.attenuation), 1, -10, 10),
     .affects = PARTIAL,
     .help = "A factor on the shift that Contempt makes in the chances of a win, a draw and a loss."},
    {"WDLCalibrationElo", "wdl-calibration-elo", REAL(AT(search.contempt.calibration_elo), 0, 0, 10000),
     .affects = CHOOSING_MOVES,
     .help = "Rescales the net's chances of a win, a draw and a loss to fit players of this Elo rating, by "
             "lc0's formula. 0 leaves the fit to WDLDrawRateTarget."},
    {"WDLEvalObjectivity", "wdl-eval-objectivity", REAL(AT(search.contempt.objectivity), 1, 0, 1),
     .affects = SPEAKING_UCI | IN_ANALYSE,
     .help = "The fraction of Contempt's shift that is taken back out of the printed scores. 1 prints them "
             "as between equal players."},
    {"WDLDrawRateReference", "wdl-draw-rate-reference", REAL(AT(search.contempt.draw_rate_reference), 0.5, 0.001, 0.999),
     .affects = CHOOSING_MOVES,
     .help = "The chance of a draw that the net itself gives in level positions, from which Contempt and "
             "WDLCalibrationElo start."},
    {"WDLDrawRateTarget", "wdl-draw-rate-target", REAL(AT(search.contempt.draw_rate_target), 0, 0, 0.999),
     .affects = CHOOSING_MOVES,
     .help = "Rescales the net's chances so that level positions have this chance of a draw, unless "
             "WDLCalibrationElo is set. 0 keeps the net's own."},
    {"WDLBookExitBias", "wdl-book-exit-bias", REAL(AT(search.contempt.book_exit_bias), 0.65, -2, 2),
     .affects = PARTIAL,
     .help = "How uneven the openings are for which Contempt's lead is meant: 0 is level, and at 1 the "
             "better side wins half of the games. Unused with WDLCalibrationElo."},
    {"WDLMaxS", "wdl-max-s", REAL(AT(search.contempt.max_scale), 1.4, 0, 10), .affects = CHOOSING_MOVES,
     .help = "Limits the rescaling by Contempt and WDLCalibrationElo in very sharp positions: it caps the "
             "scale of the logistic curve that is fitted to the net's chances."},

    {"OutOfOrderEval", "out-of-order-eval", FLAG(AT(search.out_of_order), true), .affects = SEARCHING,
     .help = "Backs up a result that needs no net, such as a mate or a known position, at once and without "
             "taking a place in the batch."},
    {"MaxOutOfOrderEvalsFactor", "max-out-of-order-evals-factor", REAL(AT(search.out_of_order_factor), 2.4, 0, 100),
     .affects = SEARCHING,
     .help = "The most results that OutOfOrderEval may back up while one batch is gathered, as a multiple "
             "of the batch size."},
    {"MaxCollisionVisits", "max-collision-visits", INTEGER(AT(search.collisions.most), 80000, 1, 1e8),
     .affects = SEARCHING,
     .help = "The most visits of one batch, in a large search, that may collide: that is, reach a position "
             "that is already waiting for the net. Without a GPU it is at most the batch size."},
    {"MaxCollisionVisitsScalingStart", "max-collision-visits-scaling-start", INTEGER(AT(search.collisions.ramp_start), 28, 1, 1e5),
     .affects = SEARCHING,
     .help = "The size of a search, in visits, up to which a batch may have only 1 collision in place of "
             "MaxCollisionVisits."},
    {"MaxCollisionVisitsScalingEnd", "max-collision-visits-scaling-end", INTEGER(AT(search.collisions.ramp_end), 145000, 0, 1e8),
     .affects = SEARCHING,
     .help = "The size of a search, in visits, from which a batch may have all of MaxCollisionVisits."},
    {"MaxCollisionVisitsScalingPower", "max-collision-visits-scaling-power", REAL(AT(search.collisions.ramp_power), 1.25, 0.01, 100),
     .affects = SEARCHING,
     .help = "The exponent of lc0's curve by which a batch's collisions grow from 1 to MaxCollisionVisits "
             "with the size of the search. 1 is a straight line."},

    {"NNCacheSize", "nncache", INTEGER(AT(selfplay.cache_entries), 2000000, 0, 999999999),
     .affects = IN_SELFPLAY,
     .help = "The most evaluations that self-play caches for each net. Other modes have the search graph "
             "instead."},
    {NULL, "show-hidden", FLAG(UNREAD, false), .affects = WITH_NET,
     .help = "With --help, also lists the flags that the mode accepts without effect."},

    // Accepted without effect, so that lc0's configurations work.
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
    {NULL, "header-only-once", FLAG(UNREAD, false), .scope = FOR_BACKENDBENCH},
    {NULL, "clippy", FLAG(UNREAD, false), .scope = FOR_BACKENDBENCH},

    {NULL, "nodes", INTEGER(AT(bench.nodes), -1, -1, 999999999), .scope = FOR_BENCHMARK,
     .help = "Visits for each position. -1 is no limit in benchmark, and a number that suits the net in "
             "bench."},
    {NULL, "movetime", INTEGER(AT(bench.movetime), 10000, -1, 999999999), .scope = FOR_BENCHMARK,
     .help = "Milliseconds for each position. -1 is no limit, and the default in bench."},
    {NULL, "num-positions", INTEGER(AT(bench.position_count), 34, 1, 34), .scope = FOR_BENCHMARK,
     .help = "How many of the built-in positions to search. The default in bench is 10."},
    {NULL, "fen", TEXT(AT(bench.fen), ""), .scope = FOR_BENCHMARK | FOR_BACKENDBENCH,
     .help = "The FEN of one position to use instead of the built-in ones."},
    {NULL, "batches", INTEGER(AT(bench.batches), 100, 1, 999999999), .scope = FOR_BACKENDBENCH,
     .help = "Batches to time at each batch size, on each thread."},
    {NULL, "start-batch-size", INTEGER(AT(bench.first_batch_size), 1, 1, MAX_BATCH), .scope = FOR_BACKENDBENCH,
     .help = "The smallest batch to time, in positions."},
    {NULL, "max-batch-size", INTEGER(AT(bench.last_batch_size), 256, 1, MAX_BATCH), .scope = FOR_BACKENDBENCH,
     .help = "The largest batch to time, in positions."},
    {NULL, "batch-step", INTEGER(AT(bench.batch_step), 1, 1, 256), .scope = FOR_BACKENDBENCH,
     .help = "Positions by which the batch grows from one row of the table to the next."},
    {NULL, "seconds", INTEGER(AT(bench.tune_seconds), 120, 1, 86400), .scope = FOR_TUNE,
     .help = "The time limit in seconds. In gpucheck each net gets this much."},

    {NULL, "visits", INTEGER(AT(selfplay.visits), -1, -1, 999999999), .scope = FOR_SELFPLAY,
     .help = "Visits for each move, those of a reused tree included. -1 is no limit."},
    {NULL, "playouts", INTEGER(AT(selfplay.playouts), -1, -1, 999999999), .scope = FOR_SELFPLAY,
     .help = "New visits for each move, without those of a reused tree. -1 is no limit."},
    {NULL, "movetime", INTEGER(AT(selfplay.movetime), -1, -1, 999999999), .scope = FOR_SELFPLAY,
     .help = "Milliseconds for each move, which the games share. -1 is no limit."},
    {NULL, "games", INTEGER(AT(selfplay.games), -1, -2, 999999999), .scope = FOR_SELFPLAY,
     .help = "Games to play. -1 plays for ever, and -2 goes once through the book of --openings-pgn."},
    {NULL, "parallelism", INTEGER(AT(selfplay.parallelism), 8, 1, 256), .scope = FOR_SELFPLAY,
     .help = "How many games are in progress at once."},
    {NULL, "workers", INTEGER(AT(selfplay.workers), 0, 0, MAX_THREADS), .scope = FOR_SELFPLAY,
     .help = "Threads among which the games are shared. 0 is one for each core that the process may use, "
             "or 2 for each GPU."},
    {NULL, "training", FLAG(AT(selfplay.is_training), false), .scope = FOR_SELFPLAY,
     .help = "Writes each game to a file of training records, in lc0's format V6."},
    {NULL, "training-dir", PATH(AT(selfplay.training_folder), ""), .scope = FOR_SELFPLAY,
     .help = "The folder in which a run makes its folder of training files. The default is Leeward's cache "
             "folder."},
    {NULL, "checkpoint-dir", PATH(AT(selfplay.checkpoint_folder), ""), .scope = FOR_SELFPLAY,
     .help = "The folder in which unfinished games are kept, so that a later run can resume them. The "
             "default is checkpoints/ in --training-dir."},
    {NULL, "pgn", PATH(AT(selfplay.pgn_file), ""), .scope = FOR_SELFPLAY,
     .help = "A PGN file to which each finished game is appended."},
    {NULL, "tournament-results-file", PATH(AT(selfplay.summary_file), ""), .scope = FOR_SELFPLAY,
     .help = "A file to which the final score of the run is appended."},
    {NULL, "client-version", TEXT(AT(selfplay.client_version), ""), .scope = FOR_SELFPLAY,
     .help = "Tells lczero-client that the engine is Lc0 of this version. Use it only with the server's "
             "consent."},
    {NULL, "share-trees", FLAG(AT(selfplay.shares_trees), true), .scope = FOR_SELFPLAY,
     .help = "Lets the two players of a game use one search tree, if they have the same net and backend."},
    {NULL, "reuse-tree", FLAG(AT(selfplay.reuses_tree), false), .scope = FOR_SELFPLAY,
     .help = "Keeps a player's search tree from one move to the next."},
    {NULL, "resign-percentage", REAL(AT(selfplay.resign_percentage), 0, 0, 100), .scope = FOR_SELFPLAY,
     .help = "A player resigns when its expected score, in per cent, is below this value. 0 is never."},
    {NULL, "resign-wdlstyle", FLAG(AT(selfplay.resigns_by_wdl), false), .scope = FOR_SELFPLAY,
     .help = "Changes the rule of --resign-percentage: the game ends when any result, a draw too, is "
             "within that many per cent of certain."},
    {NULL, "resign-earliest-move", INTEGER(AT(selfplay.resign_earliest_move), 0, 0, 1000),
     .scope = FOR_SELFPLAY,
     .help = "The number of the first move at which --resign-percentage may end a game."},
    {NULL, "resign-playthrough", REAL(AT(selfplay.resign_playthrough), 0, 0, 100), .scope = FOR_SELFPLAY,
     .help = "Per cent of the games that are played to the end, whatever --resign-percentage says."},
    {NULL, "minimum-allowed-visits", INTEGER(AT(selfplay.least_visits), 0, 0, 1000000),
     .scope = FOR_SELFPLAY,
     .help = "If --temperature picks a move with fewer visits than this, the move is discarded and another "
             "is picked."},
    {NULL, "discarded-start-chance", REAL(AT(selfplay.discarded_start_chance), 0, 0, 100),
     .scope = FOR_SELFPLAY,
     .help = "Per cent of the games that start after a move that --minimum-allowed-visits has discarded in "
             "an earlier game."},
    {NULL, "openings-pgn", PATH(AT(selfplay.book), ""), .scope = FOR_SELFPLAY,
     .help = "The book of openings from which the games start: a PGN or EPD file, plain or gzip."},
    {NULL, "openings-mode", CHOICE(AT(selfplay.book_order), "sequential", BOOK_ORDERS),
     .scope = FOR_SELFPLAY,
     .help = "The order in which the openings of --openings-pgn are played. random may repeat one before "
             "all have had their turn."},
    {NULL, "mirror-openings", FLAG(AT(selfplay.mirrors_openings), false), .scope = FOR_SELFPLAY,
     .help = "Plays each opening twice, with the colours swapped."},
    {NULL, "opening-stop-prob", REAL(AT(selfplay.opening_stop_chance), 0, 0, 1), .scope = FOR_SELFPLAY,
     .help = "The least chance, from 0 to 1, of leaving the book before each of an opening's moves. 0 "
             "plays each opening to its end."},
    {NULL, "move-thinking", FLAG(AT(selfplay.shows_moves), false), .scope = FOR_SELFPLAY,
     .help = "Prints a bestmove line for each move."},
    {NULL, "verbose-thinking", FLAG(AT(selfplay.shows_thinking), false), .scope = FOR_SELFPLAY,
     .help = "Prints an info line for each move."},
    {NULL, "policy-mode-size", INTEGER(AT(selfplay.policy_mode_size), 0, 0, 1024), .scope = FOR_SELFPLAY,
     .help = "Plays this many games at once, up to 256, with no search: each move is the net's first "
             "choice. 0 is off."},
    {NULL, "value-mode-size", INTEGER(AT(selfplay.value_mode_size), 0, 0, 256), .scope = FOR_SELFPLAY,
     .help = "Plays this many games at once with no search: each move goes to the position that the net "
             "likes best. 0 is off."},
    {NULL, "interactive", FLAG(AT(selfplay.is_interactive), false), .scope = FOR_SELFPLAY,
     .help = "Must be false: the games start at once, and no commands are read."},

    {NULL, "pgn", PATH(AT(study.pgn), ""), .scope = FOR_REVIEW,
     .help = "The PGN file of the games, plain or gzip, which may also be named without this flag. The "
             "default is standard input."},
    {NULL, "output", PATH(AT(study.output), ""), .scope = FOR_REVIEW,
     .help = "The file for the annotated games, in place of standard output. If an earlier run has left "
             "some of them there, the review goes on after those."},
    {NULL, "html", PATH(AT(study.html), ""), .scope = FOR_REVIEW,
     .help = "The file for a web page of the reviewed games, which needs no network."},
    {NULL, "nodes", INTEGER(AT(study.nodes), 0, 0, 999999999), .scope = FOR_REVIEW,
     .help = "Visits for each move, on average. 0 leaves the effort to --movetime."},
    {NULL, "movetime", INTEGER(AT(study.movetime), 0, 0, 999999999), .scope = FOR_REVIEW,
     .help = "Milliseconds for each move, on average. 0 is half a minute for each game, but at most a "
             "second for each move."},
    {NULL, "human", PATH(AT(study.human), ""), .scope = FOR_REVIEW,
     .help = "A net that predicts people's moves, such as a Maia. The review then says how many players "
             "find each better move, and marks the traps."},
    {NULL, "nodes", INTEGER(AT(study.analysis_nodes), 800, 1, 999999999), .scope = FOR_ANALYSE,
     .help = "The visits that each position gets."},
    {NULL, "output", PATH(AT(study.output), ""), .scope = FOR_ANALYSE,
     .help = "The file for the results, in place of standard output. If an earlier run has left some of "
             "them there, the analysis goes on after those."},
    {NULL, "pgn", PATH(AT(study.pgn), ""), .scope = FOR_ANALYSE | FOR_EVAL,
     .help = "Takes every position of every game in this PGN file, plain or gzip, in place of the lines of "
             "standard input. - is PGN on standard input."},

    // The converters.
    {NULL, "input", PATH(AT(convert.input), ""), .scope = FOR_LEELA2ONNX,
     .help = "The weight file to convert."},
    {NULL, "output", PATH(AT(convert.output), ""), .scope = FOR_LEELA2ONNX,
     .help = "The file to which the ONNX model is written."},
    {NULL, "onnx-data-type", CHOICE(AT(convert.data_type), "f32", DATA_TYPES), .scope = FOR_LEELA2ONNX,
     .help = "The element type of the model's weights, input and outputs. bf16 raises --onnx-opset to 22."},
    {NULL, "onnx-opset", INTEGER(AT(convert.opset), 17, 7, 22), .scope = FOR_LEELA2ONNX,
     .help = "The version of ONNX's operators that the model uses."},
    {NULL, "onnx-ir", INTEGER(AT(convert.ir_version), -1, -1, 10), .scope = FOR_LEELA2ONNX,
     .help = "The version of ONNX's file format, from 3 on. -1 takes the one that came with --onnx-opset."},
    {NULL, "onnx-batch-size", INTEGER(AT(convert.batch_size), -1, -1, 2048), .scope = FOR_LEELA2ONNX,
     .help = "The number of positions that the model takes at once. -1 lets it take any number."},
    {NULL, "policy-head", TEXT(AT(convert.policy_head), "vanilla"), .scope = FOR_LEELA2ONNX,
     .help = "Which of the net's policy heads the model gets: vanilla, optimistic, soft or opponent."},
    {NULL, "value-head", TEXT(AT(convert.value_head), "winner"), .scope = FOR_LEELA2ONNX,
     .help = "Which of the net's value heads the model gets: winner, q or st."},
    {NULL, "input-planes-name", TEXT(AT(convert.exported.input), "/input/planes"), .scope = FOR_LEELA2ONNX,
     .help = "The name of the model's input."},
    {NULL, "policy-head-name", TEXT(AT(convert.exported.policy), "/output/policy"), .scope = FOR_LEELA2ONNX,
     .help = "The name of the model's policy output."},
    {NULL, "wdl-head-name", TEXT(AT(convert.exported.wdl), "/output/wdl"), .scope = FOR_LEELA2ONNX,
     .help = "The name of the model's output of win, draw and loss, if the net has one."},
    {NULL, "value-head-name", TEXT(AT(convert.exported.value), "/output/value"), .scope = FOR_LEELA2ONNX,
     .help = "The name of the model's value output, if the net has no WDL head."},
    {NULL, "mlh-head-name", TEXT(AT(convert.exported.moves_left), "/output/mlh"), .scope = FOR_LEELA2ONNX,
     .help = "The name of the model's moves-left output, if the net has one."},
    {NULL, "onnx2pytorch", FLAG(AT(convert.is_for_pytorch), false), .scope = FOR_LEELA2ONNX,
     .help = "Builds layer norms from simple operators, for PyTorch importers that lack that operator."},
    {NULL, "ignore-unknown-fields", FLAG(AT(convert.ignores_unknown_fields), false), .scope = FOR_LEELA2ONNX,
     .help = "Converts a net that has fields which Leeward does not know, as if it had none."},
    {NULL, "hlo-text-output", PATH(AT(convert.hlo_output), ""),
     .scope = FOR_LEELA2ONNX, .check = check_hlo_output,
     .help = "Is refused, since Leeward does not write XLA's HLO format as text."},
    {NULL, "hlo-proto-output", PATH(AT(convert.hlo_output), ""),
     .scope = FOR_LEELA2ONNX, .check = check_hlo_output,
     .help = "Is refused, since Leeward does not write XLA's HLO format as a protobuf."},
    {NULL, "hlo-batch-size", INTEGER(UNREAD, 333, 1, 2048), .scope = FOR_LEELA2ONNX},
    {NULL, "hlo-allow-partial-result", FLAG(UNREAD, false), .scope = FOR_LEELA2ONNX},
    {NULL, "input", PATH(AT(convert.input), ""), .scope = FOR_ONNX2LEELA,
     .help = "The bare ONNX model to wrap."},
    {NULL, "output", PATH(AT(convert.output), ""), .scope = FOR_ONNX2LEELA,
     .help = "The weight file that is written."},
    {NULL, "onnx-input", TEXT(AT(convert.wrapped.input), ""), .scope = FOR_ONNX2LEELA,
     .help = "The name of the model's input, of shape [N, 112, 8, 8]."},
    {NULL, "onnx-output-policy", TEXT(AT(convert.wrapped.policy), ""), .scope = FOR_ONNX2LEELA,
     .help = "The name of the model's output of 1858 policy logits."},
    {NULL, "onnx-output-wdl", TEXT(AT(convert.wrapped.wdl), ""), .scope = FOR_ONNX2LEELA,
     .help = "The name of the model's output of win, draw and loss. Give this or --onnx-output-value."},
    {NULL, "onnx-output-value", TEXT(AT(convert.wrapped.value), ""), .scope = FOR_ONNX2LEELA,
     .help = "The name of the model's output of one value from -1 to 1. Give this or --onnx-output-wdl."},
    {NULL, "onnx-output-mlh", TEXT(AT(convert.wrapped.moves_left), ""), .scope = FOR_ONNX2LEELA,
     .help = "The name of the model's output of the plies left, if it has one."},
    {NULL, "input-format", TEXT(AT(convert.input_format), "INPUT_CLASSICAL_112_PLANE"),
     .scope = FOR_ONNX2LEELA,
     .help = "How the model wants its input planes filled, by lc0's name for the format."},
    {NULL, "policy-format", TEXT(AT(convert.policy_format), "POLICY_CLASSICAL"), .scope = FOR_ONNX2LEELA,
     .help = "What the file's header says of the policy head. It does not change how the net plays."},
    {NULL, "value-format", TEXT(AT(convert.value_format), "VALUE_WDL"), .scope = FOR_ONNX2LEELA,
     .help = "What the file's header says of the value head: VALUE_WDL or VALUE_CLASSICAL."},
    {NULL, "moves-left-format", TEXT(AT(convert.moves_left_format), "MOVES_LEFT_V1"),
     .scope = FOR_ONNX2LEELA,
     .help = "With MOVES_LEFT_NONE the search ignores the output that --onnx-output-mlh names."},
    {NULL, "validate-weights", FLAG(AT(convert.validates), true), .scope = FOR_ONNX2LEELA,
     .help = "Writes nothing unless the named tensors exist, with the shapes and types that an engine "
             "needs."},
    {NULL, "fix-rule50", FLAG(AT(convert.fixes_rule50), false), .scope = FOR_ONNX2LEELA,
     .help = "Divides the plane of the 50-move counter by 99, for a model that was trained on it so."},
    {NULL, "fix-wdl-softmax", FLAG(AT(convert.fixes_wdl_softmax), false), .scope = FOR_ONNX2LEELA,
     .help = "Appends a softmax to the output that --onnx-output-wdl names, for a model that gives logits."},
};
// clang-format on

const int OPTION_COUNT = COUNT_OF(OPTIONS);

_Static_assert(COUNT_OF(OPTIONS) <= MAX_OPTIONS, "Settings.unread has a place for each row");
_Static_assert(sizeof(ScoreType) == sizeof(int), "a choice is stored as an int");
