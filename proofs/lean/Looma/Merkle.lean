import Looma.Hash
/-! # The tree of a batch: FIPS 205, section 6 -/
namespace Looma
variable (hs : Hasher) (leaves : Nat → Bytes)

/-- Node `index` at a height of the tree over `leaves`. Algorithm 9. -/
def node : (height index : Nat) → Bytes
  | 0, index => leaves index
  | height + 1, index =>
    hs.tweakHash (.h (height + 1) index) (node height (2 * index) ++ node height (2 * index + 1))

def sibling (index : Nat) : Nat := if index % 2 = 0 then index + 1 else index - 1

/-- From the leaf's sibling up. Algorithm 10. -/
def authPath (height index : Nat) : Bytes :=
  join height fun level => node hs leaves level (sibling (index / 2 ^ level))

/-- The input of H for the node at `position` and its sibling. -/
def ordered (position : Nat) (own other : Bytes) : Bytes :=
  if position % 2 = 0 then own ++ other else other ++ own

/-- The address of the call that takes leaf `index` from `level` to the level above. -/
def parentAddress (index level : Nat) : Address := .h (level + 1) (index / 2 ^ (level + 1))

/-- Climbs from a leaf to the root of a tree of the given height. Algorithm 11. -/
def rootFromPath (leaf : Bytes) (index : Nat) (path : Bytes) : Nat → Bytes
  | 0 => leaf
  | level + 1 => hs.tweakHash (parentAddress index level)
      (ordered (index / 2 ^ level) (rootFromPath leaf index path level) (nth hs.n path level))

/-- What the verifier gives to H on the way up from `level`. -/
def verifierChildren (leaf : Bytes) (index : Nat) (path : Bytes) (level : Nat) : Bytes :=
  ordered (index / 2 ^ level) (rootFromPath hs leaf index path level) (nth hs.n path level)

/-- What the signer gave to the same call. -/
def signerChildren (index level : Nat) : Bytes :=
  node hs leaves level (2 * (index / 2 ^ (level + 1))) ++
    node hs leaves level (2 * (index / 2 ^ (level + 1)) + 1)

theorem signerChildren_eq (index level : Nat) : signerChildren hs leaves index level =
    ordered (index / 2 ^ level) (node hs leaves level (index / 2 ^ level))
      (node hs leaves level (sibling (index / 2 ^ level))) := by
  rw [signerChildren, Nat.pow_succ, ← Nat.div_div_eq_div_mul]
  generalize index / 2 ^ level = position
  unfold ordered sibling
  split <;> congr 2 <;> omega

theorem node_congr {other : Nat → Bytes} {height index : Nat}
    (h : ∀ i < (index + 1) * 2 ^ height, leaves i = other i) :
    node hs leaves height index = node hs other height index := by
  induction height generalizing index with
  | zero => exact h index (by omega)
  | succ k ih =>
    have child : ∀ c ≤ 2 * index + 1, node hs leaves k c = node hs other k c := fun c hc =>
      ih fun i hi => h i (Nat.lt_of_lt_of_le hi (by
        rw [Nat.pow_succ', ← Nat.mul_assoc]; exact Nat.mul_le_mul_right _ (by omega)))
    rw [node, node, child _ (by omega), child _ (by omega)]

variable {leaves} (sized : ∀ i, (leaves i).length = hs.n)
include sized

theorem length_node (height index : Nat) : (node hs leaves height index).length = hs.n := by
  cases height <;> simp [node, sized]

theorem length_authPath (height index : Nat) :
    (authPath hs leaves height index).length = height * hs.n :=
  length_join (fun _ => length_node hs sized ..) _

theorem rootFromPath_authPath {height level : Nat} (index : Nat) (h : level ≤ height) :
    rootFromPath hs (leaves index) index (authPath hs leaves height index) level =
      node hs leaves level (index / 2 ^ level) := by
  induction level with
  | zero => simp [rootFromPath, node]
  | succ k ih =>
    rw [rootFromPath, ih (by omega), authPath, nth_join (fun _ => length_node hs sized ..) h,
      ← signerChildren_eq]
    rfl

/-- A leaf and its own path lead to the root. -/
theorem path_leads_to_root {height index : Nat} (inside : index < 2 ^ height) :
    rootFromPath hs (leaves index) index (authPath hs leaves height index) height =
      node hs leaves height 0 := by
  rw [rootFromPath_authPath hs sized index (Nat.le_refl _), Nat.div_eq_of_lt inside]

/-- A path from any other leaf to the same root collides with the tree at one of its levels. -/
theorem path_collision {height index : Nat} {leaf path : Bytes} (inside : index < 2 ^ height)
    (other : leaf ≠ leaves index)
    (root : rootFromPath hs leaf index path height = node hs leaves height 0) :
    ∃ level < height, hs.Collides (parentAddress index level)
      (verifierChildren hs leaf index path level) (signerChildren hs leaves index level) := by
  obtain ⟨level, hl, apart, meets⟩ := exists_meeting (count := height)
    (f := rootFromPath hs leaf index path) (g := fun k => node hs leaves k (index / 2 ^ k))
    (by simpa [rootFromPath, node]) (by rwa [Nat.div_eq_of_lt inside])
  refine ⟨level, hl, fun same => apart ?_, meets⟩
  have siblings : (nth hs.n path level).length =
      (node hs leaves level (sibling (index / 2 ^ level))).length := by simp [length_node hs sized]
  rw [signerChildren_eq, verifierChildren, ordered, ordered] at same
  split at same
  · exact List.append_inj_left' same siblings
  · exact List.append_inj_right same siblings

end Looma
