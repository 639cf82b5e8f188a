//! ffmpeg and ffprobe as readers of what was made.

use std::{path::Path, process::Command};

use image::RgbaImage;

/// Runs `command`, in which `FILE` stands for `file`, and gives what it printed.
pub fn run(command: &str, file: &Path) -> Vec<u8> {
    let mut words = command.split_whitespace().map(|word| match word {
        "FILE" => file.as_os_str(),
        word => word.as_ref(),
    });
    let output = Command::new(words.next().unwrap()).args(words).output().expect(command);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn read(command: &str, bytes: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    run(command, file.path())
}

pub fn frame(bytes: &[u8], second: f64) -> RgbaImage {
    picture(&format!("-ss {second}"), bytes)
}

pub fn picture(input_options: &str, bytes: &[u8]) -> RgbaImage {
    let command = format!("ffmpeg {input_options} -i FILE -frames:v 1 -c:v png -f image2pipe -");
    image::load_from_memory(&read(&command, bytes)).unwrap().into_rgba8()
}
