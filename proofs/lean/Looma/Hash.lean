import Looma.Params
/-! # Addresses and the hash calls PRF, F, H and T: FIPS 205, section 11.2.1

SHA-256 is a parameter, and no theorem assumes anything of it.
-/
namespace Looma

/-- Which call of a batch this is. -/
inductive Address where
  | prf (key chain : Nat)
  | f (key chain step : Nat)
  | t (key : Nat)
  | h (height index : Nat)
  deriving DecidableEq

/-- The type and the three words that follow it. -/
def Address.words : Address → Nat × Nat × Nat × Nat
  | .f key chain step => (0, key, chain, step)
  | .t key => (1, key, 0, 0)
  | .h height index => (2, 0, height, index)
  | .prf key chain => (5, key, chain, 0)

/-- The 22-byte compressed address. -/
def Address.encode (a : Address) (layer tree : Nat) : Bytes :=
  let (type, first, second, third) := a.words
  toByte layer 1 ++ toByte tree 8 ++
    (toByte type 1 ++ (toByte first 4 ++ (toByte second 4 ++ toByte third 4)))

def Address.Fits (a : Address) : Prop :=
  a.words.2.1 < 256 ^ 4 ∧ a.words.2.2.1 < 256 ^ 4 ∧ a.words.2.2.2 < 256 ^ 4

theorem toByte_append_injective {x y size : Nat} {r s : Bytes} (hx : x < 256 ^ size)
    (hy : y < 256 ^ size) (h : toByte x size ++ r = toByte y size ++ s) : x = y ∧ r = s := by
  obtain ⟨head, tail⟩ := List.append_inj h (by simp)
  exact ⟨by rw [← toInt_toByte hx, head, toInt_toByte hy], tail⟩

/-- Two different calls of a batch never share an address. -/
theorem address_injective {a b : Address} {layer tree : Nat} (fitsA : a.Fits) (fitsB : b.Fits)
    (h : a.encode layer tree = b.encode layer tree) : a = b := by
  have typeFits : ∀ c : Address, c.words.1 < 256 ^ 1 := fun c => by cases c <;> simp [Address.words]
  obtain ⟨type, h⟩ := toByte_append_injective (typeFits a) (typeFits b) (List.append_cancel_left h)
  obtain ⟨first, h⟩ := toByte_append_injective fitsA.1 fitsB.1 h
  obtain ⟨second, h⟩ := toByte_append_injective fitsA.2.1 fitsB.2.1 h
  obtain ⟨third, -⟩ := toByte_append_injective fitsA.2.2 fitsB.2.2 (congrArg (· ++ []) h)
  have words : a.words = b.words := Prod.ext type (Prod.ext first (Prod.ext second third))
  cases a <;> cases b <;> simp [Address.words] at words <;> simp [words]

/-- The hash functions of one batch. -/
structure Hasher extends Params where
  sha256 : Bytes → Bytes
  pkSeed : Bytes
  /-- Both 0 in Looma. Other values reproduce SLH-DSA's trees. -/
  layer : Nat := 0
  tree : Nat := 0

/-- PRF, F, H and T differ only in their addresses. -/
def Hasher.tweakHash (hs : Hasher) (address : Address) (input : Bytes) : Bytes :=
  firstBytes hs.n <|
    hs.sha256 (hs.pkSeed ++ (zeros (64 - hs.n) ++ (address.encode hs.layer hs.tree ++ input)))

@[simp] theorem Hasher.length_tweakHash (hs : Hasher) (address : Address) (input : Bytes) :
    (hs.tweakHash address input).length = hs.n := length_firstBytes ..

/-- These two inputs differ, and the call at this address maps them to one output. -/
def Hasher.Collides (hs : Hasher) (address : Address) (x y : Bytes) : Prop :=
  x ≠ y ∧ hs.tweakHash address x = hs.tweakHash address y

instance (hs : Hasher) (address : Address) (x y : Bytes) : Decidable (hs.Collides address x y) :=
  inferInstanceAs (Decidable (_ ∧ _))

/-- Two sequences that start apart and end together meet at some step. -/
theorem exists_meeting {f g : Nat → Bytes} {count : Nat} (start : f 0 ≠ g 0)
    (finish : f count = g count) : ∃ k < count, f k ≠ g k ∧ f (k + 1) = g (k + 1) := by
  induction count with
  | zero => exact absurd finish start
  | succ k ih =>
    by_cases earlier : f k = g k
    · obtain ⟨j, hj, meets⟩ := ih earlier
      exact ⟨j, by omega, meets⟩
    · exact ⟨k, by omega, earlier, finish⟩

end Looma
