#![no_std]
include!("../common/protocol.rs");

use verifier::{CacheView, Context};

/// `cached` has bit 0 set if there are leaves, and bit 1 if there is a verified `sig_lt`.
#[unsafe(no_mangle)]
extern "C" fn verify(
    offered: *const u16,
    count: usize,
    scheme: u32,
    what_for: u32,
    key: *const u8,
    owner_id: *const u8,
    now: u64,
    max_lifetime: u64,
    header: *const u8,
    header_length: usize,
    leaves: *const u8,
    leaves_length: usize,
    sig_lt: *const u8,
    sig_lt_length: usize,
    cached: u32,
    quota_allows: bool,
    message: *const u8,
    message_length: usize,
    bytes: *const u8,
    length: usize,
) -> u32 {
    let context = Context {
        offered: unsafe { core::slice::from_raw_parts(offered, count) },
        scheme: scheme as u16,
        purpose: purpose(what_for),
        public_key: input(key, 1),
        owner_id: array(owner_id),
        now,
        max_lifetime,
    };
    let view = CacheView {
        header: input(header, header_length),
        leaves: (cached & 1 != 0).then_some(input(leaves, leaves_length)),
        sig_lt: (cached & 2 != 0).then_some(input(sig_lt, sig_lt_length)),
        quota_allows,
    };
    let (message, bytes) = (input(message, message_length), input(bytes, length));
    code(verifier::verify::<Abstract>(&context, &view, message, bytes))
}

/// The suite's scheme, or 0 for the one refusal that it may give.
#[unsafe(no_mangle)]
extern "C" fn check_scheme(offered: *const u16, count: usize, scheme: u32) -> u32 {
    let offered = unsafe { core::slice::from_raw_parts(offered, count) };
    match real_verifier::check_scheme(offered, scheme as u16) {
        Ok(suite) => suite.scheme().into(),
        Err(refusal::Refusal::SchemeNotOffered) => 0,
        Err(_) => unreachable!(),
    }
}
