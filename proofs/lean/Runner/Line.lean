import Looma.Refusal
import Looma.Bytes
/-! # Requests and replies of the vector protocol in docs/vectors.md -/
namespace Looma.Runner

abbrev Fields := List (String × String)

inductive Failure where
  | refused (reason : Refusal)
  | unsupported
  | badRequest (cause : String)

abbrev Reply := Except Failure

instance : MonadLift (Except Refusal) Reply := ⟨(·.mapError .refused)⟩

def hexDigit (c : Char) : Option Nat := "0123456789abcdef".toList.idxOf? c

def parseHex : List Char → (reversed : Bytes) → Option Bytes
  | [], reversed => some reversed.reverse
  | [_], _ => none
  | high :: low :: rest, reversed => do
    parseHex rest (.ofNat (16 * (← hexDigit high) + (← hexDigit low)) :: reversed)

def hex (b : Bytes) : String :=
  b.foldl (fun text byte =>
    (text.push (byte.toNat / 16).digitChar).push (byte.toNat % 16).digitChar) ""

def Fields.parsed {α : Type} (fields : Fields) (key : String) (parse : String → Option α) :
    Reply α :=
  (fields.lookup key >>= parse).elim (throw (.badRequest s!"{key} is missing or malformed")) pure

def Fields.bytes (fields : Fields) (key : String) : Reply Bytes :=
  fields.parsed key (parseHex ·.toList [])

def Fields.nat (fields : Fields) (key : String) : Reply Nat := fields.parsed key String.toNat?

def Fields.flag (fields : Fields) (key : String) : Reply Bool := (· != 0) <$> fields.nat key

/-- The operation and its fields. -/
def parseRequest (line : String) : String × Fields :=
  let words := line.trimAscii.toString.splitOn " "
  (words.headD "", words.tail.map fun word =>
    let parts := word.splitOn "="
    (parts.headD "", parts.getD 1 ""))

def formatReply (status : String) (fields : Fields) : String :=
  " ".intercalate (status :: fields.map fun (key, value) => s!"{key}={value}") ++ "\n"

def alert : Refusal → String
  | .schemeNotOffered => "illegal_parameter"
  | .malformed => "decode_error"
  | .leavesNotCached | .lifetimeNotPositive | .lifetimeTooLong | .notYetValid | .expired
  | .overQuota => "certificate_unknown"
  | _ => "decrypt_error"

end Looma.Runner
