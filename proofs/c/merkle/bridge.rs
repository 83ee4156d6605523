#![no_std]
include!("../common/hashing.rs");

#[path = "../../../spec/src/refusal.rs"]
mod refusal;
#[path = "../../../spec/src/merkle.rs"]
mod spec_merkle;
#[path = "../../../spec/src/wire.rs"]
mod wire;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn known_node(leaves: *const u8, size: usize, level: u8, index: u32);
}

/// The spec calls `node` by this path, from inside `node` too. So this is where the induction
/// hypothesis goes.
mod merkle {
    use crate::{hash::Hasher, params::Node};

    pub fn node<C>(_: &Hasher, leaves: &[u8], height: u8, index: u32) -> Node {
        crate::known_node(leaves.as_ptr(), leaves.len(), height, index);
        crate::node_of(|i| crate::digest_word(i))
    }
}

#[cfg(traced)]
type Sha256 = Traced;
#[cfg(not(traced))]
type Sha256 = Entered;

#[unsafe(no_mangle)]
extern "C" fn parent(n: usize, left: *const u8, right: *const u8, level: u32, index: u32) -> u8 {
    with_hasher(n, |hasher, n| {
        let (left, right) = (input(left, n), input(right, n));
        watched_byte(&spec_merkle::parent::<Sha256>(hasher, left, right, level as u8, index))
    })
}

#[unsafe(no_mangle)]
extern "C" fn node(n: usize, leaves: *const u8, size: usize, level: u32, index: u32) -> u8 {
    with_hasher(n, |hasher, _| {
        watched_byte(&spec_merkle::node::<Sha256>(hasher, input(leaves, size), level as u8, index))
    })
}

include!("terms.rs");
