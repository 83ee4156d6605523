#![no_std]
include!("../common/protocol.rs");

/// Reports the counter afterwards and the index.
#[unsafe(no_mangle)]
extern "C" fn claim(mut used: u32, height: u32) -> bool {
    let index = signer::claim(&mut used, height as u8);
    report(0, used.into());
    report(1, index.unwrap_or(0).into());
    index.is_some()
}
