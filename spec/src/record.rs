//! `KeyRecord`: a batch as it is published.

use crate::crypto::Crypto;
use crate::hash::batch_hasher;
use crate::header::{Header, check_lifetime, check_sig_lt, decode_header, owner_id};
use crate::merkle::root_from_leaves;
use crate::refusal::{Refusal, require};
use crate::wire::{put_vector, take_vector};

/// The fields of a key record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    /// The encoded header.
    pub header: &'a [u8],
    /// The long-term signature on it.
    pub sig_lt: &'a [u8],
    /// The one-time public keys, in order.
    pub leaves: &'a [u8],
    /// DER certificates, each after its 3-byte length, the owner's first.
    pub chain: &'a [u8],
}

/// The length of a record's encoding.
pub fn record_bytes(record: &Record) -> usize {
    10 + record.header.len() + record.sig_lt.len() + record.leaves.len() + record.chain.len()
}

/// Writes a record and returns its length.
#[cfg_attr(hax, hax_lib::requires(out.len() >= record_bytes(record)))]
#[cfg_attr(hax, hax_lib::ensures(|result| result == record_bytes(record)))]
pub fn encode_record(out: &mut [u8], record: &Record) -> usize {
    let at = put_vector(out, 0, 2, record.header);
    let at = put_vector(out, at, 2, record.sig_lt);
    let at = put_vector(out, at, 3, record.leaves);
    put_vector(out, at, 3, record.chain)
}

/// Checks that `chain` is one or more certificates, none of them empty.
///
/// Calls spell out its path, so that a caller's proof can put a stand-in in its place.
pub fn check_chain_syntax(chain: &[u8]) -> Result<(), Refusal> {
    require(!chain.is_empty(), Refusal::EmptyField)?;
    let mut rest = chain;
    // Every certificate takes at least a byte, which bounds the loop.
    for _ in 0..chain.len() {
        if rest.is_empty() {
            break;
        }
        let (certificate, after) = take_vector(rest, 3)?;
        require(!certificate.is_empty(), Refusal::EmptyField)?;
        rest = after;
    }
    Ok(())
}

/// Reads a record and the header in it.
pub fn decode_record(bytes: &[u8]) -> Result<(Record<'_>, Header<'_>), Refusal> {
    let (header, rest) = take_vector(bytes, 2)?;
    let (sig_lt, rest) = take_vector(rest, 2)?;
    let (leaves, rest) = take_vector(rest, 3)?;
    let (chain, rest) = take_vector(rest, 3)?;
    require(rest.is_empty(), Refusal::TrailingBytes)?;
    let fields = decode_header(header)?;
    require(!sig_lt.is_empty(), Refusal::EmptyField)?;
    require(leaves.len() == fields.suite.params().n << fields.height, Refusal::LeavesLength)?;
    crate::record::check_chain_syntax(chain)?;
    Ok((Record { header, sig_lt, leaves, chain }, fields))
}

/// Decides whether a decoded record may be stored. `certified_key` is the first certificate's
/// SubjectPublicKeyInfo if the chain validates at `now`. A batch that is not valid yet passes,
/// because a successor is published ahead of its use.
#[cfg_attr(hax, hax_lib::requires(decode_header(record.header) == Ok(*header)
    && record.leaves.len() == header.suite.params().n << header.height))]
pub fn check_record<C: Crypto>(
    record: &Record,
    header: &Header,
    certified_key: Option<&[u8]>,
    now: u64,
    max_lifetime: u64,
) -> Result<(), Refusal> {
    let public_key = certified_key.ok_or(Refusal::ChainInvalid)?;
    require(header.owner_id == owner_id::<C>(public_key), Refusal::HeaderOwner)?;
    check_lifetime(header, max_lifetime)?;
    require(now < header.valid_to, Refusal::Expired)?;
    check_sig_lt::<C>(public_key, record.header, record.sig_lt)?;
    let hasher = batch_hasher(header.suite.params(), &header.pk_seed);
    let root = root_from_leaves::<C>(&hasher, record.leaves, header.height);
    require(root == header.root, Refusal::LeavesMismatch)
}
