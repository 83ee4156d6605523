//! Repeatable randomness.

use looma_spec::crypto::Crypto;
use looma_spec::libcrux::Libcrux;

/// SHA-256 in counter mode: the same seed gives the same bytes on every machine.
pub struct Random {
    key: [u8; 32],
    counter: u64,
}

impl Random {
    /// A stream for one `label`, independent of the others from the same seed.
    pub fn new(seed: &[u8], label: &str) -> Random {
        Random { key: Libcrux::sha256(&[label.as_bytes(), &[0], seed]), counter: 0 }
    }

    /// The next `len` bytes.
    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        let mut out = Vec::new();
        while out.len() < len {
            out.extend(Libcrux::sha256(&[&self.key, &self.counter.to_be_bytes()]));
            self.counter += 1;
        }
        out.truncate(len);
        out
    }

    /// The next `N` bytes.
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        self.bytes(N).try_into().expect("N bytes were asked for")
    }

    /// A number below a small `bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        (u64::from_be_bytes(self.array()) % bound as u64) as usize
    }
}
