import Looma.Signer
import Looma.Verifier
/-! # An honest signature verifies, by path and by hit -/
namespace Looma
open Codec
variable {s : Setting} {ctx : Context} {b : Batch} {type : SignatureType} {index : Nat}
    {nonce : Bytes}

/-- The sizes fit the format's length fields. -/
structure Batch.Fits (s : Setting) (b : Batch) : Prop where
  nonce : (s.params b.header.suite).n < 2 ^ 8
  wotsSig : (s.params b.header.suite).chains * (s.params b.header.suite).n < 2 ^ 16
  height : b.header.height ≤ 32
  sigLt : b.sigLt.length < 2 ^ 16

theorem exactly_valid {size length : Nat} {x : Bytes} (len : x.length = length)
    (fits : length < 256 ^ size) : (exactly size length).Valid x :=
  ⟨show x.length < _ from len ▸ fits, beq_iff_eq.2 len⟩

theorem length_header_le {h : Header} (valid : (headerCodec s).Valid h) :
    ((headerCodec s).encode h).length ≤ 101 + 2 * (s.params h.suite).n := by
  obtain ⟨-, -, (owner : h.ownerId.length = _), ⟨-, group⟩, (signer : h.signerId.length = _),
    -, -, -, (seed : h.pkSeed.length = _), (root : h.root.length = _)⟩ := valid
  have group : h.groupId.length ≤ 32 := of_decide_eq_true group
  simp only [headerCodec, versioned, struct, view, pair, andThen, only, uint, vector, fixed,
    List.length_append, length_toByte] at *
  omega

theorem sign_valid (honest : b.Honest s) (fits : b.Fits s) (inside : index < 2 ^ b.header.height)
    (nonceLen : nonce.length = (s.params b.header.suite).n) (purpose : UInt8) (message : Bytes) :
    (signatureCodec s (s.params b.header.suite)).Valid
      (b.sign s type index nonce purpose message) := by
  have small := fits.nonce
  have indexFits : index < 2 ^ 32 :=
    Nat.lt_of_lt_of_le inside (Nat.pow_le_pow_right (by decide) fits.height)
  have fallback : (fallbackCodec s (s.params b.header.suite)).Valid (b.fallback s index) :=
    ⟨⟨honest.valid, Nat.lt_of_le_of_lt (length_header_le (h := b.header) honest.valid) (by omega)⟩,
      exactly_valid (length_authPath _ (b.length_leaves s) ..)
        (Nat.lt_of_le_of_lt (Nat.mul_le_mul_right _ fits.height) (by omega)),
      fits.sigLt⟩
  refine ⟨trivial, exactly_valid honest.valid.2.2.1 (by decide),
    ⟨⟨length_firstBytes .., indexFits⟩, ?_⟩, exactly_valid nonceLen fits.nonce,
    exactly_valid (length_wotsSign (b.header.hasher s) ..) fits.wotsSig, ?_⟩
  · change (b.header.batchId s ++ toByte index 4).length < 256 ^ 1
    simp [Header.batchId]
  · cases type
    case hit => rfl
    all_goals exact ⟨_, rfl, fallback⟩

theorem recomputeLeaf_sign (purpose : UInt8) (message : Bytes) :
    let g := b.sign s type index nonce purpose message
    recomputeLeaf s b.header (g.digestInput purpose message) g.wotsSig = b.leaves s index :=
  leafFromSignature_wotsSign ..

theorem record_leaf (chain : List Bytes) (inside : index < 2 ^ b.header.height) :
    (b.record s chain).leaf s index = b.leaves s index :=
  nth_join (b.length_leaves s) inside

/-- An honest record passes the rule for caching whenever its batch may be used. -/
theorem honest_record_passes (honest : b.Honest s) (certified : b.header.certifiedBy s b.sigLt)
    (admitted : ctx.Admits b.header) (chain : List Bytes) :
    checkRecord s (b.record s chain) (some ctx.ownerId) ctx.now ctx.maxLifetime = .ok () := by
  have rebuilds : (b.record s chain).rebuildsRoot s := beq_iff_eq.2 <|
    (node_congr _ _ fun _ hi =>
      record_leaf chain (by simpa [Batch.record] using hi)).trans honest.root.symm
  obtain ⟨owner, -, ⟨started, unexpired⟩, lifetime, -⟩ := admitted
  simp only [checkRecord, Header.checkLifetime, rebuilds, bind_ok, require_ok, expect_ok,
    exists_const]
  exact ⟨_, rfl, owner, ⟨Nat.lt_of_le_of_lt started unexpired, lifetime⟩, unexpired, certified,
    trivial⟩

/-- A dual or miss signature passes steps 3 to 5 with any cache, at any n, w and height. -/
theorem honest_path_checks (honest : b.Honest s) (certified : b.header.certifiedBy s b.sigLt)
    (admitted : ctx.Admits b.header) (inside : index < 2 ^ b.header.height)
    (notHit : type ≠ .hit) (cache : Cache) (message : Bytes) :
    verifyDecoded s ctx cache (b.sign s type index nonce ctx.purpose message) message =
      .ok b.header := by
  have carried : (b.sign s type index nonce ctx.purpose message).fallback =
    some (b.fallback s index) := if_neg notHit
  simp only [verifyDecoded, carried, bind_ok, require_ok, checkHeader_ok, pure_ok, exists_const,
    checkPath, Fallback.reachesRoot, Bool.or_eq_true, beq_iff_eq]
  refine ⟨admitted.owner, ⟨admitted, rfl, inside⟩, ⟨?_, .inr certified⟩, rfl⟩
  simp only [Batch.fallback, recomputeLeaf_sign, honest.root]
  exact path_leads_to_root _ (b.length_leaves s) inside

/-- A hit passes steps 3 to 5 when the signer's record is the cached one, at any n, w and height. -/
theorem honest_hit_checks {cache : Cache} {chain : List Bytes} (admitted : ctx.Admits b.header)
    (inside : index < 2 ^ b.header.height)
    (cached : cache.find s b.header.ownerId (b.header.batchId s) = some (b.record s chain))
    (message : Bytes) :
    verifyDecoded s ctx cache (b.sign s .hit index nonce ctx.purpose message) message =
      .ok b.header := by
  have bare : (b.sign s .hit index nonce ctx.purpose message).fallback = none := rfl
  simp only [verifyDecoded, bare, bind_ok, require_ok, expect_ok, checkHeader_ok, pure_ok,
    exists_const]
  exact ⟨admitted.owner, _, cached, ⟨admitted, rfl, inside⟩,
    (recomputeLeaf_sign ..).trans (record_leaf chain inside).symm, rfl⟩

/-- From the signer's bytes to the verdict, for all three types. -/
theorem honest_signature_verifies {cache : Cache} (honest : b.Honest s) (fits : b.Fits s)
    (certified : b.header.certifiedBy s b.sigLt) (offered : ctx.scheme ∈ ctx.offered)
    (admitted : ctx.Admits b.header) (inside : index < 2 ^ b.header.height)
    (nonceLen : nonce.length = (s.params b.header.suite).n)
    (cached : type = .hit →
      ∃ chain, cache.find s b.header.ownerId (b.header.batchId s) = some (b.record s chain))
    (message : Bytes) :
    let g := b.sign s type index nonce ctx.purpose message
    verify s ctx cache ((signatureCodec s (s.params b.header.suite)).encode g) message =
      .ok (g, b.header) := by
  refine (verify_ok ..).2 ⟨offered, admitted.suite ▸ honest.valid.1.2, ?_, ?_⟩
  · rw [← admitted.suite]
    exact (decode_iff _).2 ⟨sign_valid honest fits inside nonceLen .., rfl⟩
  · by_cases hit : type = .hit
    · obtain ⟨chain, cached⟩ := cached hit
      exact hit ▸ honest_hit_checks admitted inside cached message
    · exact honest_path_checks honest certified admitted inside hit cache message

end Looma
