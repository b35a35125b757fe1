/* What replacing the handle does not do by itself. The placed communicator holds the program's
 * attributes, so that MPI copies them to duplicates. The launched one keeps the predefined
 * attributes, and receives the errors that belong to no communicator. */
#include "pmpi/place/world.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <strings.h>

/* Fortran's handles are ints, as pmpi/fortran/fortran.h checks. The standard ABI has its own name
 * for them.
 */
#if MPI_ABI_VERSION > 0
#define FORTRAN_HANDLE PMPI_Comm_toint
#else
#define FORTRAN_HANDLE(comm) PMPI_Comm_c2f(comm)
#endif

static MPI_Comm placed;
static int *launched_ranks,
    ranks; /* by placed rank; owned for good, as sessions may outlive MPI_Finalize */
static int placed_fortran, launched_fortran;

/* ---- Callbacks are given MPI_COMM_WORLD, not its stand-in ------------------------------------ */

/* How a callback takes its first argument. */
enum passing { BY_VALUE, BY_ADDRESS, IN_FORTRAN, PASSING_COUNT };

typedef int callback(word, word, word, word, word, word, word);

/* MPI gives an error handler nothing to tell it by, so each of the program's functions gets a
 * trampoline of its own. Those beyond them see the stand-in, which works as the world does. */
enum { TRAMPOLINES = 32 };
static atomic_uintptr_t callbacks[PASSING_COUNT][TRAMPOLINES];

static int call_back(enum passing passing, int index, const word *a)
{
  callback *function = (callback *)atomic_load(&callbacks[passing][index]);
  MPI_Comm world = MPI_COMM_WORLD;
  int world_fortran = launched_fortran;
  word comm = a[0];
  if (passing == BY_VALUE && (MPI_Comm)comm == placed)
    comm = (word)world;
  else if (passing == BY_ADDRESS && *(const MPI_Comm *)comm == placed)
    comm = (word)&world;
  else if (passing == IN_FORTRAN && *(const int *)comm == placed_fortran)
    comm = (word)&world_fortran;
  return function(comm, a[1], a[2], a[3], a[4], a[5], a[6]);
}

// clang-format off
#define EIGHT(each, passing, high)                                                                 \
  each(passing, high##0) each(passing, high##1) each(passing, high##2) each(passing, high##3)      \
  each(passing, high##4) each(passing, high##5) each(passing, high##6) each(passing, high##7)
#define IN_OCTAL(each, passing)                                                                    \
  EIGHT(each, passing, 00) EIGHT(each, passing, 01) EIGHT(each, passing, 02) EIGHT(each, passing, 03)
// clang-format on

#define DEFINE(passing, index)                                                                     \
  static int trampoline_##passing##index(word a, word b, word c, word d, word e, word f, word g)   \
  {                                                                                                \
    return call_back(passing, index, (word[]){a, b, c, d, e, f, g});                               \
  }
#define LIST(passing, index) trampoline_##passing##index,

IN_OCTAL(DEFINE, BY_VALUE)
IN_OCTAL(DEFINE, BY_ADDRESS)
IN_OCTAL(DEFINE, IN_FORTRAN)

static callback *const trampolines[PASSING_COUNT][TRAMPOLINES] = {
    {IN_OCTAL(LIST, BY_VALUE)}, {IN_OCTAL(LIST, BY_ADDRESS)}, {IN_OCTAL(LIST, IN_FORTRAN)}};

static word find_trampoline(enum passing passing, word function)
{
  /* One binding calls another, and each has an interceptor. */
  for (int i = 0; i < PASSING_COUNT * TRAMPOLINES; i++)
    if (function == (word)trampolines[i / TRAMPOLINES][i % TRAMPOLINES])
      return function;
  for (int index = 0; function && index < TRAMPOLINES; index++) {
    word holder = 0;
    if (atomic_compare_exchange_strong(&callbacks[passing][index], &holder, function) ||
        holder == function)
      return (word)trampolines[passing][index];
  }
  return function;
}

/* ---- Hooks ----------------------------------------------------------------------------------- */

struct special {
  const char *name;
  interceptor_hook *hook;
  int callbacks; /* that are its first arguments */
  enum passing passing;
};

static int create_with_callbacks(const struct intercepted_function *function, void *next, word *a)
{
  const struct special *special = function->context;
  for (int i = 0; i < special->callbacks; i++)
    a[i] = find_trampoline(special->passing, a[i]);
  return intercepted_call(function, next, a);
}

/* Open MPI gives these only to the launched world and its duplicates. */
static bool is_predefined(int key)
{
#ifdef MPI_FT
  if (key == MPI_FT)
    return true;
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return key == MPI_TAG_UB || key == MPI_HOST || key == MPI_IO || key == MPI_WTIME_IS_GLOBAL ||
         key == MPI_APPNUM || key == MPI_LASTUSEDCODE || key == MPI_UNIVERSE_SIZE;
#pragma GCC diagnostic pop
}

static int get_attribute(const struct intercepted_function *function, void *next, word *a)
{
  if (is_predefined((int)a[1]) && (MPI_Comm)a[0] != MPI_COMM_NULL)
    a[0] = (word)MPI_COMM_WORLD;
  return intercepted_call(function, next, a);
}

static int set_attribute_in_fortran(const struct intercepted_function *function, void *next,
                                    word *a)
{
  if (*(const int *)a[0] == launched_fortran)
    a[0] = (word)&placed_fortran;
  return intercepted_call(function, next, a);
}

static int get_attribute_in_fortran(const struct intercepted_function *function, void *next,
                                    word *a)
{
  if (!is_predefined(*(const int *)a[1]))
    return set_attribute_in_fortran(function, next, a);
  if (*(const int *)a[0] != FORTRAN_HANDLE(MPI_COMM_NULL))
    a[0] = (word)&launched_fortran;
  return intercepted_call(function, next, a);
}

static int set_error_handler(const struct intercepted_function *function, void *next, word *a)
{
  const int code = intercepted_call(function, next, a);
  if (code != MPI_SUCCESS || (MPI_Comm)a[0] != placed)
    return code;
  a[0] = (word)MPI_COMM_WORLD;
  return intercepted_call(function, next, a);
}

static _Thread_local bool is_getting_set; /* a profiler comes back by the PMPI_ name */

/* MPI defines the process set mpi://WORLD to have the world's order. */
static int get_process_set(const struct intercepted_function *function, void *next, word *a)
{
  MPI_Group *group = (MPI_Group *)a[2];
  const bool is_outermost = !is_getting_set;
  is_getting_set = true;
  int code = intercepted_call(function, next, a);
  is_getting_set = !is_outermost;
  if (code != MPI_SUCCESS || !is_outermost || strcasecmp((const char *)a[1], "mpi://WORLD") != 0)
    return code;
  MPI_Group launched = *group;
  code = PMPI_Group_incl(launched, ranks, launched_ranks, group);
  PMPI_Group_free(&launched);
  return code;
}

/* Open MPI's OpenSHMEM numbers its processes as launched, and takes its copy of the world to do the
 * same. It may be loaded after the ranks have been placed. */
static int duplicate(const struct intercepted_function *function, void *next, word *a)
{
  Dl_info copy;
  if ((MPI_Comm)a[0] == placed && dladdr((void *)a[1], &copy) && copy.dli_sname &&
      !strcmp(copy.dli_sname, "oshmem_comm_world"))
    a[0] = (word)MPI_COMM_WORLD;
  return intercepted_call(function, next, a);
}

static const struct special specials[] = {
    {"MPI_Comm_create_keyval", create_with_callbacks, 2, BY_VALUE},
    {"MPI_Keyval_create", create_with_callbacks, 2, BY_VALUE},
    {"mpi_comm_create_keyval", create_with_callbacks, 2, IN_FORTRAN},
    {"mpi_keyval_create", create_with_callbacks, 2, IN_FORTRAN},
    {"MPI_Comm_create_errhandler", create_with_callbacks, 1, BY_ADDRESS},
    {"MPI_Errhandler_create", create_with_callbacks, 1, BY_ADDRESS},
    {"mpi_comm_create_errhandler", create_with_callbacks, 1, IN_FORTRAN},
    {"mpi_errhandler_create", create_with_callbacks, 1, IN_FORTRAN},
    {.name = "MPI_Group_from_session_pset", .hook = get_process_set},
    {.name = "MPI_Comm_dup", .hook = duplicate},
    {.name = "MPI_Comm_get_attr", .hook = get_attribute},
    {.name = "MPI_Attr_get", .hook = get_attribute},
    {.name = "mpi_comm_get_attr", .hook = get_attribute_in_fortran},
    {.name = "mpi_attr_get", .hook = get_attribute_in_fortran},
    {.name = "mpi_comm_set_attr", .hook = set_attribute_in_fortran},
    {.name = "mpi_attr_put", .hook = set_attribute_in_fortran},
    {.name = "MPI_Comm_set_errhandler", .hook = set_error_handler},
    {.name = "MPI_Errhandler_set", .hook = set_error_handler}};

/* ---- Starting and ending --------------------------------------------------------------------- */

/* Runs the program's delete callbacks when, and if, MPI_Finalize runs those of its own world. */
static int free_placed(MPI_Comm launched, int key, void *interceptors, void *context)
{
  (void)launched, (void)key, (void)context;
  MPI_Comm doomed = placed;
  const int code = PMPI_Comm_free(&doomed);
  ((struct interceptors *)interceptors)->mask = 0;
  return code;
}

static void copy_properties(void)
{
  char name[MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  PMPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
  PMPI_Comm_set_name(placed, name);
  PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  PMPI_Comm_set_errhandler(placed, handler);
  PMPI_Errhandler_free(&handler);
}

void world_replace(struct interceptors *interceptors, MPI_Comm comm, int *order)
{
  int key = MPI_KEYVAL_INVALID;
  placed = comm;
  launched_ranks = order;
  PMPI_Comm_size(comm, &ranks);
  placed_fortran = FORTRAN_HANDLE(placed);
  launched_fortran = FORTRAN_HANDLE(MPI_COMM_WORLD);
  copy_properties();
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_placed, &key, NULL);
  PMPI_Comm_set_attr(MPI_COMM_WORLD, key, interceptors);
  PMPI_Comm_free_keyval(&key);

  for (size_t i = 0; i < interceptors->function_count; i++)
    for (const struct special *special = specials; special < specials + COUNT_OF(specials);
         special++)
      if (!strcmp(interceptors->functions[i].name, special->name)) {
        interceptors->functions[i].hook = special->hook;
        interceptors->functions[i].context = special->callbacks ? special : NULL;
      }
  /* An argument that is narrower than a word leaves the rest of it undefined. */
  interceptors->mask = UINTPTR_MAX >> 8 * (sizeof(word) - sizeof(MPI_Comm));
  interceptors->launched = (word)MPI_COMM_WORLD & interceptors->mask;
  interceptors->placed = (word)placed;
}
