import Looma.Break
import Looma.Cache
/-! # From an accepted signature on a new message to a break -/
namespace Looma
variable {s : Setting} {history : History} {e : Evidence}

structure History.Honest (s : Setting) (history : History) : Prop where
  batches : ∀ b ∈ history.batches, b.Honest s
  inputs : ∀ entry ∈ history.signed, entry.2.Valid (s.params entry.1.suite).n
  /-- No key has signed two different inputs. -/
  oneTime : ∀ x ∈ history.signed, ∀ y ∈ history.signed,
    x.1 = y.1 → x.2.index = y.2.index → x.2 = y.2

theorem mem_signedBy {header : Header} {index : Nat} {input : DigestInput} :
    input ∈ history.signedBy header index ↔
      (header, input) ∈ history.signed ∧ input.index = index := by
  simp only [History.signedBy, List.mem_map, List.mem_filter, decide_eq_true_eq]
  constructor
  · rintro ⟨_, ⟨logged, rfl, index⟩, rfl⟩; exact ⟨logged, index⟩
  · rintro ⟨logged, index⟩; exact ⟨_, ⟨logged, rfl, index⟩, rfl⟩

theorem lt_lowestRevealed {hs : Hasher} {signed : List DigestInput} {chain position : Nat} :
    position < lowestRevealed hs signed chain ↔
      position < hs.w - 1 ∧
        ∀ input ∈ signed, position < digit hs.toParams (hs.digest input) chain := by
  unfold lowestRevealed
  induction signed with
  | nil => simp
  | cons _ _ ih => simp only [List.foldr_cons, Nat.lt_min, ih, List.forall_mem_cons, and_left_comm]

/-- What steps 3 and 5 establish, for a hit as for a path. -/
structure Evidence.Accepted (s : Setting) (e : Evidence) : Prop where
  inside : e.input.index < 2 ^ e.header.height
  reaches : e.reachesRoot s e.input e.wotsSig
  certified : e.header.certifiedBy s e.sigLt

/-- A new input either collides with the one that the key signed, or needs a chain value below
all that the key revealed. -/
theorem collision_or_lower_digit (honest : history.Honest s)
    (valid : e.input.Valid (s.params e.header.suite).n)
    (new : (e.header, e.input) ∉ history.signed) :
    let hs := e.header.hasher s
    let signed := history.signedBy e.header e.input.index
    (∃ input ∈ signed, input.encode ≠ e.input.encode ∧ hs.digest input = hs.digest e.input) ∨
      ∃ i < hs.chains, digit hs.toParams (hs.digest e.input) i < lowestRevealed hs signed i := by
  intro hs signed
  by_cases unused : signed = []
  · exact .inr (unused ▸ exists_digit_below_end (hs.length_digest _))
  obtain ⟨input, member⟩ := List.exists_mem_of_ne_nil _ unused
  obtain ⟨logged, index⟩ := mem_signedBy.1 member
  by_cases same : hs.digest input = hs.digest e.input
  · refine .inl ⟨input, member, fun bytes => new ?_, same⟩
    exact digestInput_injective (honest.inputs _ logged) valid bytes ▸ logged
  · obtain ⟨i, hi, lower⟩ := exists_lower_digit (hs.length_digest _) (hs.length_digest _) same
    refine .inr ⟨i, hi, lt_lowestRevealed.2 ⟨?_, fun other member => ?_⟩⟩
    · have := digit_lt hs.toParams (hs.digest input) i; omega
    · obtain ⟨logged', index'⟩ := mem_signedBy.1 member
      have only : input = other := honest.oneTime _ logged _ logged' rfl (index.trans index'.symm)
      exact only ▸ lower

/-- Under a header that the signer made, a forgery breaks a hash call. The header need not be one
that the format has room for. -/
theorem forgery_in_batch {b : Batch} (honest : history.Honest s) (accepted : e.Accepted s)
    (root : e.header.root =
      node (e.header.hasher s) (leafFromSecret (e.header.hasher s) b.skSeed) e.header.height 0)
    (valid : e.input.Valid (s.params e.header.suite).n)
    (new : (e.header, e.input) ∉ history.signed) :
    ∃ found : Break, found.HoldsIn s history e b := by
  let hs := e.header.hasher s
  let key := e.input.index
  by_cases leaves : recomputeLeaf s e.header e.input e.wotsSig = leafFromSecret hs b.skSeed key
  case neg =>
    obtain ⟨level, collides⟩ :=
      path_collision hs (length_leafFromSecret hs b.skSeed) accepted.inside leaves
      ((eq_of_beq accepted.reaches).trans root)
    exact ⟨.treeCollision level, collides⟩
  by_cases ends : verifierEnds hs key e.wotsSig (hs.digest e.input) = signerEnds hs b.skSeed key
  case neg => exact ⟨.leafCollision, ends, leaves⟩
  obtain collides | ⟨i, hi, lower⟩ := collision_or_lower_digit honest valid new
  · exact ⟨.digestCollision, collides⟩
  have inside : lowestRevealed hs (history.signedBy e.header key) i < hs.w :=
    Nat.not_le.1 fun above => by
      have := hs.two_le_w
      exact Nat.lt_irrefl _ (lt_lowestRevealed.1 (Nat.lt_of_lt_of_le (by omega) above)).1
  obtain preimage | ⟨step, last, above, collides⟩ :=
    chain_preimage_or_collision hs b.skSeed key hi lower inside ends
  · exact ⟨.chainPreimage i, hi, lower, preimage⟩
  · exact ⟨.chainCollision i step, hi, Nat.le_trans (Nat.le_of_lt lower) above, last, collides⟩

theorem accepted_evidence {ctx : Context} {cache : Cache} {g : Signature} {header : Header}
    {bytes message : Bytes} (sound : cache.Sound s)
    (accepted : verify s ctx cache bytes message = .ok (g, header)) :
    ∃ e, evidence s cache g ctx.purpose message = some e ∧ e.header = header ∧
      e.input = g.digestInput ctx.purpose message ∧ e.Accepted s ∧ ctx.Admits header ∧
      (headerCodec s).Valid header := by
  obtain ⟨-, -, decoded, checked⟩ := (verify_ok ..).1 accepted
  cases carried : g.fallback with
  | some f =>
    simp only [verifyDecoded, carried, bind_ok, require_ok, checkHeader_ok, pure_ok, exists_const,
      checkPath, sound.shortcut] at checked
    obtain ⟨-, ⟨admitted, -, inside⟩, ⟨reaches, certified⟩, rfl⟩ := checked
    exact ⟨_, by simp only [evidence, carried]; rfl, rfl, rfl, ⟨inside, reaches, certified⟩,
      admitted, (fallback_valid ((Codec.decode_iff _).1 decoded).1 carried).1.1⟩
  | none =>
    simp only [verifyDecoded, carried, bind_ok, require_ok, expect_ok, checkHeader_ok, pure_ok,
      exists_const] at checked
    obtain ⟨-, r, cached, ⟨admitted, -, inside⟩, sameLeaf, rfl⟩ := checked
    have record := sound.records r (List.mem_of_find?_eq_some cached)
    refine ⟨_, by simp only [evidence, carried, cached]; rfl, rfl, rfl,
      ⟨inside, beq_iff_eq.2 ?_, record.certified⟩, admitted, record.valid⟩
    rw [sameLeaf, ← eq_of_beq record.rebuilds]
    exact path_leads_to_root (r.header.hasher s) (leaves := r.leaf s)
      (fun _ => length_nth ..) inside

/-- If the verifier accepts a signature on an input that its key never signed, the extractor
returns a break, and the header is one for the certificate's own key. -/
theorem forgery_yields_break {ctx : Context} {cache : Cache} {g : Signature} {header : Header}
    {bytes message : Bytes} (honest : history.Honest s) (reachable : cache.Reachable s)
    (accepted : verify s ctx cache bytes message = .ok (g, header))
    (new : (header, g.digestInput ctx.purpose message) ∉ history.signed) :
    ∃ e found, evidence s cache g ctx.purpose message = some e ∧ e.header.ownerId = ctx.ownerId ∧
      extract s history e = some found ∧ found.Holds s history e := by
  obtain ⟨e, opened, rfl, input, passed, admitted, valid⟩ :=
    accepted_evidence reachable.sound accepted
  suffices ∃ found : Break, found.Holds s history e by
    obtain ⟨found, extracted⟩ :=
      Option.isSome_iff_exists.1 (this.elim fun _ => extract_isSome _ _ _)
    exact ⟨e, found, opened, admitted.owner, extracted, extract_holds _ _ _ extracted⟩
  by_cases known : ∃ b ∈ history.batches, b.header = e.header
  · obtain ⟨b, made, same⟩ := known
    have root := (honest.batches b made).root
    rw [Batch.root, Batch.leaves, same] at root
    have wellFormed :=
      digestInput_valid ((Codec.decode_iff _).1 ((verify_ok ..).1 accepted).2.2.1).1
      ctx.purpose message
    obtain ⟨found, holds⟩ := forgery_in_batch honest passed root
      (by rwa [input, admitted.suite]) (input ▸ new)
    refine ⟨found, ?_⟩
    cases found
    case longTermForgery => exact holds.elim
    all_goals exact ⟨b, made, same, holds⟩
  · exact ⟨.longTermForgery, passed.certified, fun b made same =>
      known ⟨b, made, batchMessage_injective s (honest.batches b made).valid valid same⟩⟩

/-- The same for a message that the owner never signed for this purpose, with any key. -/
theorem new_message_yields_break {ctx : Context} {cache : Cache} {g : Signature} {header : Header}
    {bytes message : Bytes} (honest : history.Honest s) (reachable : cache.Reachable s)
    (accepted : verify s ctx cache bytes message = .ok (g, header))
    (new : ∀ entry ∈ history.signed, ¬(entry.2.purpose = ctx.purpose ∧ entry.2.message = message)) :
    ∃ e found, evidence s cache g ctx.purpose message = some e ∧ e.header.ownerId = ctx.ownerId ∧
      extract s history e = some found ∧ found.Holds s history e :=
  forgery_yields_break honest reachable accepted fun logged => new _ logged ⟨rfl, rfl⟩

/-- A break is not true for free: none holds of the signer's own signature, whatever the hash. -/
theorem honest_signature_yields_nothing {b : Batch} {input : DigestInput}
    (honest : history.Honest s) (made : b ∈ history.batches)
    (logged : (b.header, input) ∈ history.signed)
    (unique : ∀ other ∈ history.batches, other.header = b.header → other = b) (found : Break) :
    let hs := b.header.hasher s
    ¬found.Holds s history
      ⟨b.fallback s input.index, input, wotsSign hs b.skSeed input.index (hs.digest input)⟩ := by
  intro hs holds
  cases found
  case longTermForgery => exact holds.2 b made rfl
  all_goals
    obtain ⟨other, member, same, holds⟩ := holds
    obtain rfl := unique other member same
  case digestCollision =>
    obtain ⟨_, member, differ, -⟩ := holds
    obtain ⟨logged', index⟩ := mem_signedBy.1 member
    exact differ (congrArg _ (honest.oneTime _ logged' _ logged rfl index))
  case treeCollision level =>
    obtain ⟨inside, differ, -⟩ := holds
    have sized := length_leafFromSecret hs other.skSeed
    refine differ (Eq.trans ?_ (signerChildren_eq ..).symm)
    refine congr (congrArg _ ?_) (nth_join (fun _ => length_node hs sized ..) inside)
    exact (congrArg (rootFromPath hs · _ _ _) (leafFromSignature_wotsSign ..)).trans
      (rootFromPath_authPath hs sized _ (Nat.le_of_lt inside))
  case leafCollision => exact holds.1 (verifierEnds_wotsSign ..)
  case chainCollision => exact holds.2.2.2.1 (verifierValue_wotsSign hs _ _ holds.1 holds.2.1)
  case chainPreimage =>
    exact Nat.lt_irrefl _ ((lt_lowestRevealed.1 holds.2.1).2 input (mem_signedBy.2 ⟨logged, rfl⟩))

end Looma
