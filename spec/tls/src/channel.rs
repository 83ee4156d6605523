//! What client and server do alike: framing, the transcript, and changing keys.

use alloc::format;
use alloc::vec::Vec;

use looma_spec::wire::take_vector;

use crate::alert::{Alert, Checked, ensure};
use crate::endpoint::Side;
use crate::message::{Kind, vector};
use crate::record::{Keys, MAX_CONTENT, MAX_EXPANSION, content, record_header};
use crate::schedule::{Secret, Stage, hash};
use crate::trace::Trace;

/// A handshake message from the peer.
#[derive(Clone, Debug)]
pub struct Message {
    /// Its type.
    pub kind: Kind,
    /// What follows its length.
    pub body: Vec<u8>,
    /// The hash of the transcript before it, which CertificateVerify and Finished are about.
    pub transcript_before: Secret,
}

/// The next thing that the peer has sent whole.
#[derive(Clone, Debug)]
pub enum Event {
    /// A handshake message, which is now in the transcript.
    Message(Message),
    /// Application data.
    Data(Vec<u8>),
    /// An alert.
    Alert {
        /// Which.
        alert: Alert,
        /// Whether it came in a protected record. Anyone on the path can send one that does not.
        protected: bool,
    },
}

/// One end of the record layer.
#[derive(Clone, Debug)]
pub struct Channel {
    /// Which end.
    pub side: Side,
    /// Bytes from the peer that are not yet a whole record.
    pub input: Vec<u8>,
    /// Bytes for the peer.
    pub output: Vec<u8>,
    /// What has been computed.
    pub trace: Trace,
    /// The `random` of the ClientHello, which names the connection in a key log.
    pub client_random: [u8; 32],
    /// The handshake stage of the key schedule, once there is one.
    pub handshake: Option<Stage>,
    /// The application stage.
    pub application: Option<Stage>,
    transcript: Vec<u8>,
    /// Handshake bytes from the peer that are not yet a whole message.
    fragment: Vec<u8>,
    reading: Option<Keys>,
    writing: Option<Keys>,
    peer_finished: bool,
}

fn frame(kind: Kind, body: &[u8]) -> Vec<u8> {
    [&[kind as u8], &vector(3, body)[..]].concat()
}

impl Channel {
    /// A channel on which nothing has happened.
    pub fn new(side: Side) -> Channel {
        Channel {
            side,
            input: Vec::new(),
            output: Vec::new(),
            trace: Trace::default(),
            client_random: [0; 32],
            handshake: None,
            application: None,
            transcript: Vec::new(),
            fragment: Vec::new(),
            reading: None,
            writing: None,
            peer_finished: false,
        }
    }

    /// The hash of the handshake messages so far. Section 4.4.1.
    pub fn transcript_hash(&self) -> Secret {
        hash(&self.transcript)
    }

    /// Replaces the first ClientHello by its hash, as a HelloRetryRequest demands. Section 4.4.1.
    pub fn hash_first_hello(&mut self) -> Checked {
        let (_, later) = take_vector(&self.transcript[1..], 3)?;
        let stand_in = frame(
            Kind::MessageHash,
            &hash(&self.transcript[..self.transcript.len() - later.len()]),
        );
        self.trace.action("restart the transcript", &[("message_hash", &stand_in)]);
        self.transcript = [&stand_in, later].concat();
        Ok(())
    }

    /// Sends content in as many records as it takes.
    pub fn send(&mut self, kind: u8, bytes: &[u8]) {
        for part in bytes.chunks(MAX_CONTENT) {
            let record = match &mut self.writing {
                Some(keys) => keys.protect(&mut self.trace, kind, part),
                None => {
                    let record = [&record_header(kind, part.len()), part].concat();
                    self.trace.action("send a plaintext record", &[("record", &record)]);
                    record
                }
            };
            self.output.extend(record);
        }
    }

    /// Sends a handshake message and adds it to the transcript.
    pub fn send_message(&mut self, kind: Kind, body: &[u8]) {
        let message = frame(kind, body);
        self.trace.action(format!("construct {kind:?}"), &[("message", &message)]);
        self.transcript.extend(&message);
        self.send(content::HANDSHAKE, &message);
    }

    /// Sends an alert, fatal unless it is `close_notify`.
    pub fn send_alert(&mut self, alert: Alert) {
        let bytes = [if alert == Alert::CLOSE_NOTIFY { 1 } else { 2 }, alert.0];
        self.trace.action(format!("construct alert {}", alert.0), &[("alert", &bytes)]);
        self.send(content::ALERT, &bytes);
    }

    fn read_with(&mut self, keys: Keys) -> Checked {
        // A message may not straddle a change of keys. Section 5.1.
        ensure(self.fragment.is_empty(), Alert::UNEXPECTED_MESSAGE)?;
        self.reading = Some(keys);
        Ok(())
    }

    /// Moves both directions to the handshake keys, after ServerHello.
    pub fn start_handshake_keys(&mut self, shared: &[u8]) -> Checked {
        let transcript = self.transcript_hash();
        let stage = Stage::handshake(&mut self.trace, shared, &transcript);
        self.handshake = Some(stage);
        self.writing = Some(Keys::new(&mut self.trace, stage.traffic(self.side)));
        let keys = Keys::new(&mut self.trace, stage.traffic(self.side.peer()));
        self.read_with(keys)
    }

    /// The keys that `sender` moves to after its Finished. The server's comes first, and ends the
    /// transcript that both directions' keys are derived from.
    fn application_keys(&mut self, sender: Side) -> Checked<Keys> {
        let handshake = self.handshake.ok_or(Alert::UNEXPECTED_MESSAGE)?;
        let transcript = self.transcript_hash();
        let stage = self
            .application
            .get_or_insert_with(|| handshake.application(&mut self.trace, &transcript));
        Ok(Keys::new(&mut self.trace, stage.traffic(sender)))
    }

    /// Sends Finished, and writes with the application keys from then on.
    pub fn send_finished(&mut self) -> Checked {
        let (stage, transcript) =
            (self.handshake.ok_or(Alert::UNEXPECTED_MESSAGE)?, self.transcript_hash());
        let verify_data = stage.finished(&mut self.trace, self.side, &transcript);
        self.send_message(Kind::Finished, &verify_data);
        self.writing = Some(self.application_keys(self.side)?);
        Ok(())
    }

    /// Checks the peer's Finished, and reads with the application keys from then on.
    pub fn check_finished(&mut self, message: &Message) -> Checked {
        let stage = self.handshake.ok_or(Alert::UNEXPECTED_MESSAGE)?;
        let expected =
            stage.finished(&mut self.trace, self.side.peer(), &message.transcript_before);
        ensure(message.body.len() == expected.len(), Alert::DECODE_ERROR)?;
        ensure(message.body == expected, Alert::DECRYPT_ERROR)?;
        self.peer_finished = true;
        let keys = self.application_keys(self.side.peer())?;
        self.read_with(keys)
    }

    fn next_message(&mut self) -> Checked<Option<Message>> {
        let Some((code, rest)) = self.fragment.split_first() else { return Ok(None) };
        let kind = Kind::from_code(*code)?;
        let Ok((body, _)) = take_vector(rest, 3) else { return Ok(None) };
        let message =
            Message { kind, body: body.to_vec(), transcript_before: self.transcript_hash() };
        self.transcript.extend(self.fragment.drain(..4 + message.body.len()));
        Ok(Some(message))
    }

    /// The type and content of the next whole record, and whether it was protected.
    fn next_record(&mut self) -> Checked<Option<(u8, Vec<u8>, bool)>> {
        let Some(&[kind, _, _, high, low]) = self.input.first_chunk() else { return Ok(None) };
        ensure(
            (content::CHANGE_CIPHER_SPEC..=content::APPLICATION_DATA).contains(&kind),
            Alert::UNEXPECTED_MESSAGE,
        )?;
        let len = u16::from_be_bytes([high, low]) as usize;
        let protected = kind == content::APPLICATION_DATA;
        ensure(
            len <= MAX_CONTENT + if protected { MAX_EXPANSION } else { 0 },
            Alert::RECORD_OVERFLOW,
        )?;
        if self.input.len() < 5 + len {
            return Ok(None);
        }
        let record: Vec<u8> = self.input.drain(..5 + len).collect();
        let (header, body) = record.split_at(5);
        if !protected {
            return Ok(Some((kind, body.to_vec(), false)));
        }
        let keys = self.reading.as_mut().ok_or(Alert::UNEXPECTED_MESSAGE)?;
        keys.unprotect(header, body).map(|(kind, bytes)| Some((kind, bytes, true)))
    }

    /// The next event in `input`, if all of it has come.
    pub fn next_event(&mut self) -> Checked<Option<Event>> {
        loop {
            if let Some(message) = self.next_message()? {
                return Ok(Some(Event::Message(message)));
            }
            let Some((kind, bytes, protected)) = self.next_record()? else { return Ok(None) };
            let in_handshake = !self.transcript.is_empty() && !self.peer_finished;
            match (kind, &bytes[..]) {
                // Sent for the sake of middleboxes. Appendix D.4.
                (content::CHANGE_CIPHER_SPEC, [1]) if in_handshake && !protected => (),
                (content::HANDSHAKE, [_, ..]) if protected == self.reading.is_some() => {
                    self.fragment.extend(bytes)
                }
                (content::APPLICATION_DATA, _)
                    if self.peer_finished && self.fragment.is_empty() =>
                {
                    return Ok(Some(Event::Data(bytes)));
                }
                (content::ALERT, [_, code]) => {
                    return Ok(Some(Event::Alert { alert: Alert(*code), protected }));
                }
                (content::ALERT, _) => return Err(Alert::DECODE_ERROR),
                _ => return Err(Alert::UNEXPECTED_MESSAGE),
            }
        }
    }
}
