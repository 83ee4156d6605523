import Looma.Codec
import Looma.Refusal
import Looma.Setting
/-! # The batch header, and what the long-term key signs -/
namespace Looma
open Codec

structure Header where
  suite : Nat
  height : Nat
  ownerId : Bytes
  groupId : Bytes
  signerId : Bytes
  epoch : Nat
  validFrom : Nat
  validTo : Nat
  pkSeed : Bytes
  root : Bytes
  deriving DecidableEq

/-- `uint8 version = 1`, then the body. -/
def versioned {α : Type} (body : Codec α) : Codec α :=
  ((uint 1).only (· == 1) ⊗ body).view (·.2) (1, ·) body.Valid
    (by rintro ⟨version, x⟩ ⟨⟨_, one⟩, valid⟩; exact ⟨valid, by simp_all⟩)
    (fun _ valid => ⟨⟨⟨(by decide : 1 < 256 ^ 1), rfl⟩, valid⟩, rfl⟩)

variable (s : Setting)

def headerCodec : Codec Header :=
  versioned <| struct
    (((uint 2).only s.knownSuite).andThen fun suite =>
      (uint 1).only (· ≤ s.maxHeight) ⊗ fixed 32 ⊗ (vector 1).only (·.length ≤ 32) ⊗ fixed 8 ⊗
      uint 8 ⊗ uint 8 ⊗ uint 8 ⊗ fixed (s.params suite).n ⊗ fixed (s.params suite).n)
    (fun (suite, height, ownerId, groupId, signerId, epoch, validFrom, validTo, pkSeed, root) =>
      { suite, height, ownerId, groupId, signerId, epoch, validFrom, validTo, pkSeed, root })
    (fun h => (h.suite, h.height, h.ownerId, h.groupId, h.signerId, h.epoch, h.validFrom,
      h.validTo, h.pkSeed, h.root))

def Header.batchId (h : Header) : Bytes := firstBytes 16 (s.sha256 ((headerCodec s).encode h))

def Header.hasher (h : Header) : Hasher :=
  { s.params h.suite with sha256 := s.sha256, pkSeed := h.pkSeed }

/-- The message of `sig_lt`. -/
def Header.batchMessage (h : Header) : Bytes :=
  List.replicate 64 0x20 ++ (ascii "Looma batch v1" ++ 0 :: (headerCodec s).encode h)

def Header.certifiedBy (h : Header) (sigLt : Bytes) : Bool :=
  s.verifyLongTerm h.ownerId (h.batchMessage s) sigLt

def Header.checkLifetime (h : Header) (maxLifetime : Nat) : Except Refusal Unit := do
  require (h.validFrom < h.validTo) .lifetimeNotPositive
  require (h.validTo - h.validFrom ≤ maxLifetime) .lifetimeTooLong

theorem batchMessage_injective {a b : Header} (validA : (headerCodec s).Valid a)
    (validB : (headerCodec s).Valid b) (h : a.batchMessage s = b.batchMessage s) : a = b :=
  (headerCodec s).encode_injective validA validB
    (List.cons.inj (List.append_cancel_left (List.append_cancel_left h))).2

/-- What the same key signs in a CertificateVerify (RFC 8446, section 4.4.3) is never a batch. -/
theorem batchMessage_ne_certificateVerify (h : Header) (rest : Bytes) :
    h.batchMessage s ≠ List.replicate 64 0x20 ++ (ascii "TLS 1.3, " ++ rest) := fun same => by
  simpa [ascii] using List.append_cancel_left same

end Looma
