import Looma.Signature
/-! # The cache hint, its Bloom filter, and the choice of signature type -/
namespace Looma
open Codec

structure Hint where
  ownerIdS : Bytes
  bloom : Bytes
  k : Nat
  deriving DecidableEq

def hintCodec : Codec Hint :=
  versioned <| struct
    (vector 1 ⊗ (vector 2).only (·.length ≤ 1024) ⊗ (uint 1).only fun k => 1 ≤ k && k ≤ 32)
    (fun (ownerIdS, bloom, k) => { ownerIdS, bloom, k }) (fun h => (h.ownerIdS, h.bloom, h.k))

/-- A hint of an unknown version counts as none, whatever follows the version. -/
def decodeHint (bytes : Bytes) : Except Refusal (Option Hint) :=
  if bytes.head?.any (· ≠ 1) then .ok none else some <$> expect (hintCodec.decode bytes) .malformed

variable (sha256 : Bytes → Bytes)

/-- The bits that stand for a batch in a filter of `size` bytes. -/
def probes (size k : Nat) (batchId : Bytes) : List Nat :=
  (List.range k).map fun i =>
    toInt (nth 4 (sha256 (batchId ++ toByte (i / 8) 1)) (i % 8)) % (8 * size)

def testBit (bloom : Bytes) (bit : Nat) : Bool :=
  bloom[bit / 8]?.any (·.toNat.testBit (bit % 8))

def setBit (bloom : Bytes) (bit : Nat) : Bytes :=
  bloom.modify (bit / 8) (· ||| UInt8.ofNat (2 ^ (bit % 8)))

def bloomContains (bloom : Bytes) (k : Nat) (batchId : Bytes) : Bool :=
  (probes sha256 bloom.length k batchId).all (testBit bloom)

def bloomOf (size k : Nat) (batchIds : List Bytes) : Bytes :=
  (batchIds.flatMap (probes sha256 size k)).foldl setBit (zeros size)

def chooseType (hint : Option Hint) (batchId : Bytes) : SignatureType :=
  match hint with
  | none => .dual
  | some hint => if bloomContains sha256 hint.bloom hint.k batchId then .hit else .miss

theorem length_setBits (bits : List Nat) (bloom : Bytes) :
    (bits.foldl setBit bloom).length = bloom.length := by
  induction bits generalizing bloom <;> simp [setBit, *]

theorem testBit_setBit {bloom : Bytes} {bit set : Nat} (inside : bit < 8 * bloom.length)
    (h : testBit bloom bit ∨ bit = set) : testBit (setBit bloom set) bit := by
  have byte : bit / 8 < bloom.length := Nat.div_lt_of_lt_mul inside
  have own : ∀ j < 8, (2 ^ j % 256).testBit j := by decide
  simp only [testBit, setBit, List.getElem?_modify, List.getElem?_eq_getElem byte] at h ⊢
  obtain h | rfl := h
  · by_cases same : set / 8 = bit / 8 <;> simp_all
  · simp [own _ (Nat.mod_lt bit (by decide))]

theorem testBit_setBits {bloom : Bytes} {bit : Nat} {bits : List Nat}
    (inside : bit < 8 * bloom.length) (h : testBit bloom bit ∨ bit ∈ bits) :
    testBit (bits.foldl setBit bloom) bit := by
  induction bits generalizing bloom with
  | nil => simpa using h
  | cons set bits ih =>
    rw [List.mem_cons, ← or_assoc] at h
    exact ih (by simpa [setBit] using inside) (h.imp_left (testBit_setBit inside))

/-- A filter of at least one byte contains every batch that was put in it. -/
theorem bloom_no_false_negatives {size k : Nat} {batchIds : List Bytes} {batchId : Bytes}
    (room : 0 < size) (member : batchId ∈ batchIds) :
    bloomContains sha256 (bloomOf sha256 size k batchIds) k batchId := by
  have len : (zeros size).length = size := List.length_replicate
  rw [bloomContains, bloomOf, length_setBits, len, List.all_eq_true]
  refine fun bit probe => testBit_setBits ?_ (.inr (List.mem_flatMap.2 ⟨batchId, member, probe⟩))
  obtain ⟨i, -, rfl⟩ := List.mem_map.1 probe
  rw [len]
  exact Nat.mod_lt _ (by omega)

end Looma
