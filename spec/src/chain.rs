//! Hash chains. FIPS 205, algorithm 5.

use crate::address::chain_address;
use crate::crypto::Crypto;
use crate::hash::{Hasher, tweak_hash};
use crate::params::{Node, to_node};

/// From value `step` to value `step + 1` of chain `chain` of key `index`.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && value.len() == hasher.params.n))]
pub fn chain_step<C: Crypto>(
    hasher: &Hasher,
    value: &[u8],
    index: u32,
    chain: u32,
    step: u32,
) -> Node {
    tweak_hash::<C>(hasher, &chain_address(hasher.position, index, chain, step), value)
}

/// From value `start` to value `start + steps`.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && value.len() == hasher.params.n
    && start < hasher.params.w() && steps < hasher.params.w() - start))]
pub fn chain<C: Crypto>(
    hasher: &Hasher,
    value: &[u8],
    index: u32,
    chain: u32,
    start: u32,
    steps: u32,
) -> Node {
    let mut node = to_node(value);
    for step in start..start + steps {
        node = chain_step::<C>(hasher, &node[..hasher.params.n], index, chain, step);
    }
    node
}
