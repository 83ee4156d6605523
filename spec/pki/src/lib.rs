//! The X.509 that the spec takes as given: enough to issue the vectors' ML-DSA certificates and to
//! validate a peer's in a test. It is no general path validator: it knows neither revocation, name
//! constraints nor policies.

mod issue;
mod pem;
mod random;
mod validate;

pub use issue::{Identity, Role};
pub use pem::{certificates_from_pem, key_from_pem};
pub use random::Random;
pub use validate::{Invalid, Usage, public_key_of, record_key, validate};
