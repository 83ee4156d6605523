#![no_std]
include!("../common/protocol.rs");

#[unsafe(no_mangle)]
extern "C" fn digest(out: *mut u8, n: usize, what_for: u32, message: *const u8, length: usize) {
    let (signature, message) = (signature::fields(), input(message, length));
    let digest = real_digest::digest::<Abstract>(n, &signature, purpose(what_for), message);
    output(out, 32).copy_from_slice(&digest);
}
