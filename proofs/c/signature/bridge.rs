#![no_std]
include!("../common/protocol.rs");

#[unsafe(no_mangle)]
extern "C" fn encode_signature(out: *mut u8, room: usize) -> usize {
    real_signature::encode_signature(output(out, room), &signature::fields())
}

#[unsafe(no_mangle)]
extern "C" fn decode_signature(
    scheme: u32,
    bytes: *const u8,
    length: usize,
    watched: usize,
) -> u32 {
    code(real_signature::decode_signature(suite(scheme), input(bytes, length)).map(|signature| {
        report(0, signature.kind as u64);
        report_byte(1, &signature.owner_id, watched);
        report_byte(2, &signature.batch_id, watched);
        report(3, signature.index.into());
        report_slice(4, signature.nonce);
        report_slice(6, signature.wots_sig);
        report_slice(8, signature.header);
        report_slice(10, signature.auth_path);
        report_slice(12, signature.sig_lt);
    }))
}
