#include "tunnel/address.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "base/tcp.h"

const char *address_path(const char *address) {
  static const char prefix[] = "unix:";
  return strncmp(address, prefix, strlen(prefix)) == 0 ? address + strlen(prefix) : NULL;
}

static bool unix_address(socket_address *address, const char *path) {
  struct sockaddr_un local = {.sun_family = AF_UNIX};
  if (path[0] == '\0' || strlen(path) >= sizeof local.sun_path) {
    looma_set_error("the path of a Unix socket has 1 to %zu bytes, not %zu",
                    sizeof local.sun_path - 1, strlen(path));
    return false;
  }
  memcpy(local.sun_path, path, strlen(path) + 1);
  memcpy(&address->bytes, &local, sizeof local);
  address->length = sizeof local;
  return true;
}

void socket_reset_on_close(int fd, bool on) {
  setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = on}, sizeof(struct linger));
}

int address_dial(const socket_address *address) {
  int fd = socket(address->bytes.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) {
    return -1;
  }
  if (address->bytes.ss_family != AF_UNIX) {
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    socket_reset_on_close(fd, true);
  }
  return connect(fd, (const struct sockaddr *)&address->bytes, address->length) == 0 ||
                 errno == EINPROGRESS
             ? fd
             : tcp_abandon(fd);
}

static void remove_if_stale(const char *path, const socket_address *address) {
  struct stat file;
  if (lstat(path, &file) == 0 && S_ISSOCK(file.st_mode)) {
    int fd = address_dial(address);
    if (fd < 0 && errno == ECONNREFUSED) {
      unlink(path);
    }
    tcp_abandon(fd);
  }
}

int address_listen(const char *address, char bound[TCP_ADDRESS_BYTES]) {
  const char *path = address_path(address);
  if (path == NULL) {
    return tcp_listen(address, bound);
  }
  socket_address local;
  if (!unix_address(&local, path)) {
    return -1;
  }
  remove_if_stale(path, &local);
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || bind(fd, (const struct sockaddr *)&local.bytes, local.length) != 0 ||
      listen(fd, SOMAXCONN) != 0) {
    looma_set_error("cannot listen on %s: %s", address, strerror(errno));
    return tcp_abandon(fd);
  }
  snprintf(bound, TCP_ADDRESS_BYTES, "%s", address);
  return fd;
}

bool destination_init(destination *self, const char *text) {
  *self = (destination){.text = text, .lock = PTHREAD_MUTEX_INITIALIZER};
  if (address_path(text) != NULL) {
    self->count = 1;
    return unix_address(&self->addresses[0], address_path(text));
  }
  uint16_t port = 0;
  if (!tcp_split_address(text, self->host, &port) || port == 0) {
    looma_set_error("'%s' is not HOST:PORT, [IPV6]:PORT or unix:PATH", text);
    return false;
  }
  return true;
}

bool destination_resolve(destination *self) {
  if (address_path(self->text) != NULL) {
    return true;
  }
  struct addrinfo *found, wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
  int result = getaddrinfo(self->host, strrchr(self->text, ':') + 1, &wanted, &found);
  if (result != 0) {
    looma_set_error("cannot resolve %s: %s", self->host, gai_strerror(result));
    return false;
  }
  pthread_mutex_lock(&self->lock);
  self->count = 0;
  for (const struct addrinfo *each = found; each != NULL && self->count < DESTINATION_MAX_ADDRESSES;
       each = each->ai_next) {
    socket_address *added = &self->addresses[self->count++];
    memcpy(&added->bytes, each->ai_addr, each->ai_addrlen);
    added->length = each->ai_addrlen;
  }
  pthread_mutex_unlock(&self->lock);
  freeaddrinfo(found);
  return true;
}

size_t destination_get(destination *self, size_t index, socket_address *address) {
  pthread_mutex_lock(&self->lock);
  size_t left = index < self->count ? self->count - index : 0;
  if (left > 0) {
    *address = self->addresses[index];
  }
  pthread_mutex_unlock(&self->lock);
  return left;
}
