#include "scan.h"

#include <cmocka.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Volatile, so that no run of secret bytes passes through a register and is spilled. */
void needle_take(needle *taken, const void *secret) {
  for (size_t i = 0; i < sizeof taken->inverted; i++) {
    taken->inverted[i] = (uint8_t)~((const volatile uint8_t *)secret)[i];
  }
}

static bool is_at(const volatile uint8_t *at, const needle *wanted, size_t swap) {
  size_t i = 0;
  while (i < sizeof wanted->inverted && (at[i ^ swap] ^ wanted->inverted[i]) == 0xFF) {
    i++;
  }
  return i == sizeof wanted->inverted;
}

static bool range_holds(uintptr_t start, uintptr_t end, const needle *wanted) {
  for (uintptr_t at = start; at + sizeof wanted->inverted <= end; at++) {
    const uint8_t *bytes = (const uint8_t *)at; /* NOLINT(performance-no-int-to-ptr) */
    if (is_at(bytes, wanted, 0) || is_at(bytes, wanted, 3)) {
      return true;
    }
  }
  return false;
}

/* It allocates nothing and uses little stack, so as not to overwrite what it is looking for. */
bool scan_finds(const needle *wanted, scan_scope scope) {
  static char map[1 << 18];
  int file = open("/proc/self/smaps", O_RDONLY | O_CLOEXEC);
  assert_true(file >= 0);
  size_t length = 0;
  for (ssize_t got = 0; (got = read(file, map + length, sizeof map - 1 - length)) > 0;) {
    length += (size_t)got;
  }
  close(file);
  assert_true(length > 0 && length < sizeof map - 1);
  map[length] = '\0';

  /* Each entry starts with its range, and ends with a line of flags: dd is "do not dump". */
  for (char *entry = map, *flags = NULL; (flags = strstr(entry, "VmFlags:")) != NULL;) {
    char *rest = NULL;
    uintptr_t start = strtoul(entry, &rest, 16);
    uintptr_t end = strtoul(rest + 1, NULL, 16);
    entry = strchrnul(flags, '\n');
    *entry++ = '\0';
    if (strstr(flags, " rd wr ") != NULL && (scope == ANYWHERE || strstr(flags, " dd") == NULL) &&
        range_holds(start, end, wanted)) {
      return true;
    }
  }
  return false;
}
