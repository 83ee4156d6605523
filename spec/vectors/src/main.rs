//! Makes the test vectors, and answers their line protocol. Both are described in `docs/vectors.md`.

mod cases;
mod driver;
mod file;
mod forge;
mod line;

use std::io::{BufRead, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use crate::driver::Driver;
use crate::line::Request;

const USAGE: &str = "usage: looma-spec-vectors driver\n       \
                     looma-spec-vectors generate FOLDER [SEED]";

/// The seed of the committed vectors.
const DEFAULT_SEED: &str = "Looma test vectors v1";

fn serve() -> Result<()> {
    let mut driver = Driver::default();
    let mut output = std::io::stdout().lock();
    for line in std::io::stdin().lock().lines() {
        let request = Request::parse(&line?)?;
        let reply = driver.answer(&request).with_context(|| format!("in `{}`", request.op))?;
        writeln!(output, "{reply}")?;
    }
    Ok(())
}

fn generate(folder: &Path, seed: Option<&str>) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut files = cases::all(seed.unwrap_or(DEFAULT_SEED));
    // Random cases are worth having only when they are new.
    files.extend(seed.map(cases::random::file));
    for file in files {
        let path = folder.join(format!("{}.json", file.name));
        std::fs::write(&path, file.to_json())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["driver"] => serve(),
        ["generate", folder] => generate(Path::new(folder), None),
        ["generate", folder, seed] => generate(Path::new(folder), Some(seed)),
        _ => bail!(USAGE),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("looma-spec-vectors: {error:#}");
            ExitCode::from(2)
        }
    }
}
