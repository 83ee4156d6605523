//! From a digest to one digit a chain. FIPS 205, algorithm 4 and lines 1 to 7 of algorithm 7.

use crate::params::{MAX_CHAINS, Params};

/// A digit for each chain; zeros follow.
pub type Digits = [u8; MAX_CHAINS];

/// Digit `i` of `bytes` in base 2^`lg_w`, most significant first. Where `lg_w` does not divide the
/// length, a case that FIPS 205 never meets, the bits past the end are zero.
#[cfg_attr(hax, hax_lib::requires(1 <= lg_w && lg_w <= 8 && i < MAX_CHAINS))]
#[cfg_attr(hax, hax_lib::ensures(|result| (result as u32) < 1 << lg_w))]
pub fn digit(bytes: &[u8], lg_w: usize, i: usize) -> u8 {
    let mut value = 0;
    for j in 0..lg_w {
        let at = i * lg_w + j;
        let bit = if at / 8 < bytes.len() { (bytes[at / 8] >> (7 - at % 8)) & 1 } else { 0 };
        value = (value << 1) | bit;
    }
    value
}

/// The steps that remain in the digest's chains. Raising any digit lowers it.
#[cfg_attr(hax, hax_lib::requires(params.is_valid() && digest.len() == params.n))]
#[cfg_attr(hax, hax_lib::ensures(|result| result <= params.len1() as u32 * (params.w() - 1)))]
pub fn checksum(params: Params, digest: &[u8]) -> u32 {
    let mut sum = 0;
    for i in 0..params.len1() {
        sum += params.w() - 1 - digit(digest, params.lg_w, i) as u32;
    }
    sum
}

/// The digits of the digest, then those of its checksum.
#[cfg_attr(hax, hax_lib::requires(params.is_valid() && digest.len() == params.n))]
pub fn digits(params: Params, digest: &[u8]) -> Digits {
    let mut out = [0; MAX_CHAINS];
    for i in 0..params.len1() {
        out[i] = digit(digest, params.lg_w, i);
    }

    // The shift puts the checksum's first digit at the top of a byte.
    let bits = params.len2() * params.lg_w;
    let shifted = (checksum(params, digest) << ((8 - bits % 8) % 8)).to_be_bytes();
    let encoded = &shifted[4 - bits.div_ceil(8)..];
    for i in 0..params.len2() {
        out[params.len1() + i] = digit(encoded, params.lg_w, i);
    }
    out
}
