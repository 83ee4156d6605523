import Looma.Params
/-! # A digest's digits and their checksum: FIPS 205, algorithm 7, lines 1 to 7 -/
namespace Looma

def sumBelow (count : Nat) (f : Nat → Nat) : Nat :=
  match count with
  | 0 => 0
  | k + 1 => sumBelow k f + f k

/-- The digest as a number, with zero bits appended where `lg_w` does not divide its length. -/
def digestValue (p : Params) (digest : Bytes) : Nat :=
  toInt digest * 2 ^ (p.lgW * p.len1 - 8 * p.n)

def checksum (p : Params) (value : Nat) : Nat :=
  sumBelow p.len1 fun i => p.w - 1 - digitAt p.w p.len1 value i

/-- The digit that chain `i` signs. The standard shifts the checksum to a byte boundary and reads
`len2` digits from the left, which are the `len2` digits of the checksum itself. -/
def digit (p : Params) (digest : Bytes) (i : Nat) : Nat :=
  let value := digestValue p digest
  if i < p.len1 then digitAt p.w p.len1 value i
  else digitAt p.w p.len2 (checksum p value) (i - p.len1)

theorem digitAt_lt (p : Params) (count x i : Nat) : digitAt p.w count x i < p.w :=
  Nat.mod_lt _ (by have := p.two_le_w; omega)

theorem digit_lt (p : Params) (digest : Bytes) (i : Nat) : digit p digest i < p.w := by
  simp only [digit]; split <;> apply digitAt_lt

theorem le_of_digits_le {base count x y : Nat} (hx : x < base ^ count) (hy : y < base ^ count)
    (h : ∀ i < count, digitAt base count x i ≤ digitAt base count y i) : x ≤ y := by
  have low : ∀ k ≤ count, x % base ^ k ≤ y % base ^ k := by
    intro k
    induction k with
    | zero => simp [Nat.mod_one]
    | succ k ih =>
      intro hk
      have top := h (count - 1 - k) (by omega)
      simp only [digitAt, show count - 1 - (count - 1 - k) = k by omega] at top
      rw [Nat.mod_pow_succ, Nat.mod_pow_succ]
      exact Nat.add_le_add (ih (by omega)) (Nat.mul_le_mul_left _ top)
  simpa [Nat.mod_eq_of_lt hx, Nat.mod_eq_of_lt hy] using low count (Nat.le_refl _)

theorem sumBelow_le {count : Nat} {f g : Nat → Nat} (h : ∀ i < count, f i ≤ g i) :
    sumBelow count f ≤ sumBelow count g := by
  induction count with
  | zero => exact Nat.le_refl _
  | succ k ih => exact Nat.add_le_add (ih fun i hi => h i (by omega)) (h k (by omega))

theorem sumBelow_lt {count j : Nat} {f g : Nat → Nat} (h : ∀ i < count, f i ≤ g i)
    (hj : j < count) (strict : f j < g j) : sumBelow count f < sumBelow count g := by
  induction hj with
  | refl => exact Nat.add_lt_add_of_le_of_lt (sumBelow_le fun i hi => h i (by omega)) strict
  | @step k _ ih =>
    exact Nat.add_lt_add_of_lt_of_le (ih fun i hi => h i (by omega)) (h k (by omega))

theorem sumBelow_const (count c : Nat) : sumBelow count (fun _ => c) = count * c := by
  induction count <;> simp [sumBelow, Nat.succ_mul, *]

theorem checksum_lt (p : Params) (value : Nat) : checksum p value < p.w ^ p.len2 := by
  refine Nat.lt_of_le_of_lt ?_ p.checksum_fits
  rw [← sumBelow_const]
  exact sumBelow_le fun i _ => by have := digitAt_lt p p.len1 value i; omega

theorem digestValue_lt {p : Params} {digest : Bytes} (len : digest.length = p.n) :
    digestValue p digest < p.w ^ p.len1 := by
  have bound : toInt digest < 2 ^ (8 * p.n) := by
    rw [Nat.pow_mul, ← len]; exact (toByte_toInt digest).1
  rw [Params.w, ← Nat.pow_mul, ← Nat.add_sub_cancel' p.digest_fits, Nat.pow_add]
  exact Nat.mul_lt_mul_of_pos_right bound (Nat.two_pow_pos _)

/-- No digest's digits, checksum included, are all at or above another's. -/
theorem digits_antichain {p : Params} {a b : Bytes} (lenA : a.length = p.n) (lenB : b.length = p.n)
    (above : ∀ i < p.chains, digit p a i ≤ digit p b i) : a = b := by
  have messageUp : ∀ i < p.len1,
      digitAt p.w p.len1 (digestValue p a) i ≤ digitAt p.w p.len1 (digestValue p b) i :=
    fun i hi => by simpa [digit, hi] using above i (Nat.lt_add_right _ hi)
  have checksumUp : checksum p (digestValue p a) ≤ checksum p (digestValue p b) :=
    le_of_digits_le (checksum_lt ..) (checksum_lt ..) fun i hi => by
      simpa [digit, Nat.not_lt.2 (Nat.le_add_right p.len1 i)]
        using above (p.len1 + i) (Nat.add_lt_add_left hi _)
  -- One message digit strictly up would take the checksum strictly down.
  have messageDown : ∀ i < p.len1,
      digitAt p.w p.len1 (digestValue p b) i ≤ digitAt p.w p.len1 (digestValue p a) i := by
    refine fun j hj => Nat.not_lt.1 fun strict => Nat.not_lt.2 checksumUp ?_
    refine sumBelow_lt (fun i hi => by have := messageUp i hi; omega) hj ?_
    have := digitAt_lt p p.len1 (digestValue p b) j
    omega
  have same := Nat.le_antisymm
    (le_of_digits_le (digestValue_lt lenA) (digestValue_lt lenB) messageUp)
    (le_of_digits_le (digestValue_lt lenB) (digestValue_lt lenA) messageDown)
  exact toInt_injective (lenA.trans lenB.symm) (Nat.eq_of_mul_eq_mul_right (Nat.two_pow_pos _) same)

theorem exists_lower_digit {p : Params} {a b : Bytes} (lenA : a.length = p.n)
    (lenB : b.length = p.n) (differ : a ≠ b) : ∃ i < p.chains, digit p b i < digit p a i :=
  Decidable.byContradiction fun none =>
    differ (digits_antichain lenA lenB fun i hi => Nat.not_lt.1 fun lower => none ⟨i, hi, lower⟩)

/-- No digest is signed by the chains' ends alone: a public key is not a signature. -/
theorem exists_digit_below_end {p : Params} {a : Bytes} (len : a.length = p.n) :
    ∃ i < p.chains, digit p a i < p.w - 1 := by
  obtain ⟨b, lenB, differ⟩ : ∃ b : Bytes, b.length = p.n ∧ b ≠ a := by
    match a with
    | [] => exact absurd len (Nat.ne_of_lt p.n_pos)
    | byte :: rest => exact ⟨(byte + 1) :: rest, len, by simp⟩
  obtain ⟨i, hi, lower⟩ := exists_lower_digit lenB len differ
  exact ⟨i, hi, by have := digit_lt p b i; omega⟩

end Looma
