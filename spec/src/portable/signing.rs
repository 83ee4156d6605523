//! A signer: makes a batch, publishes it, and signs with its keys.

use super::host::Host;
use super::{BAD_ARGUMENT, NO_ROOM, OK, USED_UP, status};
use crate::digest::Purpose;
use crate::hash::batch_hasher;
use crate::header::{
    self, BatchId, Header, MAX_BATCH_MESSAGE_BYTES, MAX_GROUP_ID, MAX_HEADER_BYTES, decode_header,
    encode_header,
};
use crate::hint::decode_hint;
use crate::merkle::root_from_leaves;
use crate::params::{MAX_HEIGHT, Suite};
use crate::record::{Record, check_chain_syntax, encode_record, record_bytes};
use crate::signature::SignatureType;
use crate::signer::{self, Batch, batch_leaves, claim};
use crate::tags::{self, decode_tag_hint};

const MAX_SIG_LT_BYTES: usize = 0xFFFF;
const MAX_CHAIN_BYTES: usize = 0xFF_FFFF;

/// A certified batch and its secret. Never copy it, or restore it from a file: a key that signs
/// twice allows a forgery.
pub struct Signer<'a> {
    /// The batch. Its `chain` is needed only by `make_record`.
    pub record: Record<'a>,
    /// `SK.seed`.
    pub sk_seed: &'a [u8],
    /// The keys that have signed; 0 at first.
    pub used: u32,
}

/// Makes the keys of a batch from `fields`, whose `root` is ignored, and n secret random bytes.
/// `leaves` has n bytes for each key, and `out` has `MAX_HEADER_BYTES` for the header.
pub fn make_batch(
    out: &mut [u8],
    length: &mut usize,
    leaves: &mut [u8],
    fields: &Header,
    sk_seed: &[u8],
) -> u8 {
    // A C caller can put any number in an enum.
    let Some(suite) = Suite::from_scheme(fields.suite.scheme()) else { return BAD_ARGUMENT };
    let n = suite.params().n;
    if fields.height > MAX_HEIGHT || fields.group_id.len() > MAX_GROUP_ID || sk_seed.len() != n {
        return BAD_ARGUMENT;
    }
    if out.len() < MAX_HEADER_BYTES || leaves.len() < n << fields.height {
        return NO_ROOM;
    }
    let hasher = batch_hasher(suite.params(), &fields.pk_seed);
    batch_leaves::<Host>(leaves, &hasher, sk_seed, fields.height);
    let root = root_from_leaves::<Host>(&hasher, &leaves[..n << fields.height], fields.height);
    *length = encode_header(out, &Header { root, ..*fields });
    OK
}

/// Writes the message for the long-term key to sign. `out` has `MAX_BATCH_MESSAGE_BYTES`.
pub fn batch_message(out: &mut [u8], length: &mut usize, header: &[u8]) -> u8 {
    if header.len() > MAX_HEADER_BYTES {
        return BAD_ARGUMENT;
    }
    if out.len() < MAX_BATCH_MESSAGE_BYTES {
        return NO_ROOM;
    }
    *length = header::batch_message(out, header);
    OK
}

/// The header's fields, if the record's other lengths suit them.
fn fields_of<'a>(record: &Record<'a>) -> Option<Header<'a>> {
    let Ok(fields) = decode_header(record.header) else { return None };
    let fits = record.leaves.len() == fields.suite.params().n << fields.height
        && record.sig_lt.len() <= MAX_SIG_LT_BYTES
        && record.chain.len() <= MAX_CHAIN_BYTES;
    if fits { Some(fields) } else { None }
}

/// Writes the key record that verifiers need for hits: 10 bytes more than its fields.
pub fn make_record(out: &mut [u8], length: &mut usize, record: &Record) -> u8 {
    if fields_of(record).is_none()
        || record.sig_lt.is_empty()
        || status(check_chain_syntax(record.chain)) != OK
    {
        return BAD_ARGUMENT;
    }
    if out.len() < record_bytes(record) {
        return NO_ROOM;
    }
    *length = encode_record(out, record);
    OK
}

/// The type to send to a peer that sent this filter hint.
pub fn choose_type(kind: &mut SignatureType, hint: &[u8], batch_id: &BatchId) -> u8 {
    match decode_hint(hint) {
        Ok(hint) => *kind = signer::choose_type::<Host>(true, hint, batch_id),
        Err(refusal) => return refusal as u8,
    }
    OK
}

/// The type to send to a peer that sent this tag hint.
pub fn choose_type_by_tags(kind: &mut SignatureType, hint: &[u8], batch_id: &BatchId) -> u8 {
    match decode_tag_hint(hint) {
        Ok(Some(hint)) => *kind = tags::choose_type_by_tags::<Host>(&hint, batch_id),
        Ok(None) => *kind = SignatureType::Dual,
        Err(refusal) => return refusal as u8,
    }
    OK
}

/// Signs with the batch's next key. `nonce` is n fresh random bytes. `length` gets the signature's,
/// also if there is no room for it.
pub fn sign(
    out: &mut [u8],
    length: &mut usize,
    signer: &mut Signer,
    nonce: &[u8],
    kind: SignatureType,
    purpose: Purpose,
    message: &[u8],
) -> u8 {
    let Record { header, sig_lt, leaves, .. } = signer.record;
    let Some(fields) = fields_of(&signer.record) else { return BAD_ARGUMENT };
    let params = fields.suite.params();
    let is_known = kind as u8 <= SignatureType::Miss as u8 && purpose as u8 <= 1;
    if !is_known || nonce.len() != params.n || signer.sk_seed.len() != params.n {
        return BAD_ARGUMENT;
    }
    *length = 58 + params.n + params.wots_bytes();
    if kind != SignatureType::Hit {
        *length += 6 + header.len() + fields.height as usize * params.n + sig_lt.len();
    }
    if out.len() < *length {
        return NO_ROOM;
    }
    let Some(index) = claim(&mut signer.used, fields.height) else { return USED_UP };
    let batch = Batch { fields, header, sig_lt, sk_seed: signer.sk_seed, leaves };
    *length = signer::sign::<Host>(out, &batch, index, nonce, kind, purpose, message);
    OK
}
