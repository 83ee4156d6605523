//! Key exchange, as a KEM: the client's share is a public key and the server's a ciphertext.

use alloc::vec::Vec;

use libcrux_ml_kem::mlkem768::{self, MlKem768Ciphertext, MlKem768PublicKey};

use crate::alert::{Alert, Checked, ensure};
use crate::endpoint::Entropy;

/// A NamedGroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// RFC 7748.
    X25519 = 0x001D,
    /// ML-KEM-768 and then X25519, in the shares and in the secret.
    X25519MlKem768 = 0x11EC,
}

fn x25519_public(entropy: &Entropy) -> [u8; 32] {
    let mut public = [0; 32];
    libcrux_curve25519::secret_to_public(&mut public, &entropy.x25519);
    public
}

/// Splits a share into its ML-KEM part and the X25519 secret. An all-zero secret is refused.
fn x25519_secret<'a>(entropy: &Entropy, share: &'a [u8]) -> Checked<(&'a [u8], [u8; 32])> {
    let (ml_kem, public) = share.split_last_chunk().ok_or(Alert::ILLEGAL_PARAMETER)?;
    let mut secret = [0; 32];
    libcrux_curve25519::ecdh(&mut secret, public, &entropy.x25519)
        .map_err(|_| Alert::ILLEGAL_PARAMETER)?;
    Ok((ml_kem, secret))
}

impl Group {
    /// The client's share.
    pub fn offer(self, entropy: &Entropy) -> Vec<u8> {
        match self {
            Group::X25519 => x25519_public(entropy).into(),
            Group::X25519MlKem768 => {
                [&mlkem768::generate_key_pair(entropy.ml_kem).pk()[..], &x25519_public(entropy)]
                    .concat()
            }
        }
    }

    /// The server's share and the shared secret.
    pub fn accept(self, entropy: &Entropy, share: &[u8]) -> Checked<(Vec<u8>, Vec<u8>)> {
        let (ml_kem, classical) = x25519_secret(entropy, share)?;
        if self == Group::X25519 {
            ensure(ml_kem.is_empty(), Alert::ILLEGAL_PARAMETER)?;
            return Ok((x25519_public(entropy).into(), classical.into()));
        }
        let key = MlKem768PublicKey::try_from(ml_kem).map_err(|_| Alert::ILLEGAL_PARAMETER)?;
        ensure(mlkem768::validate_public_key(&key), Alert::ILLEGAL_PARAMETER)?;
        let (ciphertext, secret) =
            mlkem768::encapsulate(&key, core::array::from_fn(|i| entropy.ml_kem[i]));
        Ok((
            [&ciphertext.as_slice()[..], &x25519_public(entropy)].concat(),
            [secret, classical].concat(),
        ))
    }

    /// The shared secret, at the client.
    pub fn finish(self, entropy: &Entropy, share: &[u8]) -> Checked<Vec<u8>> {
        let (ml_kem, classical) = x25519_secret(entropy, share)?;
        if self == Group::X25519 {
            ensure(ml_kem.is_empty(), Alert::ILLEGAL_PARAMETER)?;
            return Ok(classical.into());
        }
        let ciphertext =
            MlKem768Ciphertext::try_from(ml_kem).map_err(|_| Alert::ILLEGAL_PARAMETER)?;
        let keys = mlkem768::generate_key_pair(entropy.ml_kem);
        Ok([mlkem768::decapsulate(keys.private_key(), &ciphertext), classical].concat())
    }
}
