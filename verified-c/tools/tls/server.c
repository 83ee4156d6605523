#include "tls/server.h"

#include <unistd.h>

static void *serve(void *argument) {
  tls_server *server = argument;
  tls_connection connection;
  for (int fd = tcp_accept(server->listener); fd >= 0; fd = tcp_accept(server->listener)) {
    if (tls_accept(&connection, server->context, fd)) {
      tls_echo(&connection);
    }
    if (server->served != NULL) {
      server->served(server->served_context, &connection);
    }
    tls_close(&connection);
  }
  return NULL;
}

bool tls_server_start(tls_server *server, const char *address, size_t threads) {
  server->listener = tcp_listen(address, server->address);
  if (server->listener < 0) {
    snprintf(server->error, sizeof server->error, "%s", looma_error());
    return false;
  }
  while (server->thread_count < threads && server->thread_count < TLS_SERVER_MAX_THREADS &&
         pthread_create(&server->threads[server->thread_count], NULL, serve, server) == 0) {
    server->thread_count++;
  }
  if (server->thread_count == threads) {
    return true;
  }
  snprintf(server->error, sizeof server->error, "cannot start %zu threads", threads);
  if (server->thread_count == 0) {
    close(server->listener);
  }
  tls_server_stop(server);
  return false;
}

void tls_server_stop(tls_server *server) {
  if (server->thread_count == 0) {
    return;
  }
  tcp_stop_listening(server->listener);
  while (server->thread_count != 0) {
    pthread_join(server->threads[--server->thread_count], NULL);
  }
  close(server->listener);
}
