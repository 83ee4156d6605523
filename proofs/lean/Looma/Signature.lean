import Looma.Header
/-! # The signature's format -/
namespace Looma
open Codec

inductive SignatureType where
  | dual | hit | miss
  deriving DecidableEq

def SignatureType.code : SignatureType → Nat
  | dual => 0 | hit => 1 | miss => 2

def SignatureType.ofCode : Nat → SignatureType
  | 0 => dual | 1 => hit | _ => miss

def typeCodec : Codec SignatureType :=
  ((uint 1).only (· < 3)).view .ofCode (·.code) (fun _ => True)
    (fun code valid => ⟨trivial,
      (by decide : ∀ c < 3, (SignatureType.ofCode c).code = c) code (of_decide_eq_true valid.2)⟩)
    (fun type _ => by cases type <;> exact ⟨⟨(by decide : _ < 256 ^ 1), rfl⟩, rfl⟩)

/-- What ties a leaf to the long-term key. A hit leaves it out. -/
structure Fallback where
  header : Header
  authPath : Bytes
  sigLt : Bytes
  deriving DecidableEq

structure Signature where
  type : SignatureType
  ownerId : Bytes
  batchId : Bytes
  index : Nat
  nonce : Bytes
  wotsSig : Bytes
  fallback : Option Fallback
  deriving DecidableEq

/-- `batch_id || uint32 index` -/
def pkIdCodec : Codec (Bytes × Nat) := fixed 16 ⊗ uint 4

variable (s : Setting) (p : Params)

def fallbackCodec : Codec Fallback :=
  struct
    (((vector 2).holding (headerCodec s)).andThen fun header =>
      exactly 2 (header.height * p.n) ⊗ vector 2)
    (fun (header, authPath, sigLt) => { header, authPath, sigLt })
    (fun f => (f.header, f.authPath, f.sigLt))

/-- `p` is the negotiated suite's. -/
def signatureCodec : Codec Signature :=
  struct
    (typeCodec.andThen fun type =>
      exactly 1 32 ⊗ (vector 1).holding pkIdCodec ⊗ exactly 1 p.n ⊗
      exactly 2 (p.chains * p.n) ⊗
      if type = .hit then absent none else present (fallbackCodec s p))
    (fun (type, ownerId, (batchId, index), nonce, wotsSig, fallback) =>
      { type, ownerId, batchId, index, nonce, wotsSig, fallback })
    (fun g => (g.type, g.ownerId, (g.batchId, g.index), g.nonce, g.wotsSig, g.fallback))

theorem fallback_valid {s : Setting} {p : Params} {g : Signature} {f : Fallback}
    (valid : (signatureCodec s p).Valid g) (carried : g.fallback = some f) :
    (fallbackCodec s p).Valid f := by
  have tail : Codec.Valid (if g.type = .hit then _ else _) g.fallback := valid.2.2.2.2.2
  split at tail
  · simp [carried, absent] at tail
  · simpa [carried, present] using tail

end Looma
