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

fn parent_by<C: crypto::Crypto>(n: usize, children: [*const u8; 2], level: u32, index: u32) -> u8 {
    with_hasher(n, |hasher, n| {
        let [left, right] = children.map(|child| input(child, n));
        watched_byte(&spec_merkle::parent::<C>(hasher, left, right, level as u8, index))
    })
}

#[unsafe(no_mangle)]
extern "C" fn traced_parent(n: usize, left: *const u8, right: *const u8, level: u32, i: u32) -> u8 {
    parent_by::<Traced>(n, [left, right], level, i)
}

#[unsafe(no_mangle)]
extern "C" fn parent(n: usize, left: *const u8, right: *const u8, level: u32, index: u32) -> u8 {
    parent_by::<Entered>(n, [left, right], level, index)
}

#[unsafe(no_mangle)]
extern "C" fn node(n: usize, leaves: *const u8, size: usize, level: u32, index: u32) -> u8 {
    with_hasher(n, |hasher, _| {
        watched_byte(&spec_merkle::node::<Entered>(hasher, input(leaves, size), level as u8, index))
    })
}

#[unsafe(no_mangle)]
extern "C" fn root_from_leaves(n: usize, leaves: *const u8, size: usize, height: u32) -> u8 {
    with_hasher(n, |hasher, _| {
        let leaves = input(leaves, size);
        watched_byte(&spec_merkle::root_from_leaves::<Entered>(hasher, leaves, height as u8))
    })
}

#[unsafe(no_mangle)]
extern "C" fn auth_path(n: usize, out: *mut u8, leaves: *const u8, index: u32, height: u32) {
    with_hasher(n, |hasher, n| {
        let (out, leaves) = (output(out, height as usize * n), input(leaves, n << height));
        spec_merkle::auth_path::<Entered>(out, hasher, leaves, index, height as u8);
    })
}

#[unsafe(no_mangle)]
extern "C" fn root_from_path(
    n: usize,
    leaf: *const u8,
    i: u32,
    path: *const u8,
    height: u32,
) -> u8 {
    with_hasher(n, |hasher, n| {
        let (leaf, path) = (input(leaf, n), input(path, height as usize * n));
        watched_byte(&spec_merkle::root_from_path::<Entered>(hasher, leaf, i, path, height as u8))
    })
}
