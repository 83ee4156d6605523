//! The two primitives that Looma is built on.

/// SHA-256 and the long-term signature. `libcrux::Libcrux` is the real pair; a proof puts
/// uninterpreted functions in their place.
pub trait Crypto {
    /// SHA-256 of the parts joined.
    fn sha256(parts: &[&[u8]]) -> [u8; 32];

    /// Whether `signature` is valid for `message` under a DER SubjectPublicKeyInfo.
    fn verify_long_term(public_key: &[u8], message: &[u8], signature: &[u8]) -> bool;
}
