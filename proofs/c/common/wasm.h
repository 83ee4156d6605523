/* WebAssembly's instructions, for the compiled spec. Include spec.h, not this.
 *
 * The address space is cut into windows. The first holds the spec's stack and constants. Each other
 * one shows a C object, so the spec and the C read the very same inputs, of any length, uncopied.
 * A trap, a Rust panic included, fails the proof. */
#ifndef LOOMA_PROOFS_WASM_H
#define LOOMA_PROOFS_WASM_H

#include "compiled_spec.h"
#include "harness.h"

enum { WASM_WINDOW_BITS = 27, WASM_WINDOW = 1 << WASM_WINDOW_BITS, WASM_WINDOWS = 32 };

static u8 wasm_memory[WASM_MEMORY_SIZE];
static const u8 *wasm_readable[WASM_WINDOWS];
static u8 *wasm_writable[WASM_WINDOWS];
static u32 wasm_window_size[WASM_WINDOWS];
static u32 wasm_windows_used;

/* The window that the next access is expected in, or 0 for any. prove/windows.py sets them. */
static u32 wasm_read_guess;
static u32 wasm_write_guess;

/* Shows a C object to the spec, and gives its address there. Call it on every path or on none:
 * the addresses then stay constants. */
static u32 spec_input(const void *object, size_t size) {
  u32 window = ++wasm_windows_used;
  CHECK(window < WASM_WINDOWS && size < WASM_WINDOW, "the object fits in a window");
  CHECK(size == 0 || __CPROVER_r_ok(object, size), "the window shows a live object");
  wasm_readable[window] = object;
  wasm_window_size[window] = (u32)size;
  return window << WASM_WINDOW_BITS;
}

/* The same, for an object that the spec may write. */
static u32 spec_output(void *object, size_t size) {
  u32 address = spec_input(object, size);
  wasm_writable[wasm_windows_used] = object;
  return address;
}

/* The assertions here stand for CBMC's own, which would be repeated for every byte. */
#pragma CPROVER check push
#pragma CPROVER check disable "bounds"
#pragma CPROVER check disable "pointer"
#pragma CPROVER check disable "pointer-overflow"

#define WASM_WINDOW_OF(address) ((address) >> WASM_WINDOW_BITS)
#define WASM_OFFSET_OF(address) ((address) & (WASM_WINDOW - 1))
#define WASM_MAPPED(address, size)                                                                 \
  (WASM_WINDOW_OF(address) < WASM_WINDOWS &&                                                       \
   WASM_OFFSET_OF(address) + (size) <=                                                             \
       ((address) < WASM_WINDOW ? WASM_MEMORY_SIZE : wasm_window_size[WASM_WINDOW_OF(address)]))

static u64 wasm_offset_in(u32 window, u64 address, u64 size) {
  CHECK(WASM_WINDOW_OF(address) == window &&
            WASM_OFFSET_OF(address) + size <= wasm_window_size[window],
        "the spec stays inside the guessed window");
  return WASM_OFFSET_OF(address);
}

/* The C pointer for `size` bytes, at least one, that the spec reads at `address`. */
static const u8 *spec_reads(u64 address, u64 size) {
  if (wasm_read_guess != 0) {
    return wasm_readable[wasm_read_guess] + wasm_offset_in(wasm_read_guess, address, size);
  }
  CHECK(WASM_MAPPED(address, size), "the spec reads inside an object");
  if (address < WASM_WINDOW) {
    return wasm_memory + address;
  }
  return wasm_readable[WASM_WINDOW_OF(address)] + WASM_OFFSET_OF(address);
}

static u8 *spec_writes(u64 address, u64 size) {
  if (wasm_write_guess != 0) {
    CHECK(wasm_writable[wasm_write_guess] != NULL, "the guessed window is an output");
    return wasm_writable[wasm_write_guess] + wasm_offset_in(wasm_write_guess, address, size);
  }
  CHECK(WASM_MAPPED(address, size) &&
            (address < WASM_WINDOW || wasm_writable[WASM_WINDOW_OF(address)] != NULL),
        "the spec writes inside an output");
  if (address < WASM_WINDOW) {
    return wasm_memory + address;
  }
  return wasm_writable[WASM_WINDOW_OF(address)] + WASM_OFFSET_OF(address);
}

#define WASM_GET8(p) ((p)[0])
#define WASM_GET16(p) ((u16)((u16)(p)[0] | (u16)(p)[1] << 8))
#define WASM_GET32(p) ((u32)WASM_GET16(p) | (u32)WASM_GET16((p) + 2) << 16)
#define WASM_GET64(p) ((u64)WASM_GET32(p) | (u64)WASM_GET32((p) + 4) << 32)
#define WASM_PUT8(p, v) ((p)[0] = (u8)(v))
#define WASM_PUT16(p, v) (WASM_PUT8(p, v), WASM_PUT8((p) + 1, (v) >> 8))
#define WASM_PUT32(p, v) (WASM_PUT16(p, v), WASM_PUT16((p) + 2, (v) >> 16))
#define WASM_PUT64(p, v) (WASM_PUT32(p, v), WASM_PUT32((p) + 4, (v) >> 32))

#define WASM_ACCESS(bits)                                                                          \
  static u##bits spec_load##bits(u64 address) {                                                    \
    const u8 *bytes = spec_reads(address, (bits) / 8);                                             \
    return WASM_GET##bits(bytes);                                                                  \
  }                                                                                                \
  static void spec_store##bits(u64 address, u##bits value) {                                       \
    u8 *bytes = spec_writes(address, (bits) / 8);                                                  \
    WASM_PUT##bits(bytes, value);                                                                  \
  }
WASM_ACCESS(8)
WASM_ACCESS(16)
WASM_ACCESS(32)
WASM_ACCESS(64)

/* The three block operations. A harness may put stubs in their place. */
static void spec_copy(u32 to, u32 from, u32 size) {
  if (size != 0) {
    const u8 *source = spec_reads(from, size);
    u8 *target = spec_writes(to, size);
    CHECK(to <= from || to - from >= size, "the spec's copy can run forwards");
    for (u32 i = 0; i < size; i++) {
      target[i] = source[i];
    }
  }
}

static void spec_fill(u32 to, u32 value, u32 size) {
  if (size != 0) {
    u8 *target = spec_writes(to, size);
    for (u32 i = 0; i < size; i++) {
      target[i] = (u8)value;
    }
  }
}

static u32 spec_compare(u32 left, u32 right, u32 size) {
  int order = 0;
  if (size != 0) {
    const u8 *a = spec_reads(left, size);
    const u8 *b = spec_reads(right, size);
    for (u32 i = 0; i < size; i++) {
      order = order != 0 ? order : a[i] - b[i];
    }
  }
  return (u32)order;
}

static void wasm_load_data(u32 address, const u8 *data, u32 size) {
  for (u32 i = 0; i < size; i++) {
    wasm_memory[address + i] = data[i];
  }
}

#pragma CPROVER check pop

/* The names that wasm2c's output uses. One that is missing here fails the proof. */
#define i32_load(memory, address) spec_load32(address)
#define i32_load8_u(memory, address) ((u32)spec_load8(address))
#define i32_load8_s(memory, address) ((u32)(s32)(s8)spec_load8(address))
#define i32_load16_u(memory, address) ((u32)spec_load16(address))
#define i32_load16_s(memory, address) ((u32)(s32)(s16)spec_load16(address))
#define i64_load(memory, address) spec_load64(address)
#define i64_load8_u(memory, address) ((u64)spec_load8(address))
#define i64_load16_u(memory, address) ((u64)spec_load16(address))
#define i64_load32_u(memory, address) ((u64)spec_load32(address))
#define i32_store(memory, address, value) spec_store32(address, value)
#define i32_store8(memory, address, value) spec_store8(address, (u8)(value))
#define i32_store16(memory, address, value) spec_store16(address, (u16)(value))
#define i64_store(memory, address, value) spec_store64(address, value)
#define i64_store8 i32_store8
#define i64_store16 i32_store16
#define i64_store32(memory, address, value) spec_store32(address, (u32)(value))
#define memory_copy(to_memory, from_memory, to, from, size) spec_copy(to, from, size)
#define memory_fill(memory, to, value, size) spec_fill(to, value, size)

#define DIV_U(x, y) (CHECK((y) != 0, "the spec does not divide by zero"), (x) / (y))
#ifndef REM_U
#define REM_U(x, y) (CHECK((y) != 0, "the spec does not divide by zero"), (x) % (y))
#endif
#define I32_CLZ(x) ((x) ? (u32)__builtin_clz(x) : 32)
#define I32_CTZ(x) ((x) ? (u32)__builtin_ctz(x) : 32)
#define I32_POPCNT(x) ((u32)__builtin_popcount(x))
#define I32_ROTL(x, y) ((x) << ((y) & 31) | (x) >> (-(y) & 31))
#define I32_ROTR(x, y) ((x) >> ((y) & 31) | (x) << (-(y) & 31))
#define I64_ROTL(x, y) ((x) << ((y) & 63) | (x) >> (-(y) & 63))
#define I64_ROTR(x, y) ((x) >> ((y) & 63) | (x) << (-(y) & 63))

#define UNREACHABLE                                                                                \
  do {                                                                                             \
    CHECK(false, "the spec does not panic");                                                       \
    ASSUME(false);                                                                                 \
  } while (0)
#define FUNC_PROLOGUE
#define FUNC_EPILOGUE
#define FUNC_TYPE_T(name) static const char *const name
#define LOAD_DATA(memory, address, data, size) wasm_load_data(address, data, size)
#define wasm_rt_allocate_memory(...)
#define wasm_rt_free_memory(...)
#define wasm_rt_allocate_funcref_table(...)
#define wasm_rt_free_funcref_table(...)
#define wasm_rt_is_initialized() true

#endif
