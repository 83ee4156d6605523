//! The digest that a one-time key signs.

use crate::crypto::Crypto;
use crate::params::{MAX_N, Node, to_node};
use crate::signature::{Signature, pk_id};
use crate::wire::put;

/// The most bytes that precede the message.
pub const MAX_PREFIX_BYTES: usize = MAX_N + 62;

/// What a signature is for. It is not sent, so a signature made for one purpose fails for the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Purpose {
    /// The message is the input of a TLS CertificateVerify.
    Tls = 0,
    /// The message is an application's own.
    Application = 1,
}

/// Writes what is hashed before the message and returns its length. Of `signature` it reads the
/// nonce, the type, `owner_id` and `pk_id`.
#[cfg_attr(hax, hax_lib::requires(signature.nonce.len() <= MAX_N && out.len() >= MAX_PREFIX_BYTES))]
pub fn digest_prefix(out: &mut [u8], signature: &Signature, purpose: Purpose) -> usize {
    let at = put(out, 0, signature.nonce);
    let at = put(out, at, b"LoomaSig");
    let at = put(out, at, &[purpose as u8, signature.kind as u8]);
    let at = put(out, at, &signature.owner_id);
    put(out, at, &pk_id(&signature.batch_id, signature.index))
}

/// The first n bytes of SHA-256 over the prefix and the message.
#[cfg_attr(hax, hax_lib::requires(n <= MAX_N && signature.nonce.len() == n))]
pub fn digest<C: Crypto>(
    n: usize,
    signature: &Signature,
    purpose: Purpose,
    message: &[u8],
) -> Node {
    let mut prefix = [0; MAX_PREFIX_BYTES];
    let len = digest_prefix(&mut prefix, signature, purpose);
    to_node(&C::sha256(&[&prefix[..len], message])[..n])
}
