#![no_std]
include!("../common/protocol.rs");

#[unsafe(no_mangle)]
extern "C" fn check_chain_syntax(chain: *const u8, length: usize) -> u32 {
    code(real_record::check_chain_syntax(input(chain, length)))
}

#[unsafe(no_mangle)]
extern "C" fn decode_record(bytes: *const u8, length: usize, watched: usize) -> u32 {
    code(record::decode_record(input(bytes, length)).map(|(record, header)| {
        report_header(&header, watched);
        report_slice(11, record.header);
        report_slice(13, record.sig_lt);
        report_slice(15, record.leaves);
        report_slice(17, record.chain);
    }))
}
