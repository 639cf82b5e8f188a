//! QR codes.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::*;

const QR: &str = "render.qr.create";

#[tokio::test]
async fn a_code_scans_and_is_recorded_but_never_refused_for_an_allowance() {
    let server = server(&[]);
    let client = server.client().await;
    server.admin("usage allowance render.qr 0");

    let data = "https://example.com/café?a=1&b=2";
    let code = client.ok(QR, json!({ "data": data, "size": 300, "background": "#ff0" })).await;
    let encoded = text(&code["data_url"]).strip_prefix("data:image/png;base64,").unwrap();
    let image = picture(&BASE64_STANDARD.decode(encoded).unwrap());
    assert_eq!((image.dimensions(), image.get_pixel(0, 0).0), ((300, 300), [255, 255, 0]));
    let grey = image::imageops::grayscale(&image).into_raw();
    assert_eq!(rxing::helpers::detect_in_luma(grey, 300, 300, None).unwrap().getText(), data);

    let svg =
        client.ok(QR, json!({ "data": data, "format": "svg", "background": "transparent" })).await;
    let encoded = text(&svg["data_url"]).strip_prefix("data:image/svg+xml;base64,").unwrap();
    let svg = String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap();
    assert_eq!(
        roxmltree::Document::parse(&svg).unwrap().root_element().attribute("width"),
        Some("512")
    );

    let inverted = json!({ "data": data, "foreground": "#fff", "background": "#000" });
    client.refused(QR, inverted, "unscannable", "darker").await;
    assert_eq!(client.tally("render.qr").await, [2, 0]);
}
