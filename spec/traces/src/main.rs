//! Writes annotated handshakes, in the manner of RFC 8448, into a folder.

mod scene;
mod text;

use std::path::Path;
use std::process::ExitCode;

fn write_all(folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    for scene in scene::all() {
        std::fs::write(folder.join(format!("{}.txt", scene.name)), scene.play())?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let failure = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [folder] if !folder.starts_with('-') => match write_all(Path::new(folder)) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => format!("looma-spec-traces: cannot write in {folder}: {error}"),
        },
        _ => "usage: looma-spec-traces FOLDER".into(),
    };
    eprintln!("{failure}");
    ExitCode::from(2)
}
