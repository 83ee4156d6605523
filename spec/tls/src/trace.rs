//! Every value that a connection computes, secrets included, in the manner of RFC 8448.

use alloc::string::String;
use alloc::vec::Vec;

/// One entry of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// A step of a state machine begins.
    Step(&'static str),
    /// Something is done, with these named values.
    Action(String, Vec<(&'static str, Vec<u8>)>),
}

/// The entries so far. Nothing in the protocol reads them.
#[derive(Clone, Debug, Default)]
pub struct Trace(pub Vec<Note>);

impl Trace {
    /// Notes that a step begins.
    pub fn step(&mut self, name: &'static str) {
        self.0.push(Note::Step(name));
    }

    /// Notes an action.
    pub fn action(&mut self, what: impl Into<String>, values: &[(&'static str, &[u8])]) {
        let values = values.iter().map(|(name, bytes)| (*name, bytes.to_vec())).collect();
        self.0.push(Note::Action(what.into(), values));
    }
}
