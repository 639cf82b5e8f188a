//! Clips from a real ffmpeg.

use std::io::Cursor;

use serde_json::json;

use super::*;
use crate::site::Site;

const CLIP: &str = "render.clip.create";

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn a_clip_shows_its_caption_on_its_background_and_counts_each_second_begun() {
    let (server, site) = (server(&[]), Site::http().await);
    let client = server.client().await;
    let mut png = Cursor::new(Vec::new());
    RgbImage::from_pixel(64, 64, BLUE.into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
    site.answer("/sky", 200, ("content-type", "image/png"), png.into_inner());
    let clip = json!({
        "size": "720p", "duration": 1.2, "captions": [{ "text": "Hello", "from": 0.6, "to": 1.2 }],
        "background": site.answer("/moved", 302, ("location", "/sky"), Vec::new()),
    });
    let mp4 = download(&client.run(CLIP, clip).await).await;

    let facts = inspect(
        "ffprobe -show_entries stream=codec_name,width,height,duration -of csv=p=0 FILE",
        &mp4,
    );
    assert_eq!(String::from_utf8(facts).unwrap().trim(), "h264,1280,720,1.200000");
    for (second, has_caption) in [("0.2", false), ("0.9", true)] {
        let frame = picture(&inspect(
            &format!("ffmpeg -ss {second} -i FILE -frames:v 1 -c:v png -f image2pipe -"),
            &mp4,
        ));
        let [red, _, blue] = frame.get_pixel(9, 9).0;
        assert!(red < 20 && blue > 235, "{red} {blue}");
        assert_eq!(frame.pixels().any(|pixel| pixel.0.iter().all(|it| *it > 220)), has_caption);
    }
    assert_eq!(client.tally("render.video_second_hd").await, [2, 0]);
}

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn a_bad_background_or_caption_is_named_and_counts_nothing() {
    let (server, site, closed) = (server(&[]), Site::http().await, Site::at("127.0.0.2").await);
    let client = server.client().await;
    let image = ("content-type", "image/png");
    let cases = [
        (
            site.answer("/away", 302, ("location", &closed.url("/")), Vec::new()),
            "bad_target",
            "127.0.0.2",
        ),
        (
            site.answer("/loop", 302, ("location", "/loop"), Vec::new()),
            "target_failed",
            "redirects",
        ),
        (site.answer("/gone", 404, image, Vec::new()), "target_failed", "404"),
        (site.answer("/vast", 200, image, vec![0; 64_000_001]), "target_failed", "64 MB"),
        (site.answer("/text", 200, image, "Not a picture at all.".into()), "target_failed", "PNG"),
    ];
    for (url, code, words) in cases {
        let job = client.run(CLIP, json!({ "background": url })).await;
        assert!(
            job["error"]["code"] == code && text(&job["error"]["message"]).contains(words),
            "{job}"
        );
    }
    let late = json!({ "duration": 2, "captions": [{ "text": "a", "from": 3, "to": 4 }] });
    client.refused(CLIP, late, "invalid_arguments", "captions[0]").await;
    assert_eq!(client.tally("render.video_second_fhd").await, [0, 0]);
    assert!(closed.received("/").is_empty());
}
