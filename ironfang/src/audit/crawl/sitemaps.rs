//! The pages that a site lists in its sitemaps.

use std::collections::VecDeque;

use toolcast_runtime::Url;

use super::fetcher::Fetcher;

const MAX_SITEMAPS: usize = 10;
const MAX_BYTES: usize = 8 << 20;
const ENTITIES: [(&str, &str); 5] =
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];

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
        let Ok(Some(text)) = fetcher.text(sitemap, MAX_BYTES).await else { continue };
        if text.contains("<sitemapindex") {
            sitemaps.extend(locations(&text).take(MAX_SITEMAPS));
        } else {
            let room = most - pages.len();
            pages.extend(locations(&text).filter_map(|url| fetcher.scope.page(&url)).take(room));
        }
    }
    pages
}

/// A scan, since an XML parser would refuse a file that was cut off at the size limit.
fn locations(text: &str) -> impl Iterator<Item = Url> {
    text.split("<loc>").skip(1).filter_map(|rest| {
        let location = rest.split_once("</loc>")?.0.trim();
        let location = match location.strip_prefix("<![CDATA[") {
            Some(literal) => literal.trim_end_matches("]]>").into(),
            None => {
                ENTITIES.iter().fold(location.to_owned(), |it, (from, to)| it.replace(from, to))
            }
        };
        Url::parse(&location).ok()
    })
}
