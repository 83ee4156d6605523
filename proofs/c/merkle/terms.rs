// The spec's side of terms.h. The bridge says what `spec_merkle` and `Sha256` are.

#[unsafe(no_mangle)]
extern "C" fn root_from_leaves(n: usize, leaves: *const u8, size: usize, height: u32) -> u8 {
    with_hasher(n, |hasher, _| {
        let leaves = input(leaves, size);
        watched_byte(&spec_merkle::root_from_leaves::<Sha256>(hasher, leaves, height as u8))
    })
}

#[unsafe(no_mangle)]
extern "C" fn auth_path(n: usize, out: *mut u8, leaves: *const u8, index: u32, height: u32) {
    with_hasher(n, |hasher, n| {
        let (out, leaves) = (output(out, height as usize * n), input(leaves, n << height));
        spec_merkle::auth_path::<Sha256>(out, hasher, leaves, index, height as u8);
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
        watched_byte(&spec_merkle::root_from_path::<Sha256>(hasher, leaf, i, path, height as u8))
    })
}
