#![no_std]
include!("../common/hashing.rs");

/// `kind` is the C's looma_address_type. The spec has no address with a stray word.
#[unsafe(no_mangle)]
extern "C" fn address(n: usize, out: *mut u8, kind: u32, key: u32, second: u32, third: u32) {
    let position = with_hasher(n, |hasher, _| hasher.position);
    output(out, 22).copy_from_slice(&match kind {
        0 => address::chain_address(position, key, second, third),
        1 => address::leaf_address(position, key),
        2 => address::node_address(position, second, third),
        _ => address::secret_address(position, key, second),
    });
}

/// Whether a new batch's hasher is the harness's.
#[unsafe(no_mangle)]
extern "C" fn is_batch_hasher(n: usize, pk_seed: *const u8, byte: usize) -> bool {
    with_hasher(n, |hasher, n| {
        let made = hash::batch_hasher(hasher.params, input(pk_seed, n));
        made.position == hasher.position && made.pk_seed[byte] == hasher.pk_seed[byte]
    })
}
