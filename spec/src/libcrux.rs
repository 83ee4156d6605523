//! The real primitives, from libcrux: SHA-256 and ML-DSA. Falcon-512 is left out.

use alloc::vec::Vec;

use libcrux_ml_dsa::{MLDSASignature, MLDSAVerificationKey, ml_dsa_44, ml_dsa_65, ml_dsa_87};

use crate::crypto::Crypto;

/// SHA-256 and ML-DSA from libcrux.
#[derive(Clone, Copy, Debug)]
pub struct Libcrux;

/// A parameter set of FIPS 204, always pure and with an empty context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MlDsa {
    /// ML-DSA-44, the default.
    MlDsa44,
    /// ML-DSA-65.
    MlDsa65,
    /// ML-DSA-87.
    MlDsa87,
}

/// Evaluates `$body` with `$set` naming libcrux's module for a parameter set.
macro_rules! with_set {
    ($algorithm:expr, $set:ident => $body:expr) => {
        match $algorithm {
            MlDsa::MlDsa44 => {
                use ml_dsa_44 as $set;
                $body
            }
            MlDsa::MlDsa65 => {
                use ml_dsa_65 as $set;
                $body
            }
            MlDsa::MlDsa87 => {
                use ml_dsa_87 as $set;
                $body
            }
        }
    };
}

impl MlDsa {
    /// Every parameter set.
    pub const ALL: [MlDsa; 3] = [MlDsa::MlDsa44, MlDsa::MlDsa65, MlDsa::MlDsa87];

    /// The plain TLS SignatureScheme.
    pub fn scheme(self) -> u16 {
        0x0904 + self as u16
    }

    /// What precedes the key in a SubjectPublicKeyInfo, which DER fixes. RFC 9881.
    fn key_prefix(self) -> Vec<u8> {
        let key_bytes: u16 = [1312, 1952, 2592][self as usize];
        let algorithm = [0x30, 11, 6, 9, 0x60, 0x86, 0x48, 1, 0x65, 3, 4, 3, 17 + self as u8];
        let (outer, inner) = ((key_bytes + 18).to_be_bytes(), (key_bytes + 1).to_be_bytes());
        [&[0x30, 0x82], &outer[..], &algorithm, &[3, 0x82], &inner, &[0]].concat()
    }

    /// The parameter set of a DER SubjectPublicKeyInfo.
    pub fn of_public_key(public_key: &[u8]) -> Option<MlDsa> {
        MlDsa::ALL.into_iter().find(|set| public_key.starts_with(&set.key_prefix()))
    }
}

/// A long-term private key, in its seed form.
#[derive(Clone, Copy, Debug)]
pub struct LongTermKey {
    /// The parameter set.
    pub algorithm: MlDsa,
    /// The seed of FIPS 204, algorithm 6.
    pub seed: [u8; 32],
}

impl LongTermKey {
    /// The DER SubjectPublicKeyInfo.
    pub fn public_key(&self) -> Vec<u8> {
        let prefix = self.algorithm.key_prefix();
        with_set!(self.algorithm, set => {
            [&prefix, set::generate_key_pair(self.seed).verification_key.as_slice()].concat()
        })
    }

    /// Signs. All-zero `randomness` gives FIPS 204's deterministic variant.
    pub fn sign(&self, message: &[u8], randomness: [u8; 32]) -> Vec<u8> {
        with_set!(self.algorithm, set => {
            let key = set::generate_key_pair(self.seed).signing_key;
            let signature = set::sign(&key, message, &[], randomness);
            signature.expect("signing fails with probability 2^-256").as_slice().to_vec()
        })
    }
}

impl Crypto for Libcrux {
    fn sha256(parts: &[&[u8]]) -> [u8; 32] {
        libcrux_sha2::sha256(&parts.concat())
    }

    fn verify_long_term(public_key: &[u8], message: &[u8], signature: &[u8]) -> bool {
        let Some(algorithm) = MlDsa::of_public_key(public_key) else { return false };
        let key = &public_key[algorithm.key_prefix().len()..];
        with_set!(algorithm, set => match (key.try_into(), signature.try_into()) {
            (Ok(key), Ok(signature)) => {
                let (key, signature) = (MLDSAVerificationKey::new(key), MLDSASignature::new(signature));
                set::verify(&key, message, &[], &signature).is_ok()
            }
            _ => false,
        })
    }
}
