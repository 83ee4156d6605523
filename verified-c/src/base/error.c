#include "base/error.h"

#include "core/refusal.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local looma_cause latest;

void looma_set_error(const char *format, ...) {
  looma_cause next;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(next.text, sizeof next.text, format, arguments);
  va_end(arguments);
  latest = next;
}

void looma_keep_error(looma_cause *cause) {
  *cause = latest;
}

const char *looma_error(void) {
  return latest.text;
}

uint8_t looma_status_alert(looma_status status) {
  switch (status) {
  case LOOMA_REFUSED_CERTIFICATE:
    return 42; /* bad_certificate */
  case LOOMA_REFUSED_REVOKED:
    return 44; /* certificate_revoked */
  case LOOMA_REFUSED_CERTIFICATE_TIME:
    return 45; /* certificate_expired */
  case LOOMA_REFUSED_UNKNOWN_CA:
    return 48; /* unknown_ca */
  /* Each of these stands for a step of the core's checks, whose refusals share one alert. */
  case LOOMA_REFUSED_SCHEME:
    return looma_refusal_alert(LOOMA_SCHEME_NOT_OFFERED);
  case LOOMA_REFUSED_SYNTAX:
    return looma_refusal_alert(LOOMA_TRUNCATED);
  case LOOMA_REFUSED_BINDING:
    return looma_refusal_alert(LOOMA_SIGNATURE_OWNER);
  case LOOMA_REFUSED_BATCH:
    return looma_refusal_alert(LOOMA_EXPIRED);
  case LOOMA_REFUSED_SIGNATURE:
    return looma_refusal_alert(LOOMA_LEAF_MISMATCH);
  case LOOMA_REFUSED_REPLAY:
    return looma_refusal_alert(LOOMA_KEY_REUSED);
  default:
    return 80; /* internal_error */
  }
}
