#include "options.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char options_help[] =
    "Usage: mpiexec -n RANKS remap-bench [OPTION...]\n"
    "Times remap's collectives beside the MPI library's, interleaved in one run.\n"
    "\n"
    "  -c, --collectives LIST  such as allreduce,bcast; or all           [allreduce]\n"
    "  -s, --sizes LIST        bytes, as 8,4K,2M or FIRST:LAST[:FACTOR]  [8:4M:8]\n"
    "                          of the buffer, or of one block where each rank has its own;\n"
    "                          multiples of 8, since the data are doubles\n"
    "  -v, --variants LIST     what to compare                           [native,auto]\n"
    "                            native      the MPI library, called directly\n"
    "                            pmpi        the same by its PMPI_ names, past `remap run`\n"
    "                            drop-in     what the drop-in takes by default, after its warm-up\n"
    "                            all         native, auto, and each algorithm with each mapper\n"
    "                            ALGORITHM[@MAPPER][+SETTING=VALUE]...  such as auto, ring@none,\n"
    "                                        knomial:radix=8:segment=64K, auto+shared-memory=off\n"
    "  -e, --set SETTING=VALUE a setting for every variant, such as hosts=4; may be repeated\n"
    "  -n, --samples N         timings of each variant at each size      [15; SimGrid 1]\n"
    "  -b, --batch N           calls back to back in a timing            [1 ms worth; SimGrid 1]\n"
    "  -w, --warmups N         untimed calls first, each verified        [2; SimGrid 1]\n"
    "                          on real hardware, remap's trials follow, also untimed;\n"
    "                          with --no-verify, 0 only plans the call\n"
    "      --disturb NS        for calls of this many nanoseconds: in the untimed ones, ranks "
    "come\n"
    "                          up to ten times that late, and simulated ones stall now and then\n"
    "  -r, --root RANK|rotate  the root, or the next rank at every call  [0]\n"
    "      --touch             write the inputs before each call and read the results after it,\n"
    "                          as a program does; the times include that\n"
    "      --nonblocking       start each call, and then wait for it\n"
    "      --vary              change the size at every call, between half and all of it\n"
    "      --uneven            blocks of 0.5, 1 and 1.5 times the size, where counts are arrays\n"
    "      --skewed            in an alltoallv, each odd rank and the next swap 64 KiB\n"
    "      --no-verify         do not check results; under SimGrid all ranks then share buffers\n"
    "      --csv               CSV on standard output, and the job's description on standard "
    "error\n"
    "  -h, --help\n"
    "\n"
    "A timing is the slowest rank's time for a batch, over its calls. Within a batch, calls of a\n"
    "rooted collective overlap: --batch 1 shows the latency of one. Under SimGrid all ranks start "
    "at\n"
    "one clock time. Spread is the interquartile range over the median. Speed-up is over the "
    "first\n"
    "variant. Set-up is what the first call spent on planning. The exit status is 1 if a result "
    "was\n"
    "wrong, and 2 if the command line was.\n";

#define REFUSE(options, ...)                                                                       \
  (snprintf((options)->complaint, sizeof(options)->complaint, __VA_ARGS__), false)

#define APPEND(options, kind, item)                                                                \
  do {                                                                                             \
    if ((options)->kind##_count == MAX_ITEMS)                                                      \
      return REFUSE(options, "more than %d " #kind "s", MAX_ITEMS);                                \
    (options)->kind##s[(options)->kind##_count++] = (item);                                        \
  } while (0)

/* In any case, and with '-' for '_' as `remap list` has it. */
static bool is_named(const struct collective *collective, const char *name)
{
  const char *own = collective->name;
  for (; *own && *own == (*name == '-' ? '_' : tolower((unsigned char)*name)); own++)
    name++;
  return !*own && !*name;
}

static bool add_collective(struct options *options, const char *name)
{
  const int before = options->collective_count;
  for (int i = 0; i < COLLECTIVE_COUNT; i++)
    if (!strcasecmp(name, "all") || is_named(&collectives[i], name))
      APPEND(options, collective, &collectives[i]);
  return options->collective_count > before ||
         REFUSE(options, "'%s' is not a collective; `remap list` names them", name);
}

/* Reads a number such as 64K and moves past it. Returns 0 if there is none or it is absurd. */
static size_t read_bytes(const char **text)
{
  static const char units[] = "KMG";
  if (!isdigit((unsigned char)**text))
    return 0;
  char *end;
  const unsigned long long number = strtoull(*text, &end, 10);
  const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
  const int shift = unit ? 10 * (int)(unit - units + 1) : 0;
  *text = unit ? end + 1 : end;
  return number > (8ULL << 30 >> shift) ? 0 : (size_t)(number << shift);
}

static bool add_sizes(struct options *options, const char *item)
{
  const char *text = item;
  const size_t first = read_bytes(&text);
  size_t last = first, factor = 2;
  if (*text == ':') {
    text++;
    last = read_bytes(&text);
  }
  if (*text == ':') {
    text++;
    factor = read_bytes(&text);
  }
  if (*text || !first || first % sizeof(double) || last < first || factor < 2 || factor > 1 << 20)
    return REFUSE(options, "'%s' is not a multiple of 8 bytes up to 8G, nor FIRST:LAST[:FACTOR]",
                  item);
  for (size_t bytes = first; bytes <= last; bytes *= factor)
    APPEND(options, size, bytes);
  return true;
}

static bool add_variant(struct options *options, const char *variant)
{
  APPEND(options, variant, variant);
  return true;
}

static bool add_setting(struct options *options, const char *setting)
{
  APPEND(options, setting, setting);
  return true;
}

static bool add_each(struct options *options, char *list,
                     bool (*add)(struct options *, const char *))
{
  for (const char *item; (item = strsep(&list, ","));)
    if (!(*item ? add(options, item) : REFUSE(options, "a list has an empty item")))
      return false;
  return true;
}

static bool read_count(struct options *options, const char *name, int least, int *count)
{
  char *end;
  const long number = strtol(optarg, &end, 10);
  if (end == optarg || *end || number < least || number > INT_MAX)
    return REFUSE(options, "--%s takes a whole number from %d, not '%s'", name, least, optarg);
  *count = (int)number;
  return true;
}

enum { TOUCH = 256, VARY, UNEVEN, SKEWED, NO_VERIFY, CSV, DISTURB, NONBLOCKING };

static bool apply(struct options *options, int option, const char *word)
{
  switch (option) {
  case 'c':
    return add_each(options, optarg, add_collective);
  case 's':
    return add_each(options, optarg, add_sizes);
  case 'v':
    return add_each(options, optarg, add_variant);
  case 'e':
    return add_setting(options, optarg);
  case 'n':
    return read_count(options, "samples", 1, &options->samples);
  case 'b':
    return read_count(options, "batch", 1, &options->batch);
  case 'w':
    return read_count(options, "warmups", 0, &options->warmups);
  case 'r':
    options->manner.rotate = !strcmp(optarg, "rotate");
    return options->manner.rotate || read_count(options, "root", 0, &options->root);
  case DISTURB:
    return read_count(options, "disturb", 1, &options->disturbance);
  case TOUCH:
    options->manner.touch = true;
    return true;
  case NONBLOCKING:
    options->manner.nonblocking = true;
    return true;
  case VARY:
    options->manner.vary = true;
    return true;
  case UNEVEN:
    options->manner.uneven = true;
    return true;
  case SKEWED:
    options->manner.skewed = true;
    return true;
  case NO_VERIFY:
    options->manner.verify = false;
    return true;
  case CSV:
    options->csv = true;
    return true;
  case 'h':
    options->help = true;
    return true;
  case ':':
    return REFUSE(options, "%s needs a value", word);
  default:
    return REFUSE(options, "unknown option %s; try --help", word);
  }
}

bool options_parse(int argc, char **argv, struct options *options)
{
  static const struct option names[] = {
      {"collectives", required_argument, NULL, 'c'},
      {"sizes", required_argument, NULL, 's'},
      {"variants", required_argument, NULL, 'v'},
      {"set", required_argument, NULL, 'e'},
      {"samples", required_argument, NULL, 'n'},
      {"batch", required_argument, NULL, 'b'},
      {"warmups", required_argument, NULL, 'w'},
      {"root", required_argument, NULL, 'r'},
      {"disturb", required_argument, NULL, DISTURB},
      {"touch", no_argument, NULL, TOUCH},
      {"nonblocking", no_argument, NULL, NONBLOCKING},
      {"vary", no_argument, NULL, VARY},
      {"uneven", no_argument, NULL, UNEVEN},
      {"skewed", no_argument, NULL, SKEWED},
      {"no-verify", no_argument, NULL, NO_VERIFY},
      {"csv", no_argument, NULL, CSV},
      {"help", no_argument, NULL, 'h'},
      {0},
  };
#ifdef REMAP_SIMGRID
  *options = (struct options){.samples = 1, .warmups = 1, .batch = 1, .manner.verify = true};
#else
  *options =
      (struct options){.samples = 15, .warmups = 2, .awaits_trials = true, .manner.verify = true};
#endif
  for (int option; (option = getopt_long(argc, argv, ":c:s:v:e:n:b:w:r:h", names, NULL)) != -1;)
    if (!apply(options, option, argv[optind - 1]))
      return false;
  if (optind < argc)
    return REFUSE(options, "unexpected argument '%s'; try --help", argv[optind]);

  return (options->collective_count || add_collective(options, "allreduce")) &&
         (options->size_count || add_sizes(options, "8:4M:8")) &&
         (options->variant_count ||
          (add_variant(options, "native") && add_variant(options, "auto")));
}
