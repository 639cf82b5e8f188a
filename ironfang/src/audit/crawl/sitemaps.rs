//! The pages that a site lists in its sitemaps.

use std::{collections::VecDeque, io::Read};

use flate2::read::MultiGzDecoder;
use toolcast_runtime::Url;

use super::fetcher::Fetcher;

const MAX_SITEMAPS: usize = 10;
const MAX_BYTES: usize = 8 << 20;

/// Up to `most` pages in scope, from the sitemaps that robots.txt names or else /sitemap.xml.
pub async fn pages(fetcher: &Fetcher<'_>, most: usize) -> Vec<Url> {
    let start = fetcher.scope.start();
    let named = fetcher.robots(&start).await.map(|robots| robots.sitemaps.clone());
    let (mut sitemaps, mut pages) = (VecDeque::from(named.unwrap_or_default()), Vec::new());
    if sitemaps.is_empty() {
        sitemaps.extend(start.join("/sitemap.xml"));
    }
    for _ in 0..MAX_SITEMAPS {
        let Some(sitemap) = sitemaps.pop_front().filter(|_| pages.len() < most) else { break };
        if fetcher.is_allowed(&sitemap).await != Ok(true) {
            continue;
        }
        let file = fetcher.file(sitemap, MAX_BYTES, |url| fetcher.scope.has_host(url)).await;
        let Ok(Some(bytes)) = file else { continue };
        let text = text(bytes);
        if text.contains("<sitemapindex") {
            sitemaps.extend(locations(&text).take(MAX_SITEMAPS));
        } else {
            let room = most - pages.len();
            pages.extend(locations(&text).filter_map(|url| fetcher.scope.page(&url)).take(room));
        }
    }
    pages
}

/// Unpacks a gzipped file up to the size limit, or as far as it is whole.
fn text(mut bytes: Vec<u8>) -> String {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let packed = std::mem::take(&mut bytes);
        _ = MultiGzDecoder::new(&*packed).take(MAX_BYTES as u64).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).into()
}

/// A scan, since an XML parser would refuse a file that was cut off at the size limit.
fn locations(text: &str) -> impl Iterator<Item = Url> {
    text.split("<loc>").skip(1).filter_map(|rest| {
        let element = format!("<loc>{}</loc>", rest.split_once("</loc>")?.0);
        let element = roxmltree::Document::parse(&element);
        match &element {
            Ok(element) => element.root_element().text()?.trim().parse().ok(),
            // Many sitemaps leave `&` unescaped.
            Err(_) => rest.split_once('<')?.0.trim().parse().ok(),
        }
    })
}
