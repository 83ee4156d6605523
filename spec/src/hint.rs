//! `LoomaCacheHint`: a Bloom filter of the batches whose leaves are cached.

use crate::crypto::Crypto;
use crate::header::{BatchId, VERSION};
use crate::refusal::{Refusal, require};
use crate::wire::{put, put_vector, take_uint, take_vector};

/// The TLS extension `looma_cache_hint`.
pub const HINT_EXTENSION: u16 = 0xFFC1;
/// The largest filter.
pub const MAX_BLOOM_BYTES: usize = 1024;
/// The largest k.
pub const MAX_PROBES: u8 = 32;
/// The k that we send.
pub const PROBES: u8 = 20;
/// The least room that a filter gives each batch.
pub const BITS_PER_BATCH: usize = 29;

/// The fields of a hint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint<'a> {
    /// The server's `owner_id`, empty from a client. Nothing acts on it.
    pub owner_id_s: &'a [u8],
    /// The filter, empty when nothing is cached.
    pub bloom: &'a [u8],
    /// The probes for each batch.
    pub k: u8,
}

/// The length of a hint's encoding.
pub fn hint_bytes(hint: &Hint) -> usize {
    5 + hint.owner_id_s.len() + hint.bloom.len()
}

/// Writes a hint and returns its length.
#[cfg_attr(hax, hax_lib::requires(out.len() >= hint_bytes(hint)))]
#[cfg_attr(hax, hax_lib::ensures(|result| result == hint_bytes(hint)))]
pub fn encode_hint(out: &mut [u8], hint: &Hint) -> usize {
    let at = put(out, 0, &[VERSION]);
    let at = put_vector(out, at, 1, hint.owner_id_s);
    let at = put_vector(out, at, 2, hint.bloom);
    put(out, at, &[hint.k])
}

/// Reads a hint. One of an unknown version counts as none, whatever follows the version.
pub fn decode_hint(bytes: &[u8]) -> Result<Option<Hint<'_>>, Refusal> {
    let (version, rest) = take_uint(bytes, 1)?;
    if version != VERSION as u64 {
        return Ok(None);
    }
    let (owner_id_s, rest) = take_vector(rest, 1)?;
    let (bloom, rest) = take_vector(rest, 2)?;
    require(bloom.len() <= MAX_BLOOM_BYTES, Refusal::BloomLength)?;
    let (k, rest) = take_uint(rest, 1)?;
    require(1 <= k && k <= MAX_PROBES as u64, Refusal::ProbeCount)?;
    require(rest.is_empty(), Refusal::TrailingBytes)?;
    Ok(Some(Hint { owner_id_s, bloom, k: k as u8 }))
}

/// The size of a filter for this many batches.
#[cfg_attr(hax, hax_lib::requires(batches <= 8 * MAX_BLOOM_BYTES / BITS_PER_BATCH))]
#[cfg_attr(hax, hax_lib::ensures(|result| result <= MAX_BLOOM_BYTES))]
pub fn bloom_bytes(batches: usize) -> usize {
    (batches * BITS_PER_BATCH).div_ceil(8)
}

/// The bit that probe `i` of a batch tests in a filter of `len` bytes.
#[cfg_attr(hax, hax_lib::requires(0 < len && len <= MAX_BLOOM_BYTES && i < MAX_PROBES))]
#[cfg_attr(hax, hax_lib::ensures(|result| result < 8 * len))]
pub fn bloom_probe<C: Crypto>(batch_id: &BatchId, i: u8, len: usize) -> usize {
    let block = C::sha256(&[batch_id, &[i / 8]]);
    let at = 4 * (i % 8) as usize;
    let word = u32::from_be_bytes([block[at], block[at + 1], block[at + 2], block[at + 3]]);
    (word % (8 * len as u32)) as usize
}

/// Adds a batch to a filter.
#[cfg_attr(hax, hax_lib::requires(0 < bloom.len() && bloom.len() <= MAX_BLOOM_BYTES && k <= MAX_PROBES))]
pub fn bloom_insert<C: Crypto>(bloom: &mut [u8], k: u8, batch_id: &BatchId) {
    for i in 0..k {
        let bit = bloom_probe::<C>(batch_id, i, bloom.len());
        bloom[bit / 8] |= 1 << (bit % 8);
    }
}

/// Whether every probe of a batch is set. An empty filter holds nothing.
#[cfg_attr(hax, hax_lib::requires(bloom.len() <= MAX_BLOOM_BYTES && k <= MAX_PROBES))]
pub fn bloom_contains<C: Crypto>(bloom: &[u8], k: u8, batch_id: &BatchId) -> bool {
    if bloom.is_empty() {
        return false;
    }
    let mut all_set = true;
    for i in 0..k {
        let bit = bloom_probe::<C>(batch_id, i, bloom.len());
        all_set &= (bloom[bit / 8] >> (bit % 8)) & 1 == 1;
    }
    all_set
}
