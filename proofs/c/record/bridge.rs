#![no_std]
include!("../common/protocol.rs");

use record::Record;

#[unsafe(no_mangle)]
extern "C" fn encode_record(
    out: *mut u8,
    room: usize,
    header: *const u8,
    header_length: usize,
    sig_lt: *const u8,
    sig_lt_length: usize,
    leaves: *const u8,
    leaves_length: usize,
    chain: *const u8,
    chain_length: usize,
) -> usize {
    let record = Record {
        header: input(header, header_length),
        sig_lt: input(sig_lt, sig_lt_length),
        leaves: input(leaves, leaves_length),
        chain: input(chain, chain_length),
    };
    record::encode_record(output(out, room), &record)
}

#[unsafe(no_mangle)]
extern "C" fn check_record(
    key: *const u8,
    now: u64,
    max_lifetime: u64,
    header: *const u8,
    header_length: usize,
    sig_lt: *const u8,
    sig_lt_length: usize,
    leaves: *const u8,
    leaves_length: usize,
    chain: *const u8,
    chain_length: usize,
) -> u32 {
    let record = Record {
        header: input(header, header_length),
        sig_lt: input(sig_lt, sig_lt_length),
        leaves: input(leaves, leaves_length),
        chain: input(chain, chain_length),
    };
    let key = Some(input(key, 1));
    code(record::check_record::<Abstract>(&record, &header::fields(), key, now, max_lifetime))
}

#[unsafe(no_mangle)]
extern "C" fn take_vector(bytes: *const u8, length: usize, width: usize) -> u32 {
    code(wire::take_vector(input(bytes, length), width).map(|(contents, rest)| {
        report_slice(0, contents);
        report_slice(2, rest);
    }))
}
