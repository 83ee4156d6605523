//! The tree over the leaves of a batch. FIPS 205, algorithms 9 to 11.

use crate::address::node_address;
use crate::crypto::Crypto;
use crate::hash::{Hasher, tweak_hash};
use crate::params::{MAX_HEIGHT, MAX_N, Node, nth, to_node};
use crate::wire::put;

/// Room for the longest path.
pub const MAX_PATH_BYTES: usize = MAX_HEIGHT as usize * MAX_N;

/// Node `index` at `height`, from its two children.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && left.len() == hasher.params.n && right.len() == left.len()))]
pub fn parent<C: Crypto>(
    hasher: &Hasher,
    left: &[u8],
    right: &[u8],
    height: u8,
    index: u32,
) -> Node {
    let mut children = [0; 2 * MAX_N];
    let at = put(&mut children, 0, left);
    let at = put(&mut children, at, right);
    tweak_hash::<C>(hasher, &node_address(hasher.position, height as u32, index), &children[..at])
}

/// Node `index` at `height`. Algorithm 9, with the leaves given.
///
/// Calls spell out its path, so that a proof by induction can put its hypothesis in their place.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && height <= MAX_HEIGHT
    && ((index as usize + 1) << height) * hasher.params.n <= leaves.len()))]
#[cfg_attr(hax, hax_lib::decreases(height))]
pub fn node<C: Crypto>(hasher: &Hasher, leaves: &[u8], height: u8, index: u32) -> Node {
    let n = hasher.params.n;
    if height == 0 {
        return to_node(nth(leaves, n, index as usize));
    }
    let left = crate::merkle::node::<C>(hasher, leaves, height - 1, 2 * index);
    let right = crate::merkle::node::<C>(hasher, leaves, height - 1, 2 * index + 1);
    parent::<C>(hasher, &left[..n], &right[..n], height, index)
}

/// The root over 2^`height` leaves.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && height <= MAX_HEIGHT && leaves.len() == hasher.params.n << height))]
pub fn root_from_leaves<C: Crypto>(hasher: &Hasher, leaves: &[u8], height: u8) -> Node {
    crate::merkle::node::<C>(hasher, leaves, height, 0)
}

/// Writes the siblings on the way from leaf `index` to the root. Algorithm 10, lines 1 to 4.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && height <= MAX_HEIGHT && index < 1 << height
    && leaves.len() == hasher.params.n << height && out.len() >= height as usize * hasher.params.n))]
pub fn auth_path<C: Crypto>(
    out: &mut [u8],
    hasher: &Hasher,
    leaves: &[u8],
    index: u32,
    height: u8,
) {
    let n = hasher.params.n;
    for level in 0..height {
        let sibling = crate::merkle::node::<C>(hasher, leaves, level, (index >> level) ^ 1);
        put(out, level as usize * n, &sibling[..n]);
    }
}

/// Climbs `height` levels from leaf `index`. Algorithm 11, from line 6.
#[cfg_attr(hax, hax_lib::requires(hasher.params.is_valid() && height <= MAX_HEIGHT && leaf.len() == hasher.params.n
    && path.len() == height as usize * hasher.params.n))]
pub fn root_from_path<C: Crypto>(
    hasher: &Hasher,
    leaf: &[u8],
    index: u32,
    path: &[u8],
    height: u8,
) -> Node {
    let n = hasher.params.n;
    let mut node = to_node(leaf);
    for level in 0..height {
        let sibling = nth(path, n, level as usize);
        let above = index >> (level + 1);
        node = if (index >> level) & 1 == 0 {
            parent::<C>(hasher, &node[..n], sibling, level + 1, above)
        } else {
            parent::<C>(hasher, sibling, &node[..n], level + 1, above)
        };
    }
    node
}
