//! The layout of a trace.

use looma_spec_tls::trace::Note;

const BYTES_IN_A_LINE: usize = 32;

#[derive(Default)]
pub struct Text(pub String);

impl Text {
    pub fn heading(&mut self, title: &str) {
        self.0 += &format!("\n# {title}\n");
    }

    pub fn action(&mut self, actor: &str, what: &str, values: &[(&str, impl AsRef<[u8]>)]) {
        self.0 += &format!("\n{{{actor}}} {what}\n");
        for (name, bytes) in values {
            self.0 += &format!("  {name} ({} octets):\n", bytes.as_ref().len());
            for line in bytes.as_ref().chunks(BYTES_IN_A_LINE) {
                self.0 += &format!("    {}\n", hex::encode(line));
            }
        }
    }

    pub fn notes(&mut self, actor: &str, notes: Vec<Note>) {
        for note in notes {
            match note {
                Note::Step(name) => self.0 += &format!("\n## {{{actor}}} {name}\n"),
                Note::Action(what, values) => self.action(actor, &what, &values),
            }
        }
    }
}
