#include "base/tcp.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

enum { ACCEPT_PAUSE_MS = 50 };

bool tcp_split_address(const char *address, char host[TCP_HOST_BYTES], uint16_t *port) {
  const char *colon = strrchr(address, ':');
  if (colon == NULL || colon[1] < '0' || colon[1] > '9') {
    return false;
  }
  char *end = NULL;
  unsigned long number = strtoul(colon + 1, &end, 10);
  size_t length = (size_t)(colon - address);
  if (length >= 2 && address[0] == '[' && colon[-1] == ']') {
    address++;
    length -= 2;
  } else if (memchr(address, ':', length) != NULL) {
    return false;
  }
  if (*end != '\0' || number > UINT16_MAX || length == 0 || length >= TCP_HOST_BYTES) {
    return false;
  }
  memcpy(host, address, length);
  host[length] = '\0';
  *port = (uint16_t)number;
  return true;
}

static struct addrinfo *resolve(const char *address) {
  char host[TCP_HOST_BYTES];
  uint16_t port = 0;
  if (!tcp_split_address(address, host, &port)) {
    looma_set_error("'%s' is not HOST:PORT or [IPV6]:PORT", address);
    return NULL;
  }
  struct addrinfo *found = NULL;
  struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
  int result = getaddrinfo(host, strrchr(address, ':') + 1, &wanted, &found);
  if (result != 0) {
    looma_set_error("cannot resolve %s: %s", host, gai_strerror(result));
    return NULL;
  }
  return found;
}

/* An accepted socket inherits TCP_NODELAY from its listener. */
static int open_socket(const struct addrinfo *address, int flags) {
  int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
  if (fd >= 0) {
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  }
  return fd;
}

int tcp_abandon(int fd) {
  int cause = errno;
  if (fd >= 0) {
    close(fd);
  }
  errno = cause;
  return -1;
}

static bool name_socket(int fd, char name[TCP_ADDRESS_BYTES]) {
  struct sockaddr_storage address = {0};
  socklen_t length = sizeof address;
  char host[INET6_ADDRSTRLEN + 16];
  char port[8];
  if (getsockname(fd, (struct sockaddr *)&address, &length) != 0 ||
      getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return false;
  }
  snprintf(name, TCP_ADDRESS_BYTES, address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
           port);
  return true;
}

int tcp_listen(const char *address, char bound[TCP_ADDRESS_BYTES]) {
  struct addrinfo *found = resolve(address);
  if (found == NULL) {
    return -1;
  }
  /* The listener alone blocks, so that the kernel wakes one accepting thread for each client. */
  int fd = open_socket(found, 0);
  if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
      bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0 ||
      !name_socket(fd, bound)) {
    looma_set_error("cannot listen on %s: %s", address, strerror(errno));
    fd = tcp_abandon(fd);
  }
  freeaddrinfo(found);
  return fd;
}

int tcp_accept(int listener) {
  for (;;) {
    int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0 || errno == EINVAL || errno == EBADF) {
      return fd;
    }
    if (errno != EINTR && errno != ECONNABORTED) {
      poll(NULL, 0, ACCEPT_PAUSE_MS); /* out of descriptors or memory, for now */
    }
  }
}

void tcp_stop_listening(int listener) {
  shutdown(listener, SHUT_RDWR);
}

int64_t tcp_deadline(int timeout_ms) {
  return monotonic_ms() + timeout_ms;
}

static bool wait_unless(int stop_fd, int fd, short events, int64_t deadline) {
  for (;;) {
    struct pollfd fds[] = {{stop_fd, POLLIN, 0}, {fd, events, 0}};
    int64_t left = deadline - monotonic_ms();
    int ready = left <= 0 ? 0 : poll(fds, 2, (int)left);
    if (ready == 0 || fds[0].revents != 0) {
      errno = ready == 0 ? ETIMEDOUT : ECANCELED;
      return false;
    }
    if (ready > 0 || errno != EINTR) {
      return ready > 0;
    }
  }
}

static bool wait_for(int fd, short events, int64_t deadline) {
  return wait_unless(-1, fd, events, deadline);
}

static int connect_to(int stop_fd, const struct addrinfo *address, int64_t deadline) {
  int fd = open_socket(address, SOCK_NONBLOCK);
  if (fd < 0 || (connect(fd, address->ai_addr, address->ai_addrlen) != 0 &&
                 (errno != EINPROGRESS || !wait_unless(stop_fd, fd, POLLOUT, deadline)))) {
    return tcp_abandon(fd);
  }
  int cause = 0;
  getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
  errno = cause;
  return cause == 0 ? fd : tcp_abandon(fd);
}

int tcp_connect_unless(int stop_fd, const char *address, int64_t deadline) {
  struct addrinfo *found = resolve(address);
  if (found == NULL) {
    return -1;
  }
  int fd = -1;
  for (const struct addrinfo *each = found; each != NULL && fd < 0; each = each->ai_next) {
    /* An address that drops packets leaves time for the next. */
    fd = connect_to(stop_fd, each,
                    each->ai_next != NULL ? (monotonic_ms() + deadline) / 2 : deadline);
  }
  if (fd < 0) {
    char text[128];
    looma_set_error("cannot connect to %s: %s", address, strerror_r(errno, text, sizeof text));
  }
  freeaddrinfo(found);
  return fd;
}

int tcp_connect(const char *address, int timeout_ms) {
  return tcp_connect_unless(-1, address, tcp_deadline(timeout_ms));
}

static bool may_repeat(void) {
  return errno == EAGAIN || errno == EINTR;
}

bool tcp_send(int fd, const void *data, size_t length, int64_t deadline) {
  for (const uint8_t *next = data; length != 0;) {
    ssize_t sent = send(fd, next, length, MSG_NOSIGNAL);
    if (sent >= 0) {
      next += sent;
      length -= (size_t)sent;
    } else if (!may_repeat() || !wait_for(fd, POLLOUT, deadline)) {
      return false;
    }
  }
  return true;
}

ptrdiff_t tcp_receive(int fd, void *data, size_t capacity, int64_t deadline) {
  while (wait_for(fd, POLLIN, deadline)) {
    ssize_t received = recv(fd, data, capacity, 0);
    if (received >= 0 || !may_repeat()) {
      return received;
    }
  }
  return -1;
}

void tcp_drain(int fd, int64_t deadline) {
  uint8_t discarded[4096];
  shutdown(fd, SHUT_WR);
  while (tcp_receive(fd, discarded, sizeof discarded, deadline) > 0) {
  }
}
