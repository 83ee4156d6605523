//! WOTS+ one-time signatures. FIPS 205, algorithms 6 to 8.

use crate::address::{leaf_address, secret_address};
use crate::chain::chain;
use crate::crypto::Crypto;
use crate::digits::{Digits, digits};
use crate::hash::{Hasher, tweak_hash};
use crate::params::{MAX_CHAINS, MAX_N, Node, nth};
use crate::wire::put;

/// Room for one value of every chain.
pub const MAX_WOTS_BYTES: usize = MAX_CHAINS * MAX_N;

/// Value 0 of chain `chain` of key `index`.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && sk_seed.len() == hasher.params.n))]
pub fn chain_secret<C: Crypto>(hasher: &Hasher, sk_seed: &[u8], index: u32, chain: u32) -> Node {
    tweak_hash::<C>(hasher, &secret_address(hasher.position, index, chain), sk_seed)
}

/// Writes value `digits[i]` of each chain i of key `index`.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && sk_seed.len() == hasher.params.n
    && out.len() >= hasher.params.wots_bytes()))]
pub fn chain_values<C: Crypto>(
    out: &mut [u8],
    hasher: &Hasher,
    sk_seed: &[u8],
    index: u32,
    digits: &Digits,
) {
    let n = hasher.params.n;
    for i in 0..hasher.params.chains() {
        let secret = chain_secret::<C>(hasher, sk_seed, index, i as u32);
        let value = chain::<C>(hasher, &secret[..n], index, i as u32, 0, digits[i] as u32);
        put(out, i * n, &value[..n]);
    }
}

/// Writes the last value of each chain, given value `digits[i]` of each chain i.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && values.len() == hasher.params.wots_bytes()
    && out.len() >= values.len()))]
pub fn chain_ends<C: Crypto>(
    out: &mut [u8],
    hasher: &Hasher,
    values: &[u8],
    index: u32,
    digits: &Digits,
) {
    let n = hasher.params.n;
    for i in 0..hasher.params.chains() {
        let start = digits[i] as u32;
        let steps = hasher.params.w() - 1 - start;
        let end = chain::<C>(hasher, nth(values, n, i), index, i as u32, start, steps);
        put(out, i * n, &end[..n]);
    }
}

/// Compresses the chain ends into the one-time public key, which is a leaf of the batch.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && ends.len() == hasher.params.wots_bytes()))]
pub fn leaf_from_ends<C: Crypto>(hasher: &Hasher, ends: &[u8], index: u32) -> Node {
    tweak_hash::<C>(hasher, &leaf_address(hasher.position, index), ends)
}

/// The public key of key `index`. Algorithm 6.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && sk_seed.len() == hasher.params.n))]
pub fn leaf_from_secret<C: Crypto>(hasher: &Hasher, sk_seed: &[u8], index: u32) -> Node {
    let last = [(hasher.params.w() - 1) as u8; MAX_CHAINS];
    let mut ends = [0; MAX_WOTS_BYTES];
    chain_values::<C>(&mut ends, hasher, sk_seed, index, &last);
    leaf_from_ends::<C>(hasher, &ends[..hasher.params.wots_bytes()], index)
}

/// Writes the signature of key `index` on `digest`. Algorithm 7.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && sk_seed.len() == hasher.params.n
    && digest.len() == hasher.params.n && out.len() >= hasher.params.wots_bytes()))]
pub fn wots_sign<C: Crypto>(
    out: &mut [u8],
    hasher: &Hasher,
    sk_seed: &[u8],
    index: u32,
    digest: &[u8],
) {
    chain_values::<C>(out, hasher, sk_seed, index, &digits(hasher.params, digest));
}

/// The public key under which `wots_sig` is a signature on `digest`. Algorithm 8.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && wots_sig.len() == hasher.params.wots_bytes()
    && digest.len() == hasher.params.n))]
pub fn leaf_from_signature<C: Crypto>(
    hasher: &Hasher,
    wots_sig: &[u8],
    index: u32,
    digest: &[u8],
) -> Node {
    let mut ends = [0; MAX_WOTS_BYTES];
    chain_ends::<C>(&mut ends, hasher, wots_sig, index, &digits(hasher.params, digest));
    leaf_from_ends::<C>(hasher, &ends[..hasher.params.wots_bytes()], index)
}
