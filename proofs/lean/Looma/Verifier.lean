import Looma.Digest
import Looma.Record
import Looma.Wots
/-! # The verifier's steps 1 to 5 -/
namespace Looma

/-- What the verifier knows before it sees a signature. -/
structure Context where
  offered : List Nat
  scheme : Nat
  /-- Of the validated certificate. -/
  ownerId : Bytes
  purpose : UInt8
  now : Nat
  maxLifetime : Nat
  quotaAllows : Header → Bool

structure Cache where
  records : List Record := []
  /-- Headers and their `sig_lt`, as verified before. -/
  verified : List (Header × Bytes) := []

variable (s : Setting) (ctx : Context) (cache : Cache)

def Cache.find (ownerId batchId : Bytes) : Option Record :=
  cache.records.find? fun r => r.header.ownerId = ownerId ∧ r.header.batchId s = batchId

/-- Steps 3 and 4, on the header sent or cached. -/
def checkHeader (g : Signature) (header : Header) : Except Refusal Unit := do
  require (header.ownerId = ctx.ownerId) .headerOwner
  require (header.batchId s = g.batchId) .batchId
  require (header.suite = ctx.scheme) .suiteMismatch
  require (g.index < 2 ^ header.height) .indexOutsideBatch
  header.checkLifetime ctx.maxLifetime
  require (header.validFrom ≤ ctx.now) .notYetValid
  require (ctx.now < header.validTo) .expired
  require (ctx.quotaAllows header) .overQuota

def recomputeLeaf (header : Header) (input : DigestInput) (wotsSig : Bytes) : Bytes :=
  leafFromSignature (header.hasher s) input.index wotsSig ((header.hasher s).digest input)

def Fallback.reachesRoot (f : Fallback) (input : DigestInput) (wotsSig : Bytes) : Bool :=
  rootFromPath (f.header.hasher s) (recomputeLeaf s f.header input wotsSig) input.index f.authPath
    f.header.height == f.header.root

def Cache.hasVerified (f : Fallback) : Bool :=
  cache.verified.contains (f.header, f.sigLt) ||
    cache.records.any fun r => r.header = f.header ∧ r.sigLt = f.sigLt

/-- Step 5 for a dual signature or a miss. -/
def checkPath (f : Fallback) (input : DigestInput) (wotsSig : Bytes) : Except Refusal Unit := do
  require (f.reachesRoot s input wotsSig) .rootMismatch
  require (cache.hasVerified f || f.header.certifiedBy s f.sigLt) .longTermSignature

/-- Steps 3 to 5. The result is the header of the key's batch. -/
def verifyDecoded (g : Signature) (message : Bytes) : Except Refusal Header := do
  let input := g.digestInput ctx.purpose message
  require (g.ownerId = ctx.ownerId) .signatureOwner
  match g.fallback with
  | some f =>
    checkHeader s ctx g f.header
    checkPath s cache f input g.wotsSig
    return f.header
  | none =>
    let r ← expect (cache.find s g.ownerId g.batchId) .leavesNotCached
    checkHeader s ctx g r.header
    require (recomputeLeaf s r.header input g.wotsSig = r.leaf s g.index) .leafMismatch
    return r.header

/-- Steps 1 to 5: all that a stateless verifier does. -/
def verify (bytes message : Bytes) : Except Refusal (Signature × Header) := do
  require (ctx.scheme ∈ ctx.offered) .schemeNotOffered
  require (s.knownSuite ctx.scheme) .schemeNotOffered
  let g ← expect ((signatureCodec s (s.params ctx.scheme)).decode bytes) .malformed
  return (g, ← verifyDecoded s ctx cache g message)

/-! ## Acceptance, as conditions -/

/-- The batch is the certificate's and the negotiated suite's, and may be used now. -/
structure Context.Admits (header : Header) : Prop where
  owner : header.ownerId = ctx.ownerId
  suite : header.suite = ctx.scheme
  validNow : header.validFrom ≤ ctx.now ∧ ctx.now < header.validTo
  lifetime : header.validTo - header.validFrom ≤ ctx.maxLifetime
  quota : ctx.quotaAllows header

theorem checkHeader_ok {g : Signature} {header : Header} {u : Unit} :
    checkHeader s ctx g header = .ok u ↔
      ctx.Admits header ∧ header.batchId s = g.batchId ∧ g.index < 2 ^ header.height := by
  simp only [checkHeader, Header.checkLifetime, bind_ok, require_ok, exists_const]
  constructor
  · intro h; refine ⟨⟨?_, ?_, ?_, ?_, ?_⟩, ?_⟩ <;> simp only [h, and_self]
  · rintro ⟨⟨_, _, ⟨started, unexpired⟩, _, _⟩, _⟩
    simp only [Nat.lt_of_le_of_lt started unexpired, *, and_self]

theorem verify_ok {bytes message : Bytes} {g : Signature} {header : Header} :
    verify s ctx cache bytes message = .ok (g, header) ↔
      ctx.scheme ∈ ctx.offered ∧ s.knownSuite ctx.scheme ∧
      (signatureCodec s (s.params ctx.scheme)).decode bytes = some g ∧
      verifyDecoded s ctx cache g message = .ok header := by
  simp only [verify, bind_ok, require_ok, expect_ok, pure_ok, Prod.mk.injEq, exists_const]
  constructor
  · rintro ⟨offered, known, _, decoded, _, checked, rfl, rfl⟩
    exact ⟨offered, known, decoded, checked⟩
  · rintro ⟨offered, known, decoded, checked⟩
    exact ⟨offered, known, _, decoded, _, checked, rfl, rfl⟩

end Looma
