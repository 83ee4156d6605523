#![no_std]
include!("../common/protocol.rs");

#[unsafe(no_mangle)]
extern "C" fn encode_header(
    out: *mut u8,
    room: usize,
    scheme: u32,
    height: u32,
    owner_id: *const u8,
    group_id: *const u8,
    group_id_length: usize,
    signer_id: *const u8,
    epoch: u64,
    valid_from: u64,
    valid_to: u64,
    pk_seed: *const u8,
    root: *const u8,
) -> usize {
    let header = real_header::Header {
        suite: suite(scheme),
        height: height as u8,
        owner_id: array(owner_id),
        group_id: input(group_id, group_id_length),
        signer_id: array(signer_id),
        epoch,
        valid_from,
        valid_to,
        pk_seed: array(pk_seed),
        root: array(root),
    };
    real_header::encode_header(output(out, room), &header)
}

#[unsafe(no_mangle)]
extern "C" fn decode_header(bytes: *const u8, length: usize, watched: usize) -> u32 {
    code(
        real_header::decode_header(input(bytes, length))
            .map(|header| report_header(&header, watched)),
    )
}

#[unsafe(no_mangle)]
extern "C" fn batch_message(out: *mut u8, room: usize, header: *const u8, length: usize) -> usize {
    real_header::batch_message(output(out, room), input(header, length))
}

#[unsafe(no_mangle)]
extern "C" fn batch_id(out: *mut u8, header: *const u8, length: usize) {
    output(out, 16).copy_from_slice(&real_header::batch_id::<Abstract>(input(header, length)));
}

#[unsafe(no_mangle)]
extern "C" fn check_sig_lt(
    key: *const u8,
    header: *const u8,
    size: usize,
    sig_lt: *const u8,
    length: usize,
) -> u32 {
    let (header, sig_lt) = (input(header, size), input(sig_lt, length));
    code(real_header::check_sig_lt::<Abstract>(input(key, 1), header, sig_lt))
}
