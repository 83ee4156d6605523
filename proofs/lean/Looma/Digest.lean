import Looma.Signature
/-! # The digest that a one-time key signs -/
namespace Looma
open Codec

/-- Everything that a signature speaks for. -/
structure DigestInput where
  nonce : Bytes
  purpose : UInt8
  type : SignatureType
  ownerId : Bytes
  batchId : Bytes
  index : Nat
  message : Bytes
  deriving DecidableEq

def DigestInput.encode (d : DigestInput) : Bytes :=
  d.nonce ++ (ascii "LoomaSig" ++ (d.purpose :: (toByte d.type.code 1 ++
    (d.ownerId ++ (d.batchId ++ (toByte d.index 4 ++ d.message))))))

/-- The fields carry no lengths, so all but the message must have their fixed ones. -/
def DigestInput.Valid (n : Nat) (d : DigestInput) : Prop :=
  d.nonce.length = n ∧ d.ownerId.length = 32 ∧ d.batchId.length = 16 ∧ d.index < 256 ^ 4

instance (n : Nat) (d : DigestInput) : Decidable (d.Valid n) := inferInstanceAs (Decidable (_ ∧ _))

def Hasher.digest (hs : Hasher) (d : DigestInput) : Bytes := firstBytes hs.n (hs.sha256 d.encode)

@[simp] theorem Hasher.length_digest (hs : Hasher) (d : DigestInput) :
    (hs.digest d).length = hs.n :=
  length_firstBytes ..

def Signature.digestInput (g : Signature) (purpose : UInt8) (message : Bytes) : DigestInput :=
  { g with purpose, message }

theorem digestInput_injective {n : Nat} {a b : DigestInput} (validA : a.Valid n)
    (validB : b.Valid n) (h : a.encode = b.encode) : a = b := by
  have codeFits : ∀ t : SignatureType, t.code < 256 ^ 1 := fun t => by cases t <;> decide
  obtain ⟨nonce, h⟩ := List.append_inj h (validA.1.trans validB.1.symm)
  obtain ⟨purpose, h⟩ := List.cons.inj (List.append_cancel_left h)
  obtain ⟨code, h⟩ := toByte_append_injective (codeFits _) (codeFits _) h
  obtain ⟨owner, h⟩ := List.append_inj h (validA.2.1.trans validB.2.1.symm)
  obtain ⟨batch, h⟩ := List.append_inj h (validA.2.2.1.trans validB.2.2.1.symm)
  obtain ⟨index, message⟩ := toByte_append_injective validA.2.2.2 validB.2.2.2 h
  have type : a.type = b.type := by
    revert code; cases a.type <;> cases b.type <;> decide
  cases a; cases b; congr

theorem digestInput_valid {s : Setting} {p : Params} {g : Signature}
    (valid : (signatureCodec s p).Valid g) (purpose : UInt8) (message : Bytes) :
    (g.digestInput purpose message).Valid p.n :=
  let ⟨_, owner, ⟨⟨batch, index⟩, _⟩, nonce, _⟩ := valid
  ⟨eq_of_beq nonce.2, eq_of_beq owner.2, batch, index⟩

end Looma
