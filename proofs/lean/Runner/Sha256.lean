import Looma.Bytes
/-! # SHA-256 (FIPS 180-4), to run the model with. No theorem depends on it. -/
namespace Looma.Sha256

def primes : List Nat :=
  (List.range 312).filter fun p => 2 ≤ p ∧ (List.range' 2 (p - 2)).all (p % · ≠ 0)

/-- The first 32 bits of the fractional part of a root of `p`. Sections 4.2.2 and 5.3.3. -/
def rootFraction (degree p : Nat) : UInt32 :=
  .ofNat <| (List.range 40).foldr (init := 0) fun bit root =>
    if (root + 2 ^ bit) ^ degree ≤ p * 2 ^ (32 * degree) then root + 2 ^ bit else root

def roundConstants : Array UInt32 := (primes.map (rootFraction 3)).toArray

structure Words where
  (a b c d e f g h : UInt32)

def initial : Words :=
  let word (i : Nat) := rootFraction 2 primes[i]!
  ⟨word 0, word 1, word 2, word 3, word 4, word 5, word 6, word 7⟩

@[inline] def rotate (x n : UInt32) : UInt32 := x >>> n ||| x <<< (32 - n)

def schedule (padded : ByteArray) (offset : Nat) : Array UInt32 := Id.run do
  let mut w := Array.emptyWithCapacity 64
  for t in [0:16] do
    let byte (i : Nat) := padded[offset + 4 * t + i]!.toUInt32
    w := w.push (byte 0 <<< 24 ||| byte 1 <<< 16 ||| byte 2 <<< 8 ||| byte 3)
  for t in [16:64] do
    let (x, y) := (w[t - 15]!, w[t - 2]!)
    w := w.push (w[t - 16]! + (rotate x 7 ^^^ rotate x 18 ^^^ x >>> 3) + w[t - 7]! +
      (rotate y 17 ^^^ rotate y 19 ^^^ y >>> 10))
  return w

def rounds (w : Array UInt32) (t : Nat) (a b c d e f g h : UInt32) : Words :=
  if t < 64 then
    let t1 := h + (rotate e 6 ^^^ rotate e 11 ^^^ rotate e 25) + (e &&& f ^^^ ~~~e &&& g) +
      roundConstants[t]! + w[t]!
    let t2 := (rotate a 2 ^^^ rotate a 13 ^^^ rotate a 22) + (a &&& b ^^^ a &&& c ^^^ b &&& c)
    rounds w (t + 1) (t1 + t2) a b c (d + t1) e f g
  else ⟨a, b, c, d, e, f, g, h⟩

def compress (s : Words) (w : Array UInt32) : Words :=
  let r := rounds w 0 s.a s.b s.c s.d s.e s.f s.g s.h
  ⟨s.a + r.a, s.b + r.b, s.c + r.c, s.d + r.d, s.e + r.e, s.f + r.f, s.g + r.g, s.h + r.h⟩

def hash (message : Bytes) : Bytes :=
  let length := message.length
  let padding := 0x80 :: zeros ((119 - length % 64) % 64) ++ toByte (8 * length) 8
  let padded :=
    padding.foldl .push (message.foldl .push (ByteArray.emptyWithCapacity (length + 72)))
  let s := (padded.size / 64).fold (fun i _ s => compress s (schedule padded (64 * i))) initial
  [s.a, s.b, s.c, s.d, s.e, s.f, s.g, s.h].flatMap fun (x : UInt32) =>
    [(x >>> 24).toUInt8, (x >>> 16).toUInt8, (x >>> 8).toUInt8, x.toUInt8]

end Looma.Sha256
