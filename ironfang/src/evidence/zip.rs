//! One strict form of ZIP: no compression, times, comments or extra fields.
//!
//! A list of files has exactly one encoding, so reading can account for every byte. A general ZIP
//! library would pass over the bytes that it has no use for, and so over changes to them.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};

const LOCAL: &[u8; 4] = b"PK\x03\x04";
const CENTRAL: &[u8; 4] = b"PK\x01\x02";
const END: &[u8; 4] = b"PK\x05\x06";
const VERSION: [u8; 2] = [20, 0];
/// UTF-8 names, no compression, and midnight on 1 January 1980.
const FLAGS_METHOD_AND_TIME: [u8; 8] = [0, 8, 0, 0, 0, 0, 0x21, 0];
const MAX_FILE_BYTES: usize = 256 << 20;
const MAX_NAME_BYTES: usize = 255;
const TOO_LARGE: &str = "a bundle holds at most 65,535 files and 4 GiB";
const DAMAGED: &str = "the ZIP is damaged, has been repacked, or is not an evidence bundle";

/// What follows the files, built up as they go by.
#[derive(Default)]
pub struct Directory {
    records: Vec<u8>,
    files: u16,
    offset: u32,
}

impl Directory {
    pub fn write_file(&mut self, out: &mut impl Write, name: &str, bytes: &[u8]) -> Result<()> {
        out.write_all(&self.add(name, bytes)?)?;
        out.write_all(name.as_bytes())?;
        Ok(out.write_all(bytes)?)
    }

    pub fn finish(self) -> Vec<u8> {
        let (files, size) = (self.files.to_le_bytes(), (self.records.len() as u32).to_le_bytes());
        let offset = self.offset.to_le_bytes();
        [&self.records[..], END, &[0; 4], &files, &files, &size, &offset, &[0; 2]].concat()
    }

    /// Records a file, and gives the header that goes before its name.
    fn add(&mut self, name: &str, bytes: &[u8]) -> Result<Vec<u8>> {
        ensure!(is_plain_path(name), "{name:?} is not a plain relative path");
        ensure!(bytes.len() <= MAX_FILE_BYTES, "{name} is over 256 MiB");
        let size = (bytes.len() as u32).to_le_bytes();
        let (crc, length) =
            (crc32fast::hash(bytes).to_le_bytes(), (name.len() as u16).to_le_bytes());
        let shared =
            [&VERSION[..], &FLAGS_METHOD_AND_TIME, &crc, &size, &size, &length, &[0; 2]].concat();
        let offset = self.offset.to_le_bytes();
        let record = [&CENTRAL[..], &VERSION, &shared, &[0; 10], &offset, name.as_bytes()];
        self.records.extend(record.concat());
        let header = [&LOCAL[..], &shared].concat();
        let written = (header.len() + name.len() + bytes.len()) as u32;
        self.offset = self.offset.checked_add(written).context(TOO_LARGE)?;
        self.files = self.files.checked_add(1).context(TOO_LARGE)?;
        Ok(header)
    }
}

/// Hands each file to `visit` with the offset of its bytes, holding one at a time.
pub fn read(
    mut input: impl Read,
    mut visit: impl FnMut(String, u64, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut directory = Directory::default();
    let mut take = |length: usize| {
        let mut bytes = Vec::new();
        input.by_ref().take(length as u64).read_to_end(&mut bytes).map(|_| bytes)
    };
    loop {
        let header = take(30)?;
        if header.len() < 30 || !header.starts_with(LOCAL) {
            let expected = directory.finish();
            ensure!([header, take(expected.len())?].concat() == expected, DAMAGED);
            return Ok(());
        }
        let size = u32::from_le_bytes(header[22..26].try_into()?) as usize;
        ensure!(size <= MAX_FILE_BYTES, "a file in it is over 256 MiB, or {DAMAGED}");
        let name = take(u16::from_le_bytes([header[26], header[27]]).into())?;
        let name = String::from_utf8(name).ok().filter(|it| is_plain_path(it)).context(DAMAGED)?;
        let bytes = take(size)?;
        ensure!(directory.add(&name, &bytes)? == header, "at {name}, {DAMAGED}");
        visit(name, u64::from(directory.offset) - size as u64, &bytes)?;
    }
}

fn is_plain_path(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte))
        && name.split('/').all(|part| !matches!(part, "" | "." | ".."))
}
