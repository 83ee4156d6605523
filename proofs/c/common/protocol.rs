// The spec's protocol modules, unchanged, for a bridge to `include!`. What they call in WOTS+, the
// tree and the primitives goes to the harness: those have proofs of their own, or are abstract.

#[path = "runtime.rs"]
mod runtime;
use runtime::{input, output};

#[path = "../../../spec/src/address.rs"]
mod address;
#[path = "../../../spec/src/crypto.rs"]
mod crypto;
#[path = "../../../spec/src/digest.rs"]
mod digest;
#[path = "../../../spec/src/hash.rs"]
mod hash;
#[path = "../../../spec/src/header.rs"]
mod header;
#[path = "../../../spec/src/hint.rs"]
mod hint;
#[path = "../../../spec/src/params.rs"]
mod params;
#[path = "../../../spec/src/record.rs"]
mod record;
#[path = "../../../spec/src/refusal.rs"]
mod refusal;
#[path = "../../../spec/src/signer.rs"]
mod signer;
#[path = "../../../spec/src/verifier.rs"]
mod verifier;
#[path = "../../../spec/src/wire.rs"]
mod wire;

#[cfg(not(own_signature))]
#[path = "../../../spec/src/signature.rs"]
mod signature;

#[path = "oracles.rs"]
mod oracles;
use oracles::{Abstract, merkle, wots};

#[path = "values.rs"]
mod values;
use values::*;
