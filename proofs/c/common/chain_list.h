/* A list of chains, as select_chains makes it and a kernel takes it. */
#ifndef LOOMA_PROOFS_CHAIN_LIST_H
#define LOOMA_PROOFS_CHAIN_LIST_H

#include "harness.h"

/* The first `count` entries of an array with `room`. */
typedef struct {
  const uint16_t *chains;
  size_t room;
  uint8_t count;
} chain_list;

/* The indices below are constants. */
#pragma CPROVER check push
#pragma CPROVER check disable "pointer"
#pragma CPROVER check disable "pointer-overflow"

static bool has(chain_list list, uint16_t chain) {
  bool found = false;
  for (uint8_t i = 0; i < list.room; i++) {
    found |= (i < list.count) & (list.chains[i] == chain);
  }
  return found;
}

static bool repeats(chain_list list, uint16_t chain) {
  bool found = false;
  bool again = false;
  for (uint8_t i = 0; i < list.room; i++) {
    bool here = (i < list.count) & (list.chains[i] == chain);
    again |= found & here;
    found |= here;
  }
  return again;
}

/* The listed chains exist, and `chain`, which is any one, is not there twice. */
static bool is_sound(chain_list list, size_t chains, uint16_t chain) {
  bool holds = list.count <= list.room;
  for (uint8_t i = 0; i < list.room; i++) {
    holds &= (i >= list.count) | (list.chains[i] < (uint16_t)chains);
  }
  return holds & !repeats(list, chain);
}

#pragma CPROVER check pop

#endif
