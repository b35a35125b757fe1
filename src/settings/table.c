/* Every setting. To add one: a name in `enum setting`, a row here, and one in docs/settings.md. */
#include "settings/settings.h"

// clang-format off
#define ALGORITHM(ID, name, Name, setting) \
  [SETTING_##ID] = {setting, KIND_WORD, "auto", "auto, native or an algorithm", \
                    "The algorithm for " setting ".", 0, 0},
// clang-format on

#define ON_OR_OFF "on or off"
#define TIME "a time such as 0.5us or 200ns"
#define RATE "a rate such as 12.5GB/s (bytes), 100Gb/s or 100Gbit/s"

/* clang-format off */
static const struct setting_row rows[SETTING_COUNT] = {
    [SETTING_MAPPER] = {"mapper", KIND_WORD, "auto",
                        "a name from `remap list mappers`, or file:PATH",
                        "What chooses the rank for each position of an algorithm.", 0, 0},
    [SETTING_RADIX] = {"radix", KIND_INTEGER, "auto", "auto, or 2 to 1024",
                       "The radix of algorithms that have one.", 2, 1024},
    [SETTING_SEGMENT] = {"segment", KIND_SIZE, "auto", "auto, or a size from 1 to 1G such as 64K",
                         "The longest message of a pipeline.", 1, 1 << 30},
    [SETTING_RULES] = {"rules", KIND_PATH, NULL, "a path",
                       "A file of rules that select algorithms.", 0, 0},
    [SETTING_ADAPT] = {"adapt", KIND_WORD, "exact", "exact, all or off",
                       "Where measurements may choose the route of a call.", 0, 0},
    [SETTING_SAVE_RULES] = {"save-rules", KIND_PATH, NULL, "a path",
                            "Write the measured winners to this rules file at the end.", 0, 0},
    [SETTING_REPRODUCIBLE] = {"reproducible", KIND_SWITCH, "off", ON_OR_OFF,
                              "Give reductions the same bits on any placement.", 0, 0},
    [SETTING_SHARED_MEMORY] = {"shared-memory", KIND_SWITCH, "on", ON_OR_OFF,
                               "Use shared memory between the ranks of a host.", 0, 0},
    [SETTING_SHARED_MEMORY_LIMIT] =
        {"shared-memory-limit", KIND_SIZE, "8M", "a size up to 1G such as 8M",
         "The shared memory that a rank may take, for all communicators.", 0, 1 << 30},
    [SETTING_CACHE_SIZE] = {"cache-size", KIND_INTEGER, "256", "1 to 1048576",
                            "How many plans each communicator keeps.", 1, 1 << 20},
    [SETTING_REPORT] = {"report", KIND_TEXT, NULL, "on, off or a path",
                        "Give a summary at the end: printed, or as JSON or HTML in this file.", 0, 0},

    [SETTING_DISABLE] = {"disable", KIND_SWITCH, "off", ON_OR_OFF, "Turn the drop-in off.", 0, 0},
    [SETTING_OBSERVE] = {"observe", KIND_SWITCH, "off", ON_OR_OFF,
                         "Let the drop-in change nothing, and report what it would gain.", 0, 0},
    [SETTING_REORDER] = {"reorder", KIND_SWITCH, "off", ON_OR_OFF,
                         "Let the drop-in renumber ranks where a topology call allows it.", 0, 0},
    [SETTING_RECORD] = {"record", KIND_PATH, NULL, "a path",
                        "Write the program's traffic to this file.", 0, 0},
    [SETTING_RECORD_AFTER] = {"record-after", KIND_SECONDS, "0", "a time such as 30s",
                              "Leave this much of the run's start out of the recording.", 0, 0},
    [SETTING_PLACE] = {"place", KIND_PATH, NULL, "a graph file, or random:SEED",
                       "Number the world's ranks to suit the traffic in this file.", 0, 0},
    [SETTING_ASSUME_INTERCHANGEABLE] =
        {"assume-interchangeable", KIND_SWITCH, "off", ON_OR_OFF,
         "Let ranks of one executable trade places although their arguments or folders differ.",
         0, 0},
    [SETTING_ASSUME_HOST_MEMORY] = {"assume-host-memory", KIND_SWITCH, "off", ON_OR_OFF,
                                    "Promise the drop-in that no collective is given GPU memory.",
                                    0, 0},
    [SETTING_ASSUME_PORTABLE] =
        {"assume-portable", KIND_SWITCH, "off", ON_OR_OFF,
         "Promise the drop-in that the program relies on nothing beyond MPI's standard.", 0, 0},
    [SETTING_TRUST_COUNTS] = {"trust-counts", KIND_SWITCH, "off", ON_OR_OFF,
                              "Promise the drop-in that receive counts equal what is sent.", 0, 0},
    [SETTING_WARM_UP_CALLS] = {"warm-up-calls", KIND_INTEGER, "500", "0 to 1000000000",
                               "The drop-in takes over a communicator after this many calls.", 0,
                               1000000000},
    [SETTING_WARM_UP_BYTES] = {"warm-up-bytes", KIND_SIZE, "512K", "a size up to 1G such as 512K",
                               "The drop-in takes over a communicator at this many bytes.", 0,
                               1 << 30},

    [SETTING_MESSAGE_OVERHEAD] = {"message-overhead", KIND_SECONDS, "0.2us", TIME,
                                  "A core's time to send, or to receive, one message.", 0, 0},
    [SETTING_MEMORY_LATENCY] = {"memory-latency", KIND_SECONDS, "0.2us", TIME,
                                "The latency between two ranks of a host.", 0, 0},
    [SETTING_MEMORY_BANDWIDTH] = {"memory-bandwidth", KIND_RATE, "40GB/s", RATE,
                                  "The bandwidth inside a host.", 0, 0},
    [SETTING_LINK_LATENCY] = {"link-latency", KIND_SECONDS, "0.5us", TIME,
                              "The latency of each network link on a message's way.", 0, 0},
    [SETTING_LINK_BANDWIDTH] = {"link-bandwidth", KIND_RATE, "12.5GB/s", RATE,
                                "The bandwidth of a host's links together.", 0, 0},
    [SETTING_LINKS_PER_HOST] = {"links-per-host", KIND_INTEGER, "auto", "auto, or 1 to 64",
                                "How many NICs share a host's link-bandwidth.", 1, 64},
    [SETTING_UPLINK_BANDWIDTH] = {"uplink-bandwidth", KIND_RATE, "25GB/s", RATE,
                                  "The bandwidth of a leaf switch's uplinks together.", 0, 0},

    [SETTING_NETWORK] =
        {"network", KIND_PATH, NULL, "a path",
         "The switches: Slurm's topology.conf or topology.yaml, the output of "
         "scontrol show topology, ibnetdiscover or remap probe, or a CSV distance matrix.",
         0, 0},

    [SETTING_PROBE] = {"probe", KIND_SWITCH, "off", ON_OR_OFF, "Measure the network at start-up.",
                       0, 0},

    [SETTING_TOPOLOGY] = {"topology", KIND_TEXT, NULL,
                          "an hwloc XML file, or a synthetic string such as 'pack:2 core:8 pu:1'",
                          "Take each host to be this.", 0, 0},
    [SETTING_HOSTS] = {"hosts", KIND_TEXT, NULL,
                       "a count, a list such as n[0-3] or a:4,b:2, or file:PATH",
                       "Take the job to span these hosts.", 0, 0},
    [SETTING_MAP_BY] =
        {"map-by", KIND_WORD, NULL,
         "core, l3cache, numa, package, package:fill, node, seq, ppr:N:package, random:SEED, or a "
         "Slurm distribution such as block:cyclic",
         "Take ranks to be distributed this way.", 0, 0},
    [SETTING_RANKS_PER_HOST] = {"ranks-per-host", KIND_INTEGER, NULL, "1 to 1048576",
                                "Take each host to run this many ranks.", 1, 1 << 20},
    [SETTING_CPUS_PER_RANK] = {"cpus-per-rank", KIND_INTEGER, NULL, "1 to 4096",
                               "Take each rank to be bound to this many cores.", 1, 4096},
    [SETTING_RANKFILE] = {"rankfile", KIND_PATH, NULL, "a path",
                          "Take ranks to be placed as this Open MPI rankfile says.", 0, 0},
    [SETTING_OVERSUBSCRIBE] = {"oversubscribe", KIND_SWITCH, "off", ON_OR_OFF,
                               "Let a plan put more ranks on a host than it has room for.", 0, 0},
    [SETTING_MACHINE] = {"machine", KIND_PATH, NULL, "a path",
                         "Take the machine and the placement from this saved file.", 0, 0},

    FOR_EACH_COLLECTIVE(ALGORITHM)};
/* clang-format on */

const struct setting_row *setting_row(enum setting setting)
{
  return &rows[setting];
}
