/* Looma's core, extracted from its specification: docs/extracted.md.
 *
 * Call the functions whose names start with looma_spec_portable_. They are declared, with their
 * comments, in generated/looma_spec.h. This file gives their types names that will not change. */
#ifndef LOOMA_EXTRACTED_H
#define LOOMA_EXTRACTED_H

#include "generated/looma_spec.h"

/* Slices: {ptr, meta}, where `meta` counts the elements. */
typedef Eurydice_borrow_slice_u8 looma_spec_bytes;
typedef Eurydice_mut_borrow_slice_u8 looma_spec_buffer;
typedef Eurydice_dst_ref_shared_fe looma_spec_parts; /* of looma_spec_bytes */
typedef Eurydice_dst_ref_shared_98 looma_spec_cache; /* of looma_spec_portable_verifying_Cached */
typedef Eurydice_dst_ref_mut_8e looma_spec_table;    /* of looma_spec_marks_Marks */

/* Arrays: {data}. */
typedef Eurydice_arr_ec looma_spec_hash;
typedef Eurydice_arr_ec looma_spec_owner_id;
typedef Eurydice_arr_b2 looma_spec_batch_id;

#endif
