//! The executable specification of Looma, format version 1.
//!
//! Read the modules in this order, beside `docs/protocol.md` and FIPS 205:
//!
//! 1. One-time keys and batches: [`params`], [`address`], [`hash`], [`digits`], [`chain`],
//!    [`wots`], [`merkle`], [`header`], [`record`].
//! 2. Signatures: [`signature`], [`digest`], [`signer`], [`refusal`], [`verifier`], [`marks`],
//!    `cache`.
//! 3. The handshake: [`decide`], [`hint`], [`tags`], [`reference`](mod@reference), and the crate
//!    `looma-spec-tls`.
//!
//! Every function is pure. Time and randomness are arguments, and the primitives enter through
//! [`crypto::Crypto`] alone. Its hax contracts are type-checked, and nothing proves them. It does
//! not keep secrets from side channels. `portable` is the interface of the C that is extracted from it.

#![no_std]

#[cfg(feature = "full")]
extern crate alloc;

pub mod address;
pub mod chain;
pub mod crypto;
pub mod decide;
pub mod digest;
pub mod digits;
pub mod hash;
pub mod header;
pub mod hint;
pub mod marks;
pub mod merkle;
pub mod params;
pub mod record;
pub mod reference;
pub mod refusal;
pub mod signature;
pub mod signer;
pub mod tags;
pub mod verifier;
pub mod wire;
pub mod wots;

#[cfg(feature = "full")]
pub mod cache;
#[cfg(feature = "full")]
pub mod libcrux;
#[cfg(feature = "portable")]
pub mod portable;
