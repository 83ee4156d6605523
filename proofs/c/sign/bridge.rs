#![no_std]
include!("../common/protocol.rs");

#[unsafe(no_mangle)]
extern "C" fn sign(
    out: *mut u8,
    room: usize,
    header: *const u8,
    header_length: usize,
    sig_lt: *const u8,
    sig_lt_length: usize,
    sk_seed: *const u8,
    leaves: *const u8,
    leaves_length: usize,
    index: u32,
    nonce: *const u8,
    n: usize,
    code: u32,
    what_for: u32,
    message: *const u8,
    message_length: usize,
) -> usize {
    let batch = signer::Batch {
        fields: header::fields(),
        header: input(header, header_length),
        sig_lt: input(sig_lt, sig_lt_length),
        sk_seed: input(sk_seed, n),
        leaves: input(leaves, leaves_length),
    };
    let (out, nonce, message) =
        (output(out, room), input(nonce, n), input(message, message_length));
    signer::sign::<Abstract>(out, &batch, index, nonce, kind(code), purpose(what_for), message)
}
