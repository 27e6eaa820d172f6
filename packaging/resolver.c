/* Linked into the static programs by ci/build.
 *
 * A static glibc still loads the modules that /etc/nsswitch.conf names, such as mdns4_minimal, and can crash on those
 * of another glibc release. This keeps name lookups to the two that are built in: /etc/hosts and DNS. */

#include <netdb.h>
#include <nss.h>
#include <pthread.h>

int __real_getaddrinfo(const char *, const char *, const struct addrinfo *, struct addrinfo **);

static void use_built_in_modules(void) {
    __nss_configure_lookup("hosts", "files dns");
}

int __wrap_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, use_built_in_modules);
    return __real_getaddrinfo(name, service, hints, found);
}
