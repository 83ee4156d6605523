/* Memory as a journal of accesses, for the proofs of gathers and scatters. A load gives arbitrary
 * bytes. That each lane has the bytes of some entry is then plain wiring, which costs the solver
 * nothing, and the entry's address is checked apart from it. */
#ifndef LOOMA_PROOFS_KERNEL_JOURNAL_H
#define LOOMA_PROOFS_KERNEL_JOURNAL_H

static size_t loads, stores;
static const void *entry_address[4 * WIDE_LANES];
static __m128i entry_bytes[4 * WIDE_LANES];

static __m128i model_load(const void *from) {
  const __m128i any = ANY_M128;
  entry_address[loads] = from, entry_bytes[loads] = any;
  loads++;
  return any;
}

static void model_store(void *to, __m128i x) {
  entry_address[stores] = to, entry_bytes[stores] = x;
  stores++;
}

/* The entry for a lane's `part`th 16 bytes, in the order that the kernels take. */
static size_t entry_of(size_t lane, size_t part) {
  return part * WIDE_LANES + lane % 4 * (WIDE_LANES / 4) + lane / 4;
}

#endif
