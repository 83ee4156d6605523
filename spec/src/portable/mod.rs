//! The interface of the C library that `make extract` makes from this crate: `docs/extracted.md`.
//!
//! C has no panic to stop a call that breaks a contract, so each function here checks what its
//! callees require. A status is [`OK`], one of the three below it, or the code of a [`Refusal`].

pub mod host;
pub mod signing;
pub mod verifying;

use crate::header::{self, BatchId, OwnerId};
use crate::reference::{self, ChainId};
use crate::refusal::Refusal;
use host::Host;

/// The call succeeded.
pub const OK: u8 = 0;
/// An output buffer is too short. Nothing has changed.
pub const NO_ROOM: u8 = 1;
/// An argument has the wrong length, or is out of range. Nothing has changed.
pub const BAD_ARGUMENT: u8 = 2;
/// Every key of the batch has signed.
pub const USED_UP: u8 = 3;

fn status(verdict: Result<(), Refusal>) -> u8 {
    match verdict {
        Ok(()) => OK,
        Err(refusal) => refusal as u8,
    }
}

/// The TLS alert for a status that is a refusal.
pub fn alert(refusal: Refusal) -> u8 {
    refusal.alert() as u8
}

/// The name of the key in a DER SubjectPublicKeyInfo.
pub fn owner_id(public_key: &[u8]) -> OwnerId {
    header::owner_id::<Host>(public_key)
}

/// The name of the batch with this encoded header.
pub fn batch_id(header: &[u8]) -> BatchId {
    header::batch_id::<Host>(header)
}

/// The name of a chain: DER certificates, each after its 3-byte length.
pub fn chain_id(chain: &[u8]) -> ChainId {
    reference::chain_id::<Host>(chain)
}
