#![no_std]
include!("../common/protocol.rs");

#[unsafe(no_mangle)]
extern "C" fn alert(refusal: u32) -> u32 {
    outcome(refusal).unwrap_err().alert() as u32
}
