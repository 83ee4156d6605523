import Looma.Header
import Looma.Merkle
/-! # The key record, and the rule for caching one -/
namespace Looma
open Codec

structure Record where
  header : Header
  sigLt : Bytes
  leaves : Bytes
  chain : List Bytes
  deriving DecidableEq

variable (s : Setting)

def recordCodec : Codec Record :=
  struct
    (((nonempty 2).holding (headerCodec s)).andThen fun header =>
      nonempty 2 ⊗ exactly 3 (2 ^ header.height * (s.params header.suite).n) ⊗
      (nonempty 3).holdingAll (nonempty 3) fun _ => List.append_ne_nil_of_left_ne_nil (by
        change toByte _ 3 ≠ []; simp [toByte]) _)
    (fun (header, sigLt, leaves, chain) => { header, sigLt, leaves, chain })
    (fun r => (r.header, r.sigLt, r.leaves, r.chain))

def Record.leaf (r : Record) : Nat → Bytes := nth (r.header.hasher s).n r.leaves

def Record.rebuildsRoot (r : Record) : Bool :=
  node (r.header.hasher s) (r.leaf s) r.header.height 0 == r.header.root

/-- Whether a record may be cached. `chainOwner` stands for X.509: the `owner_id` of the first
certificate if the chain validates. -/
def checkRecord (r : Record) (chainOwner : Option Bytes) (now maxLifetime : Nat) :
    Except Refusal Unit := do
  let owner ← expect chainOwner .chainInvalid
  require (r.header.ownerId = owner) .headerOwner
  r.header.checkLifetime maxLifetime
  require (now < r.header.validTo) .expired
  require (r.header.certifiedBy s r.sigLt) .longTermSignature
  require (r.rebuildsRoot s) .leavesMismatch

end Looma
