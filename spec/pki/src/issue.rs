//! Deterministic certificates, valid from 2020 to 2049.

use std::str::FromStr;
use std::time::Duration;

use looma_spec::header::{OwnerId, owner_id};
use looma_spec::libcrux::{Libcrux, LongTermKey};
use x509_cert::der::asn1::{BitString, Ia5String, OctetString, UtcTime};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use x509_cert::der::{Decode, Encode, Result};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
};
use x509_cert::name::Name;
use x509_cert::serial_number::SerialNumber;
use x509_cert::spki::SubjectPublicKeyInfoOwned;
use x509_cert::time::{Time, Validity};
use x509_cert::{Certificate, TbsCertificate, Version};

const YEAR_2020: u64 = 1_577_836_800;
const YEAR_2049: u64 = 2_493_072_000;

/// What a certificate is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It issues certificates.
    Authority,
    /// It is a TLS server named `localhost`, or a TLS client.
    Endpoint,
    /// The same, but it expired at the end of 2020.
    ExpiredEndpoint,
}

/// A long-term key with its certificate.
#[derive(Clone)]
pub struct Identity {
    name: String,
    /// The private key.
    pub key: LongTermKey,
    /// Names the key.
    pub owner_id: OwnerId,
    /// The certificate, in DER.
    pub certificate: Vec<u8>,
}

impl Identity {
    /// Certifies `key` as `name`, under `issuer` or else under itself.
    pub fn new(name: &str, key: LongTermKey, role: Role, issuer: Option<&Identity>) -> Identity {
        let (issuer_name, issuer_key) = issuer.map_or((name, key), |it| (&it.name, it.key));
        let certificate = certify(name, &key, role, issuer_name, &issuer_key)
            .expect("a plain name and an ML-DSA key have a DER encoding");
        Identity {
            name: name.into(),
            key,
            owner_id: owner_id::<Libcrux>(&key.public_key()),
            certificate,
        }
    }
}

fn extension<T: AssociatedOid + Encode>(value: T, critical: bool) -> Result<Extension> {
    Ok(Extension { extn_id: T::OID, critical, extn_value: OctetString::new(value.to_der()?)? })
}

fn extensions(role: Role) -> Result<Vec<Extension>> {
    let ca = role == Role::Authority;
    let usage = if ca { KeyUsages::KeyCertSign } else { KeyUsages::DigitalSignature };
    let mut all = vec![
        extension(BasicConstraints { ca, path_len_constraint: None }, true)?,
        extension(KeyUsage(usage.into()), true)?,
    ];
    if !ca {
        let name = GeneralName::DnsName(Ia5String::new("localhost")?);
        all.push(extension(SubjectAltName(vec![name]), false)?);
        all.push(extension(ExtendedKeyUsage(vec![ID_KP_SERVER_AUTH, ID_KP_CLIENT_AUTH]), false)?);
    }
    Ok(all)
}

fn certify(
    name: &str,
    key: &LongTermKey,
    role: Role,
    issuer: &str,
    issuer_key: &LongTermKey,
) -> Result<Vec<u8>> {
    let time = |at| UtcTime::from_unix_duration(Duration::from_secs(at)).map(Time::UtcTime);
    let not_after =
        if role == Role::ExpiredEndpoint { YEAR_2020 + 365 * 86_400 } else { YEAR_2049 };
    let public_key = key.public_key();
    let algorithm = SubjectPublicKeyInfoOwned::from_der(&issuer_key.public_key())?.algorithm;
    let tbs_certificate = TbsCertificate {
        version: Version::V3,
        serial_number: SerialNumber::new(&owner_id::<Libcrux>(&public_key)[..8])?,
        signature: algorithm.clone(),
        issuer: Name::from_str(&format!("CN={issuer}"))?,
        validity: Validity { not_before: time(YEAR_2020)?, not_after: time(not_after)? },
        subject: Name::from_str(&format!("CN={name}"))?,
        subject_public_key_info: SubjectPublicKeyInfoOwned::from_der(&public_key)?,
        issuer_unique_id: None,
        subject_unique_id: None,
        extensions: Some(extensions(role)?),
    };
    let signature = BitString::from_bytes(&issuer_key.sign(&tbs_certificate.to_der()?, [0; 32]))?;
    Certificate { tbs_certificate, signature_algorithm: algorithm, signature }.to_der()
}
