#![no_std]
include!("../common/protocol.rs");

#[unsafe(no_mangle)]
extern "C" fn mark(marks: *mut u8, size: usize, index: u32) -> u32 {
    code(verifier::mark(output(marks, size), index))
}
