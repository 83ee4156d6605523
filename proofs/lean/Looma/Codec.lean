import Looma.Bytes
/-! # Encodings in RFC 8446's notation, each carrying the proof that it is one-to-one -/
namespace Looma

/-- An encoder and a reader that accepts the encodings of valid values and nothing else. -/
structure Codec (α : Type) where
  Valid : α → Prop
  encode : α → Bytes
  read : Bytes → Option (α × Bytes)
  read_iff : ∀ b x rest, read b = some (x, rest) ↔ Valid x ∧ b = encode x ++ rest

namespace Codec
variable {α β : Type}

/-- Reads a whole string: a trailing byte is an error. -/
def decode (c : Codec α) (b : Bytes) : Option α :=
  match c.read b with
  | some (x, []) => some x
  | _ => none

/-- A string decodes to `x` exactly when `x` is valid and the string is its encoding. -/
theorem decode_iff (c : Codec α) {b : Bytes} {x : α} :
    c.decode b = some x ↔ c.Valid x ∧ b = c.encode x := by
  rw [← List.append_nil (c.encode x), ← c.read_iff, decode]
  split <;> simp_all

theorem encode_injective (c : Codec α) {x y : α} (hx : c.Valid x) (hy : c.Valid y)
    (h : c.encode x = c.encode y) : x = y :=
  Option.some.inj ((c.decode_iff.2 ⟨hx, h.symm⟩).symm.trans (c.decode_iff.2 ⟨hy, rfl⟩))

/-- `opaque x[size]` -/
def fixed (size : Nat) : Codec Bytes where
  Valid x := x.length = size
  encode x := x
  read b := if size ≤ b.length then some (b.take size, b.drop size) else none
  read_iff b x rest := by
    constructor
    · simp only [Option.ite_none_right_eq_some, Option.some.injEq, Prod.mk.injEq]
      rintro ⟨h, rfl, rfl⟩
      simp [h]
    · rintro ⟨rfl, rfl⟩; simp

/-- One field, then another whose form may depend on it. -/
def andThen (first : Codec α) (second : α → Codec β) : Codec (α × β) where
  Valid x := first.Valid x.1 ∧ (second x.1).Valid x.2
  encode x := first.encode x.1 ++ (second x.1).encode x.2
  read b := (first.read b).bind fun (x, b) => ((second x).read b).map fun (y, b) => ((x, y), b)
  read_iff b := by
    rintro ⟨x, y⟩ rest
    simp only [Option.bind_eq_some_iff, Option.map_eq_some_iff, Prod.exists, read_iff,
      Prod.mk.injEq]
    constructor
    · rintro ⟨_, _, ⟨hx, rfl⟩, _, _, ⟨hy, rfl⟩, ⟨rfl, rfl⟩, rfl⟩; simp [hx, hy]
    · rintro ⟨⟨hx, hy⟩, rfl⟩
      exact ⟨x, _, ⟨hx, List.append_assoc ..⟩, y, rest, ⟨hy, rfl⟩, ⟨rfl, rfl⟩, rfl⟩

def pair (first : Codec α) (second : Codec β) : Codec (α × β) := first.andThen fun _ => second

scoped infixr:35 " ⊗ " => pair

/-- The same bytes, seen as another type. -/
def view (c : Codec α) (pack : α → β) (unpack : β → α) (Valid : β → Prop)
    (sound : ∀ x, c.Valid x → Valid (pack x) ∧ unpack (pack x) = x)
    (complete : ∀ y, Valid y → c.Valid (unpack y) ∧ pack (unpack y) = y) : Codec β where
  Valid := Valid
  encode y := c.encode (unpack y)
  read b := (c.read b).map fun (x, rest) => (pack x, rest)
  read_iff b y rest := by
    simp only [Option.map_eq_some_iff, Prod.exists, read_iff, Prod.mk.injEq]
    constructor
    · rintro ⟨x, _, ⟨hx, rfl⟩, rfl, rfl⟩; simp [sound x hx]
    · rintro ⟨hy, rfl⟩; exact ⟨unpack y, rest, ⟨(complete y hy).1, rfl⟩, (complete y hy).2, rfl⟩

/-- A tuple of fields, seen as a structure. -/
def struct (c : Codec α) (pack : α → β) (unpack : β → α)
    (unpack_pack : ∀ x, unpack (pack x) = x := by intros; rfl)
    (pack_unpack : ∀ y, pack (unpack y) = y := by intros; rfl) : Codec β :=
  c.view pack unpack (fun y => c.Valid (unpack y))
    (fun x h => by simp [unpack_pack, h]) (fun y h => ⟨h, pack_unpack y⟩)

/-- Refuses the values that fail a test. -/
def only (c : Codec α) (test : α → Bool) : Codec α where
  Valid x := c.Valid x ∧ test x
  encode := c.encode
  read b := (c.read b).filter fun (x, _) => test x
  read_iff b x rest := by simp only [Option.filter_eq_some_iff, read_iff, and_right_comm]

/-- A big-endian integer of `size` bytes. -/
def uint (size : Nat) : Codec Nat :=
  (fixed size).view toInt (toByte · size) (· < 256 ^ size)
    (fun b h => h ▸ toByte_toInt b) (fun _ h => ⟨length_toByte .., toInt_toByte h⟩)

/-- `opaque x<0..256^size-1>` -/
def vector (size : Nat) : Codec Bytes :=
  ((uint size).andThen fixed).view (·.2) (fun b => (b.length, b)) (·.length < 256 ^ size)
    (by rintro ⟨_, b⟩ ⟨small, (rfl : b.length = _)⟩; exact ⟨small, rfl⟩)
    (fun _ h => ⟨⟨h, rfl⟩, rfl⟩)

/-- A vector whose length is prescribed. -/
def exactly (size length : Nat) : Codec Bytes := (vector size).only (·.length == length)

/-- `opaque x<1..256^size-1>` -/
def nonempty (size : Nat) : Codec Bytes := (vector size).only (0 < ·.length)

/-- No bytes, standing for one value. -/
def absent (value : α) : Codec α where
  Valid x := x = value
  encode _ := []
  read b := some (value, b)
  read_iff b x rest := by simp [eq_comm]

/-- A field that is there. -/
def present (c : Codec α) : Codec (Option α) where
  Valid x := ∃ y, x = some y ∧ c.Valid y
  encode x := (x.map c.encode).getD []
  read b := (c.read b).map fun (x, rest) => (some x, rest)
  read_iff b x rest := by cases x <;> simp [read_iff]

/-- A structure carried inside the bytes of `outer`, which it must fill. -/
def parsed (outer : Codec Bytes) (Valid : α → Prop) (encode : α → Bytes) (decode : Bytes → Option α)
    (exact : ∀ {b x}, decode b = some x ↔ Valid x ∧ b = encode x) : Codec α where
  Valid x := Valid x ∧ outer.Valid (encode x)
  encode x := outer.encode (encode x)
  read b := (outer.read b).bind fun (body, rest) => (decode body).map (·, rest)
  read_iff b x rest := by
    simp only [Option.bind_eq_some_iff, Option.map_eq_some_iff, Prod.exists, read_iff, exact,
      Prod.mk.injEq]
    constructor
    · rintro ⟨_, _, ⟨fits, rfl⟩, _, ⟨hx, rfl⟩, rfl, rfl⟩; exact ⟨⟨hx, fits⟩, rfl⟩
    · rintro ⟨⟨hx, fits⟩, rfl⟩; exact ⟨_, _, ⟨fits, rfl⟩, _, ⟨hx, rfl⟩, rfl, rfl⟩

def holding (outer : Codec Bytes) (inner : Codec α) : Codec α :=
  outer.parsed inner.Valid inner.encode inner.decode inner.decode_iff

/-- Reads items until the string ends, at most `fuel` of them. -/
def readAll (c : Codec α) : (fuel : Nat) → Bytes → Option (List α)
  | _, [] => some []
  | 0, _ :: _ => none
  | fuel + 1, b@(_ :: _) => (c.read b).bind fun (x, rest) => (c.readAll fuel rest).map (x :: ·)

theorem readAll_iff (c : Codec α) (takesRoom : ∀ x, c.encode x ≠ []) {fuel : Nat} {b : Bytes}
    {items : List α} (enough : b.length ≤ fuel) :
    c.readAll fuel b = some items ↔ (∀ x ∈ items, c.Valid x) ∧ b = items.flatMap c.encode := by
  induction items generalizing fuel b with
  | nil => cases b <;> cases fuel <;> simp [readAll, Option.bind_eq_some_iff]
  | cons x items ih =>
    match fuel, b with
    | _, [] => simp [readAll, takesRoom]
    | fuel + 1, byte :: b =>
      have shorter : ∀ {rest}, byte :: b = c.encode x ++ rest → rest.length ≤ fuel := fun h => by
        have := List.length_pos_iff.2 (takesRoom x)
        rw [h, List.length_append] at enough
        omega
      simp only [readAll, Option.bind_eq_some_iff, Option.map_eq_some_iff, Prod.exists, read_iff,
        List.cons.injEq, List.forall_mem_cons, List.flatMap_cons]
      constructor
      · rintro ⟨_, rest, ⟨hx, split⟩, _, tail, rfl, rfl⟩
        obtain ⟨valid, rfl⟩ := (ih (shorter split)).1 tail
        exact ⟨⟨hx, valid⟩, split⟩
      · rintro ⟨⟨hx, valid⟩, split⟩
        exact ⟨x, _, ⟨hx, split⟩, items, (ih (shorter split)).2 ⟨valid, rfl⟩, rfl, rfl⟩

/-- A list of items that fills the bytes of `outer`. -/
def holdingAll (outer : Codec Bytes) (item : Codec α) (takesRoom : ∀ x, item.encode x ≠ []) :
    Codec (List α) :=
  outer.parsed (∀ x ∈ ·, item.Valid x) (·.flatMap item.encode) (fun b => item.readAll b.length b)
    (item.readAll_iff takesRoom (Nat.le_refl _))

end Codec
end Looma
