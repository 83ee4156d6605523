import Looma.Cache
/-! # Step 6, and a verifier that keeps state -/
namespace Looma

structure Mark where
  ownerId : Bytes
  batchId : Bytes
  index : Nat
  validTo : Nat

structure State where
  cache : Cache := {}
  marks : List Mark := []

def State.isMarked (state : State) (g : Signature) : Bool :=
  state.marks.any fun m => m.ownerId = g.ownerId ∧ m.batchId = g.batchId ∧ m.index = g.index

/-- Whether the batch has a mark already, or its owner has room for another that does. -/
def State.quotaAllows (s : Setting) (state : State) (quota now : Nat) (header : Header) : Bool :=
  let marked :=
    (state.marks.filter fun m => m.ownerId = header.ownerId ∧ now < m.validTo).map (·.batchId)
  marked.contains (header.batchId s) || marked.eraseDups.length < quota

/-- All six steps. -/
def State.verify (s : Setting) (ctx : Context) (state : State) (bytes message : Bytes) :
    Except Refusal (Signature × State) := do
  let (g, header) ← Looma.verify s ctx state.cache bytes message
  require (state.isMarked g = false) .keyReused
  return (g, {
    cache := g.fallback.elim state.cache state.cache.remember
    marks := { g with validTo := header.validTo } :: state.marks })

variable {s : Setting} {ctx : Context} {state next : State} {bytes message : Bytes} {g : Signature}

/-- Acceptance needs steps 1 to 5 and a key with no mark; it adds that mark and drops none. -/
theorem key_accepted_once (accepted : state.verify s ctx bytes message = .ok (g, next)) :
    (∃ header, verify s ctx state.cache bytes message = .ok (g, header)) ∧
      state.isMarked g = false ∧ next.isMarked g ∧ state.marks ⊆ next.marks := by
  simp only [State.verify, bind_ok, Prod.exists, require_ok, pure_ok, Prod.mk.injEq,
    exists_const] at accepted
  obtain ⟨g, header, verified, unmarked, rfl, rfl⟩ := accepted
  exact ⟨⟨header, verified⟩, unmarked, by simp [State.isMarked], List.subset_cons_self ..⟩

/-- What the verifier remembers keeps its cache among those that the theorems cover. -/
theorem verify_keeps_cache_reachable (reachable : state.cache.Reachable s)
    (accepted : state.verify s ctx bytes message = .ok (g, next)) : next.cache.Reachable s := by
  simp only [State.verify, bind_ok, Prod.exists, require_ok, pure_ok, Prod.mk.injEq, exists_const,
    verify_ok] at accepted
  obtain ⟨g, header, ⟨-, -, -, checked⟩, -, rfl, rfl⟩ := accepted
  cases carried : g.fallback with
  | none => exact reachable
  | some f =>
    simp only [verifyDecoded, carried, bind_ok] at checked
    obtain ⟨_, -, _, -, _, passed, -⟩ := checked
    exact reachable.remember passed

end Looma
