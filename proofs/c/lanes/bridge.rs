#![no_std]
include!("../common/hashing.rs");

#[path = "../../../spec/src/chain.rs"]
mod chain;
#[path = "../../../spec/src/digits.rs"]
mod digits;
#[path = "../../../spec/src/refusal.rs"]
mod refusal;
#[path = "../../../spec/src/wire.rs"]
mod wire;
#[path = "../../../spec/src/wots.rs"]
mod wots;

use chain as spec_chain;
type Sha256 = Traced;
include!("../common/steps.rs");
