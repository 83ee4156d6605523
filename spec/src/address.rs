//! Compressed addresses, which make every hash call of a batch distinct. FIPS 205, section 11.2.

/// `ADRSc`: layer (1 byte), tree (8), type (1) and three 4-byte words.
pub type Address = [u8; 22];

/// Where a tree stands in a hypertree. Only the comparison with SLH-DSA needs any but [`BATCH`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The layer address.
    pub layer: u8,
    /// The tree address.
    pub tree: u64,
}

/// The position of every batch.
pub const BATCH: Position = Position { layer: 0, tree: 0 };

const WOTS_HASH: u8 = 0;
const WOTS_PK: u8 = 1;
const TREE: u8 = 2;
const WOTS_PRF: u8 = 5;

fn address(position: Position, kind: u8, first: u32, second: u32, third: u32) -> Address {
    let mut out = [0; 22];
    out[0] = position.layer;
    out[1..9].copy_from_slice(&position.tree.to_be_bytes());
    out[9] = kind;
    out[10..14].copy_from_slice(&first.to_be_bytes());
    out[14..18].copy_from_slice(&second.to_be_bytes());
    out[18..22].copy_from_slice(&third.to_be_bytes());
    out
}

/// For deriving the secret that starts chain `chain` of key `index`.
pub fn secret_address(position: Position, index: u32, chain: u32) -> Address {
    address(position, WOTS_PRF, index, chain, 0)
}

/// For the step from value `step` to value `step + 1` of that chain.
pub fn chain_address(position: Position, index: u32, chain: u32, step: u32) -> Address {
    address(position, WOTS_HASH, index, chain, step)
}

/// For compressing the chain ends of key `index` into its leaf.
pub fn leaf_address(position: Position, index: u32) -> Address {
    address(position, WOTS_PK, index, 0, 0)
}

/// For node `index`, counted from the left, at `height` above the leaves.
pub fn node_address(position: Position, height: u32, index: u32) -> Address {
    address(position, TREE, 0, height, index)
}
