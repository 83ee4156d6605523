/* Made from spec/src by `make extract`, with Charon and Eurydice. Do not edit: docs/extracted.md. */


#ifndef looma_spec_H
#define looma_spec_H

#include "eurydice_glue.h"


#if defined(__cplusplus)
extern "C" {
#endif

typedef struct Eurydice_borrow_slice_u8_x2_s
{
  Eurydice_borrow_slice_u8 fst;
  Eurydice_borrow_slice_u8 snd;
}
Eurydice_borrow_slice_u8_x2;

/**
A monomorphic instance of n-tuple
with types uint64_t, Eurydice_borrow_slice_u8

*/
typedef struct tuple_d6_s
{
  uint64_t fst;
  Eurydice_borrow_slice_u8 snd;
}
tuple_d6;

/**
A monomorphic instance of n-tuple
with types Eurydice_array_u8x8, Eurydice_borrow_slice_u8

*/
typedef struct tuple_bd_s
{
  Eurydice_array_u8x8 fst;
  Eurydice_borrow_slice_u8 snd;
}
tuple_bd;

/**
A monomorphic instance of Eurydice.dst_ref_shared
with types uint16_t, size_t

*/
typedef struct Eurydice_dst_ref_shared_10_s
{
  const uint16_t *ptr;
  size_t meta;
}
Eurydice_dst_ref_shared_10;

/**
A monomorphic instance of Eurydice.dst_ref_shared
with types Eurydice_borrow_slice_u8, size_t

*/
typedef struct Eurydice_dst_ref_shared_fe_s
{
  const Eurydice_borrow_slice_u8 *ptr;
  size_t meta;
}
Eurydice_dst_ref_shared_fe;

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $22size_t
*/
typedef struct Eurydice_arr_80_s { uint8_t data[22U]; } Eurydice_arr_80;

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $15size_t
*/
typedef struct Eurydice_arr_00_s { uint8_t data[15U]; } Eurydice_arr_00;

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 15
*/
Eurydice_borrow_slice_u8 Eurydice_array_to_slice_shared_90(const Eurydice_arr_00 *a);

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $32size_t
*/
typedef struct Eurydice_arr_ec_s { uint8_t data[32U]; } Eurydice_arr_ec;

/**
A monomorphic instance of n-tuple
with types Eurydice_arr_ec, Eurydice_borrow_slice_u8

*/
typedef struct tuple_6c_s
{
  Eurydice_arr_ec fst;
  Eurydice_borrow_slice_u8 snd;
}
tuple_6c;

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $16size_t
*/
typedef struct Eurydice_arr_b2_s { uint8_t data[16U]; } Eurydice_arr_b2;

/**
A monomorphic instance of n-tuple
with types Eurydice_arr_b2, Eurydice_borrow_slice_u8

*/
typedef struct tuple_d8_s
{
  Eurydice_arr_b2 fst;
  Eurydice_borrow_slice_u8 snd;
}
tuple_d8;

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $512size_t
*/
typedef struct Eurydice_arr_56_s { uint8_t data[512U]; } Eurydice_arr_56;

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $265size_t
*/
typedef struct Eurydice_arr_48_s { uint8_t data[265U]; } Eurydice_arr_48;

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $0size_t
*/
typedef struct Eurydice_arr_bb_s { uint8_t data[0U]; } Eurydice_arr_bb;

/**
A monomorphic instance of Eurydice.array_to_slice_shared
with types uint8_t
with const generics
- N= 0
*/
Eurydice_borrow_slice_u8 Eurydice_array_to_slice_shared_08(const Eurydice_arr_bb *a);

/**
A monomorphic instance of Eurydice.arr
with types uint8_t
with const generics
- $20size_t
*/
typedef struct Eurydice_arr_fc_s { uint8_t data[20U]; } Eurydice_arr_fc;

#define core_option_None 0
#define core_option_Some 1

typedef uint8_t core_option_Option_7e_tags;

/**
A monomorphic instance of core.option.Option
with types uint32_t

*/
typedef struct core_option_Option_7e_s
{
  core_option_Option_7e_tags tag;
  uint32_t f0;
}
core_option_Option_7e;

/**
A monomorphic instance of core.option.Option
with types size_t

*/
typedef struct core_option_Option_87_s
{
  core_option_Option_7e_tags tag;
  size_t f0;
}
core_option_Option_87;

/**
A monomorphic instance of core.option.Option
with types Eurydice_borrow_slice_u8

*/
typedef struct core_option_Option_3c_s
{
  core_option_Option_7e_tags tag;
  Eurydice_borrow_slice_u8 f0;
}
core_option_Option_3c;



typedef uint8_t core_convert_Infallible;

#define core_result_Ok 0
#define core_result_Err 1

typedef uint8_t core_result_Result_fc_tags;

typedef struct looma_spec_address_Position_s
{
  uint8_t layer;
  uint64_t tree;
}
looma_spec_address_Position;

#define LOOMA_SPEC_ADDRESS_BATCH ((KRML_CLITERAL(looma_spec_address_Position){ .layer = 0U, .tree = 0ULL }))

#define LOOMA_SPEC_ADDRESS_WOTS_HASH (0U)

#define LOOMA_SPEC_ADDRESS_WOTS_PK (1U)

#define LOOMA_SPEC_ADDRESS_TREE (2U)

#define LOOMA_SPEC_ADDRESS_WOTS_PRF (5U)

Eurydice_arr_80
looma_spec_address_address(
  looma_spec_address_Position position,
  uint8_t kind,
  uint32_t first,
  uint32_t second,
  uint32_t third
);

/**
 For deriving the secret that starts chain `chain` of key `index`.
*/
Eurydice_arr_80
looma_spec_address_secret_address(
  looma_spec_address_Position position,
  uint32_t index,
  uint32_t chain
);

/**
 For the step from value `step` to value `step + 1` of that chain.
*/
Eurydice_arr_80
looma_spec_address_chain_address(
  looma_spec_address_Position position,
  uint32_t index,
  uint32_t chain,
  uint32_t step
);

/**
 For compressing the chain ends of key `index` into its leaf.
*/
Eurydice_arr_80
looma_spec_address_leaf_address(looma_spec_address_Position position, uint32_t index);

/**
 For node `index`, counted from the left, at `height` above the leaves.
*/
Eurydice_arr_80
looma_spec_address_node_address(
  looma_spec_address_Position position,
  uint32_t height,
  uint32_t index
);

typedef struct looma_spec_params_Params_s
{
  size_t n;
  size_t lg_w;
}
looma_spec_params_Params;

/**
 The node that holds `bytes`.
*/
Eurydice_arr_ec looma_spec_params_to_node(Eurydice_borrow_slice_u8 bytes);

typedef struct looma_spec_hash_Hasher_s
{
  looma_spec_params_Params params;
  Eurydice_arr_ec pk_seed;
  looma_spec_address_Position position;
}
looma_spec_hash_Hasher;

/**
 Whether a list of SignatureSchemes has this one.

 Calls spell out its path, so that a caller's proof can put a stand-in in its place.
*/
bool looma_spec_decide_lists_scheme(Eurydice_dst_ref_shared_10 schemes, uint16_t scheme);

#define looma_spec_digest_Purpose_Tls 0
#define looma_spec_digest_Purpose_Application 1

typedef uint8_t looma_spec_digest_Purpose;

/**
 Writes `bytes` as they are.
*/
size_t
looma_spec_wire_put(
  Eurydice_mut_borrow_slice_u8 out,
  size_t at,
  Eurydice_borrow_slice_u8 bytes
);

/**
 Writes an integer of `width` bytes.
*/
size_t
looma_spec_wire_put_uint(
  Eurydice_mut_borrow_slice_u8 out,
  size_t at,
  size_t width,
  uint64_t value
);

/**
 `batch_id || uint32 index`.
*/
Eurydice_arr_fc looma_spec_signature_pk_id(const Eurydice_arr_b2 *batch_id, uint32_t index);

#define looma_spec_signature_SignatureType_Dual 0
#define looma_spec_signature_SignatureType_Hit 1
#define looma_spec_signature_SignatureType_Miss 2

typedef uint8_t looma_spec_signature_SignatureType;

/**
A monomorphic instance of core.option.Option
with types looma_spec_signature_SignatureType

*/
typedef struct core_option_Option_81_s
{
  core_option_Option_7e_tags tag;
  looma_spec_signature_SignatureType f0;
}
core_option_Option_81;

typedef struct looma_spec_signature_Signature_s
{
  looma_spec_signature_SignatureType kind;
  Eurydice_arr_ec owner_id;
  Eurydice_arr_b2 batch_id;
  uint32_t index;
  Eurydice_borrow_slice_u8 nonce;
  Eurydice_borrow_slice_u8 wots_sig;
  Eurydice_borrow_slice_u8 header;
  Eurydice_borrow_slice_u8 auth_path;
  Eurydice_borrow_slice_u8 sig_lt;
}
looma_spec_signature_Signature;

/**
 Writes what is hashed before the message and returns its length. Of `signature` it reads the
 nonce, the type, `owner_id` and `pk_id`.
*/
size_t
looma_spec_digest_digest_prefix(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_signature_Signature *signature,
  looma_spec_digest_Purpose purpose
);

/**
 Digit `i` of `bytes` in base 2^`lg_w`, most significant first. Where `lg_w` does not divide the
 length, a case that FIPS 205 never meets, the bits past the end are zero.
*/
uint8_t looma_spec_digits_digit(Eurydice_borrow_slice_u8 bytes, size_t lg_w, size_t i);

/**
 The digits of a digest. Equation 5.2.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
size_t looma_spec_params_len1_5f(looma_spec_params_Params self);

/**
 The values in a chain. Equation 5.1.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
uint32_t looma_spec_params_w_5f(looma_spec_params_Params self);

/**
 The steps that remain in the digest's chains. Raising any digit lowers it.
*/
uint32_t
looma_spec_digits_checksum(looma_spec_params_Params params, Eurydice_borrow_slice_u8 digest);

/**
 The digits of the checksum. Equation 5.3.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
size_t looma_spec_params_len2_5f(looma_spec_params_Params self);

/**
 The digits of the digest, then those of its checksum.
*/
Eurydice_arr_48
looma_spec_digits_digits(looma_spec_params_Params params, Eurydice_borrow_slice_u8 digest);

/**
 The hasher of a batch.
*/
looma_spec_hash_Hasher
looma_spec_hash_batch_hasher(looma_spec_params_Params params, Eurydice_borrow_slice_u8 pk_seed);

#define LOOMA_SPEC_HEADER_VERSION (1U)

#define LOOMA_SPEC_HEADER_MAX_GROUP_ID ((size_t)32U)

#define LOOMA_SPEC_PARAMS_MAX_N ((size_t)32U)

#define LOOMA_SPEC_HEADER_MAX_HEADER_BYTES ((size_t)69U + LOOMA_SPEC_HEADER_MAX_GROUP_ID + (size_t)2U * LOOMA_SPEC_PARAMS_MAX_N)

extern Eurydice_arr_00 looma_spec_header_BATCH_CONTEXT_local_0;

#define LOOMA_SPEC_HEADER_BATCH_CONTEXT (Eurydice_array_to_slice_shared_90(&looma_spec_header_BATCH_CONTEXT_local_0))

#define LOOMA_SPEC_HEADER_MAX_BATCH_MESSAGE_BYTES ((size_t)64U + LOOMA_SPEC_HEADER_BATCH_CONTEXT.meta + LOOMA_SPEC_HEADER_MAX_HEADER_BYTES)

#define looma_spec_params_Suite_N32W4 65473
#define looma_spec_params_Suite_N16W4 65474
#define looma_spec_params_Suite_N16W16 65476

typedef uint16_t looma_spec_params_Suite;

/**
A monomorphic instance of core.option.Option
with types looma_spec_params_Suite

*/
typedef struct core_option_Option_15_s
{
  core_option_Option_7e_tags tag;
  looma_spec_params_Suite f0;
}
core_option_Option_15;

typedef struct looma_spec_header_Header_s
{
  looma_spec_params_Suite suite;
  uint8_t height;
  Eurydice_arr_ec owner_id;
  Eurydice_borrow_slice_u8 group_id;
  Eurydice_array_u8x8 signer_id;
  uint64_t epoch;
  uint64_t valid_from;
  uint64_t valid_to;
  Eurydice_arr_ec pk_seed;
  Eurydice_arr_ec root;
}
looma_spec_header_Header;

/**
A monomorphic instance of core.option.Option
with types looma_spec_header_Header

*/
typedef struct core_option_Option_68_s
{
  core_option_Option_7e_tags tag;
  looma_spec_header_Header f0;
}
core_option_Option_68;

/**
 Writes a vector whose length takes `width` bytes.
*/
size_t
looma_spec_wire_put_vector(
  Eurydice_mut_borrow_slice_u8 out,
  size_t at,
  size_t width,
  Eurydice_borrow_slice_u8 bytes
);

/**
 The WOTS+ parameters.
*/
/**
This function found in impl {looma_spec::params::Suite}
*/
looma_spec_params_Params looma_spec_params_params_df(looma_spec_params_Suite self);

/**
 The TLS SignatureScheme.
*/
/**
This function found in impl {looma_spec::params::Suite}
*/
uint16_t looma_spec_params_scheme_df(looma_spec_params_Suite self);

/**
 Writes a header and returns its length.
*/
size_t
looma_spec_header_encode_header(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_header_Header *header
);

#define looma_spec_refusal_Refusal_SchemeNotOffered 16
#define looma_spec_refusal_Refusal_Truncated 32
#define looma_spec_refusal_Refusal_TrailingBytes 33
#define looma_spec_refusal_Refusal_UnknownType 34
#define looma_spec_refusal_Refusal_OwnerIdLength 35
#define looma_spec_refusal_Refusal_PkIdLength 36
#define looma_spec_refusal_Refusal_NonceLength 37
#define looma_spec_refusal_Refusal_WotsLength 38
#define looma_spec_refusal_Refusal_PathLength 39
#define looma_spec_refusal_Refusal_HeaderVersion 40
#define looma_spec_refusal_Refusal_HeaderSuite 41
#define looma_spec_refusal_Refusal_HeaderHeight 42
#define looma_spec_refusal_Refusal_GroupIdLength 43
#define looma_spec_refusal_Refusal_LeavesLength 44
#define looma_spec_refusal_Refusal_EmptyField 45
#define looma_spec_refusal_Refusal_BloomLength 46
#define looma_spec_refusal_Refusal_ProbeCount 47
#define looma_spec_refusal_Refusal_SignatureOwner 48
#define looma_spec_refusal_Refusal_HeaderOwner 49
#define looma_spec_refusal_Refusal_BatchId 50
#define looma_spec_refusal_Refusal_SuiteMismatch 51
#define looma_spec_refusal_Refusal_IndexOutsideBatch 52
#define looma_spec_refusal_Refusal_LeavesNotCached 64
#define looma_spec_refusal_Refusal_LifetimeNotPositive 65
#define looma_spec_refusal_Refusal_LifetimeTooLong 66
#define looma_spec_refusal_Refusal_NotYetValid 67
#define looma_spec_refusal_Refusal_Expired 68
#define looma_spec_refusal_Refusal_OverQuota 69
#define looma_spec_refusal_Refusal_UnknownReference 70
#define looma_spec_refusal_Refusal_LeafMismatch 80
#define looma_spec_refusal_Refusal_RootMismatch 81
#define looma_spec_refusal_Refusal_LongTermSignature 82
#define looma_spec_refusal_Refusal_KeyReused 96
#define looma_spec_refusal_Refusal_ChainInvalid 112
#define looma_spec_refusal_Refusal_LeavesMismatch 113
#define looma_spec_refusal_Refusal_ListLength 128

typedef uint8_t looma_spec_refusal_Refusal;

/**
 Returns the argument unchanged.
*/
/**
This function found in impl {impl core::convert::From<T> for T}
*/
/**
A monomorphic instance of core.convert.from_29
with types looma_spec_refusal_Refusal

*/
static KRML_MUSTINLINE looma_spec_refusal_Refusal
core_convert_from_29_d4(looma_spec_refusal_Refusal t)
{
  return t;
}

/**
A monomorphic instance of core.result.Result
with types (), looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_fc_s
{
  core_result_Result_fc_tags tag;
  looma_spec_refusal_Refusal f0;
}
core_result_Result_fc;

/**
A monomorphic instance of core.result.Result
with types size_t, looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_2d_s
{
  core_result_Result_fc_tags tag;
  union {
    size_t case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_2d;

/**
A monomorphic instance of core.result.Result
with types looma_spec_params_Suite, looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_ef_s
{
  core_result_Result_fc_tags tag;
  union {
    looma_spec_params_Suite case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_ef;

/**
A monomorphic instance of core.result.Result
with types (Eurydice_borrow_slice_u8 * Eurydice_borrow_slice_u8), looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_b7_s
{
  core_result_Result_fc_tags tag;
  union {
    Eurydice_borrow_slice_u8_x2 case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_b7;

/**
A monomorphic instance of core.result.Result
with types (uint64_t * Eurydice_borrow_slice_u8), looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_a2_s
{
  core_result_Result_fc_tags tag;
  union {
    tuple_d6 case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_a2;

/**
A monomorphic instance of core.result.Result
with types looma_spec_header_Header, looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_96_s
{
  core_result_Result_fc_tags tag;
  union {
    looma_spec_header_Header case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_96;

/**
A monomorphic instance of core.result.Result
with types (Eurydice_arr_ec * Eurydice_borrow_slice_u8), looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_7c_s
{
  core_result_Result_fc_tags tag;
  union {
    tuple_6c case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_7c;

/**
A monomorphic instance of core.result.Result
with types (Eurydice_array_u8x8 * Eurydice_borrow_slice_u8), looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_35_s
{
  core_result_Result_fc_tags tag;
  union {
    tuple_bd case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_35;

/**
A monomorphic instance of core.result.Result
with types (Eurydice_arr_b2 * Eurydice_borrow_slice_u8), looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_f1_s
{
  core_result_Result_fc_tags tag;
  union {
    tuple_d8 case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_f1;

/**
A monomorphic instance of core.result.Result
with types looma_spec_signature_Signature, looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_c3_s
{
  core_result_Result_fc_tags tag;
  union {
    looma_spec_signature_Signature case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_c3;

/**
 Reads `opaque x[len]`.
*/
core_result_Result_b7 looma_spec_wire_take(Eurydice_borrow_slice_u8 input, size_t len);

/**
 Reads an integer of `width` bytes.
*/
core_result_Result_a2 looma_spec_wire_take_uint(Eurydice_borrow_slice_u8 input, size_t width);

/**
 Reads a vector whose length takes `width` bytes.
*/
core_result_Result_b7
looma_spec_wire_take_vector(Eurydice_borrow_slice_u8 input, size_t width);

/**
 Reads `opaque x[N]` into an array.
*/
/**
A monomorphic instance of looma_spec.wire.take_array
with const generics
- N= 32
*/
core_result_Result_7c looma_spec_wire_take_array_ce(Eurydice_borrow_slice_u8 input);

/**
 Reads `opaque x[N]` into an array.
*/
/**
A monomorphic instance of looma_spec.wire.take_array
with const generics
- N= 8
*/
core_result_Result_35 looma_spec_wire_take_array_70(Eurydice_borrow_slice_u8 input);

/**
 Reads `opaque x[N]` into an array.
*/
/**
A monomorphic instance of looma_spec.wire.take_array
with const generics
- N= 16
*/
core_result_Result_f1 looma_spec_wire_take_array_18(Eurydice_borrow_slice_u8 input);

/**
 One check. The test of the vectors' strength switches off each call of this in turn.
*/
core_result_Result_fc
looma_spec_refusal_require(bool condition, looma_spec_refusal_Refusal otherwise);

/**
This function found in impl {impl core::marker::Destruct for looma_spec::refusal::Refusal}
*/
void looma_spec_refusal_Refusal_drop_glue_bd(looma_spec_refusal_Refusal *_);

/**
 The suite of a SignatureScheme, if that is one of Looma's.
*/
/**
This function found in impl {looma_spec::params::Suite}
*/
core_option_Option_15 looma_spec_params_from_scheme_df(uint16_t scheme);

#define LOOMA_SPEC_PARAMS_MAX_HEIGHT (12U)

/**
 Reads a header, whose own suite gives n.
*/
core_result_Result_96 looma_spec_header_decode_header(Eurydice_borrow_slice_u8 bytes);

/**
 Writes the message that `sig_lt` signs and returns its length. The prefix keeps it apart from a
 TLS CertificateVerify made with the same key.
*/
size_t
looma_spec_header_batch_message(
  Eurydice_mut_borrow_slice_u8 out,
  Eurydice_borrow_slice_u8 header
);

/**
 Checks that the lifetime is positive and at most `max_lifetime` seconds.
*/
core_result_Result_fc
looma_spec_header_check_lifetime(const looma_spec_header_Header *header, uint64_t max_lifetime);

#define LOOMA_SPEC_HINT_MAX_BLOOM_BYTES ((size_t)1024U)

#define LOOMA_SPEC_HINT_MAX_PROBES (32U)

#define LOOMA_SPEC_HINT_PROBES (20U)

#define LOOMA_SPEC_HINT_BITS_PER_BATCH ((size_t)29U)

typedef struct looma_spec_hint_Hint_s
{
  Eurydice_borrow_slice_u8 owner_id_s;
  Eurydice_borrow_slice_u8 bloom;
  uint8_t k;
}
looma_spec_hint_Hint;

/**
A monomorphic instance of core.option.Option
with types looma_spec_hint_Hint

*/
typedef struct core_option_Option_9c_s
{
  core_option_Option_7e_tags tag;
  looma_spec_hint_Hint f0;
}
core_option_Option_9c;

/**
A monomorphic instance of core.result.Result
with types core_option_Option_9c, looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_d6_s
{
  core_result_Result_fc_tags tag;
  union {
    core_option_Option_9c case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_d6;

/**
 The length of a hint's encoding.
*/
size_t looma_spec_hint_hint_bytes(const looma_spec_hint_Hint *hint);

/**
 Writes a hint and returns its length.
*/
size_t
looma_spec_hint_encode_hint(Eurydice_mut_borrow_slice_u8 out, const looma_spec_hint_Hint *hint);

/**
 Reads a hint. One of an unknown version counts as none, whatever follows the version.
*/
core_result_Result_d6 looma_spec_hint_decode_hint(Eurydice_borrow_slice_u8 bytes);

/**
 The size of a filter for this many batches.
*/
size_t looma_spec_hint_bloom_bytes(size_t batches);

typedef struct looma_spec_marks_Marks_s
{
  Eurydice_arr_ec owner_id;
  Eurydice_arr_b2 batch_id;
  uint64_t valid_to;
  Eurydice_arr_56 bits;
}
looma_spec_marks_Marks;

/**
A monomorphic instance of Eurydice.dst_ref_shared
with types looma_spec_marks_Marks, size_t

*/
typedef struct Eurydice_dst_ref_shared_8e_s
{
  const looma_spec_marks_Marks *ptr;
  size_t meta;
}
Eurydice_dst_ref_shared_8e;

/**
A monomorphic instance of Eurydice.dst_ref_mut
with types looma_spec_marks_Marks, size_t

*/
typedef struct Eurydice_dst_ref_mut_8e_s
{
  looma_spec_marks_Marks *ptr;
  size_t meta;
}
Eurydice_dst_ref_mut_8e;

/**
 A row that holds no batch.
*/
looma_spec_marks_Marks looma_spec_marks_free_row(void);

/**
 The row of a batch, or else a free one.
*/
core_option_Option_87
looma_spec_marks_row_for(
  Eurydice_dst_ref_shared_8e table,
  const Eurydice_arr_ec *owner_id,
  const Eurydice_arr_b2 *batch_id
);

/**
 Whether the batch has a mark already, or its owner has marks in under `quota` unexpired batches.
*/
bool
looma_spec_marks_quota_allows(
  Eurydice_dst_ref_shared_8e table,
  size_t quota,
  const Eurydice_arr_ec *owner_id,
  const Eurydice_arr_b2 *batch_id,
  uint64_t now
);

/**
 Step 6, on the marks of one batch: a bit for each key, the low bit of byte 0 first.
*/
core_result_Result_fc
looma_spec_verifier_mark(Eurydice_mut_borrow_slice_u8 marks, uint32_t index);

/**
 Step 6, for a signature that passed step 5 under a header with this `valid_to`. A table with no
 room refuses a new batch, because to forget a mark would allow a replay.
*/
core_result_Result_fc
looma_spec_marks_accept_once(
  Eurydice_dst_ref_mut_8e table,
  const looma_spec_signature_Signature *signature,
  uint64_t valid_to
);

/**
 Frees the rows of the batches that have expired.
*/
void looma_spec_marks_expire(Eurydice_dst_ref_mut_8e table, uint64_t now);

/**
 Element `i` of a string of n-byte values.
*/
Eurydice_borrow_slice_u8
looma_spec_params_nth(Eurydice_borrow_slice_u8 values, size_t n, size_t i);

/**
 The chains of a key: `len` in equation 5.4.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
size_t looma_spec_params_chains_5f(looma_spec_params_Params self);

/**
 The bytes in a WOTS+ signature.
*/
/**
This function found in impl {looma_spec::params::Params}
*/
size_t looma_spec_params_wots_bytes_5f(looma_spec_params_Params self);

extern Eurydice_arr_ec looma_spec_portable_host_sha256(Eurydice_dst_ref_shared_fe x0);

extern bool
looma_spec_portable_host_verify_long_term(
  Eurydice_borrow_slice_u8 x0,
  Eurydice_borrow_slice_u8 x1,
  Eurydice_borrow_slice_u8 x2
);

/**
This function found in impl {impl looma_spec::crypto::Crypto for looma_spec::portable::host::Host}
*/
bool
looma_spec_portable_host_verify_long_term_16(
  Eurydice_borrow_slice_u8 public_key,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 signature
);

/**
 Checks that the long-term key certified this encoded header.
*/
/**
A monomorphic instance of looma_spec.header.check_sig_lt
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_fc
looma_spec_header_check_sig_lt_84(
  Eurydice_borrow_slice_u8 public_key,
  Eurydice_borrow_slice_u8 header,
  Eurydice_borrow_slice_u8 sig_lt
);

/**
This function found in impl {impl looma_spec::crypto::Crypto for looma_spec::portable::host::Host}
*/
Eurydice_arr_ec looma_spec_portable_host_sha256_16(Eurydice_dst_ref_shared_fe parts);

/**
 `Trunc_n(SHA-256(PK.seed || toByte(0, 64 - n) || ADRSc || input))`.
*/
/**
A monomorphic instance of looma_spec.hash.tweak_hash
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_hash_tweak_hash_84(
  const looma_spec_hash_Hasher *hasher,
  const Eurydice_arr_80 *address,
  Eurydice_borrow_slice_u8 input
);

/**
 From value `step` to value `step + 1` of chain `chain` of key `index`.
*/
/**
A monomorphic instance of looma_spec.chain.chain_step
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_chain_chain_step_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 value,
  uint32_t index,
  uint32_t chain,
  uint32_t step
);

/**
 From value `start` to value `start + steps`.
*/
/**
A monomorphic instance of looma_spec.chain.chain
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_chain_chain_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 value,
  uint32_t index,
  uint32_t chain,
  uint32_t start,
  uint32_t steps
);

/**
 The first n bytes of SHA-256 over the prefix and the message.
*/
/**
A monomorphic instance of looma_spec.digest.digest
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_digest_digest_84(
  size_t n,
  const looma_spec_signature_Signature *signature,
  looma_spec_digest_Purpose purpose,
  Eurydice_borrow_slice_u8 message
);

/**
 The name of the key in a DER SubjectPublicKeyInfo.
*/
/**
A monomorphic instance of looma_spec.header.owner_id
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec looma_spec_header_owner_id_84(Eurydice_borrow_slice_u8 public_key);

/**
 The name of the batch with this encoded header.
*/
/**
A monomorphic instance of looma_spec.header.batch_id
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_b2 looma_spec_header_batch_id_84(Eurydice_borrow_slice_u8 header);

/**
 The bit that probe `i` of a batch tests in a filter of `len` bytes.
*/
/**
A monomorphic instance of looma_spec.hint.bloom_probe
with types looma_spec_portable_host_Host
with const generics

*/
size_t looma_spec_hint_bloom_probe_84(const Eurydice_arr_b2 *batch_id, uint8_t i, size_t len);

/**
 Adds a batch to a filter.
*/
/**
A monomorphic instance of looma_spec.hint.bloom_insert
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_hint_bloom_insert_84(
  Eurydice_mut_borrow_slice_u8 bloom,
  uint8_t k,
  const Eurydice_arr_b2 *batch_id
);

/**
 Whether every probe of a batch is set. An empty filter holds nothing.
*/
/**
A monomorphic instance of looma_spec.hint.bloom_contains
with types looma_spec_portable_host_Host
with const generics

*/
bool
looma_spec_hint_bloom_contains_84(
  Eurydice_borrow_slice_u8 bloom,
  uint8_t k,
  const Eurydice_arr_b2 *batch_id
);

/**
 Node `index` at `height`, from its two children.
*/
/**
A monomorphic instance of looma_spec.merkle.parent
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_merkle_parent_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 left,
  Eurydice_borrow_slice_u8 right,
  uint8_t height,
  uint32_t index
);

/**
 Node `index` at `height`. Algorithm 9, with the leaves given.

 Calls spell out its path, so that a proof by induction can put its hypothesis in their place.
*/
/**
A monomorphic instance of looma_spec.merkle.node
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_merkle_node_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 leaves,
  uint8_t height,
  uint32_t index
);

/**
 The root over 2^`height` leaves.
*/
/**
A monomorphic instance of looma_spec.merkle.root_from_leaves
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_merkle_root_from_leaves_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 leaves,
  uint8_t height
);

/**
 Writes the siblings on the way from leaf `index` to the root. Algorithm 10, lines 1 to 4.
*/
/**
A monomorphic instance of looma_spec.merkle.auth_path
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_merkle_auth_path_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 leaves,
  uint32_t index,
  uint8_t height
);

/**
 Climbs `height` levels from leaf `index`. Algorithm 11, from line 6.
*/
/**
A monomorphic instance of looma_spec.merkle.root_from_path
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_merkle_root_from_path_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 leaf,
  uint32_t index,
  Eurydice_borrow_slice_u8 path,
  uint8_t height
);

#define LOOMA_SPEC_PORTABLE_OK (0U)

#define LOOMA_SPEC_PORTABLE_NO_ROOM (1U)

#define LOOMA_SPEC_PORTABLE_BAD_ARGUMENT (2U)

#define LOOMA_SPEC_PORTABLE_USED_UP (3U)

uint8_t looma_spec_portable_status(core_result_Result_fc verdict);

/**
 The verifier's step that refuses for this reason.
*/
/**
This function found in impl {looma_spec::refusal::Refusal}
*/
uint8_t looma_spec_refusal_step_91(looma_spec_refusal_Refusal self);

#define looma_spec_refusal_Alert_CertificateUnknown 46
#define looma_spec_refusal_Alert_IllegalParameter 47
#define looma_spec_refusal_Alert_DecodeError 50
#define looma_spec_refusal_Alert_DecryptError 51

typedef uint8_t looma_spec_refusal_Alert;

/**
 The alert that ends a handshake for this reason.
*/
/**
This function found in impl {looma_spec::refusal::Refusal}
*/
looma_spec_refusal_Alert looma_spec_refusal_alert_91(looma_spec_refusal_Refusal self);

/**
 The TLS alert for a status that is a refusal.
*/
uint8_t looma_spec_portable_alert(looma_spec_refusal_Refusal refusal);

/**
 The name of the key in a DER SubjectPublicKeyInfo.
*/
Eurydice_arr_ec looma_spec_portable_owner_id(Eurydice_borrow_slice_u8 public_key);

/**
 The name of the batch with this encoded header.
*/
Eurydice_arr_b2 looma_spec_portable_batch_id(Eurydice_borrow_slice_u8 header);

/**
 The id of DER certificates that each follow their 3-byte length, as in a key record.
*/
/**
A monomorphic instance of looma_spec.reference.chain_id
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec looma_spec_reference_chain_id_84(Eurydice_borrow_slice_u8 chain);

/**
 The name of a chain: DER certificates, each after its 3-byte length.
*/
Eurydice_arr_ec looma_spec_portable_chain_id(Eurydice_borrow_slice_u8 chain);

#define LOOMA_SPEC_PORTABLE_SIGNING_MAX_SIG_LT_BYTES ((size_t)65535U)

#define LOOMA_SPEC_PORTABLE_SIGNING_MAX_CHAIN_BYTES ((size_t)16777215U)

typedef struct looma_spec_record_Record_s
{
  Eurydice_borrow_slice_u8 header;
  Eurydice_borrow_slice_u8 sig_lt;
  Eurydice_borrow_slice_u8 leaves;
  Eurydice_borrow_slice_u8 chain;
}
looma_spec_record_Record;

/**
A monomorphic instance of n-tuple
with types looma_spec_record_Record, looma_spec_header_Header

*/
typedef struct tuple_fb_s
{
  looma_spec_record_Record fst;
  looma_spec_header_Header snd;
}
tuple_fb;

/**
A monomorphic instance of core.result.Result
with types (looma_spec_record_Record * looma_spec_header_Header), looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_9d_s
{
  core_result_Result_fc_tags tag;
  union {
    tuple_fb case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_9d;

typedef struct looma_spec_portable_signing_Signer_s
{
  looma_spec_record_Record record;
  Eurydice_borrow_slice_u8 sk_seed;
  uint32_t used;
}
looma_spec_portable_signing_Signer;

/**
 Compresses the chain ends into the one-time public key, which is a leaf of the batch.
*/
/**
A monomorphic instance of looma_spec.wots.leaf_from_ends
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_wots_leaf_from_ends_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 ends,
  uint32_t index
);

/**
 Value 0 of chain `chain` of key `index`.
*/
/**
A monomorphic instance of looma_spec.wots.chain_secret
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_wots_chain_secret_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint32_t index,
  uint32_t chain
);

/**
 Writes value `digits[i]` of each chain i of key `index`.
*/
/**
A monomorphic instance of looma_spec.wots.chain_values
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_wots_chain_values_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint32_t index,
  const Eurydice_arr_48 *digits
);

/**
 The public key of key `index`. Algorithm 6.
*/
/**
A monomorphic instance of looma_spec.wots.leaf_from_secret
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_wots_leaf_from_secret_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint32_t index
);

/**
 Writes the 2^`height` leaves of a batch.
*/
/**
A monomorphic instance of looma_spec.signer.batch_leaves
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_signer_batch_leaves_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint8_t height
);

/**
 Makes the keys of a batch from `fields`, whose `root` is ignored, and n secret random bytes.
 `leaves` has n bytes for each key, and `out` has `MAX_HEADER_BYTES` for the header.
*/
uint8_t
looma_spec_portable_signing_make_batch(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  Eurydice_mut_borrow_slice_u8 leaves,
  const looma_spec_header_Header *fields,
  Eurydice_borrow_slice_u8 sk_seed
);

/**
 Writes the message for the long-term key to sign. `out` has `MAX_BATCH_MESSAGE_BYTES`.
*/
uint8_t
looma_spec_portable_signing_batch_message(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  Eurydice_borrow_slice_u8 header
);

/**
 The header's fields, if the record's other lengths suit them.
*/
core_option_Option_68
looma_spec_portable_signing_fields_of(const looma_spec_record_Record *record);

/**
 Checks that `chain` is one or more certificates, none of them empty.

 Calls spell out its path, so that a caller's proof can put a stand-in in its place.
*/
core_result_Result_fc looma_spec_record_check_chain_syntax(Eurydice_borrow_slice_u8 chain);

/**
 Writes a record and returns its length.
*/
size_t
looma_spec_record_encode_record(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_record_Record *record
);

/**
 The length of a record's encoding.
*/
size_t looma_spec_record_record_bytes(const looma_spec_record_Record *record);

/**
 Writes the key record that verifiers need for hits: 10 bytes more than its fields.
*/
uint8_t
looma_spec_portable_signing_make_record(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  const looma_spec_record_Record *record
);

/**
 The type to send, given whether the signer is in hybrid mode and the peer's hint.
*/
/**
A monomorphic instance of looma_spec.signer.choose_type
with types looma_spec_portable_host_Host
with const generics

*/
looma_spec_signature_SignatureType
looma_spec_signer_choose_type_84(
  bool hybrid,
  core_option_Option_9c hint,
  const Eurydice_arr_b2 *batch_id
);

/**
 The type to send to a peer that sent this filter hint.
*/
uint8_t
looma_spec_portable_signing_choose_type(
  looma_spec_signature_SignatureType *kind,
  Eurydice_borrow_slice_u8 hint,
  const Eurydice_arr_b2 *batch_id
);

#define LOOMA_SPEC_TAGS_TAG_BYTES ((size_t)8U)

/**
 Whether `tag` is one of `tags`.
*/
bool looma_spec_tags_has_tag(Eurydice_borrow_slice_u8 tags, Eurydice_borrow_slice_u8 tag);

#define looma_spec_tags_TagKind_Batch 0
#define looma_spec_tags_TagKind_Chain 1

typedef uint8_t looma_spec_tags_TagKind;

/**
 The tag of a batch or a chain.
*/
/**
A monomorphic instance of looma_spec.tags.tag
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_array_u8x8
looma_spec_tags_tag_84(
  Eurydice_borrow_slice_u8 salt,
  looma_spec_tags_TagKind kind,
  Eurydice_borrow_slice_u8 id
);

typedef struct looma_spec_tags_TagHint_s
{
  Eurydice_borrow_slice_u8 salt;
  Eurydice_borrow_slice_u8 prefixes;
  Eurydice_borrow_slice_u8 tags;
}
looma_spec_tags_TagHint;

/**
A monomorphic instance of core.option.Option
with types looma_spec_tags_TagHint

*/
typedef struct core_option_Option_14_s
{
  core_option_Option_7e_tags tag;
  looma_spec_tags_TagHint f0;
}
core_option_Option_14;

/**
A monomorphic instance of core.result.Result
with types core_option_Option_14, looma_spec_refusal_Refusal

*/
typedef struct core_result_Result_3a_s
{
  core_result_Result_fc_tags tag;
  union {
    core_option_Option_14 case_Ok;
    looma_spec_refusal_Refusal case_Err;
  }
  val;
}
core_result_Result_3a;

/**
 Whether the hint lists a batch, which then gets a hit, or a chain, which may be sent by reference.

 It spells out the paths of its callees, so that a proof can put stand-ins in their place.
*/
/**
A monomorphic instance of looma_spec.tags.lists
with types looma_spec_portable_host_Host
with const generics

*/
bool
looma_spec_tags_lists_84(
  const looma_spec_tags_TagHint *hint,
  looma_spec_tags_TagKind kind,
  Eurydice_borrow_slice_u8 id
);

/**
 The type to send to a peer that sent this hint.
*/
/**
A monomorphic instance of looma_spec.tags.choose_type_by_tags
with types looma_spec_portable_host_Host
with const generics

*/
looma_spec_signature_SignatureType
looma_spec_tags_choose_type_by_tags_84(
  const looma_spec_tags_TagHint *hint,
  const Eurydice_arr_b2 *batch_id
);

#define LOOMA_SPEC_TAGS_MAX_TAGS ((size_t)128U)

#define LOOMA_SPEC_TAGS_MAX_PREFIXES ((size_t)8U)

#define LOOMA_SPEC_TAGS_PREFIX_BYTES ((size_t)2U)

#define LOOMA_SPEC_TAGS_SALT_BYTES ((size_t)8U)

#define LOOMA_SPEC_TAGS_TAG_HINT_VERSION (2U)

/**
 Reads a hint. One of an unknown version counts as none, whatever follows the version.
*/
core_result_Result_3a looma_spec_tags_decode_tag_hint(Eurydice_borrow_slice_u8 bytes);

/**
 The type to send to a peer that sent this tag hint.
*/
uint8_t
looma_spec_portable_signing_choose_type_by_tags(
  looma_spec_signature_SignatureType *kind,
  Eurydice_borrow_slice_u8 hint,
  const Eurydice_arr_b2 *batch_id
);

/**
 Writes the signature of key `index` on `digest`. Algorithm 7.
*/
/**
A monomorphic instance of looma_spec.wots.wots_sign
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_wots_wots_sign_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 sk_seed,
  uint32_t index,
  Eurydice_borrow_slice_u8 digest
);

typedef struct looma_spec_signer_Batch_s
{
  looma_spec_header_Header fields;
  Eurydice_borrow_slice_u8 header;
  Eurydice_borrow_slice_u8 sig_lt;
  Eurydice_borrow_slice_u8 sk_seed;
  Eurydice_borrow_slice_u8 leaves;
}
looma_spec_signer_Batch;

/**
This function found in impl {impl core::cmp::PartialEq<looma_spec::signature::SignatureType> for looma_spec::signature::SignatureType}
*/
bool
looma_spec_signature_eq_9f(
  const looma_spec_signature_SignatureType *self,
  const looma_spec_signature_SignatureType *other
);

/**
 Writes a signature and returns its length.
*/
size_t
looma_spec_signature_encode_signature(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_signature_Signature *signature
);

extern bool
looma_spec_signature__impl_core__cmp__PartialEq_looma_spec__signature__SignatureType__for_looma_spec__signature__SignatureType__ne(
  const looma_spec_signature_SignatureType *x0,
  const looma_spec_signature_SignatureType *x1
);

/**
 Writes the signature of key `index` on `message` and returns its length. The nonce is n fresh
 random bytes.
*/
/**
A monomorphic instance of looma_spec.signer.sign
with types looma_spec_portable_host_Host
with const generics

*/
size_t
looma_spec_signer_sign_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_signer_Batch *batch,
  uint32_t index,
  Eurydice_borrow_slice_u8 nonce,
  looma_spec_signature_SignatureType kind,
  looma_spec_digest_Purpose purpose,
  Eurydice_borrow_slice_u8 message
);

/**
 Takes the next unused key of a batch, of which `used` are gone. Two signatures from one key
 allow a forgery, so every index that [`sign`] gets must come from here.
*/
core_option_Option_7e looma_spec_signer_claim(uint32_t *used, uint8_t height);

/**
 Signs with the batch's next key. `nonce` is n fresh random bytes. `length` gets the signature's,
 also if there is no room for it.
*/
uint8_t
looma_spec_portable_signing_sign(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  looma_spec_portable_signing_Signer *signer,
  Eurydice_borrow_slice_u8 nonce,
  looma_spec_signature_SignatureType kind,
  looma_spec_digest_Purpose purpose,
  Eurydice_borrow_slice_u8 message
);

typedef struct looma_spec_portable_verifying_Cached_s
{
  Eurydice_arr_ec owner_id;
  Eurydice_arr_b2 batch_id;
  uint64_t valid_to;
  looma_spec_record_Record record;
}
looma_spec_portable_verifying_Cached;

/**
A monomorphic instance of Eurydice.dst_ref_shared
with types looma_spec_portable_verifying_Cached, size_t

*/
typedef struct Eurydice_dst_ref_shared_98_s
{
  const looma_spec_portable_verifying_Cached *ptr;
  size_t meta;
}
Eurydice_dst_ref_shared_98;

/**
 Reads a record and the header in it.
*/
core_result_Result_9d looma_spec_record_decode_record(Eurydice_borrow_slice_u8 bytes);

/**
 Finds the certificates in a key record, each after its 3-byte length and the owner's first.
*/
uint8_t
looma_spec_portable_verifying_record_chain(
  Eurydice_borrow_slice_u8 *chain,
  Eurydice_borrow_slice_u8 bytes
);

/**
 Decides whether a decoded record may be stored. `certified_key` is the first certificate's
 SubjectPublicKeyInfo if the chain validates at `now`. A batch that is not valid yet passes,
 because a successor is published ahead of its use.
*/
/**
A monomorphic instance of looma_spec.record.check_record
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_fc
looma_spec_record_check_record_84(
  const looma_spec_record_Record *record,
  const looma_spec_header_Header *header,
  core_option_Option_3c certified_key,
  uint64_t now,
  uint64_t max_lifetime
);

/**
 Checks a key record whose chain the caller has validated at `now`. `certified_key` is the first
 certificate's SubjectPublicKeyInfo.
*/
uint8_t
looma_spec_portable_verifying_open_record(
  looma_spec_portable_verifying_Cached *cached,
  Eurydice_borrow_slice_u8 bytes,
  Eurydice_borrow_slice_u8 certified_key,
  uint64_t now,
  uint64_t max_lifetime
);

/**
 Writes a client's filter hint of up to 282 batches, in at most 1,029 bytes.
*/
uint8_t
looma_spec_portable_verifying_make_hint(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  Eurydice_dst_ref_shared_98 listed
);

/**
 Writes a hint and returns its length.
*/
size_t
looma_spec_tags_encode_tag_hint(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_tags_TagHint *hint
);

/**
 The length of a hint's encoding.
*/
size_t looma_spec_tags_tag_hint_bytes(const looma_spec_tags_TagHint *hint);

/**
 Writes a tag hint of up to 128 batches, in at most 1,036 bytes. `salt` is 8 fresh random bytes.
*/
uint8_t
looma_spec_portable_verifying_make_tag_hint(
  Eurydice_mut_borrow_slice_u8 out,
  size_t *length,
  Eurydice_dst_ref_shared_98 listed,
  Eurydice_borrow_slice_u8 salt
);

typedef struct looma_spec_verifier_CacheView_s
{
  Eurydice_borrow_slice_u8 header;
  core_option_Option_3c leaves;
  core_option_Option_3c sig_lt;
  bool quota_allows;
}
looma_spec_verifier_CacheView;

typedef struct looma_spec_verifier_Context_s
{
  Eurydice_dst_ref_shared_10 offered;
  uint16_t scheme;
  looma_spec_digest_Purpose purpose;
  Eurydice_borrow_slice_u8 public_key;
  Eurydice_arr_ec owner_id;
  uint64_t now;
  uint64_t max_lifetime;
}
looma_spec_verifier_Context;

/**
 Step 5 for a dual signature or a miss. The cache changes its cost and never its result: only the
 very bytes that were verified before are not verified again.
*/
/**
A monomorphic instance of looma_spec.verifier.check_path
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_fc
looma_spec_verifier_check_path_84(
  const looma_spec_verifier_Context *context,
  const looma_spec_verifier_CacheView *view,
  looma_spec_params_Suite suite,
  const looma_spec_header_Header *header,
  const looma_spec_signature_Signature *signature,
  const Eurydice_arr_ec *leaf
);

/**
 Step 5 for a hit.
*/
core_result_Result_fc
looma_spec_verifier_check_hit(
  looma_spec_params_Suite suite,
  const Eurydice_arr_ec *leaf,
  uint32_t index,
  Eurydice_borrow_slice_u8 leaves
);

/**
 Writes the last value of each chain, given value `digits[i]` of each chain i.
*/
/**
A monomorphic instance of looma_spec.wots.chain_ends
with types looma_spec_portable_host_Host
with const generics

*/
void
looma_spec_wots_chain_ends_84(
  Eurydice_mut_borrow_slice_u8 out,
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 values,
  uint32_t index,
  const Eurydice_arr_48 *digits
);

/**
 The public key under which `wots_sig` is a signature on `digest`. Algorithm 8.
*/
/**
A monomorphic instance of looma_spec.wots.leaf_from_signature
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_wots_leaf_from_signature_84(
  const looma_spec_hash_Hasher *hasher,
  Eurydice_borrow_slice_u8 wots_sig,
  uint32_t index,
  Eurydice_borrow_slice_u8 digest
);

/**
 The leaf that a signature stands for if it is a signature on `message`.
*/
/**
A monomorphic instance of looma_spec.verifier.recompute_leaf
with types looma_spec_portable_host_Host
with const generics

*/
Eurydice_arr_ec
looma_spec_verifier_recompute_leaf_84(
  looma_spec_params_Suite suite,
  const looma_spec_header_Header *header,
  const looma_spec_signature_Signature *signature,
  looma_spec_digest_Purpose purpose,
  Eurydice_borrow_slice_u8 message
);

/**
 Step 4, once the header is known.
*/
core_result_Result_fc
looma_spec_verifier_check_usable(
  const looma_spec_verifier_Context *context,
  const looma_spec_header_Header *header,
  bool quota_allows
);

/**
 Step 3, for the header that came with the signature or from the cache.
*/
/**
A monomorphic instance of looma_spec.verifier.check_binding
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_fc
looma_spec_verifier_check_binding_84(
  const looma_spec_verifier_Context *context,
  const looma_spec_signature_Signature *signature,
  const looma_spec_header_Header *header,
  Eurydice_borrow_slice_u8 encoded
);

/**
 Steps 3 to 5. Returns the header that the signature was accepted under.
*/
/**
A monomorphic instance of looma_spec.verifier.verify_decoded
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_96
looma_spec_verifier_verify_decoded_84(
  const looma_spec_verifier_Context *context,
  const looma_spec_verifier_CacheView *view,
  looma_spec_params_Suite suite,
  Eurydice_borrow_slice_u8 message,
  const looma_spec_signature_Signature *signature
);

/**
 Step 1: the suite of a scheme that was offered.

 Calls spell out its path, so that a caller's proof can put a stand-in in its place.
*/
core_result_Result_ef
looma_spec_verifier_check_scheme(Eurydice_dst_ref_shared_10 offered, uint16_t scheme);

extern Eurydice_arr_bb looma_spec_verifier_NO_CACHE_local_0;

#define LOOMA_SPEC_VERIFIER_NO_CACHE ((KRML_CLITERAL(looma_spec_verifier_CacheView){ .header = Eurydice_array_to_slice_shared_08(&looma_spec_verifier_NO_CACHE_local_0), .leaves = { .tag = core_option_None }, .sig_lt = { .tag = core_option_None }, .quota_allows = true }))

/**
 The type with this code.
*/
/**
This function found in impl {looma_spec::signature::SignatureType}
*/
core_option_Option_81 looma_spec_signature_from_code_2c(uint8_t code);

/**
 Reads a signature of the negotiated suite. This is the verifier's step 2.
*/
core_result_Result_c3
looma_spec_signature_decode_signature(
  looma_spec_params_Suite suite,
  Eurydice_borrow_slice_u8 bytes
);

core_result_Result_fc
looma_spec_portable_verifying_six_steps(
  const looma_spec_verifier_Context *context,
  Eurydice_dst_ref_shared_98 cache,
  Eurydice_dst_ref_mut_8e table,
  size_t quota,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 bytes
);

/**
 All six steps. `table` starts as zeros, and needs a row for each unexpired batch that signs, of
 which an owner may have `quota`. `now` must not run backwards from one call to the next.
*/
uint8_t
looma_spec_portable_verifying_verify(
  const looma_spec_verifier_Context *context,
  Eurydice_dst_ref_shared_98 cache,
  Eurydice_dst_ref_mut_8e table,
  size_t quota,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 signature
);

/**
 Steps 1 to 5. With [`NO_CACHE`] this is the whole of a stateless verifier.
*/
/**
A monomorphic instance of looma_spec.verifier.verify
with types looma_spec_portable_host_Host
with const generics

*/
core_result_Result_c3
looma_spec_verifier_verify_84(
  const looma_spec_verifier_Context *context,
  const looma_spec_verifier_CacheView *view,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 bytes
);

/**
 Steps 1 to 5, with no cache: it refuses a hit, and accepts a key that has signed before.
*/
uint8_t
looma_spec_portable_verifying_verify_stateless(
  const looma_spec_verifier_Context *context,
  Eurydice_borrow_slice_u8 message,
  Eurydice_borrow_slice_u8 signature
);

#define LOOMA_SPEC_REFERENCE_CHAIN_ID_BYTES ((size_t)32U)

/**
 Which of the chains that our hint listed is meant. `listed` holds their ids.
*/
core_result_Result_2d
looma_spec_reference_resolve_reference(
  Eurydice_borrow_slice_u8 listed,
  Eurydice_borrow_slice_u8 reference
);

#if defined(__cplusplus)
}
#endif

#define looma_spec_H_DEFINED
#endif /* looma_spec_H */
