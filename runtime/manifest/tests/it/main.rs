//! The small grammars that the compiler and the runtime must read alike.

use std::{fmt::Display, str::FromStr};

use serde_json::json;
use toolcast_manifest::{Duration, PublicUrl, Sentence, Template};

/// Each pair is a text and how it is written back.
#[track_caller]
fn check<T: FromStr<Err = String> + Display>(accepted: &[(&str, &str)], refused: &[&str]) {
    for (text, written) in accepted {
        assert_eq!(text.parse::<T>().map(|it| it.to_string()).as_deref(), Ok(*written));
    }
    for text in refused {
        assert!(text.parse::<T>().is_err(), "{text:?} was accepted");
    }
}

#[test]
fn a_duration_is_a_whole_number_and_one_unit() {
    check::<Duration>(
        &[("250ms", "250ms"), ("90s", "90s"), ("120m", "2h"), ("024h", "1d"), ("0d", "0s")],
        &["", "5", "s", "1.5s", "-1s", "+1s", "1 s", "1S", "1h30m", "٣s", "999999999999999d"],
    );
}

#[test]
fn a_public_url_has_one_spelling_and_nothing_that_needs_escaping() {
    check::<PublicUrl>(
        &[
            ("HTTPS://MCP.Shop.test:443/", "https://mcp.shop.test"),
            ("http://shop.test:443/Base//", "http://shop.test:443/Base"),
            ("http://[::1]", "http://[::1]"),
            ("http://[::1]:8080/", "http://[::1]:8080"),
        ],
        &[
            "shop.test",
            "ftp://shop.test",
            "https://",
            "https://a@shop.test",
            "https://shop.test:",
            "https://shop.test:65536",
            "https://shop.test?a",
            "https://shop.test/#a",
            "https://shop.test/\"><b>",
            "https://[shop]",
        ],
    );
}

#[test]
fn only_this_machine_is_loopback() {
    for (host, is_loopback) in [
        ("localhost", true),
        ("127.0.0.2", true),
        ("[::1]", true),
        ("0.0.0.0", false),
        ("localhost.shop.test", false),
        ("127.0.0.1.shop.test", false),
    ] {
        let url: PublicUrl = format!("http://{host}:8080").parse().unwrap();
        assert_eq!(url.is_loopback(), is_loopback, "{host}");
    }
}

#[test]
fn a_template_is_unambiguous() {
    let accepted = ["shop://terms", "/a/{id}.{format}", "/files/{+path}/raw{?a,b.c}"];
    check::<Template>(
        &accepted.map(|text| (text, text)),
        &["/{", "/}", "/{}", "/{?a}/b", "/{?}", "/{a,b}", "/{#a}", "/{.a}", "/a b", "/é"],
    );
}

#[test]
fn a_sentence_doubles_its_braces() {
    let accepted = ["", "Delete {name}?", "{{{a}}} and {{b}}"];
    check::<Sentence>(&accepted.map(|text| (text, text)), &["{", "}", "a {b", "{a}}"]);
}

#[test]
fn a_sentence_fills_each_argument_once() {
    let sentence: Sentence = "{text} {{{count}}} {list}{absent}.".parse().unwrap();
    let arguments = json!({ "text": "{count}", "count": 5, "list": ["a"] });
    assert_eq!(sentence.fill(&arguments), r#"{count} {5} ["a"]."#);
}
