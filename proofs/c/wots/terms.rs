// The spec's side of terms.h. The bridge says what `wots` and `Sha256` are.

#[unsafe(no_mangle)]
extern "C" fn wots_sign(n: usize, out: *mut u8, sk_seed: *const u8, key: u32, digest: *const u8) {
    with_hasher(n, |hasher, n| {
        let out = output(out, hasher.params.wots_bytes());
        let sk_seed = params::to_node(input(sk_seed, n));
        wots::wots_sign::<Sha256>(out, hasher, &sk_seed[..n], key, input(digest, n));
    })
}

#[unsafe(no_mangle)]
extern "C" fn leaf_from_signature(
    n: usize,
    wots_sig: *const u8,
    key: u32,
    digest: *const u8,
) -> u8 {
    with_hasher(n, |hasher, n| {
        let wots_sig = input(wots_sig, hasher.params.wots_bytes());
        watched_byte(&wots::leaf_from_signature::<Sha256>(hasher, wots_sig, key, input(digest, n)))
    })
}
