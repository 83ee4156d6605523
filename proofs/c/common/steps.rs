// The spec's functions in whose terms lanes/ describes looma_step_chains and looma_finish_chains,
// and in whose terms wots/ then takes them. Each gives the watched byte of its result.
// The bridge says what `Sha256` and `spec_chain` are.

#[unsafe(no_mangle)]
extern "C" fn chain_secret(n: usize, sk_seed: *const u8, key: u32, chain: u32) -> u8 {
    with_hasher(n, |hasher, n| {
        watched_byte(&wots::chain_secret::<Sha256>(hasher, input(sk_seed, n), key, chain))
    })
}

#[unsafe(no_mangle)]
extern "C" fn chain_step(n: usize, value: *const u8, key: u32, chain: u32, step: u32) -> u8 {
    with_hasher(n, |hasher, n| {
        watched_byte(&spec_chain::chain_step::<Sha256>(hasher, input(value, n), key, chain, step))
    })
}

#[unsafe(no_mangle)]
extern "C" fn leaf_from_ends(n: usize, ends: *const u8, key: u32) -> u8 {
    with_hasher(n, |hasher, _| {
        let ends = input(ends, hasher.params.wots_bytes());
        watched_byte(&wots::leaf_from_ends::<Sha256>(hasher, ends, key))
    })
}
