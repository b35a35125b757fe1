/* The numbers behind the algorithms, the cost model and the selector that no setting changes, each
 * with where it comes from. "Tuned" means chosen by trial on the beds of bench/compare; "assumed"
 * means that nothing has been measured. */
#ifndef REMAP_ALGS_CONSTANTS_H
#define REMAP_ALGS_CONSTANTS_H

/* The algorithms. */
enum {
  /* Peers that a pairwise alltoall serves at a time. Each further round costs a latency, and each
   * further peer two open requests. Tuned. */
  PAIRWISE_WINDOW = 32,
  /* Hosts to which a root distributes a broadcast itself. With the default overhead and link, its
   * core sends about this many messages while its link carries a fragment of a few KiB for each. */
  DISTRIBUTED_HOSTS_MOST = 64,
  /* Bounds on how finely uneven groups share the data out, since a position's work grows with the
   * chunks that it owns. Eight digits a child share out groups of 2, 3, 4, 6 and 8 evenly. */
  DIGITS_PER_CHILD = 8,
  CHUNKS_PER_POSITION = 64,
  /* The parts in which a ring's blocks are spread inside hosts. Only the last is not hidden behind
   * the network, and each costs messages. Tuned. */
  RING_LEGS = 6,
  /* Up to so many hosts, a ring goes one way. Going both halves its latency, but near and far peers
   * then share links unfairly, which costs about a tenth. Tuned. */
  ONE_WAY_HOSTS_MOST = 144,
  /* The waves of a multitree. With a fragment in each stage, about so many keep the deepest hosts
   * of a few hundred busy. Tuned. */
  MULTITREE_WAVES = 10,
  /* Bounds the messages that each rank sends for its host in an alltoall by hosts. Assumed. */
  HOST_PAIRS_PER_POSITION = 256
};

/* Limits on fragments, in bytes unless named otherwise. */
enum {
  /* Half of the 64 KiB from which Open MPI's TCP transport sends by a handshake, which queues
   * behind bulk data. */
  NETWORK_SEGMENT = 32 << 10,
  /* Fragments from which the other stages hide that wait: twice the executor's stages. */
  AMPLE_FRAGMENTS = 16,
  /* Bounds on the memory in which one fragment's messages are packed. They keep the promise of the
   * manual on working memory, which test_scratch checks. */
  PACK_BUFFER_LEAST = 64 << 10,
  PACK_BUFFER_MOST = 4 << 20,
  /* Below this, a message's overhead outweighs its bytes on the default links. */
  SEGMENT_LEAST = 1 << 10,
  /* Bounds on the longest block that is relayed, and on one such block for each rank, which is
   * about the scratch that each round of relaying takes. */
  SHORT_BLOCK_LEAST = 16,
  SHORT_BLOCK_MOST = 1 << 10,
  SHORT_BLOCKS_IN_ALL = 256 << 10
};

/* What more fragments must gain to be preferred: about the model's own error. Assumed. */
#define FRAGMENTING_GAIN_LEAST 0.03
/* No overlap is perfect: these shares of a core's work add to the time even when it could hide. So
 * of two algorithms that both fill the links, the one with fewer messages and copies wins.
 * Tuned. */
#define UNHIDDEN_MESSAGES 0.5
#define UNHIDDEN_COPIES 0.1
/* Streams, all tuned. In place of UNHIDDEN_MESSAGES they pay a share of their latency, which is
 * the first figure if that is all their time. They try
 * lengths of fragments that differ less. */
#define UNHIDDEN_LATENCY 0.12
#define STREAM_GAIN_LEAST 0.01
/* The share of its time that a core can spend on their messages before these queue. */
#define STREAM_CORE_SHARE 0.87
/* While they fill and drain, their rounds last this share of the usual time. */
#define STREAM_FILLING_SHARE 0.6
/* The share of a link that is lost if near and far peers compete for it, with all stages full. */
#define CONTENTION_LOSS 0.07
/* Routes may collide on a switch's uplinks, which the model takes as one link. So a variant that
 * ignores the switches loses a near tie to one that spares them. Tuned with bench/choices. */
#define BLIND_ROUTING_RISK 0.03
/* What is assumed where no network is known: with even odds, hosts stand in groups of about so
 * many, in the order of their ranks. The default uplink is meant for as many. The odds are divided
 * by a host's NICs, since those who pay for several seldom save on uplinks. */
#define HIDDEN_GROUPS_CHANCE 0.5
enum { HOSTS_OF_A_GROUP = 8 };
/* The hosts of a full leaf switch of 40 ports, with a fifth of them for uplinks. Assumed. */
enum { LEAF_HOSTS_MOST = 32 };
/* A message through our shared memory needs no matching. A bare exchange of 8 bytes between two
 * cores takes 0.06 us, and Open MPI's 0.28. */
#define SHARED_OVERHEAD_SHARE 0.2

/* Selection. Work is counted in the steps of the schedules that are measured. The bounds on it are
 * tuned with remap-bench-planning, and test_rating checks what they cost in the choices. */
enum {
  /* The size that stands in for one that the ranks do not share. Assumed. */
  TYPICAL_BYTES = 64,
  /* The size at which two mappers' orders are compared. Assumed. */
  LONG_CALL_BYTES = 1 << 20,
  /* Up to so many ranks, every position of a finalist is measured, for each root. */
  EXACT_RANKS_MOST = 256,
  /* Up to so many, the flat algorithms that `auto` weighs get the heuristic's order and not a rough
   * one. */
  FITTED_RANKS_MOST = 4096,
  /* Up to so many, the heuristic runs again for a root that is unlike the first, and on uneven
   * hosts every position of a finalist is measured for the first root. */
  REFITTED_RANKS_MOST = 1024,
  /* What it costs to begin a position, and to read one of the order's, as so many steps. */
  STEPS_OF_A_POSITION = 16,
  POSITIONS_PER_STEP = 8,
  /* The work after which a sample's further paths are left out, unless the finalists' work would
   * still do for as many as the second figure. */
  SAMPLE_STEPS = 12000,
  FINALISTS_LEAST = 4,
  /* The work on the finalists of one size. A smaller job may spend the second figure, less the
   * third for each rank, which is about what all its other planning takes. The largest jobs may
   * spend a step for every three ranks. */
  FINALIST_STEPS = 28000,
  SMALL_JOB_FINALIST_STEPS = 130000,
  STEPS_OF_A_RANK = 7,
  /* The same where all positions are measured. */
  EXACT_FINALIST_STEPS = 400000,
  /* The most messages in a round that `auto` asks of the root of a star in a larger job. */
  STAR_PEERS_MOST = 2048,
  /* The hosts for which `auto` weighs streams. Fewer gain nothing with one NIC each, and for more
   * they take too long to rate and to fill. */
  STREAM_HOSTS_LEAST = 3,
  STREAM_HOSTS_MOST = 512,
  /* Beyond so many ranks, `auto` searches for no order: a first call would take seconds. */
  SEARCHED_RANKS_MOST = 4096,
  /* The positions that a sample takes for each role in a shell (sample.h). */
  ROUGH_BETWEEN_HOSTS = 2,
  FINE_BETWEEN_HOSTS = 16,
  FINE_ON_FIRST_PATH = 8,
  FINE_ON_LATER_PATHS = 3,
  TOTALS_OF_A_ROLE = 512,
  /* A sample that misses more rounds than a tree can have is of a chain. With more messages a round
   * than the second figure, the chain is that between the hosts. */
  CHAIN_UNSEEN_LEAST = 32,
  CHAIN_MESSAGES_MOST = 3
};

/* Contests. All tuned on the beds for networks that nobody has described. */
enum {
  CALLS_BEFORE_TRIALS = 2,
  /* Tries of a contender that is no clear loser, and of one whose times are noisy. */
  TRIES_LEAST = 2,
  TRIES_MOST = 8,
  THOROUGH_TRIES_LEAST = 5,
  /* Calls until the second look, for each call's time that one try of all contenders takes. The gap
   * then grows fourfold, so many times. */
  CALLS_PER_TRIAL = 200,
  LOOKS_THAT_SPREAD = 5
};
#define CLOSE_STREAM 1.2    /* times the predicted time of the model's choice */
#define CLEAR_LOSS 2.0      /* times the leader's time, in a single try */
#define COLD_SECONDS 10e-6  /* and so much more */
#define YARDSTICK_NOISE 0.1 /* of its time */
#define TIE 0.02            /* of the leader's time */
/* Within this multiple of the best time, the drop-in takes the MPI library. */
#define NATIVE_MARGIN 1.04
/* What a generalized request costs more than one of Open MPI's own. */
#define REQUEST_SECONDS 0.5e-6

/* A candidate is a finalist if its rough time is below this multiple of the best fine one. The
 * wide one is for small jobs, and for uneven hosts, where a rough time may also be too long. */
#define FINALIST_MARGIN 1.1
#define WIDE_FINALIST_MARGIN 1.5
/* Once the work on finalists is spent, as much again goes to those that promise this much. */
#define LATE_FINALIST_MARGIN 0.9
/* Scotch takes 0.16 to 0.29 s for the graphs of 4,096 ranks. */
#define SEARCH_SECONDS_PER_RANK 50e-6
/* A search must repay itself if it gains a tenth in each of 1,000 long calls. Assumed. */
#define SEARCH_GAIN_IN_CALLS 100.0

#endif
