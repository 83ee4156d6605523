import Looma.Signer
import Looma.Verifier
/-! # What can be extracted from a forgery

A `Break` names a place and holds no bytes of its own. `Break.Holds` takes one side of each claim
from the verifier's run on the forgery and the other from the signer's run, so the extractor cannot
pass off the signer's secrets, or a collision from elsewhere, as its find.
-/
namespace Looma

/-- All that one owner has signed, replicas included. -/
structure History where
  batches : List Batch
  /-- One entry for each one-time signature: its batch's header, and the digest's input. -/
  signed : List (Header × DigestInput)

/-- What one key has signed. -/
def History.signedBy (history : History) (header : Header) (index : Nat) : List DigestInput :=
  (history.signed.filter fun entry => entry.1 = header ∧ entry.2.index = index).map (·.2)

/-- The lowest position of a chain that the signatures on these inputs reveal. With no signature it
is the chain's end. -/
def lowestRevealed (hs : Hasher) (signed : List DigestInput) (chain : Nat) : Nat :=
  signed.foldr (fun input => min (digit hs.toParams (hs.digest input) chain)) (hs.w - 1)

/-- The values on which the verifier accepted. -/
structure Evidence extends Fallback where
  input : DigestInput
  wotsSig : Bytes

/-- A hit is read as if it carried the header, path and `sig_lt` of the record that it hit. -/
def evidence (s : Setting) (cache : Cache) (g : Signature) (purpose : UInt8) (message : Bytes) :
    Option Evidence :=
  let cached := (cache.find s g.ownerId g.batchId).map fun r =>
    { r with authPath := authPath (r.header.hasher s) (r.leaf s) r.header.height g.index }
  (g.fallback.or cached).map fun f =>
    { toFallback := f, input := g.digestInput purpose message, wotsSig := g.wotsSig }

inductive Break where
  | longTermForgery
  | digestCollision
  | treeCollision (level : Nat)
  | leafCollision
  | chainCollision (chain step : Nat)
  | chainPreimage (chain : Nat)
  deriving DecidableEq

variable (s : Setting) (history : History) (e : Evidence)

/-- The claim of each break, where `b` is the signer's batch with the header at hand. -/
def Break.HoldsIn (b : Batch) (found : Break) : Prop :=
  let hs := e.header.hasher s
  let key := e.input.index
  let digest := hs.digest e.input
  let forged := verifierValue hs key e.wotsSig digest
  let own := signerValue hs b.skSeed key
  match found with
  | .longTermForgery => False
  | .digestCollision => ∃ input ∈ history.signedBy e.header key,
      input.encode ≠ e.input.encode ∧ hs.digest input = digest
  | .treeCollision level => level < e.header.height ∧ hs.Collides (parentAddress key level)
      (verifierChildren hs (recomputeLeaf s e.header e.input e.wotsSig) key e.authPath level)
      (signerChildren hs (leafFromSecret hs b.skSeed) key level)
  | .leafCollision =>
      hs.Collides (.t key) (verifierEnds hs key e.wotsSig digest) (signerEnds hs b.skSeed key)
  | .chainCollision i step => i < hs.chains ∧ digit hs.toParams digest i ≤ step ∧ step < hs.w - 1 ∧
      hs.Collides (.f key i step) (forged i step) (own i step)
  | .chainPreimage i =>
      let lowest := lowestRevealed hs (history.signedBy e.header key) i
      i < hs.chains ∧ digit hs.toParams digest i < lowest ∧
        hs.tweakHash (.f key i (lowest - 1)) (forged i (lowest - 1)) = own i lowest

def Break.Holds : Break → Prop
  | .longTermForgery => e.header.certifiedBy s e.sigLt ∧
      ∀ b ∈ history.batches, b.header.batchMessage s ≠ e.header.batchMessage s
  | found => ∃ b ∈ history.batches, b.header = e.header ∧ found.HoldsIn s history e b

instance (b : Batch) (found : Break) : Decidable (found.HoldsIn s history e b) := by
  unfold Break.HoldsIn; dsimp only; split <;> infer_instance

instance (found : Break) : Decidable (found.Holds s history e) := by
  unfold Break.Holds; split <;> infer_instance

/-- Three places, one for each level of the tree, and `w` for each chain. -/
def Break.places (p : Params) (height : Nat) : List Break :=
  [.longTermForgery, .digestCollision, .leafCollision] ++ (List.range height).map .treeCollision ++
    (List.range p.chains).flatMap fun i =>
      .chainPreimage i :: (List.range (p.w - 1)).map (.chainCollision i)

/-- The extractor: a program that tries each place. -/
def extract : Option Break :=
  (Break.places (e.header.hasher s).toParams e.header.height).find? (·.Holds s history e)

theorem extract_holds {found : Break} (h : extract s history e = some found) :
    found.Holds s history e :=
  of_decide_eq_true (List.find?_some (p := fun found : Break => found.Holds s history e) h)

theorem extract_isSome {found : Break} (holds : found.Holds s history e) :
    (extract s history e).isSome := by
  refine List.find?_isSome.2 ⟨found, ?_, decide_eq_true holds⟩
  cases found with
  | longTermForgery | digestCollision | leafCollision => simp [Break.places]
  | treeCollision | chainPreimage =>
    obtain ⟨_, -, -, inside, -⟩ := holds
    simp [Break.places, inside]
  | chainCollision => obtain ⟨_, -, -, chain, -, step, -⟩ := holds; simp [Break.places, chain, step]

end Looma
