//! Which keys have signed: the state behind the quota of step 4, and step 6.

use crate::header::{BatchId, OwnerId};
use crate::params::MAX_HEIGHT;
use crate::refusal::Refusal;
use crate::signature::Signature;
use crate::verifier::mark;

/// Room for a bit for each key of the largest batch.
pub const MARK_BYTES: usize = (1 << MAX_HEIGHT) / 8;

/// One row of a verifier's table: a batch from which it has accepted a signature.
#[derive(Clone, Copy, Debug)]
pub struct Marks {
    /// The batch's owner.
    pub owner_id: OwnerId,
    /// The batch.
    pub batch_id: BatchId,
    /// When the row may be freed. 0 in a free row.
    pub valid_to: u64,
    /// A bit for each key.
    pub bits: [u8; MARK_BYTES],
}

/// A row that holds no batch.
pub fn free_row() -> Marks {
    Marks { owner_id: [0; 32], batch_id: [0; 16], valid_to: 0, bits: [0; MARK_BYTES] }
}

/// The row of a batch, or else a free one.
pub fn row_for(table: &[Marks], owner_id: &OwnerId, batch_id: &BatchId) -> Option<usize> {
    let mut own = None;
    let mut free = None;
    for i in 0..table.len() {
        if table[i].valid_to == 0 {
            free = Some(i);
        } else if table[i].owner_id == *owner_id && table[i].batch_id == *batch_id {
            own = Some(i);
        }
    }
    if own.is_some() { own } else { free }
}

/// Whether the batch has a mark already, or its owner has marks in under `quota` unexpired batches.
pub fn quota_allows(
    table: &[Marks],
    quota: usize,
    owner_id: &OwnerId,
    batch_id: &BatchId,
    now: u64,
) -> bool {
    let mut is_marked = false;
    let mut marked = 0;
    for i in 0..table.len() {
        let row = &table[i];
        is_marked |= row.valid_to != 0 && row.owner_id == *owner_id && row.batch_id == *batch_id;
        if row.owner_id == *owner_id && now < row.valid_to {
            marked += 1;
        }
    }
    is_marked || marked < quota
}

/// Step 6, for a signature that passed step 5 under a header with this `valid_to`. A table with no
/// room refuses a new batch, because to forget a mark would allow a replay.
pub fn accept_once(
    table: &mut [Marks],
    signature: &Signature,
    valid_to: u64,
) -> Result<(), Refusal> {
    let at = row_for(table, &signature.owner_id, &signature.batch_id).ok_or(Refusal::OverQuota)?;
    let mut row = table[at];
    mark(&mut row.bits, signature.index)?;
    row.owner_id = signature.owner_id;
    row.batch_id = signature.batch_id;
    // The two differ only if an owner finds two headers with one batch_id, which then share marks.
    if row.valid_to < valid_to {
        row.valid_to = valid_to;
    }
    table[at] = row;
    Ok(())
}

/// Frees the rows of the batches that have expired.
pub fn expire(table: &mut [Marks], now: u64) {
    for i in 0..table.len() {
        if table[i].valid_to != 0 && table[i].valid_to <= now {
            table[i] = free_row();
        }
    }
}
