/* `deploy/package` links this into a binary that has glibc inside it.
 *
 * Such a binary still loads the modules that the server's /etc/nsswitch.conf names, such as
 * systemd's. They are built for the server's glibc, and can crash it. So lookups are confined to
 * the two sources that glibc has built in. */

#include <nss.h>

__attribute__((constructor)) static void use_built_in_lookups(void) {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
}
