//! Stand-ins that pass their arguments to the harness and return what it gives. oracles.h is the
//! other end.

use crate::crypto::Crypto;
use crate::hash::Hasher;
use crate::params::Node;

type In = *const u8;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn absorb(part: In, size: usize);
    safe fn squeeze(hash: *mut u8, parts: usize);
    safe fn long_term(key: In, message: In, size: usize, signature: In, length: usize) -> bool;
    safe fn use_hasher(n: usize, lg_w: usize, pk_seed: In, at_top: bool);
    safe fn sign_wots(out: *mut u8, room: usize, seed: In, index: u32, digest: In, n: usize);
    safe fn recover_leaf(leaf: *mut u8, sig: In, size: usize, index: u32, digest: In, n: usize);
    safe fn find_path(out: *mut u8, room: usize, leaves: In, size: usize, index: u32, height: u32);
    safe fn climb(root: *mut u8, leaf: In, n: usize, index: u32, path: In, size: usize, height: u32);
    safe fn rebuild(root: *mut u8, leaves: In, size: usize, height: u32);
}

pub struct Abstract;

impl Crypto for Abstract {
    fn sha256(parts: &[&[u8]]) -> [u8; 32] {
        for part in parts {
            absorb(part.as_ptr(), part.len());
        }
        let mut hash = [0; 32];
        squeeze(hash.as_mut_ptr(), parts.len());
        hash
    }

    fn verify_long_term(key: &[u8], message: &[u8], signature: &[u8]) -> bool {
        long_term(key.as_ptr(), message.as_ptr(), message.len(), signature.as_ptr(), signature.len())
    }
}

fn show(hasher: &Hasher) {
    let at_top = hasher.position.layer == 0 && hasher.position.tree == 0;
    use_hasher(hasher.params.n, hasher.params.lg_w, hasher.pk_seed.as_ptr(), at_top);
}

/// The harness fills the first n bytes.
fn node(hasher: &Hasher, fill: impl Fn(*mut u8)) -> Node {
    show(hasher);
    let mut node = [0; 32];
    fill(node.as_mut_ptr());
    node
}

pub mod wots {
    use super::*;

    pub const MAX_WOTS_BYTES: usize = crate::params::MAX_CHAINS * crate::params::MAX_N;

    pub fn leaf_from_secret<C>(_: &Hasher, _: &[u8], _: u32) -> Node {
        unreachable!()
    }

    pub fn wots_sign<C>(out: &mut [u8], hasher: &Hasher, seed: &[u8], index: u32, digest: &[u8]) {
        show(hasher);
        sign_wots(out.as_mut_ptr(), out.len(), seed.as_ptr(), index, digest.as_ptr(), digest.len());
    }

    pub fn leaf_from_signature<C>(hasher: &Hasher, sig: &[u8], index: u32, digest: &[u8]) -> Node {
        node(hasher, |leaf| {
            recover_leaf(leaf, sig.as_ptr(), sig.len(), index, digest.as_ptr(), digest.len())
        })
    }
}

pub mod merkle {
    use super::*;

    pub const MAX_PATH_BYTES: usize = crate::params::MAX_HEIGHT as usize * crate::params::MAX_N;

    pub fn auth_path<C>(out: &mut [u8], hasher: &Hasher, leaves: &[u8], index: u32, height: u8) {
        show(hasher);
        find_path(out.as_mut_ptr(), out.len(), leaves.as_ptr(), leaves.len(), index, height.into());
    }

    pub fn root_from_path<C>(hasher: &Hasher, leaf: &[u8], index: u32, path: &[u8], h: u8) -> Node {
        node(hasher, |root| {
            climb(root, leaf.as_ptr(), leaf.len(), index, path.as_ptr(), path.len(), h.into())
        })
    }

    pub fn root_from_leaves<C>(hasher: &Hasher, leaves: &[u8], height: u8) -> Node {
        node(hasher, |root| rebuild(root, leaves.as_ptr(), leaves.len(), height.into()))
    }
}
