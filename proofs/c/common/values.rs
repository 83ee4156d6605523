//! How values cross between a harness and the spec.

use crate::params::Suite;
use crate::refusal::Refusal;
use crate::signature::SignatureType;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Hands the harness field number `field` of a result.
    pub safe fn report(field: u32, value: u64);
}

/// A borrowed field, as its address and its length.
pub fn report_slice(field: u32, bytes: &[u8]) {
    report(field, bytes.as_ptr() as u64);
    report(field + 1, bytes.len() as u64);
}

/// Of a field that the spec copies, the byte at `watched`, or 0 past its end.
pub fn report_byte(field: u32, bytes: &[u8], watched: usize) {
    report(field, bytes.get(watched).copied().unwrap_or(0).into());
}

/// Fields 0 to 10, for `is_reported_header`.
pub fn report_header(header: &crate::header::Header, watched: usize) {
    report(0, header.suite.scheme().into());
    report(1, header.height.into());
    report_byte(2, &header.owner_id, watched);
    report_slice(3, header.group_id);
    report_byte(5, &header.signer_id, watched);
    report(6, header.epoch);
    report(7, header.valid_from);
    report(8, header.valid_to);
    report_byte(9, &header.pk_seed, watched);
    report_byte(10, &header.root, watched);
}

/// A refusal's number, or 0.
pub fn code<T>(result: Result<T, Refusal>) -> u32 {
    result.map_or_else(|refusal| refusal as u32, |_| 0)
}

pub fn array<const N: usize>(address: *const u8) -> [u8; N] {
    crate::input(address, N).try_into().unwrap()
}

pub fn suite(scheme: u32) -> Suite {
    Suite::from_scheme(scheme as u16).unwrap()
}

pub fn kind(code: u32) -> SignatureType {
    SignatureType::from_code(code as u8).unwrap()
}

pub fn purpose(code: u32) -> crate::digest::Purpose {
    use crate::digest::Purpose::{Application, Tls};
    if code == Tls as u32 { Tls } else { Application }
}

/// The harness passes only numbers that name a refusal.
pub fn outcome(code: u32) -> Result<(), Refusal> {
    if code == 0 { Ok(()) } else { Err(unsafe { core::mem::transmute::<u8, Refusal>(code as u8) }) }
}
