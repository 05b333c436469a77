#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

gsize
graft_system_get_memory (void)
{
  gsize memory = (gsize) sysconf (_SC_PHYS_PAGES) * (gsize) sysconf (_SC_PAGESIZE);
  struct rlimit cap = { RLIM_INFINITY };

  getrlimit (RLIMIT_AS, &cap);
  return MIN (memory, cap.rlim_cur);
}

gpointer
graft_system_allocate (gsize size, gsize alignment)
{
  gpointer memory;

  if (posix_memalign (&memory, size >= GRAFT_HUGE_PAGE ? GRAFT_HUGE_PAGE : alignment, size) != 0)
    return NULL;
  if (size >= GRAFT_HUGE_PAGE)
    madvise (memory, size / GRAFT_HUGE_PAGE * GRAFT_HUGE_PAGE, MADV_HUGEPAGE);
  return memory;
}

void
graft_system_return_memory (void)
{
#ifdef __GLIBC__
  malloc_trim (0);
#endif
}

#ifdef __aarch64__
gboolean
graft_system_has_arm_dot_product (void)
{
  return (getauxval (AT_HWCAP) & HWCAP_ASIMDDP) != 0;
}
#endif

void
graft_system_catch_interrupt (void (*handler) (int))
{
  sigaction (SIGINT, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART },
             NULL);
}

gboolean
graft_system_errors_go_to_terminal (void)
{
  return isatty (STDERR_FILENO);
}

char *
graft_system_resolve_path (const char *path)
{
  return realpath (path, NULL);
}

gboolean
graft_system_has_hard_links (const char *path)
{
  struct stat status;

  return lstat (path, &status) == 0 && status.st_nlink > 1;
}

gboolean
graft_system_link (const char *path, const char *new_path)
{
  return link (path, new_path) == 0;
}

int
graft_system_lock_folder (const char *path)
{
  int descriptor = open (path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), cause;

  if (descriptor < 0 || flock (descriptor, LOCK_EX | LOCK_NB) == 0)
    return descriptor;
  cause = errno;
  close (descriptor);
  errno = cause;
  return -1;
}
