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
    let header = header::Header {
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
    header::encode_header(output(out, room), &header)
}

/// Of each field that the spec copies, it reports the byte at `watched`.
#[unsafe(no_mangle)]
extern "C" fn decode_header(bytes: *const u8, length: usize, watched: usize) -> u32 {
    code(header::decode_header(input(bytes, length)).map(|header| {
        let byte = |field: &[u8]| field.get(watched).copied().unwrap_or(0).into();
        report(0, header.suite.scheme().into());
        report(1, header.height.into());
        report(2, byte(&header.owner_id));
        report_slice(3, header.group_id);
        report(5, byte(&header.signer_id));
        report(6, header.epoch);
        report(7, header.valid_from);
        report(8, header.valid_to);
        report(9, byte(&header.pk_seed));
        report(10, byte(&header.root));
    }))
}

#[unsafe(no_mangle)]
extern "C" fn batch_message(out: *mut u8, room: usize, header: *const u8, length: usize) -> usize {
    header::batch_message(output(out, room), input(header, length))
}
