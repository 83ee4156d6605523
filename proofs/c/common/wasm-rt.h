/* The types that wasm2c's output expects of its runtime. wasm.h has the behaviour. */
#ifndef LOOMA_PROOFS_WASM_RT_H
#define LOOMA_PROOFS_WASM_RT_H

typedef int wasm_rt_memory_t;
typedef int wasm_rt_funcref_table_t;
typedef const char *wasm_rt_func_type_t;

#endif
