/* Linked into the static programs by ci/build.
 *
 * Rust asks where each stack ends, only to word its message should one overflow, and for the first thread glibc reads
 * /proc/self/maps to answer. Told nothing, Rust starts sooner, and an overflow still ends the program with SIGSEGV. */

#include <errno.h>
#include <pthread.h>

int __wrap_pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    return ENOSYS;
}
