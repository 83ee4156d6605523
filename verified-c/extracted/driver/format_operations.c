/* The operations on headers, digests, signatures, hints and references. */
#include "request.h"

static looma_spec_signature_SignatureType in_type(void) {
  return (looma_spec_signature_SignatureType)in_number("type",
                                                       looma_spec_signature_SignatureType_Miss);
}

static void check_encoding(looma_spec_buffer again, size_t length, looma_spec_bytes first) {
  if (length != first.meta || memcmp(again.ptr, first.ptr, length) != 0) {
    give_up("it encodes to other bytes", "what was decoded");
  }
}

static void header(void) {
  const looma_spec_bytes bytes = in_slice("header");
  const __auto_type decoded = looma_spec_header_decode_header(bytes);
  if (decoded.tag != core_result_Ok) {
    out_refused(0);
    return;
  }
  const looma_spec_header_Header *fields = &decoded.val.case_Ok;
  const looma_spec_buffer again = new_buffer(LOOMA_SPEC_HEADER_MAX_HEADER_BYTES);
  check_encoding(again, looma_spec_header_encode_header(again, fields), bytes);
  size_t n = looma_spec_params_params_df(fields->suite).n;
  out_bytes("suite", (const uint8_t[]){fields->suite >> 8, fields->suite & 0xFF}, 2);
  out_number("height", fields->height);
  out_bytes("owner_id", fields->owner_id.data, sizeof fields->owner_id);
  out_slice("group_id", fields->group_id);
  out_bytes("signer_id", fields->signer_id.data, sizeof fields->signer_id);
  out_number("epoch", fields->epoch);
  out_number("valid_from", fields->valid_from);
  out_number("valid_to", fields->valid_to);
  out_bytes("pk_seed", fields->pk_seed.data, n);
  out_bytes("root", fields->root.data, n);
  out_bytes("batch_id", looma_spec_portable_batch_id(bytes).data, sizeof(looma_spec_batch_id));
}

static void digest(void) {
  size_t n = in_params().n;
  looma_spec_signature_Signature signature = {.kind = in_type(), .nonce = in_sized("nonce", n)};
  IN_ARRAY(signature.owner_id, "owner_id");
  const uint8_t *pk_id = in_exactly("pk_id", sizeof signature.batch_id + 4);
  memcpy(signature.batch_id.data, pk_id, sizeof signature.batch_id);
  for (size_t i = 0; i < 4; i++) {
    signature.index = signature.index << 8 | pk_id[sizeof signature.batch_id + i];
  }
  out_bytes("digest", ON_HOST(digest_digest)(n, &signature, in_purpose(), in_slice("message")).data,
            n);
}

static void sign(void) {
  const looma_spec_bytes bytes = in_slice("header");
  const __auto_type decoded = looma_spec_header_decode_header(bytes);
  if (decoded.tag != core_result_Ok) {
    give_up("malformed", "header");
  }
  const looma_spec_header_Header *fields = &decoded.val.case_Ok;
  size_t n = looma_spec_params_params_df(fields->suite).n;
  const looma_spec_buffer leaves = new_buffer(n << fields->height);
  looma_spec_portable_signing_Signer signer = {
      .record = {.header = bytes, .sig_lt = in_slice("sig_lt"), .leaves = filled(leaves)},
      .sk_seed = in_sized("sk_seed", n),
      .used = (uint32_t)in_number("index", (1U << fields->height) - 1)};
  size_t length = 0;
  if (looma_spec_portable_signing_make_batch(new_buffer(LOOMA_SPEC_HEADER_MAX_HEADER_BYTES),
                                             &length, leaves, fields,
                                             signer.sk_seed) != LOOMA_SPEC_PORTABLE_OK) {
    give_up("no batch can be made from", "header");
  }
  /* The first call has no room, and learns how much the second needs. */
  looma_spec_buffer signature = new_buffer(0);
  for (uint8_t expected = LOOMA_SPEC_PORTABLE_NO_ROOM;; expected = LOOMA_SPEC_PORTABLE_OK) {
    if (looma_spec_portable_signing_sign(signature, &length, &signer, in_sized("nonce", n),
                                         in_type(), in_purpose(),
                                         in_slice("message")) != expected) {
      give_up("an argument is unfit", "sign");
    }
    if (expected == LOOMA_SPEC_PORTABLE_OK) {
      break;
    }
    signature = new_buffer(length);
  }
  out_bytes("signature", signature.ptr, length);
}

static void hint(void) {
  const looma_spec_bytes bytes = in_slice("hint");
  const __auto_type decoded = looma_spec_hint_decode_hint(bytes);
  if (decoded.tag != core_result_Ok) {
    out_refused(0);
    return;
  }
  out_number("present", decoded.val.case_Ok.tag == core_option_Some);
  if (decoded.val.case_Ok.tag == core_option_Some) {
    const looma_spec_hint_Hint *fields = &decoded.val.case_Ok.f0;
    const looma_spec_buffer again = new_buffer(looma_spec_hint_hint_bytes(fields));
    check_encoding(again, looma_spec_hint_encode_hint(again, fields), bytes);
    out_slice("bloom", fields->bloom);
    out_number("k", fields->k);
  }
}

static void bloom(void) {
  const looma_spec_buffer filter = new_buffer(in_number("size", LOOMA_SPEC_HINT_MAX_BLOOM_BYTES));
  uint8_t k = (uint8_t)in_number("k", LOOMA_SPEC_HINT_MAX_PROBES);
  const looma_span ids = in_bytes("batch_ids");
  looma_spec_batch_id id;
  if (ids.length % sizeof id != 0) {
    give_up("the wrong length", "batch_ids");
  }
  for (size_t at = 0; filter.meta != 0 && at < ids.length; at += sizeof id) {
    memcpy(id.data, ids.data + at, sizeof id);
    ON_HOST(hint_bloom_insert)(filter, k, &id);
  }
  out_slice("bloom", filled(filter));
}

static void choose_type(void) {
  const looma_spec_bytes bytes = in_slice("hint");
  bool hybrid = in_number("hybrid", 1);
  looma_spec_batch_id id;
  IN_ARRAY(id, "batch_id");
  __typeof__(looma_spec_hint_decode_hint(bytes)) decoded = {.tag = core_result_Ok,
                                                            .val.case_Ok.tag = core_option_None};
  if (in_number("has_hint", 1)) {
    decoded = looma_spec_hint_decode_hint(bytes);
  }
  if (decoded.tag != core_result_Ok) {
    out_refused(0);
    return;
  }
  out_number("type", ON_HOST(signer_choose_type)(hybrid, decoded.val.case_Ok, &id));
}

/* False if the hint is refused, which is then the reply. One of another version has no salt. */
static bool in_tag_hint(looma_spec_tags_TagHint *fields) {
  const looma_spec_bytes bytes = in_slice("hint");
  const __auto_type decoded = looma_spec_tags_decode_tag_hint(bytes);
  *fields = (looma_spec_tags_TagHint){0};
  if (decoded.tag != core_result_Ok) {
    out_refused(0);
    return false;
  }
  if (decoded.val.case_Ok.tag == core_option_Some) {
    *fields = decoded.val.case_Ok.f0;
    const looma_spec_buffer again = new_buffer(looma_spec_tags_tag_hint_bytes(fields));
    check_encoding(again, looma_spec_tags_encode_tag_hint(again, fields), bytes);
  }
  return true;
}

static void tag_hint(void) {
  looma_spec_tags_TagHint fields;
  if (!in_tag_hint(&fields)) {
    return;
  }
  out_number("present", fields.salt.meta != 0);
  if (fields.salt.meta != 0) {
    out_slice("salt", fields.salt);
    out_slice("prefixes", fields.prefixes);
    out_slice("tags", fields.tags);
  }
}

static void lists(void) {
  const looma_spec_tags_TagKind kind = in_number("kind", looma_spec_tags_TagKind_Chain);
  const looma_spec_bytes id =
      in_sized("id", kind == looma_spec_tags_TagKind_Chain ? LOOMA_SPEC_REFERENCE_CHAIN_ID_BYTES
                                                           : sizeof(looma_spec_batch_id));
  looma_spec_tags_TagHint fields;
  if (!in_tag_hint(&fields)) {
    return;
  }
  if (fields.salt.meta != 0) {
    out_bytes("tag", ON_HOST(tags_tag)(fields.salt, kind, id).data, LOOMA_SPEC_TAGS_TAG_BYTES);
  }
  out_number("listed", fields.salt.meta != 0 && ON_HOST(tags_lists)(&fields, kind, id));
}

static void chain_id(void) {
  out_bytes("chain_id", looma_spec_portable_chain_id(in_slice("chain")).data,
            LOOMA_SPEC_REFERENCE_CHAIN_ID_BYTES);
}

static void resolve(void) {
  const looma_spec_bytes listed = in_slice("listed");
  const size_t size = LOOMA_SPEC_REFERENCE_CHAIN_ID_BYTES;
  if (listed.meta % size != 0 || listed.meta > 16 * size) {
    give_up("not up to 16 ids", "listed");
  }
  const __auto_type which =
      looma_spec_reference_resolve_reference(listed, in_sized("reference", size));
  if (which.tag != core_result_Ok) {
    out_refused(0);
    return;
  }
  out_number("which", which.val.case_Ok);
}

const operation format_operations[] = {{"header", header},
                                       {"digest", digest},
                                       {"sign", sign},
                                       {"hint", hint},
                                       {"bloom", bloom},
                                       {"choose_type", choose_type},
                                       {"tag_hint", tag_hint},
                                       {"lists", lists},
                                       {"chain_id", chain_id},
                                       {"resolve", resolve},
                                       {0}};
