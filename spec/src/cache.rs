//! A verifier's state: headers, leaves and marks, indexed by (`owner_id`, `batch_id`).
//!
//! It never runs out of room, so leaves go only by [`Cache::evict`] or by expiry. Time must not
//! run backwards from one call to the next.

use alloc::vec;
use alloc::vec::Vec;

use crate::crypto::Crypto;
use crate::header::{BatchId, Header, OwnerId, batch_id};
use crate::hint::{BITS_PER_BATCH, MAX_BLOOM_BYTES, PROBES, bloom_bytes, bloom_insert};
use crate::marks::{self, Marks, accept_once, free_row, quota_allows, row_for};
use crate::record::{check_record, decode_record};
use crate::refusal::Refusal;
use crate::signature::{SignatureType, decode_signature};
use crate::verifier::{CacheView, Context, NO_CACHE, check_scheme, verify_decoded};

/// The default limit on a batch's lifetime: 24 hours.
pub const DEFAULT_MAX_LIFETIME: u64 = 24 * 60 * 60;

/// One batch, known from a record or from an accepted signature.
#[derive(Clone, Debug)]
struct Entry {
    owner_id: OwnerId,
    batch_id: BatchId,
    valid_to: u64,
    header: Vec<u8>,
    sig_lt: Vec<u8>,
    leaves: Option<Vec<u8>>,
    /// That of the record which brought the leaves.
    chain: Vec<u8>,
}

/// The state of a verifier.
#[derive(Clone, Debug)]
pub struct Cache {
    quota: usize,
    entries: Vec<Entry>,
    marks: Vec<Marks>,
}

impl Cache {
    /// An empty cache, in which an owner may have marks in `quota` unexpired batches.
    pub fn new(quota: usize) -> Cache {
        Cache { quota, entries: Vec::new(), marks: Vec::new() }
    }

    fn find(&self, owner_id: &OwnerId, batch_id: &BatchId) -> Option<usize> {
        self.entries
            .iter()
            .position(|entry| entry.owner_id == *owner_id && entry.batch_id == *batch_id)
    }

    /// The entry for a header whose `sig_lt` has been verified, made if there is none.
    fn remember(&mut self, id: BatchId, fields: &Header, header: &[u8], sig_lt: &[u8]) -> usize {
        if let Some(at) = self.find(&fields.owner_id, &id) {
            // Matters only if an owner finds two headers with one batch_id.
            self.entries[at].valid_to = self.entries[at].valid_to.max(fields.valid_to);
            return at;
        }
        self.entries.push(Entry {
            owner_id: fields.owner_id,
            batch_id: id,
            valid_to: fields.valid_to,
            header: header.to_vec(),
            sig_lt: sig_lt.to_vec(),
            leaves: None,
            chain: Vec::new(),
        });
        self.entries.len() - 1
    }

    /// What steps 4 and 5 may know of a batch.
    pub fn view(&self, owner_id: &OwnerId, batch_id: &BatchId, now: u64) -> CacheView<'_> {
        let quota_allows = quota_allows(&self.marks, self.quota, owner_id, batch_id, now);
        match self.find(owner_id, batch_id) {
            None => CacheView { quota_allows, ..NO_CACHE },
            Some(at) => {
                let entry = &self.entries[at];
                CacheView {
                    header: &entry.header,
                    leaves: entry.leaves.as_deref(),
                    sig_lt: Some(&entry.sig_lt),
                    quota_allows,
                }
            }
        }
    }

    /// Caches the leaves of a record that passes [`check_record`]. Marks stay as they are.
    pub fn add_record<C: Crypto>(
        &mut self,
        bytes: &[u8],
        certified_key: Option<&[u8]>,
        now: u64,
        max_lifetime: u64,
    ) -> Result<(), Refusal> {
        let (record, fields) = decode_record(bytes)?;
        check_record::<C>(&record, &fields, certified_key, now, max_lifetime)?;
        let at = self.remember(batch_id::<C>(record.header), &fields, record.header, record.sig_lt);
        // If two headers share a batch_id, the leaves of one must not be cached under the other.
        if self.entries[at].header == record.header {
            self.entries[at].leaves = Some(record.leaves.to_vec());
            self.entries[at].chain = record.chain.to_vec();
        }
        Ok(())
    }

    /// Drops the leaves of a batch, and keeps its marks.
    pub fn evict(&mut self, owner_id: &OwnerId, batch_id: &BatchId) {
        if let Some(at) = self.find(owner_id, batch_id) {
            self.entries[at].leaves = None;
        }
    }

    /// Forgets the batches that have expired. It may be called at any time, or never.
    pub fn expire(&mut self, now: u64) {
        self.entries.retain(|entry| now < entry.valid_to);
        marks::expire(&mut self.marks, now);
    }

    /// All six steps. A refused signature leaves the state as it was.
    pub fn verify<C: Crypto>(
        &mut self,
        context: &Context,
        message: &[u8],
        bytes: &[u8],
    ) -> Result<SignatureType, Refusal> {
        let suite = check_scheme(context.offered, context.scheme)?;
        let signature = decode_signature(suite, bytes)?;
        let view = self.view(&context.owner_id, &signature.batch_id, context.now);
        // The state changes next, so nothing may still borrow from it.
        let fields = Header {
            group_id: &[],
            ..verify_decoded::<C>(context, &view, suite, message, &signature)?
        };
        if row_for(&self.marks, &signature.owner_id, &signature.batch_id).is_none() {
            self.marks.push(free_row());
        }
        accept_once(&mut self.marks, &signature, fields.valid_to)?;
        self.remember(signature.batch_id, &fields, signature.header, signature.sig_lt);
        Ok(signature.kind)
    }

    /// What a tag hint may list, the newest first: each batch whose hit would pass step 4, now or
    /// once it is valid, with its owner and its record's chain.
    pub fn listable(&self, now: u64) -> Vec<(OwnerId, BatchId, &[u8])> {
        (self.entries.iter().rev())
            .filter(|entry| entry.leaves.is_some() && now < entry.valid_to)
            .filter(|entry| self.view(&entry.owner_id, &entry.batch_id, now).quota_allows)
            .map(|entry| (entry.owner_id, entry.batch_id, &entry.chain[..]))
            .collect()
    }

    /// The filter of the unexpired batches whose leaves are cached and that `advertise` picks.
    /// Which to leave out of a full filter is a sender's choice; here, those known longest.
    pub fn bloom<C: Crypto>(
        &self,
        now: u64,
        advertise: impl Fn(&OwnerId, &BatchId) -> bool,
    ) -> Vec<u8> {
        let advertised: Vec<&Entry> = (self.entries.iter().rev())
            .filter(|entry| entry.leaves.is_some() && now < entry.valid_to)
            .filter(|entry| advertise(&entry.owner_id, &entry.batch_id))
            .take(8 * MAX_BLOOM_BYTES / BITS_PER_BATCH)
            .collect();
        let mut bloom = vec![0; bloom_bytes(advertised.len())];
        for entry in advertised {
            bloom_insert::<C>(&mut bloom, PROBES, &entry.batch_id);
        }
        bloom
    }
}
