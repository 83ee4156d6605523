//! The key schedule, which Looma leaves as it is. RFC 8446, section 7.

use alloc::format;
use alloc::vec::Vec;

use libcrux_hkdf::Algorithm::Sha256;
use looma_spec::crypto::Crypto;
use looma_spec::libcrux::Libcrux;

use crate::endpoint::Side;
use crate::message::vector;
use crate::trace::Trace;

/// A secret or a transcript hash.
pub type Secret = [u8; 32];

/// The cipher suite's hash.
pub fn hash(bytes: &[u8]) -> Secret {
    Libcrux::sha256(&[bytes])
}

fn extract(trace: &mut Trace, name: &str, salt: &Secret, input: &[u8]) -> Secret {
    let mut secret = [0; 32];
    libcrux_hkdf::extract(Sha256, &mut secret, salt, input).expect("the lengths are in range");
    trace.action(
        format!("extract secret \"{name}\""),
        &[("salt", salt), ("IKM", input), ("secret", &secret)],
    );
    secret
}

/// HKDF-Expand-Label.
pub fn expand<const N: usize>(
    trace: &mut Trace,
    secret: &Secret,
    label: &str,
    context: &[u8],
) -> [u8; N] {
    let label = format!("tls13 {label}");
    let info: Vec<u8> =
        [(N as u16).to_be_bytes().into(), vector(1, label.as_bytes()), vector(1, context)].concat();
    let mut out = [0; N];
    libcrux_hkdf::expand(Sha256, &mut out, secret, &info).expect("the lengths are in range");
    trace.action(
        format!("expand \"{label}\""),
        &[("PRK", secret), ("info", &info), ("expanded", &out)],
    );
    out
}

/// One stage of the schedule, and the traffic secrets that come from it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stage {
    secret: Secret,
    client: Secret,
    server: Secret,
}

impl Stage {
    /// The handshake secrets. The transcript ends with ServerHello.
    pub fn handshake(trace: &mut Trace, shared: &[u8], transcript: &Secret) -> Stage {
        let early = extract(trace, "early", &[0; 32], &[0; 32]);
        let salt = expand(trace, &early, "derived", &hash(&[]));
        let secret = extract(trace, "handshake", &salt, shared);
        let client = expand(trace, &secret, "c hs traffic", transcript);
        Stage { secret, client, server: expand(trace, &secret, "s hs traffic", transcript) }
    }

    /// The application secrets that follow. The transcript ends with the server's Finished.
    pub fn application(&self, trace: &mut Trace, transcript: &Secret) -> Stage {
        let salt = expand(trace, &self.secret, "derived", &hash(&[]));
        let secret = extract(trace, "master", &salt, &[0; 32]);
        let client = expand(trace, &secret, "c ap traffic", transcript);
        Stage { secret, client, server: expand(trace, &secret, "s ap traffic", transcript) }
    }

    /// The traffic secret that `sender` writes with.
    pub fn traffic(&self, sender: Side) -> Secret {
        if sender == Side::Client { self.client } else { self.server }
    }

    /// The `verify_data` of `sender`'s Finished. Section 4.4.4.
    pub fn finished(&self, trace: &mut Trace, sender: Side, transcript: &Secret) -> Secret {
        let key: Secret = expand(trace, &self.traffic(sender), "finished", &[]);
        let mut tag = [0; 32];
        libcrux_hmac::hmac(libcrux_hmac::Algorithm::Sha256, &key, transcript, &mut tag);
        trace.action(
            "calculate verify_data",
            &[("key", &key), ("transcript hash", transcript), ("HMAC", &tag)],
        );
        tag
    }
}
