import Looma.Bytes
/-! # WOTS+ parameters: FIPS 205, equations 5.1 to 5.4 -/
namespace Looma

/-- Any hash length and any power of two from 2 up for `w`. -/
structure Params where
  n : Nat
  lgW : Nat
  n_pos : 0 < n := by decide
  lgW_pos : 0 < lgW := by decide

namespace Params
variable (p : Params)

def w : Nat := 2 ^ p.lgW
def len1 : Nat := (8 * p.n + p.lgW - 1) / p.lgW
def len2 : Nat := (p.len1 * (p.w - 1)).log2 / p.lgW + 1
def chains : Nat := p.len1 + p.len2

theorem two_le_w : 2 ≤ p.w := Nat.pow_le_pow_right (n := 2) (by decide) p.lgW_pos

/-- The message digits have room for every bit of a digest. -/
theorem digest_fits : 8 * p.n ≤ p.lgW * p.len1 := by
  have room := Nat.lt_mul_div_succ (8 * p.n + p.lgW - 1) p.lgW_pos
  rw [Nat.mul_succ, ← len1] at room
  omega

/-- The checksum digits have room for the largest checksum. -/
theorem checksum_fits : p.len1 * (p.w - 1) < p.w ^ p.len2 := by
  refine Nat.lt_of_lt_of_le Nat.lt_log2_self ?_
  rw [show p.w ^ p.len2 = 2 ^ (p.lgW * p.len2) from (Nat.pow_mul ..).symm]
  exact Nat.pow_le_pow_right (by decide) (Nat.lt_mul_div_succ _ p.lgW_pos)

theorem len1_pos : 0 < p.len1 :=
  Nat.pos_of_mul_pos_left (a := p.lgW) (by have := p.digest_fits; have := p.n_pos; omega)

end Params
end Looma
