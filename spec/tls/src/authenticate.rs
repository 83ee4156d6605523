//! Certificate and CertificateVerify, which are alike in both directions. Here TLS meets Looma.

use alloc::format;
use alloc::vec::Vec;

use looma_spec::crypto::Crypto;
use looma_spec::digest::{Purpose, digest};
use looma_spec::digits::digits;
use looma_spec::header::{BatchId, OwnerId, decode_header, owner_id};
use looma_spec::hint::decode_hint;
use looma_spec::libcrux::{Libcrux, MlDsa};
use looma_spec::params::Suite;
use looma_spec::signature::{Signature, SignatureType, decode_signature};
use looma_spec::signer::choose_type;
use looma_spec::verifier::{Context, recompute_leaf};

use crate::alert::{Alert, Checked, ensure};
use crate::channel::{Channel, Message};
use crate::endpoint::{Endpoint, Inputs, Side};
use crate::message::extension::LOOMA_CACHE_HINT;
use crate::message::{Entries, Kind, decode_certificate, encode_entry, only_entry};
use crate::schedule::Secret;
use crate::trace::Trace;

/// How one side signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signed {
    /// With its long-term key.
    Plain,
    /// With a one-time key of this batch.
    Looma(SignatureType, BatchId),
}

/// The negotiation of authentication on one connection, and its outcome.
#[derive(Clone, Debug, Default)]
pub struct Authentication {
    /// The schemes that we offered.
    pub offered: Vec<u16>,
    /// The schemes that the peer offered.
    pub peer_schemes: Vec<u16>,
    /// The peer's hint, which is well-formed and of a known version.
    pub peer_hint: Option<Vec<u8>>,
    /// The SubjectPublicKeyInfo of the peer's validated certificate.
    pub peer_key: Vec<u8>,
    /// How we signed.
    pub sent: Option<Signed>,
    /// How the peer signed, whether or not that was accepted.
    pub received: Option<Signed>,
}

/// What a CertificateVerify signs. RFC 8446, section 4.4.3.
pub fn signed_content(signer: Side, transcript: &Secret) -> Vec<u8> {
    let context = match signer {
        Side::Client => b"TLS 1.3, client CertificateVerify\0",
        Side::Server => b"TLS 1.3, server CertificateVerify\0",
    };
    [&[0x20; 64][..], context, transcript].concat()
}

/// Notes the values between the content and the one-time signature.
fn note_digest(trace: &mut Trace, suite: Suite, signature: &Signature, content: &[u8]) {
    let params = suite.params();
    let digest = &digest::<Libcrux>(params.n, signature, Purpose::Tls, content)[..params.n];
    trace.action(
        format!(
            "digest for key {}, type {} ({:?})",
            signature.index, signature.kind as u8, signature.kind
        ),
        &[
            ("content", content),
            ("nonce", signature.nonce),
            ("owner_id", &signature.owner_id),
            ("batch_id", &signature.batch_id),
            ("digest", digest),
            ("digits", &digits(params, digest)[..params.chains()]),
        ],
    );
}

impl Authentication {
    /// Names the peer's key.
    pub fn peer_id(&self) -> OwnerId {
        owner_id::<Libcrux>(&self.peer_key)
    }

    /// Takes the hint among `extensions`, if there is one, in place of any earlier one. To an
    /// endpoint in dual mode the extension is unknown.
    pub fn read_hint(&mut self, endpoint: &Endpoint, extensions: &Entries) -> Checked {
        if let (true, Some(bytes)) = (endpoint.config.hybrid, extensions.get(LOOMA_CACHE_HINT)) {
            if decode_hint(bytes)?.is_some() {
                self.peer_hint = Some(bytes.to_vec());
            }
        }
        Ok(())
    }

    /// Looma or not, we can sign only if the peer offered the plain scheme of our key.
    pub fn can_sign(&self, endpoint: &Endpoint) -> bool {
        self.peer_schemes.contains(&endpoint.config.key.algorithm.scheme())
    }

    /// A one-time signature, if the peer offered its scheme and a key is left.
    fn sign(
        &self,
        endpoint: &mut Endpoint,
        nonce: &[u8; 32],
        content: &[u8],
        now: u64,
    ) -> Checked<Option<(Suite, Vec<u8>)>> {
        let Some(pool) = &mut endpoint.pool else { return Ok(None) };
        let suite = pool.fields.suite;
        if !self.peer_schemes.contains(&suite.scheme()) {
            return Ok(None);
        }
        let hint = self.peer_hint.as_deref().map(decode_hint).transpose()?.flatten();
        let kind = match choose_type::<Libcrux>(endpoint.config.hybrid, hint, &pool.batch_id) {
            SignatureType::Hit if endpoint.no_hits.contains(&(self.peer_id(), pool.batch_id)) => {
                SignatureType::Miss
            }
            kind => kind,
        };
        Ok(pool.sign(kind, nonce, content, now).map(|bytes| (suite, bytes)))
    }

    /// Sends CertificateVerify. The long-term key signs whenever a one-time key does not.
    pub fn send_certificate_verify(
        &mut self,
        channel: &mut Channel,
        endpoint: &mut Endpoint,
        randomness: &[u8; 32],
        with_looma: bool,
        now: u64,
    ) -> Checked {
        let content = signed_content(channel.side, &channel.transcript_hash());
        let one_time =
            if with_looma { self.sign(endpoint, randomness, &content, now)? } else { None };
        let body = if let Some((suite, bytes)) = one_time {
            let signature = decode_signature(suite, &bytes)?;
            note_digest(&mut channel.trace, suite, &signature, &content);
            self.sent = Some(Signed::Looma(signature.kind, signature.batch_id));
            encode_entry(suite.scheme(), &bytes)
        } else {
            let key = &endpoint.config.key;
            channel.trace.action(
                "sign with the long-term key",
                &[("content", &content), ("rnd", randomness)],
            );
            self.sent = Some(Signed::Plain);
            encode_entry(key.algorithm.scheme(), &key.sign(&content, *randomness))
        };
        channel.send_message(Kind::CertificateVerify, &body);
        Ok(())
    }

    /// Reads the peer's Certificate.
    pub fn validate_certificate(
        &mut self,
        channel: &mut Channel,
        inputs: &Inputs,
        body: &[u8],
    ) -> Checked {
        let chain = decode_certificate(body)?;
        // RFC 8446, section 4.4.2.4.
        let if_empty = if channel.side == Side::Server {
            Alert::CERTIFICATE_REQUIRED
        } else {
            Alert::DECODE_ERROR
        };
        ensure(!chain.is_empty(), if_empty)?;
        self.peer_key = (inputs.validate)(&chain)?;
        channel.trace.action("validate the chain", &[("owner_id", &self.peer_id())]);
        Ok(())
    }

    /// Reads the peer's CertificateVerify.
    pub fn check_certificate_verify(
        &mut self,
        channel: &mut Channel,
        endpoint: &mut Endpoint,
        now: u64,
        message: &Message,
    ) -> Checked {
        let (scheme, bytes) = only_entry(&message.body)?;
        let content = signed_content(channel.side.peer(), &message.transcript_before);
        let algorithm =
            MlDsa::of_public_key(&self.peer_key).ok_or(Alert::UNSUPPORTED_CERTIFICATE)?;
        if scheme == algorithm.scheme() && self.offered.contains(&scheme) {
            self.received = Some(Signed::Plain);
            ensure(
                Libcrux::verify_long_term(&self.peer_key, &content, bytes),
                Alert::DECRYPT_ERROR,
            )?;
            channel.trace.action("accept the long-term signature", &[("content", &content)]);
            return Ok(());
        }

        let context = Context {
            offered: &self.offered,
            scheme,
            purpose: Purpose::Tls,
            public_key: &self.peer_key,
            owner_id: self.peer_id(),
            now,
            max_lifetime: endpoint.config.max_lifetime,
        };
        let verdict = endpoint.cache.verify::<Libcrux>(&context, &content, bytes);

        // The verdict is settled. The rest is for the trace, and for recovery, which needs the batch.
        let decoded = Suite::from_scheme(scheme)
            .and_then(|suite| Some((suite, decode_signature(suite, bytes).ok()?)));
        self.received =
            decoded.map(|(_, signature)| Signed::Looma(signature.kind, signature.batch_id));
        if let (Ok(_), Some((suite, signature))) = (verdict, decoded) {
            note_digest(&mut channel.trace, suite, &signature, &content);
            let header = decode_header(
                endpoint.cache.view(&context.owner_id, &signature.batch_id, now).header,
            )?;
            let (n, leaf) = (
                suite.params().n,
                recompute_leaf::<Libcrux>(suite, &header, &signature, Purpose::Tls, &content),
            );
            let how = if signature.kind == SignatureType::Hit {
                "is the cached one"
            } else {
                "climbs to the certified root"
            };
            channel.trace.action(
                format!("accept and mark: the leaf {how}"),
                &[("leaf", &leaf[..n]), ("root", &header.root[..n])],
            );
        }
        if let Err(refusal) = verdict {
            channel.trace.action(format!("refuse at step {}: {refusal:?}", refusal.step()), &[]);
            return Err(refusal.into());
        }
        Ok(())
    }
}
