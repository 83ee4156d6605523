#include "looma.h"

const char *looma_version(void) {
  return LOOMA_VERSION;
}
