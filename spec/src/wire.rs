//! Integers and vectors as RFC 8446, section 3, writes them.
//!
//! A reader returns a value and the input that follows it. A writer takes the offset to write at
//! and returns the next one.

use crate::refusal::Refusal;

/// A value read, and the rest of the input.
pub type Read<'a, T> = Result<(T, &'a [u8]), Refusal>;

/// Reads `opaque x[len]`.
pub fn take(input: &[u8], len: usize) -> Read<'_, &[u8]> {
    if len <= input.len() { Ok((&input[..len], &input[len..])) } else { Err(Refusal::Truncated) }
}

/// Reads `opaque x[N]` into an array.
pub fn take_array<const N: usize>(input: &[u8]) -> Read<'_, [u8; N]> {
    let (bytes, rest) = take(input, N)?;
    let mut array = [0; N];
    array.copy_from_slice(bytes);
    Ok((array, rest))
}

/// Reads an integer of `width` bytes.
#[cfg_attr(hax, hax_lib::requires(width <= 8))]
pub fn take_uint(input: &[u8], width: usize) -> Read<'_, u64> {
    let (bytes, rest) = take(input, width)?;
    let mut value = 0;
    for i in 0..width {
        value = (value << 8) | bytes[i] as u64;
    }
    Ok((value, rest))
}

/// Reads a vector whose length takes `width` bytes.
#[cfg_attr(hax, hax_lib::requires(width <= 3))]
pub fn take_vector(input: &[u8], width: usize) -> Read<'_, &[u8]> {
    let (len, rest) = take_uint(input, width)?;
    take(rest, len as usize)
}

/// Writes `bytes` as they are.
#[cfg_attr(hax, hax_lib::requires(at <= out.len() && bytes.len() <= out.len() - at))]
#[cfg_attr(hax, hax_lib::ensures(|result| result == at + bytes.len()))]
pub fn put(out: &mut [u8], at: usize, bytes: &[u8]) -> usize {
    out[at..at + bytes.len()].copy_from_slice(bytes);
    at + bytes.len()
}

/// Writes an integer of `width` bytes.
#[cfg_attr(hax, hax_lib::requires(width <= 8 && at + width <= out.len() && (width == 8 || value < 1 << (8 * width))))]
pub fn put_uint(out: &mut [u8], at: usize, width: usize, value: u64) -> usize {
    put(out, at, &value.to_be_bytes()[8 - width..])
}

/// Writes a vector whose length takes `width` bytes.
#[cfg_attr(hax, hax_lib::requires(width <= 3 && bytes.len() < 1 << (8 * width) && at + width + bytes.len() <= out.len()))]
pub fn put_vector(out: &mut [u8], at: usize, width: usize, bytes: &[u8]) -> usize {
    let at = put_uint(out, at, width, bytes.len() as u64);
    put(out, at, bytes)
}
