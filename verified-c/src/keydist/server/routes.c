/* What an event loop does for each route: the owner's rate, and every check that needs no store. */
#include <inttypes.h>

#include "keydist/server/service.h"

static bool refuse_rate(keydist *service, exchange *current, http_response *response,
                        owner_rate rate) {
  uint64_t per_minute =
      rate == RATE_UPLOADS ? service->options.owner_uploads : service->options.owner_fetches;
  if (owners_pay(&service->owners, current->client->owner, rate, per_minute)) {
    return false;
  }
  keydist_limit limit = rate == RATE_UPLOADS ? LIMIT_OWNER_UPLOADS : LIMIT_OWNER_FETCHES;
  service->counters.over_limit[limit]++;
  http_respond(response, STATUS_OVER_LIMIT,
               "the owner is over its %" PRIu64 " requests a minute; slow down, or raise %s",
               per_minute, keydist_limit_options[limit]);
  return true;
}

static bool refuse(http_response *response, int status, const char *cause) {
  http_respond(response, status, "%s", cause);
  return true;
}

static bool refuse_record(job *work, const key_update *update, const looma_record *record,
                          http_response *response) {
  size_t group_length = looma_record_bytes(record, LOOMA_RECORD_GROUP_ID).length;
  bool named = group_length != 0 && group_length != LOOMA_OWNER_ID_BYTES;
  if (memcmp(looma_record_bytes(record, LOOMA_RECORD_OWNER_ID).data, work->requester,
             LOOMA_OWNER_ID_BYTES) != 0) {
    return refuse(response, STATUS_FORBIDDEN,
                  "a record is taken only from its owner; connect with the record's certificate");
  }
  if (named != (update->members.length > 0)) {
    return refuse(response, STATUS_INVALID,
                  named ? "a named group's record needs members; use looma_endpoint_name_group"
                        : "only a named group's record has members");
  }
  work->record = update->record;
  if (!CBB_init(&work->listing, 256) || !listing_encode(&work->listing, record, update)) {
    return refuse(response, STATUS_UNAVAILABLE, "out of memory");
  }
  return false;
}

static bool refuse_update(keydist *service, job *work, looma_span body, http_response *response) {
  key_update update;
  const char *cause = key_update_decode(&update, body);
  if (cause != NULL) {
    return refuse(response, STATUS_MALFORMED, cause);
  }
  looma_record *record = NULL;
  looma_status status = looma_record_open(&record, service->options.trust, update.record,
                                          service->options.max_lifetime, LOOMA_NOW);
  if (status != LOOMA_OK) {
    return refuse(response,
                  status == LOOMA_REFUSED_SYNTAX   ? STATUS_MALFORMED
                  : status >= LOOMA_REFUSED_SCHEME ? STATUS_INVALID
                                                   : STATUS_UNAVAILABLE,
                  looma_error());
  }
  bool refused = refuse_record(work, &update, record, response);
  looma_record_free(record);
  return refused;
}

bool route_request(keydist *service, exchange *current, http_response *response) {
  const http_request *request = &current->request;
  bool upload = http_is_route(request, ROUTE_KEY_UPDATE);
  if (!upload && !http_is_route(request, ROUTE_KEY_FETCH)) {
    monitor_respond(&service->monitor, request, response);
    return true;
  }
  if (http_refuse(request, response) || http_refuse_method(request, response, HTTP_POST) ||
      refuse_rate(service, current, response, upload ? RATE_UPLOADS : RATE_FETCHES)) {
    return true;
  }
  job *work = &current->job;
  memcpy(work->requester, current->client->owner->id, sizeof work->requester);
  looma_span body = {request->body, request->body_length};
  if (upload) {
    bool refused = refuse_update(service, work, body, response);
    service->counters.uploads_refused += refused;
    return refused;
  }
  const char *cause = key_fetch_decode(&work->fetch, body);
  return cause != NULL && refuse(response, STATUS_MALFORMED, cause);
}

void route_job(const job *work, http_response *response) {
  if (work->status != STATUS_OK || work->record.length > 0) {
    http_respond(response, work->status, "%s", work->answer.text);
    return;
  }
  delivery reply = {.store_id = work->store_id, .cursor = work->cursor, .count = work->count};
  size_t size = DELIVERY_EMPTY_BYTES;
  for (size_t i = 0; i < work->count; i++) {
    reply.records[i] = (looma_span){work->records[i]->item.bytes, work->records[i]->item.length};
    size += DELIVERY_RECORD_OVERHEAD + reply.records[i].length;
  }
  struct evbuffer_iovec space;
  CBB body;
  CBB_zero(&body);
  if (evbuffer_reserve_space(response->body, (ev_ssize_t)size, &space, 1) == 1 &&
      CBB_init_fixed(&body, space.iov_base, size) && delivery_encode(&body, &reply)) {
    space.iov_len = size;
    evbuffer_commit_space(response->body, &space, 1);
    response->status = STATUS_OK;
    response->type = "application/octet-stream";
  } else {
    refuse(response, STATUS_UNAVAILABLE, "out of memory");
  }
  CBB_cleanup(&body);
}
