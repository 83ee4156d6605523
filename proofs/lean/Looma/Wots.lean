import Looma.Digits
import Looma.Hash
/-! # One-time keys: FIPS 205, section 5 -/
namespace Looma
variable (hs : Hasher) (skSeed : Bytes) (key : Nat)

/-- Takes `x`, at position `start` of chain `i`, `steps` positions up. Algorithm 5. -/
def chain (i : Nat) (x : Bytes) (start : Nat) : Nat → Bytes
  | 0 => x
  | steps + 1 => hs.tweakHash (.f key i (start + steps)) (chain i x start steps)

/-- The signer's own value at a position of chain `i`. -/
def signerValue (i position : Nat) : Bytes :=
  chain hs key i (hs.tweakHash (.prf key i) skSeed) 0 position

def signerEnds : Bytes := join hs.chains fun i => signerValue hs skSeed key i (hs.w - 1)

/-- The one-time public key. Algorithm 6. -/
def leafFromSecret : Bytes := hs.tweakHash (.t key) (signerEnds hs skSeed key)

/-- Algorithm 7. -/
def wotsSign (digest : Bytes) : Bytes :=
  join hs.chains fun i => signerValue hs skSeed key i (digit hs.toParams digest i)

/-- The value that a verifier computes at a position of chain `i`, from the signature alone. -/
def verifierValue (sig digest : Bytes) (i position : Nat) : Bytes :=
  let start := digit hs.toParams digest i
  chain hs key i (nth hs.n sig i) start (position - start)

def verifierEnds (sig digest : Bytes) : Bytes :=
  join hs.chains fun i => verifierValue hs key sig digest i (hs.w - 1)

/-- Algorithm 8. -/
def leafFromSignature (sig digest : Bytes) : Bytes :=
  hs.tweakHash (.t key) (verifierEnds hs key sig digest)

theorem length_chain {x : Bytes} (i start steps : Nat) (len : x.length = hs.n) :
    (chain hs key i x start steps).length = hs.n := by
  cases steps <;> simp [chain, len]

@[simp] theorem length_signerValue (i position : Nat) :
    (signerValue hs skSeed key i position).length = hs.n := length_chain _ _ _ _ _ (by simp)

@[simp] theorem length_verifierValue (sig digest : Bytes) (i position : Nat) :
    (verifierValue hs key sig digest i position).length = hs.n := length_chain _ _ _ _ _ (by simp)

@[simp] theorem length_leafFromSecret : (leafFromSecret hs skSeed key).length = hs.n := by
  simp [leafFromSecret]

@[simp] theorem length_wotsSign (digest : Bytes) :
    (wotsSign hs skSeed key digest).length = hs.chains * hs.n := length_join (by simp) _

theorem signerValue_succ (i position : Nat) : signerValue hs skSeed key i (position + 1) =
    hs.tweakHash (.f key i position) (signerValue hs skSeed key i position) := by
  simp [signerValue, chain]

theorem verifierValue_succ {sig digest : Bytes} {i position : Nat}
    (h : digit hs.toParams digest i ≤ position) :
    verifierValue hs key sig digest i (position + 1) =
      hs.tweakHash (.f key i position) (verifierValue hs key sig digest i position) := by
  simp only [verifierValue, Nat.sub_add_comm h, chain, Nat.add_sub_cancel' h]

theorem verifierValue_wotsSign {digest : Bytes} {i position : Nat} (hi : i < hs.chains)
    (h : digit hs.toParams digest i ≤ position) :
    verifierValue hs key (wotsSign hs skSeed key digest) digest i position =
      signerValue hs skSeed key i position := by
  induction h with
  | refl => simp [verifierValue, chain, wotsSign, nth_join, hi]
  | step h ih => rw [verifierValue_succ _ _ h, signerValue_succ, ih]

theorem verifierEnds_wotsSign (digest : Bytes) :
    verifierEnds hs key (wotsSign hs skSeed key digest) digest = signerEnds hs skSeed key :=
  join_congr fun _ hi => verifierValue_wotsSign _ _ _ hi (Nat.le_sub_one_of_lt (digit_lt ..))

theorem leafFromSignature_wotsSign (digest : Bytes) :
    leafFromSignature hs key (wotsSign hs skSeed key digest) digest =
      leafFromSecret hs skSeed key := by
  rw [leafFromSignature, verifierEnds_wotsSign, leafFromSecret]

/-- A signature whose chain `i` starts below position `top` and ends where the signer's does
either holds a preimage of the signer's value at `top`, or collides with the chain above it. -/
theorem chain_preimage_or_collision {sig digest : Bytes} {i top : Nat} (hi : i < hs.chains)
    (below : digit hs.toParams digest i < top) (inside : top < hs.w)
    (ends : verifierEnds hs key sig digest = signerEnds hs skSeed key) :
    hs.tweakHash (.f key i (top - 1)) (verifierValue hs key sig digest i (top - 1)) =
        signerValue hs skSeed key i top ∨
      ∃ step < hs.w - 1, top ≤ step ∧ hs.Collides (.f key i step)
        (verifierValue hs key sig digest i step) (signerValue hs skSeed key i step) := by
  by_cases reached : verifierValue hs key sig digest i top = signerValue hs skSeed key i top
  · left
    rw [← verifierValue_succ _ _ (by omega), Nat.sub_add_cancel (by omega), reached]
  · right
    have sameEnd := congrArg (nth hs.n · i) ends
    simp only [verifierEnds, signerEnds] at sameEnd
    rw [nth_join (by simp) hi, nth_join (by simp) hi] at sameEnd
    obtain ⟨k, hk, apart, meets⟩ := exists_meeting (count := hs.w - 1 - top)
      (f := fun k => verifierValue hs key sig digest i (top + k))
      (g := fun k => signerValue hs skSeed key i (top + k)) reached
      (by rwa [Nat.add_sub_cancel' (by omega)])
    refine ⟨top + k, by omega, by omega, apart, ?_⟩
    rwa [← verifierValue_succ _ _ (by omega), ← signerValue_succ]

end Looma
