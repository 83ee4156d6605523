/* TCP sockets. An address is HOST:PORT or [IPV6]:PORT. Every socket is non-blocking, with no
 * delay. A call that makes one returns -1 on a failure, and sets looma_error(). */
#ifndef LOOMA_BASE_TCP_H
#define LOOMA_BASE_TCP_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TCP_HOST_BYTES = 256, TCP_ADDRESS_BYTES = TCP_HOST_BYTES + 8 };

/* False if `address` has neither form. */
bool tcp_split_address(const char *address, char host[TCP_HOST_BYTES], uint16_t *port);

/* Port 0 picks a free one. `bound` gets the address in use. */
int tcp_listen(const char *address, char bound[TCP_ADDRESS_BYTES]);

/* Waits for a client. Returns -1 once tcp_stop_listening has been called. */
int tcp_accept(int listener);
/* Safe in a signal handler. The caller still closes the socket. */
void tcp_stop_listening(int listener);

int tcp_connect(const char *address, int timeout_ms);
/* The same, but it gives up once `stop_fd` is readable. */
int tcp_connect_unless(int stop_fd, const char *address, int64_t deadline);

/* Closes a socket, if there is one, and gives -1 with errno as it was. */
int tcp_abandon(int fd);

/* A deadline is a time of the monotonic clock, in milliseconds. */
int64_t tcp_deadline(int timeout_ms);

/* These two return false or -1 with errno set, to ETIMEDOUT at the deadline. */
bool tcp_send(int fd, const void *data, size_t length, int64_t deadline);
ptrdiff_t tcp_receive(int fd, void *data, size_t capacity, int64_t deadline);

/* Half-closes, then discards input until the peer closes. Closing with input unread would send a
 * reset, which can overtake what was written last. */
void tcp_drain(int fd, int64_t deadline);

#endif
