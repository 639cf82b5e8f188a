//! The evidence reader accepts only the one encoding that the writer gives to the same files.

#[path = "../../ironfang/src/evidence/zip.rs"]
mod subject;

pub fn seeds() -> Vec<Vec<u8>> {
    let files = [("manifest.json", "{ \"files\": [] }\n"), ("pages/1.txt", "A page."), ("e", "")];
    let files = files.map(|(name, text)| (name.into(), text.into()));
    (0..=files.len()).map(|count| written(&files[..count])).collect()
}

pub fn check(input: &[u8]) -> bool {
    let mut files = Vec::new();
    let outcome = subject::read(input, |name, offset, bytes| {
        assert!(input[offset as usize..].starts_with(bytes));
        assert!(!name.starts_with('/') && name.split('/').all(|part| part != ".."), "{name}");
        files.push((name, bytes.to_vec()));
        Ok(())
    });
    assert_eq!(outcome.is_ok(), written(&files) == input);
    outcome.is_ok()
}

fn written(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let (mut directory, mut zip) = (subject::Directory::default(), Vec::new());
    for (name, bytes) in files {
        directory.write_file(&mut zip, name, bytes).unwrap();
    }
    [zip, directory.finish()].concat()
}
