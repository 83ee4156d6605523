import Looma.Digest
import Looma.Record
import Looma.Wots
/-! # The signer -/
namespace Looma

structure Batch where
  header : Header
  sigLt : Bytes
  skSeed : Bytes
  deriving DecidableEq

namespace Batch
variable (s : Setting) (b : Batch)

def leaves : Nat → Bytes := leafFromSecret (b.header.hasher s) b.skSeed

def root : Bytes := node (b.header.hasher s) (b.leaves s) b.header.height 0

/-- The header is well formed, and its root is that of the keys from `skSeed`. -/
structure Honest : Prop where
  valid : (headerCodec s).Valid b.header
  root : b.header.root = b.root s

def record (chain : List Bytes) : Record :=
  { b with leaves := join (2 ^ b.header.height) (b.leaves s), chain }

def fallback (index : Nat) : Fallback :=
  { b with authPath := authPath (b.header.hasher s) (b.leaves s) b.header.height index }

def digestInput (type : SignatureType) (index : Nat) (nonce : Bytes) (purpose : UInt8)
    (message : Bytes) : DigestInput :=
  { nonce, purpose, type, ownerId := b.header.ownerId,
    batchId := b.header.batchId s, index, message }

def sign (type : SignatureType) (index : Nat) (nonce : Bytes) (purpose : UInt8) (message : Bytes) :
    Signature :=
  let hs := b.header.hasher s
  let input := b.digestInput s type index nonce purpose message
  { input with
    wotsSig := wotsSign hs b.skSeed index (hs.digest input)
    fallback := if type = .hit then none else some (b.fallback s index) }

theorem length_leaves (index : Nat) : (b.leaves s index).length = (b.header.hasher s).n :=
  length_leafFromSecret ..

end Batch
end Looma
