import Looma.Verifier
/-! # What a cache may hold, and why it changes no verdict on a dual signature -/
namespace Looma
variable (s : Setting)

structure Record.Sound (r : Record) : Prop where
  valid : (headerCodec s).Valid r.header
  certified : r.header.certifiedBy s r.sigLt
  rebuilds : r.rebuildsRoot s

structure Cache.Sound (cache : Cache) : Prop where
  records : ∀ r ∈ cache.records, r.Sound s
  verified : ∀ entry ∈ cache.verified, entry.1.certifiedBy s entry.2

/-- Caches the record in these bytes, from anyone, if it passes the rule. -/
def Cache.addRecord (cache : Cache) (bytes : Bytes) (chainOwner : Option Bytes)
    (now maxLifetime : Nat) : Except Refusal Cache := do
  let r ← expect ((recordCodec s).decode bytes) .malformed
  checkRecord s r chainOwner now maxLifetime
  return { cache with records := r :: cache.records }

/-- Remembers the header and `sig_lt` of a dual or miss signature. -/
def Cache.remember (cache : Cache) (f : Fallback) : Cache :=
  { cache with verified := (f.header, f.sigLt) :: cache.verified }

/-- The caches that a verifier can come to hold, whatever it is sent. -/
inductive Cache.Reachable : Cache → Prop
  | empty : Reachable {}
  | addRecord {cache next bytes chainOwner now maxLifetime} : Reachable cache →
      cache.addRecord s bytes chainOwner now maxLifetime = .ok next → Reachable next
  | remember {cache f input wotsSig} : Reachable cache →
      checkPath s cache f input wotsSig = .ok () → Reachable (cache.remember f)
  | evict {cache smaller} : Reachable cache → smaller.records ⊆ cache.records →
      smaller.verified ⊆ cache.verified → Reachable smaller

variable {s} {cache : Cache}

theorem Cache.Sound.shortcut (sound : cache.Sound s) (f : Fallback) :
    (cache.hasVerified f || f.header.certifiedBy s f.sigLt) = f.header.certifiedBy s f.sigLt := by
  simp only [Cache.hasVerified, Bool.or_eq_right_iff_imp, Bool.or_eq_true, List.contains_iff_mem,
    List.any_eq_true, decide_eq_true_eq]
  rintro (seen | ⟨r, cached, header, sigLt⟩)
  · exact sound.verified _ seen
  · exact header ▸ sigLt ▸ (sound.records r cached).certified

theorem Cache.Reachable.sound (reachable : cache.Reachable s) : cache.Sound s := by
  induction reachable with
  | empty => exact ⟨nofun, nofun⟩
  | addRecord _ added ih =>
    simp only [Cache.addRecord, checkRecord, Header.checkLifetime, bind_ok, require_ok, expect_ok,
      pure_ok, exists_const] at added
    obtain ⟨r, decoded, ⟨_, rule⟩, rfl⟩ := added
    have valid := ((recordCodec s).decode_iff.1 decoded).1.1.1
    exact ⟨List.forall_mem_cons.2 ⟨⟨valid, by simp only [rule], by simp only [rule]⟩, ih.records⟩,
      ih.verified⟩
  | remember _ passed ih =>
    simp only [checkPath, ih.shortcut, bind_ok, require_ok, exists_const] at passed
    exact ⟨ih.records, List.forall_mem_cons.2 ⟨passed.2, ih.verified⟩⟩
  | evict _ records verified ih =>
    exact ⟨fun r h => ih.records r (records h), fun entry h => ih.verified entry (verified h)⟩

/-- Steps 3 to 5 give a dual or miss signature the verdict that they give it with no cache. -/
theorem cache_never_changes_verdict (reachable : cache.Reachable s) (ctx : Context) {g : Signature}
    (carried : g.fallback.isSome) (message : Bytes) :
    verifyDecoded s ctx cache g message = verifyDecoded s ctx {} g message := by
  obtain ⟨f, carried⟩ := Option.isSome_iff_exists.1 carried
  simp only [verifyDecoded, carried, checkPath, reachable.sound.shortcut,
    (Cache.Reachable.empty (s := s)).sound.shortcut]

end Looma
