//! robots.txt, as RFC 9309 defines it.

use std::time::Duration;

use toolcast_runtime::Url;

use super::scope::{matches, plain};

const TOKEN: &str = "ironfangaudit";
const MAX_DELAY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Robots {
    /// Each pattern, and whether it allows.
    rules: Vec<(String, bool)>,
    pub delay: Duration,
    pub sitemaps: Vec<Url>,
}

impl Robots {
    pub fn parse(text: &str) -> Self {
        let (mut ours, mut anyones, mut sitemaps) = (None::<Self>, Self::default(), Vec::new());
        let (mut for_us, mut for_anyone, mut is_naming) = (false, false, false);
        for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']) {
            let Some((key, value)) = line.split('#').next().and_then(|it| it.split_once(':'))
            else {
                continue;
            };
            let (key, value) = (key.trim().to_lowercase(), value.trim());
            match key.as_str() {
                "sitemap" => sitemaps.extend(Url::parse(value)),
                "user-agent" => {
                    let is_us =
                        value.split('/').next().is_some_and(|it| it.eq_ignore_ascii_case(TOKEN));
                    for_us = is_us || (is_naming && for_us);
                    for_anyone = value == "*" || (is_naming && for_anyone);
                    is_naming = true;
                    if is_us {
                        ours.get_or_insert_default();
                    }
                }
                "allow" | "disallow" | "crawl-delay" => {
                    is_naming = false;
                    match &mut ours {
                        Some(ours) if for_us => ours.add(&key, value),
                        _ if for_anyone => anyones.add(&key, value),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        Self { sitemaps, ..ours.unwrap_or(anyones) }
    }

    /// The longest rule that matches decides, and a tie allows.
    pub fn allows(&self, url: &Url) -> bool {
        let path = plain(&url[url::Position::BeforePath..url::Position::AfterQuery]);
        let fitting = self.rules.iter().filter(|(rule, _)| match rule.strip_suffix('$') {
            Some(whole) => matches(whole, &path),
            None => matches(&format!("{rule}*"), &path),
        });
        fitting.map(|(rule, allows)| (rule.len(), *allows)).max().is_none_or(|(_, allows)| allows)
    }

    fn add(&mut self, key: &str, value: &str) {
        if key == "crawl-delay" {
            let delay = value.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
            self.delay = delay.unwrap_or_default().min(MAX_DELAY);
        } else if !value.is_empty() {
            self.rules.push((plain(value), key == "allow"));
        }
    }
}
