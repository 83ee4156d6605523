//! `LoomaTagHint`, version 2 of the hint: salted tags of the cached batches and chains.

use crate::crypto::Crypto;
use crate::header::BatchId;
use crate::refusal::{Refusal, require};
use crate::signature::SignatureType;
use crate::wire::{put, put_vector, take, take_uint, take_vector};

/// The TLS extension `looma_tag_hint`.
pub const TAG_HINT_EXTENSION: u16 = 0xFFC2;
/// The hint's first byte.
pub const TAG_HINT_VERSION: u8 = 2;
/// The bytes in a salt.
pub const SALT_BYTES: usize = 8;
/// A prefix is this many bytes from the start of a `batch_id`.
pub const PREFIX_BYTES: usize = 2;
/// The bytes in a tag.
pub const TAG_BYTES: usize = 8;
/// The most prefixes in a hint.
pub const MAX_PREFIXES: usize = 8;
/// The most tags in a hint.
pub const MAX_TAGS: usize = 128;
/// The most tags that a server sends.
pub const MAX_SERVER_TAGS: usize = 14;

/// What a tag stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum TagKind {
    /// A `batch_id`.
    Batch = 0,
    /// A `chain_id`.
    Chain = 1,
}

/// The fields of a tag hint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TagHint<'a> {
    /// Random for each hint.
    pub salt: &'a [u8],
    /// Of the batches that a client expects to sign from.
    pub prefixes: &'a [u8],
    /// Of the batches and chains that the sender holds.
    pub tags: &'a [u8],
}

/// The length of a hint's encoding.
pub fn tag_hint_bytes(hint: &TagHint) -> usize {
    4 + SALT_BYTES + hint.prefixes.len() + hint.tags.len()
}

/// Writes a hint and returns its length.
#[cfg_attr(hax, hax_lib::requires(hint.salt.len() == SALT_BYTES && out.len() >= tag_hint_bytes(hint)))]
#[cfg_attr(hax, hax_lib::ensures(|result| result == tag_hint_bytes(hint)))]
pub fn encode_tag_hint(out: &mut [u8], hint: &TagHint) -> usize {
    let at = put(out, 0, &[TAG_HINT_VERSION]);
    let at = put(out, at, hint.salt);
    let at = put_vector(out, at, 1, hint.prefixes);
    put_vector(out, at, 2, hint.tags)
}

/// Reads a hint. One of an unknown version counts as none, whatever follows the version.
pub fn decode_tag_hint(bytes: &[u8]) -> Result<Option<TagHint<'_>>, Refusal> {
    let (version, rest) = take_uint(bytes, 1)?;
    if version != TAG_HINT_VERSION as u64 {
        return Ok(None);
    }
    let (salt, rest) = take(rest, SALT_BYTES)?;
    let (prefixes, rest) = take_vector(rest, 1)?;
    let (tags, rest) = take_vector(rest, 2)?;
    require(prefixes.len() & (PREFIX_BYTES - 1) == 0, Refusal::ListLength)?;
    require(prefixes.len() <= MAX_PREFIXES * PREFIX_BYTES, Refusal::ListLength)?;
    require(tags.len() & (TAG_BYTES - 1) == 0, Refusal::ListLength)?;
    require(tags.len() <= MAX_TAGS * TAG_BYTES, Refusal::ListLength)?;
    require(rest.is_empty(), Refusal::TrailingBytes)?;
    Ok(Some(TagHint { salt, prefixes, tags }))
}

/// The tag of a batch or a chain.
pub fn tag<C: Crypto>(salt: &[u8], kind: TagKind, id: &[u8]) -> [u8; TAG_BYTES] {
    let hash = C::sha256(&[salt, &[kind as u8], id]);
    let mut tag = [0; TAG_BYTES];
    tag.copy_from_slice(&hash[..TAG_BYTES]);
    tag
}

/// Whether `tag` is one of `tags`.
pub fn has_tag(tags: &[u8], tag: &[u8]) -> bool {
    let mut found = false;
    for i in 0..tags.len() / TAG_BYTES {
        let listed = &tags[i * TAG_BYTES..(i + 1) * TAG_BYTES];
        found |= listed == tag;
    }
    found
}

/// Whether the hint lists a batch, which then gets a hit, or a chain, which may be sent by reference.
///
/// It spells out the paths of its callees, so that a proof can put stand-ins in their place.
pub fn lists<C: Crypto>(hint: &TagHint, kind: TagKind, id: &[u8]) -> bool {
    crate::tags::has_tag(hint.tags, &crate::tags::tag::<C>(hint.salt, kind, id))
}

/// The type to send to a peer that sent this hint.
pub fn choose_type_by_tags<C: Crypto>(hint: &TagHint, batch_id: &BatchId) -> SignatureType {
    if lists::<C>(hint, TagKind::Batch, batch_id) {
        SignatureType::Hit
    } else {
        SignatureType::Miss
    }
}
