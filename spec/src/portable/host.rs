//! The primitives, which are written in C. The extraction keeps only their declarations.

use crate::crypto::Crypto;

/// SHA-256 of the parts joined. `sha256.c` defines it, with HACL*.
pub fn sha256(_parts: &[&[u8]]) -> [u8; 32] {
    unreachable!("defined in C")
}

/// Whether the signature is valid under a DER SubjectPublicKeyInfo. The library's user defines it.
pub fn verify_long_term(_public_key: &[u8], _message: &[u8], _signature: &[u8]) -> bool {
    unreachable!("defined in C")
}

/// The two functions above.
pub struct Host;

impl Crypto for Host {
    fn sha256(parts: &[&[u8]]) -> [u8; 32] {
        sha256(parts)
    }

    fn verify_long_term(public_key: &[u8], message: &[u8], signature: &[u8]) -> bool {
        verify_long_term(public_key, message, signature)
    }
}
