//! Keys and certificates from PEM files.

use std::error::Error;

use looma_spec::libcrux::{LongTermKey, MlDsa};
use pkcs8::{PrivateKeyInfo, SecretDocument};
use x509_cert::Certificate;
use x509_cert::der::Encode;

type Failure = Box<dyn Error + Send + Sync>;

/// The DER of each certificate in a PEM file.
pub fn certificates_from_pem(text: &str) -> Result<Vec<Vec<u8>>, Failure> {
    if !text.contains("-----BEGIN CERTIFICATE-----") {
        return Err("it holds no PEM certificate".into());
    }
    Certificate::load_pem_chain(text.as_bytes())?.iter().map(|one| Ok(one.to_der()?)).collect()
}

/// An ML-DSA key in PKCS #8, in the seed form of RFC 9881.
pub fn key_from_pem(text: &str) -> Result<LongTermKey, Failure> {
    let (_, document) = SecretDocument::from_pem(text)?;
    let info: PrivateKeyInfo = document.decode_msg()?;
    let algorithm = match info.algorithm.oid.to_string().as_str() {
        "2.16.840.1.101.3.4.3.17" => MlDsa::MlDsa44,
        "2.16.840.1.101.3.4.3.18" => MlDsa::MlDsa65,
        "2.16.840.1.101.3.4.3.19" => MlDsa::MlDsa87,
        other => return Err(format!("algorithm {other} is not ML-DSA").into()),
    };
    let seed = info.private_key.strip_prefix(&[0x80, 32]).ok_or("the key is not in seed form")?;
    Ok(LongTermKey { algorithm, seed: seed.try_into()? })
}
