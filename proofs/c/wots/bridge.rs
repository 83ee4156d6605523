#![no_std]
include!("../common/hashing.rs");

#[path = "../../../spec/src/chain.rs"]
mod spec_chain;
#[path = "../../../spec/src/wots.rs"]
mod wots;

type Sha256 = Entered;
include!("../common/steps.rs");

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn give_digits(out: *mut u8, n: usize, lg_w: usize, digest: *const u8, size: usize);
    safe fn chain_at(value: *const u8, key: u32, chain: u32, start: u32, steps: u32);
    safe fn chain_of(byte: u8, key: u32, chain: u32, start: u32, steps: u32);
    safe fn put_value(out: *const u8, at: usize, size: usize, byte: u8);
}

/// Arbitrary digits, the same on both sides: digits.equal has the real ones.
mod digits {
    use crate::params::{MAX_CHAINS, Params};

    pub type Digits = [u8; MAX_CHAINS];

    pub fn digits(params: Params, digest: &[u8]) -> Digits {
        let mut out = [0; MAX_CHAINS];
        crate::give_digits(out.as_mut_ptr(), params.n, params.lg_w, digest.as_ptr(), digest.len());
        out
    }
}

/// The spec's `put` is a copy. The harness follows the watched byte of it.
mod wire {
    pub fn put(out: &mut [u8], at: usize, bytes: &[u8]) -> usize {
        assert!(at + bytes.len() <= out.len());
        crate::put_value(out.as_ptr(), at, bytes.len(), crate::watched_byte(bytes));
        at + bytes.len()
    }
}

/// The spec's loops over all chains call this. The harness runs the real `chain` once, for the
/// watched chain, and checks here that the loop asks for that very call.
mod chain {
    use crate::{hash::Hasher, params::Node};

    pub fn chain<C>(
        hasher: &Hasher,
        value: &[u8],
        key: u32,
        c: u32,
        start: u32,
        steps: u32,
    ) -> Node {
        let seed = |i| crate::word(&hasher.pk_seed[..hasher.params.n], i);
        crate::context(
            seed(0),
            seed(1),
            seed(2),
            seed(3),
            hasher.position.layer,
            hasher.position.tree,
        );
        assert!(value.len() == hasher.params.n);
        if cfg!(values_in_memory) {
            crate::chain_at(value.as_ptr(), key, c, start, steps);
        } else {
            crate::chain_of(crate::watched_byte(value), key, c, start, steps);
        }
        crate::node_of(|i| crate::digest_word(i))
    }
}

#[unsafe(no_mangle)]
extern "C" fn chain(n: usize, value: *const u8, key: u32, c: u32, start: u32, steps: u32) -> u8 {
    with_hasher(n, |hasher, n| {
        watched_byte(&spec_chain::chain::<Entered>(hasher, input(value, n), key, c, start, steps))
    })
}

#[unsafe(no_mangle)]
extern "C" fn leaf_from_secret(n: usize, sk_seed: *const u8, key: u32) -> u8 {
    with_hasher(n, |hasher, n| {
        let sk_seed = params::to_node(input(sk_seed, n));
        watched_byte(&wots::leaf_from_secret::<Entered>(hasher, &sk_seed[..n], key))
    })
}

include!("terms.rs");
