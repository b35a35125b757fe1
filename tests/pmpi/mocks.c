/* Preloaded before the drop-in. On the last of four ranks, it pretends what $REMAP_TEST_MOCK
 * lists. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool pretends(const char *what)
{
  const char *list = getenv("REMAP_TEST_MOCK"), *rank = getenv("OMPI_COMM_WORLD_RANK");
  rank = rank ? rank : getenv("PMI_RANK");
  return list && strstr(list, what) && rank && !strcmp(rank, "3");
}

int MPIX_Query_cuda_support(void)
{
  return pretends("aware");
}

int access(const char *name, int type)
{
  if ((!strcmp(name, "/dev/nvidiactl") && pretends("device")) ||
      (!strcmp(name, "/dev/dri") && pretends("intel")))
    return 0;
  return ((__typeof__(&access))dlsym(RTLD_NEXT, "access"))(name, type);
}

int posix_fallocate(int fd, off_t offset, off_t len)
{
  char link[32], path[64] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  if (pretends("full") && readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/remap-"))
    return ENOSPC;
  return ((__typeof__(&posix_fallocate))dlsym(RTLD_NEXT, "posix_fallocate"))(fd, offset, len);
}
