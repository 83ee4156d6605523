//! A verifier: checks key records, lists them in hints, and runs the six steps.

use super::host::Host;
use super::{BAD_ARGUMENT, NO_ROOM, OK, status};
use crate::header::{BatchId, OwnerId, batch_id};
use crate::hint::{
    BITS_PER_BATCH, Hint, MAX_BLOOM_BYTES, PROBES, bloom_bytes, bloom_insert, encode_hint,
    hint_bytes,
};
use crate::marks::{Marks, accept_once, expire, quota_allows};
use crate::record::{Record, check_record, decode_record};
use crate::refusal::Refusal;
use crate::signature::decode_signature;
use crate::tags::{
    MAX_TAGS, SALT_BYTES, TAG_BYTES, TagHint, TagKind, encode_tag_hint, tag, tag_hint_bytes,
};
use crate::verifier::{self, CacheView, Context, check_scheme, verify_decoded};
use crate::wire::put;

/// A key record that has been checked. Only `open_record` may fill it, and it points into the bytes
/// given there.
pub struct Cached<'a> {
    /// The batch's owner.
    pub owner_id: OwnerId,
    /// The batch.
    pub batch_id: BatchId,
    /// From this time on it is of no use.
    pub valid_to: u64,
    /// The record's fields.
    pub record: Record<'a>,
}

/// Finds the certificates in a key record, each after its 3-byte length and the owner's first.
pub fn record_chain<'a>(chain: &mut &'a [u8], bytes: &'a [u8]) -> u8 {
    match decode_record(bytes) {
        Ok((record, _)) => *chain = record.chain,
        Err(refusal) => return refusal as u8,
    }
    OK
}

/// Checks a key record whose chain the caller has validated at `now`. `certified_key` is the first
/// certificate's SubjectPublicKeyInfo.
pub fn open_record<'a>(
    cached: &mut Cached<'a>,
    bytes: &'a [u8],
    certified_key: &[u8],
    now: u64,
    max_lifetime: u64,
) -> u8 {
    let (record, fields) = match decode_record(bytes) {
        Ok(both) => both,
        Err(refusal) => return refusal as u8,
    };
    let verdict =
        status(check_record::<Host>(&record, &fields, Some(certified_key), now, max_lifetime));
    if verdict == OK {
        let batch_id = batch_id::<Host>(record.header);
        *cached = Cached { owner_id: fields.owner_id, batch_id, valid_to: fields.valid_to, record };
    }
    verdict
}

/// Writes a client's filter hint of up to 282 batches, in at most 1,029 bytes.
pub fn make_hint(out: &mut [u8], length: &mut usize, listed: &[Cached]) -> u8 {
    if listed.len() > 8 * MAX_BLOOM_BYTES / BITS_PER_BATCH {
        return BAD_ARGUMENT;
    }
    let mut bloom = [0; MAX_BLOOM_BYTES];
    let len = bloom_bytes(listed.len());
    for i in 0..listed.len() {
        bloom_insert::<Host>(&mut bloom[..len], PROBES, &listed[i].batch_id);
    }
    let hint = Hint { owner_id_s: &bloom[..0], bloom: &bloom[..len], k: PROBES };
    if out.len() < hint_bytes(&hint) {
        return NO_ROOM;
    }
    *length = encode_hint(out, &hint);
    OK
}

/// Writes a tag hint of up to 128 batches, in at most 1,036 bytes. `salt` is 8 fresh random bytes.
pub fn make_tag_hint(out: &mut [u8], length: &mut usize, listed: &[Cached], salt: &[u8]) -> u8 {
    if listed.len() > MAX_TAGS || salt.len() != SALT_BYTES {
        return BAD_ARGUMENT;
    }
    let mut tags = [0; MAX_TAGS * TAG_BYTES];
    for i in 0..listed.len() {
        put(&mut tags, i * TAG_BYTES, &tag::<Host>(salt, TagKind::Batch, &listed[i].batch_id));
    }
    let hint = TagHint { salt, prefixes: &tags[..0], tags: &tags[..listed.len() * TAG_BYTES] };
    if out.len() < tag_hint_bytes(&hint) {
        return NO_ROOM;
    }
    *length = encode_tag_hint(out, &hint);
    OK
}

fn six_steps(
    context: &Context,
    cache: &[Cached],
    table: &mut [Marks],
    quota: usize,
    message: &[u8],
    bytes: &[u8],
) -> Result<(), Refusal> {
    let suite = check_scheme(context.offered, context.scheme)?;
    let signature = decode_signature(suite, bytes)?;
    let mut view = CacheView {
        quota_allows: quota_allows(
            table,
            quota,
            &context.owner_id,
            &signature.batch_id,
            context.now,
        ),
        ..verifier::NO_CACHE
    };
    for i in 0..cache.len() {
        if cache[i].owner_id == context.owner_id && cache[i].batch_id == signature.batch_id {
            view.header = cache[i].record.header;
            view.leaves = Some(cache[i].record.leaves);
            view.sig_lt = Some(cache[i].record.sig_lt);
        }
    }
    let header = verify_decoded::<Host>(context, &view, suite, message, &signature)?;
    expire(table, context.now);
    accept_once(table, &signature, header.valid_to)
}

/// All six steps. `table` starts as zeros, and needs a row for each unexpired batch that signs, of
/// which an owner may have `quota`. `now` must not run backwards from one call to the next.
pub fn verify(
    context: &Context,
    cache: &[Cached],
    table: &mut [Marks],
    quota: usize,
    message: &[u8],
    signature: &[u8],
) -> u8 {
    status(six_steps(context, cache, table, quota, message, signature))
}

/// Steps 1 to 5, with no cache: it refuses a hit, and accepts a key that has signed before.
pub fn verify_stateless(context: &Context, message: &[u8], signature: &[u8]) -> u8 {
    match verifier::verify::<Host>(context, &verifier::NO_CACHE, message, signature) {
        Ok(_) => OK,
        Err(refusal) => refusal as u8,
    }
}
