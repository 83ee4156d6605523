//! Records and their protection. RFC 8446, section 5.

use alloc::vec;
use alloc::vec::Vec;

use libcrux_aes::{AesGcm128Key, AesGcm128Tag, TAG_LEN};

use crate::alert::{Alert, Checked, ensure};
use crate::message::LEGACY_VERSION;
use crate::schedule::{Secret, expand};
use crate::trace::Trace;

/// The ContentTypes.
#[allow(missing_docs)] // The names are the standard's.
pub mod content {
    pub const CHANGE_CIPHER_SPEC: u8 = 20;
    pub const ALERT: u8 = 21;
    pub const HANDSHAKE: u8 = 22;
    pub const APPLICATION_DATA: u8 = 23;
}

/// The most content in a record.
pub const MAX_CONTENT: usize = 1 << 14;
/// The most that protection may add to it.
pub const MAX_EXPANSION: usize = 256;

/// The five bytes before a record's `len` bytes.
pub fn record_header(kind: u8, len: usize) -> Vec<u8> {
    [&[kind], &LEGACY_VERSION[..], &(len as u16).to_be_bytes()].concat()
}

/// The protection of one direction.
#[derive(Clone, Debug)]
pub struct Keys {
    key: [u8; 16],
    iv: [u8; 12],
    sequence: u64,
}

impl Keys {
    /// Section 7.3.
    pub fn new(trace: &mut Trace, secret: Secret) -> Keys {
        Keys {
            key: expand(trace, &secret, "key", &[]),
            iv: expand(trace, &secret, "iv", &[]),
            sequence: 0,
        }
    }

    /// Section 5.3.
    fn next_nonce(&mut self) -> [u8; 12] {
        let sequence = (self.sequence as u128).to_be_bytes();
        self.sequence += 1;
        core::array::from_fn(|i| self.iv[i] ^ sequence[4 + i])
    }

    /// A whole protected record, without padding. Section 5.2.
    pub fn protect(&mut self, trace: &mut Trace, kind: u8, bytes: &[u8]) -> Vec<u8> {
        let inner = [bytes, &[kind]].concat();
        let header = record_header(content::APPLICATION_DATA, inner.len() + TAG_LEN);
        let (mut ciphertext, mut tag) = (vec![0; inner.len()], AesGcm128Tag::from([0; TAG_LEN]));
        let nonce = self.next_nonce();
        AesGcm128Key::from(self.key)
            .encrypt(&mut ciphertext, &mut tag, &nonce.into(), &header, &inner)
            .expect("the lengths are in range");
        let tag: &[u8; TAG_LEN] = tag.as_ref();
        let record = [&header[..], &ciphertext, tag].concat();
        trace.action(
            "send a protected record",
            &[("key", &self.key), ("nonce", &nonce), ("record", &record)],
        );
        record
    }

    /// The type and content of a protected record.
    pub fn unprotect(&mut self, header: &[u8], body: &[u8]) -> Checked<(u8, Vec<u8>)> {
        let (ciphertext, tag) = body.split_last_chunk::<TAG_LEN>().ok_or(Alert::BAD_RECORD_MAC)?;
        let mut inner = vec![0; ciphertext.len()];
        AesGcm128Key::from(self.key)
            .decrypt(&mut inner, &self.next_nonce().into(), header, ciphertext, &(*tag).into())
            .map_err(|_| Alert::BAD_RECORD_MAC)?;
        ensure(inner.len() <= MAX_CONTENT + 1, Alert::RECORD_OVERFLOW)?;
        let end = inner.iter().rposition(|byte| *byte != 0).ok_or(Alert::UNEXPECTED_MESSAGE)?;
        Ok((inner[end], inner[..end].to_vec()))
    }
}
