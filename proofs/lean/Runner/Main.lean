import Looma.Marks
import Runner.Stateless
/-! # The model as a program that the vector checker can drive, given `--oracle` -/
namespace Looma.Runner

structure Session where
  offered : List Nat := []
  maxLifetime : Nat := 0
  quota : Nat := 0
  stateless : Bool := false
  /-- Each slot's `owner_id`. -/
  peers : List (Nat × Bytes) := []
  state : State := {}

def Session.verify (session : Session) (f : Fields) : Reply (Session × Fields) := do
  let some ownerId :=
    session.peers.lookup (← f.nat "slot") | throw (.badRequest "the slot is empty")
  let (s, now) := (setting (← f.flag "oracle_sig_lt"), ← f.nat "now")
  let ctx : Context := { session with
    ownerId, now, scheme := toInt (← f.bytes "scheme"), purpose := .ofNat (← f.nat "purpose")
    quotaAllows :=
      fun header => session.stateless || session.state.quotaAllows s session.quota now header }
  let (g, state) ← session.state.verify s ctx (← f.bytes "signature") (← f.bytes "message")
  return (if session.stateless then session else { session with state },
    [("type", toString g.type.code)])

def Session.step (session : Session) (f : Fields) : String → Reply (Session × Fields)
  | "reset" => do
    return ({
      offered := (chunks 2 (← f.bytes "offered")).map toInt, maxLifetime := ← f.nat "max_lifetime"
      quota := ← f.nat "quota", stateless := ← f.flag "stateless" }, [])
  | "peer" => do
    let ownerId ← f.bytes "oracle_owner_id"
    return ({ session with peers := (← f.nat "slot", ownerId) :: session.peers },
      [("owner_id", hex ownerId)])
  | "add_record" => do
    let validates ← f.flag "oracle_chain"
    let chainOwner ← if validates then some <$> f.bytes "oracle_owner_id" else pure none
    let cache ← session.state.cache.addRecord (setting (← f.flag "oracle_sig_lt"))
      (← f.bytes "record") chainOwner (← f.nat "now") session.maxLifetime
    return ({ session with state.cache := cache }, [])
  | "evict" => do
    let (ownerId, batchId) := (← f.bytes "owner_id", ← f.bytes "batch_id")
    let kept := session.state.cache.records.filter fun r =>
      ¬(r.header.ownerId = ownerId ∧ r.header.batchId setting = batchId)
    return ({ session with state.cache.records := kept }, [])
  | "verify" => session.verify f
  | op => (session, ·) <$> answer f op

end Looma.Runner

open Looma.Runner in
def main : IO Unit := do
  let (stdin, stdout) := (← IO.getStdin, ← IO.getStdout)
  let mut session : Session := {}
  repeat
    let line ← stdin.getLine
    if line.isEmpty then break
    let (op, fields) := parseRequest line
    match session.step fields op with
    | .ok (next, reply) => session := next; stdout.putStr (formatReply "ok" reply)
    | .error (.refused reason) =>
      let reply := if op = "verify" then [("alert", alert reason)] else []
      stdout.putStr (formatReply "refused" reply)
    | .error .unsupported => stdout.putStr (formatReply "unsupported" [])
    | .error (.badRequest cause) =>
      throw (.userError s!"{op}: {cause}; run the checker with --oracle")
    stdout.flush
