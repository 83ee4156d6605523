//! `LoomaSignature` and its one encoding.

use crate::header::{BatchId, OwnerId, decode_header};
use crate::params::Suite;
use crate::refusal::{Refusal, require};
use crate::wire::{put, put_uint, put_vector, take_array, take_uint, take_vector};

/// The three types of signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum SignatureType {
    /// Carries all that a verifier needs. Sent when there is no hint.
    Dual = 0,
    /// Needs the leaves of its batch in the verifier's cache.
    Hit = 1,
    /// Laid out as a dual signature. Sent when the batch is not in the peer's hint.
    Miss = 2,
}

impl SignatureType {
    /// The type with this code.
    pub fn from_code(code: u8) -> Option<SignatureType> {
        match code {
            0 => Some(SignatureType::Dual),
            1 => Some(SignatureType::Hit),
            2 => Some(SignatureType::Miss),
            _ => None,
        }
    }
}

/// The fields of a signature. The last three are empty in a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    /// `type`.
    pub kind: SignatureType,
    /// The signer's long-term key.
    pub owner_id: OwnerId,
    /// The first part of `pk_id`.
    pub batch_id: BatchId,
    /// The second part of `pk_id`: which key of the batch signed.
    pub index: u32,
    /// Randomises the digest.
    pub nonce: &'a [u8],
    /// One value of each chain.
    pub wots_sig: &'a [u8],
    /// The encoded header.
    pub header: &'a [u8],
    /// From the leaf's sibling up.
    pub auth_path: &'a [u8],
    /// The long-term signature on the header.
    pub sig_lt: &'a [u8],
}

/// `batch_id || uint32 index`.
pub fn pk_id(batch_id: &BatchId, index: u32) -> [u8; 20] {
    let mut out = [0; 20];
    let at = put(&mut out, 0, batch_id);
    put_uint(&mut out, at, 4, index as u64);
    out
}

/// The length of a signature's encoding.
pub fn signature_bytes(signature: &Signature) -> usize {
    let hit = 58 + signature.nonce.len() + signature.wots_sig.len();
    if signature.kind == SignatureType::Hit {
        return hit;
    }
    hit + 6 + signature.header.len() + signature.auth_path.len() + signature.sig_lt.len()
}

/// Writes a signature and returns its length.
#[cfg_attr(hax, hax_lib::requires(out.len() >= signature_bytes(signature)))]
#[cfg_attr(hax, hax_lib::ensures(|result| result == signature_bytes(signature)))]
pub fn encode_signature(out: &mut [u8], signature: &Signature) -> usize {
    let at = put(out, 0, &[signature.kind as u8]);
    let at = put_vector(out, at, 1, &signature.owner_id);
    let at = put_vector(out, at, 1, &pk_id(&signature.batch_id, signature.index));
    let at = put_vector(out, at, 1, signature.nonce);
    let at = put_vector(out, at, 2, signature.wots_sig);
    if signature.kind == SignatureType::Hit {
        return at;
    }
    let at = put_vector(out, at, 2, signature.header);
    let at = put_vector(out, at, 2, signature.auth_path);
    put_vector(out, at, 2, signature.sig_lt)
}

/// Reads a signature of the negotiated suite. This is the verifier's step 2.
pub fn decode_signature(suite: Suite, bytes: &[u8]) -> Result<Signature<'_>, Refusal> {
    let params = suite.params();
    let (code, rest) = take_uint(bytes, 1)?;
    let kind = SignatureType::from_code(code as u8).ok_or(Refusal::UnknownType)?;
    let (owner_id, rest) = take_vector(rest, 1)?;
    require(owner_id.len() == 32, Refusal::OwnerIdLength)?;
    let (pk_id, rest) = take_vector(rest, 1)?;
    require(pk_id.len() == 20, Refusal::PkIdLength)?;
    let (nonce, rest) = take_vector(rest, 1)?;
    require(nonce.len() == params.n, Refusal::NonceLength)?;
    let (wots_sig, rest) = take_vector(rest, 2)?;
    require(wots_sig.len() == params.wots_bytes(), Refusal::WotsLength)?;

    let (batch_id, index) = take_array(pk_id)?;
    let hit = Signature {
        kind,
        owner_id: take_array(owner_id)?.0,
        batch_id,
        index: take_uint(index, 4)?.0 as u32,
        nonce,
        wots_sig,
        header: &[],
        auth_path: &[],
        sig_lt: &[],
    };
    if kind == SignatureType::Hit {
        require(rest.is_empty(), Refusal::TrailingBytes)?;
        return Ok(hit);
    }

    let (header, rest) = take_vector(rest, 2)?;
    let height = decode_header(header)?.height;
    let (auth_path, rest) = take_vector(rest, 2)?;
    require(auth_path.len() == height as usize * params.n, Refusal::PathLength)?;
    let (sig_lt, rest) = take_vector(rest, 2)?;
    require(rest.is_empty(), Refusal::TrailingBytes)?;
    Ok(Signature { header, auth_path, sig_lt, ..hit })
}
