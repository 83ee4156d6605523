//! `BatchHeader`: what the long-term key certifies.

use crate::crypto::Crypto;
use crate::params::{MAX_HEIGHT, MAX_N, Node, Suite, to_node};
use crate::refusal::{Refusal, require};
use crate::wire::{put, put_uint, put_vector, take, take_array, take_uint, take_vector};

/// The format version.
pub const VERSION: u8 = 1;
/// The longest `group_id`.
pub const MAX_GROUP_ID: usize = 32;
/// The longest header.
pub const MAX_HEADER_BYTES: usize = 69 + MAX_GROUP_ID + 2 * MAX_N;
/// The longest message that `sig_lt` signs.
pub const MAX_BATCH_MESSAGE_BYTES: usize = 64 + BATCH_CONTEXT.len() + MAX_HEADER_BYTES;

const BATCH_CONTEXT: &[u8] = b"Looma batch v1\0";

/// Names a long-term key.
pub type OwnerId = [u8; 32];
/// Names a batch among those of one owner.
pub type BatchId = [u8; 16];

/// The fields of a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    /// Fixes n and w.
    pub suite: Suite,
    /// The batch has 2^`height` keys.
    pub height: u8,
    /// The long-term key that certifies the batch.
    pub owner_id: OwnerId,
    /// Steers delivery, never the verdict.
    pub group_id: &'a [u8],
    /// Tells apart the signers that share a certificate.
    pub signer_id: [u8; 8],
    /// Orders the batches of one owner, signer and group.
    pub epoch: u64,
    /// The first valid second, in Unix time.
    pub valid_from: u64,
    /// The first second that is no longer valid.
    pub valid_to: u64,
    /// `PK.seed`.
    pub pk_seed: Node,
    /// The root of the tree.
    pub root: Node,
}

/// Writes a header and returns its length.
#[cfg_attr(hax, hax_lib::requires(header.group_id.len() <= MAX_GROUP_ID && out.len() >= MAX_HEADER_BYTES))]
#[cfg_attr(hax, hax_lib::ensures(|result| result <= MAX_HEADER_BYTES))]
pub fn encode_header(out: &mut [u8], header: &Header) -> usize {
    let n = header.suite.params().n;
    let at = put(out, 0, &[VERSION]);
    let at = put_uint(out, at, 2, header.suite.scheme() as u64);
    let at = put(out, at, &[header.height]);
    let at = put(out, at, &header.owner_id);
    let at = put_vector(out, at, 1, header.group_id);
    let at = put(out, at, &header.signer_id);
    let at = put_uint(out, at, 8, header.epoch);
    let at = put_uint(out, at, 8, header.valid_from);
    let at = put_uint(out, at, 8, header.valid_to);
    let at = put(out, at, &header.pk_seed[..n]);
    put(out, at, &header.root[..n])
}

/// Reads a header, whose own suite gives n.
#[cfg_attr(hax, hax_lib::ensures(|result| result.is_err() || bytes.len() <= MAX_HEADER_BYTES))]
pub fn decode_header(bytes: &[u8]) -> Result<Header<'_>, Refusal> {
    let (version, rest) = take_uint(bytes, 1)?;
    require(version == VERSION as u64, Refusal::HeaderVersion)?;
    let (scheme, rest) = take_uint(rest, 2)?;
    let suite = Suite::from_scheme(scheme as u16).ok_or(Refusal::HeaderSuite)?;
    let (height, rest) = take_uint(rest, 1)?;
    require(height <= MAX_HEIGHT as u64, Refusal::HeaderHeight)?;
    let (owner_id, rest) = take_array(rest)?;
    let (group_id, rest) = take_vector(rest, 1)?;
    require(group_id.len() <= MAX_GROUP_ID, Refusal::GroupIdLength)?;
    let (signer_id, rest) = take_array(rest)?;
    let (epoch, rest) = take_uint(rest, 8)?;
    let (valid_from, rest) = take_uint(rest, 8)?;
    let (valid_to, rest) = take_uint(rest, 8)?;
    let (pk_seed, rest) = take(rest, suite.params().n)?;
    let (root, rest) = take(rest, suite.params().n)?;
    require(rest.is_empty(), Refusal::TrailingBytes)?;
    Ok(Header {
        suite,
        height: height as u8,
        owner_id,
        group_id,
        signer_id,
        epoch,
        valid_from,
        valid_to,
        pk_seed: to_node(pk_seed),
        root: to_node(root),
    })
}

/// The name of the key in a DER SubjectPublicKeyInfo.
pub fn owner_id<C: Crypto>(public_key: &[u8]) -> OwnerId {
    C::sha256(&[public_key])
}

/// The name of the batch with this encoded header.
pub fn batch_id<C: Crypto>(header: &[u8]) -> BatchId {
    let mut id = [0; 16];
    id.copy_from_slice(&C::sha256(&[header])[..16]);
    id
}

/// Writes the message that `sig_lt` signs and returns its length. The prefix keeps it apart from a
/// TLS CertificateVerify made with the same key.
#[cfg_attr(hax, hax_lib::requires(header.len() <= MAX_HEADER_BYTES && out.len() >= MAX_BATCH_MESSAGE_BYTES))]
pub fn batch_message(out: &mut [u8], header: &[u8]) -> usize {
    let at = put(out, 0, &[0x20; 64]);
    let at = put(out, at, BATCH_CONTEXT);
    put(out, at, header)
}

/// Checks that the long-term key certified this encoded header.
#[cfg_attr(hax, hax_lib::requires(header.len() <= MAX_HEADER_BYTES))]
pub fn check_sig_lt<C: Crypto>(
    public_key: &[u8],
    header: &[u8],
    sig_lt: &[u8],
) -> Result<(), Refusal> {
    let mut message = [0; MAX_BATCH_MESSAGE_BYTES];
    let len = batch_message(&mut message, header);
    require(C::verify_long_term(public_key, &message[..len], sig_lt), Refusal::LongTermSignature)
}

/// Checks that the lifetime is positive and at most `max_lifetime` seconds.
pub fn check_lifetime(header: &Header, max_lifetime: u64) -> Result<(), Refusal> {
    require(header.valid_from < header.valid_to, Refusal::LifetimeNotPositive)?;
    require(header.valid_to - header.valid_from <= max_lifetime, Refusal::LifetimeTooLong)
}
