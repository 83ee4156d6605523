/-! # Byte strings, blocks and big-endian numbers -/
namespace Looma

abbrev Bytes := List UInt8

def zeros (n : Nat) : Bytes := List.replicate n 0

def ascii (text : String) : Bytes := text.toList.map fun c => c.toNat.toUInt8

/-- The first `n` bytes. Padding a short string makes the length `n` whatever the hash returns. -/
def firstBytes (n : Nat) (b : Bytes) : Bytes :=
  let head := b.take n
  head ++ zeros (n - head.length)

@[simp] theorem length_firstBytes (n : Nat) (b : Bytes) : (firstBytes n b).length = n := by
  simp [firstBytes, zeros]; omega

theorem firstBytes_append {n : Nat} {a : Bytes} (b : Bytes) (h : a.length = n) :
    firstBytes n (a ++ b) = a := by
  subst h; simp [firstBytes, zeros]

/-- Block `i` of a string of `n`-byte blocks. -/
def nth (n : Nat) (b : Bytes) (i : Nat) : Bytes := firstBytes n (b.drop (i * n))

@[simp] theorem length_nth (n : Nat) (b : Bytes) (i : Nat) : (nth n b i).length = n := by
  simp [nth]

/-- `f 0 || f 1 || … || f (count - 1)` -/
def join (count : Nat) (f : Nat → Bytes) : Bytes := (List.range count).flatMap f

theorem join_succ (count : Nat) (f : Nat → Bytes) :
    join (count + 1) f = join count f ++ f count := by
  simp [join, List.range_succ]

theorem length_join {n : Nat} {f : Nat → Bytes} (h : ∀ i, (f i).length = n) (count : Nat) :
    (join count f).length = count * n := by
  induction count with
  | zero => simp [join]
  | succ k ih => simp [join_succ, ih, h, Nat.succ_mul]

theorem join_congr {count : Nat} {f g : Nat → Bytes} (h : ∀ i < count, f i = g i) :
    join count f = join count g := by
  induction count with
  | zero => rfl
  | succ k ih => rw [join_succ, join_succ, ih fun i hi => h i (by omega), h k (by omega)]

theorem nth_join {n count i : Nat} {f : Nat → Bytes} (h : ∀ i, (f i).length = n)
    (hi : i < count) : nth n (join count f) i = f i := by
  obtain ⟨rest, split⟩ : ∃ rest, join count f = join i f ++ (f i ++ rest) := by
    induction hi with
    | refl => exact ⟨[], by simp [join_succ]⟩
    | @step k _ ih => obtain ⟨rest, e⟩ := ih; exact ⟨rest ++ f k, by simp [join_succ, e]⟩
  rw [nth, split, List.drop_left' (length_join h i), firstBytes_append _ (h i)]

/-- Digit `i` of `x` written with `count` digits in base `base`, the most significant first. -/
def digitAt (base count x i : Nat) : Nat := x / base ^ (count - 1 - i) % base

/-- FIPS 205, algorithm 3. -/
def toByte (x : Nat) : Nat → Bytes
  | 0 => []
  | size + 1 => toByte (x / 256) size ++ [UInt8.ofNat x]

/-- FIPS 205, algorithm 2. -/
def toInt (b : Bytes) : Nat := b.foldl (fun total byte => total * 256 + byte.toNat) 0

@[simp] theorem length_toByte (x size : Nat) : (toByte x size).length = size := by
  induction size generalizing x <;> simp [toByte, *]

theorem toInt_snoc (b : Bytes) (byte : UInt8) :
    toInt (b ++ [byte]) = toInt b * 256 + byte.toNat := by
  simp [toInt]

theorem toInt_toByte {x size : Nat} (h : x < 256 ^ size) : toInt (toByte x size) = x := by
  induction size generalizing x with
  | zero => simp_all [toByte, toInt]
  | succ k ih =>
    rw [toByte, toInt_snoc, ih (Nat.div_lt_of_lt_mul (by rwa [Nat.pow_succ'] at h))]
    exact Nat.div_add_mod' x 256

theorem toByte_toInt (b : Bytes) : toInt b < 256 ^ b.length ∧ toByte (toInt b) b.length = b := by
  rw [← b.reverse_reverse]
  induction b.reverse with
  | nil => simp [toInt, toByte]
  | cons byte rest ih =>
    have small := byte.toNat_lt
    have high : (toInt rest.reverse * 256 + byte.toNat) / 256 = toInt rest.reverse := by omega
    simp only [List.reverse_cons, toInt_snoc, List.length_append, List.length_singleton, toByte,
      high, ih.2, Nat.pow_succ]
    exact ⟨by omega, by simp⟩

theorem toInt_injective {a b : Bytes} (len : a.length = b.length) (h : toInt a = toInt b) :
    a = b := by
  rw [← (toByte_toInt a).2, ← (toByte_toInt b).2, len, h]

end Looma
