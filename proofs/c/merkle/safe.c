#include "core/merkle.h"
#include "hashing_inputs.h"

void safe_parent(void) {
  looma_parent(any_buffer(), any_hasher(), nondet_u32(), nondet_u32(), any_buffer(), any_buffer());
  REACHABLE(true);
}

void safe_node(void) {
  looma_node(any_buffer(), any_hasher(), any_buffer(), nondet_u32(), nondet_u32());
  REACHABLE(true);
}

void safe_inner_node(void) {
  looma_inner_node(any_buffer(), any_hasher(), any_buffer(), nondet_u32(), nondet_u32());
  REACHABLE(true);
}

void safe_root_from_leaves(void) {
  looma_root_from_leaves(any_buffer(), any_hasher(), any_buffer(), nondet_u32());
  REACHABLE(true);
}

void safe_build_tree(void) {
  looma_build_tree(any_buffer(), any_hasher(), nondet_u32());
  REACHABLE(true);
}

void safe_auth_path(void) {
  looma_auth_path(any_buffer(), &any_hasher()->params, any_buffer(), nondet_u32(), nondet_u32());
  REACHABLE(true);
}

void safe_root_from_path(void) {
  looma_root_from_path(any_buffer(), any_hasher(), any_buffer(), nondet_u32(), any_buffer(),
                       nondet_u32());
  REACHABLE(true);
}
