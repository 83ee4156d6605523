//! Making a batch, and signing with its keys.

use crate::crypto::Crypto;
use crate::digest::{Purpose, digest};
use crate::hash::{Hasher, batch_hasher};
use crate::header::{BatchId, Header, batch_id};
use crate::hint::{Hint, bloom_contains};
use crate::merkle::{MAX_PATH_BYTES, auth_path};
use crate::signature::{Signature, SignatureType, encode_signature};
use crate::wire::put;
use crate::wots::{MAX_WOTS_BYTES, leaf_from_secret, wots_sign};

/// A certified batch as its signer holds it.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The header's fields.
    pub fields: Header<'a>,
    /// Their encoding.
    pub header: &'a [u8],
    /// The long-term signature on it.
    pub sig_lt: &'a [u8],
    /// `SK.seed`.
    pub sk_seed: &'a [u8],
    /// The one-time public keys, in order.
    pub leaves: &'a [u8],
}

/// Writes the 2^`height` leaves of a batch.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && sk_seed.len() == hasher.params.n && height <= crate::params::MAX_HEIGHT
    && out.len() >= hasher.params.n << height))]
pub fn batch_leaves<C: Crypto>(out: &mut [u8], hasher: &Hasher, sk_seed: &[u8], height: u8) {
    let n = hasher.params.n;
    for index in 0..1u32 << height {
        put(out, index as usize * n, &leaf_from_secret::<C>(hasher, sk_seed, index)[..n]);
    }
}

/// Takes the next unused key of a batch, of which `used` are gone. Two signatures from one key
/// allow a forgery, so every index that [`sign`] gets must come from here.
#[cfg_attr(hax, hax_lib::requires(height <= crate::params::MAX_HEIGHT))]
pub fn claim(used: &mut u32, height: u8) -> Option<u32> {
    let index = *used;
    if index >= 1 << height {
        return None;
    }
    *used = index + 1;
    Some(index)
}

/// The type to send, given whether the signer is in hybrid mode and the peer's hint.
pub fn choose_type<C: Crypto>(
    hybrid: bool,
    hint: Option<Hint>,
    batch_id: &BatchId,
) -> SignatureType {
    match hint {
        Some(hint) if hybrid => {
            if bloom_contains::<C>(hint.bloom, hint.k, batch_id) {
                SignatureType::Hit
            } else {
                SignatureType::Miss
            }
        }
        _ => SignatureType::Dual,
    }
}

/// Writes the signature of key `index` on `message` and returns its length. The nonce is n fresh
/// random bytes.
#[cfg_attr(hax, hax_lib::requires(batch.fields.height <= crate::params::MAX_HEIGHT && index < 1 << batch.fields.height
    && nonce.len() == batch.fields.suite.params().n))]
pub fn sign<C: Crypto>(
    out: &mut [u8],
    batch: &Batch,
    index: u32,
    nonce: &[u8],
    kind: SignatureType,
    purpose: Purpose,
    message: &[u8],
) -> usize {
    let params = batch.fields.suite.params();
    let height = batch.fields.height;
    let hasher = batch_hasher(params, &batch.fields.pk_seed);
    let mut signature = Signature {
        kind,
        owner_id: batch.fields.owner_id,
        batch_id: batch_id::<C>(batch.header),
        index,
        nonce,
        wots_sig: &[],
        header: &[],
        auth_path: &[],
        sig_lt: &[],
    };

    let digest = digest::<C>(params.n, &signature, purpose, message);
    let mut wots_sig = [0; MAX_WOTS_BYTES];
    wots_sign::<C>(&mut wots_sig, &hasher, batch.sk_seed, index, &digest[..params.n]);
    signature.wots_sig = &wots_sig[..params.wots_bytes()];

    let mut path = [0; MAX_PATH_BYTES];
    if kind != SignatureType::Hit {
        auth_path::<C>(&mut path, &hasher, batch.leaves, index, height);
        signature.header = batch.header;
        signature.auth_path = &path[..height as usize * params.n];
        signature.sig_lt = batch.sig_lt;
    }
    encode_signature(out, &signature)
}
