#![no_std]
//! The exports that the terms of WOTS+ and the tree call, but with the oracles behind them.
include!("../common/protocol.rs");

use merkle as spec_merkle;
type Sha256 = Abstract;
include!("../merkle/terms.rs");
include!("../wots/terms.rs");

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn their_hasher(field: u32) -> u64;
    safe fn byte_of(value: *const u8) -> u8;
}

fn watched_byte(value: &[u8]) -> u8 {
    byte_of(value.as_ptr())
}

fn with_hasher<T>(n: usize, run: impl Fn(&hash::Hasher, usize) -> T) -> T {
    let params = suite(runtime::SCHEME.into()).params();
    assert!(n == params.n);
    let pk_seed = params::to_node(input(their_hasher(0) as *const u8, params.n));
    let position = address::Position { layer: their_hasher(1) as u8, tree: their_hasher(2) };
    run(&hash::Hasher { params, pk_seed, position }, params.n)
}
