//! Descriptions, which every client loads with the tool list.

/// `text` with each Markdown link reduced to its words. A model cannot follow the address, and
/// a large API repeats the same few in hundreds of tools.
pub fn without_links(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once("](") {
        let is_address = after.starts_with("http") || after.starts_with(['/', '#']);
        let end = after.find([')', '(', ' ', '\n']).filter(|at| after[*at..].starts_with(')'));
        match (before.rsplit_once('['), end) {
            (Some((head, words)), Some(end)) if is_address && !words.is_empty() => {
                plain.extend([head, words]);
                rest = &after[end + 1..];
            }
            _ => {
                plain.extend([before, "]("]);
                rest = after;
            }
        }
    }
    plain + rest
}
