//! `PRF`, `F`, `H` and `T`, which are one function. FIPS 205, section 11.2.1, used at every n.

use crate::address::{Address, BATCH, Position};
use crate::crypto::Crypto;
use crate::params::{Node, Params, to_node};

/// What all the hash calls of one tree share.
#[derive(Clone, Copy, Debug)]
pub struct Hasher {
    /// n and w.
    pub params: Params,
    /// `PK.seed`.
    pub pk_seed: Node,
    /// The tree's part of every address.
    pub position: Position,
}

/// The hasher of a batch.
#[cfg_attr(hax, hax_lib::requires(params.is_valid() && pk_seed.len() >= params.n))]
pub fn batch_hasher(params: Params, pk_seed: &[u8]) -> Hasher {
    Hasher { params, pk_seed: to_node(&pk_seed[..params.n]), position: BATCH }
}

/// `Trunc_n(SHA-256(PK.seed || toByte(0, 64 - n) || ADRSc || input))`.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid()))]
pub fn tweak_hash<C: Crypto>(hasher: &Hasher, address: &Address, input: &[u8]) -> Node {
    let n = hasher.params.n;
    let mut seed_block = [0; 64];
    seed_block[..n].copy_from_slice(&hasher.pk_seed[..n]);
    to_node(&C::sha256(&[&seed_block, address, input])[..n])
}
