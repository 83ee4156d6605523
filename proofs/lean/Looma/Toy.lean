import Looma.Extraction
import Looma.Honest
/-! # A setting weak enough to forge in -/
namespace Looma.Toy

def hash (b : Bytes) : Bytes :=
  [UInt8.ofNat (b.foldl (fun state byte => (31 * state + byte.toNat + 7) ^ 2 % 65521) 0)]

/-- n = 1 and w = 4, so six chains. Anyone can make a long-term signature. -/
def setting : Setting where
  sha256 := hash
  verifyLongTerm _ _ sigLt := sigLt == [1]
  knownSuite _ := true
  params _ := { n := 1, lgW := 2 }
  maxHeight := 1

def batchFrom (skSeed : Bytes) : Batch :=
  let draft : Header := {
    suite := 7, height := 1, ownerId := zeros 32, groupId := [], signerId := zeros 8, epoch := 0,
    validFrom := 0, validTo := 10, pkSeed := [3], root := [] }
  let header := { draft with root := Batch.root setting ⟨draft, [], skSeed⟩ }
  { header, sigLt := [1], skSeed }

def batch : Batch := batchFrom [1]

def context : Context := {
  offered := [7], scheme := 7, ownerId := zeros 32, purpose := 1, now := 5, maxLifetime := 10,
  quotaAllows := fun _ => true }

def cache : Cache := { records := [batch.record setting [[0x30]]] }

/-- Key 0 has signed the message 0, as a dual signature. Key 1 is unused. -/
def history : History :=
  { batches := [batch], signed := [(batch.header, batch.digestInput setting .dual 0 [9] 1 [0])] }

def sign (type : SignatureType) (index : Nat) (message : UInt8) : Signature :=
  batch.sign setting type index [9] 1 [message]

def accepts (g : Signature) (message : UInt8) : Bool :=
  (verify setting context cache
    ((signatureCodec setting (setting.params 7)).encode g) [message]).toBool

/-- What the extractor finds in a signature, if the verifier accepts it. -/
def outcome (history : History) (g : Signature) (message : UInt8) : Option (Option Break) :=
  if accepts g message then (evidence setting cache g 1 [message]).map (extract setting history)
  else none

def withChainValue (g : Signature) (chain : Nat) (value : UInt8) : Signature :=
  { g with wotsSig := g.wotsSig.set chain value }

end Looma.Toy
