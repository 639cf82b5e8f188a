use axum::{Router, routing::get};
use image::RgbImage;
use ironfang_browser::{Browser, Device, Error, ImageFormat, Request, Screenshot};

use crate::site::{browser, document, serve, text};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];

/// Red, with a blue box of 100×50 at the foot.
fn red_page(height: u32) -> Request {
    document(&format!(
        "<meta name=viewport content='width=device-width'><body style='margin:0'>
         <div style='height:{}px;background:red'></div>
         <div id=box style='width:100px;height:50px;background:blue'></div>",
        height - 50
    ))
}

fn full_page() -> Screenshot {
    Screenshot { full_page: true, ..Screenshot::default() }
}

async fn shoot(browser: &Browser, request: Request, options: Screenshot) -> RgbImage {
    let content_type = options.format.content_type();
    let request = Request { screenshot: Some(options), ..request };
    let file = browser.capture(&request).await.unwrap().screenshot.unwrap();
    assert_eq!(image::guess_format(&file).unwrap().to_mime_type(), content_type);
    image::load_from_memory(&file).unwrap().into_rgb8()
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn the_device_sets_the_size_unless_one_is_given() {
    let browser = browser();
    for (device, width, height, format, size) in [
        (Device::Desktop, None, None, ImageFormat::Png, (1280, 800)),
        (Device::Desktop, Some(16), Some(16), ImageFormat::Webp, (16, 16)),
        (Device::Tablet, None, None, ImageFormat::Png, (1640, 2360)),
        (Device::Mobile, Some(200), None, ImageFormat::Jpeg, (400, 1688)),
    ] {
        let request = Request { device, width, height, ..red_page(2000) };
        let image = shoot(&browser, request, Screenshot { format, ..Screenshot::default() }).await;
        assert_eq!(image.dimensions(), size);
        let corner = image[(size.0 - 1, size.1 - 1)].0;
        assert!(corner.iter().zip(RED).all(|(a, b)| a.abs_diff(b) < 8), "{corner:?}");
    }
    let report = document(
        "<body><script>document.write([devicePixelRatio, navigator.maxTouchPoints > 0,
         /Mobile/.test(navigator.userAgent)])</script>",
    );
    for (device, seen) in [(Device::Desktop, "1,false,false"), (Device::Mobile, "2,true,true")] {
        assert_eq!(text(&browser, Request { device, ..report.clone() }).await, seen);
    }
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_full_page_runs_to_its_foot_or_to_the_limit() {
    let browser = browser();
    for (device, length, format, size, foot) in [
        (Device::Desktop, 3000, ImageFormat::Png, (100, 3000), BLUE),
        (Device::Desktop, 50_000, ImageFormat::Png, (100, 20_000), RED),
        (Device::Mobile, 50_000, ImageFormat::Png, (200, 20_000), RED),
        (Device::Desktop, 50_000, ImageFormat::Webp, (100, 16_383), RED),
    ] {
        let request = Request { device, width: Some(100), ..red_page(length) };
        let image = shoot(&browser, request, Screenshot { format, ..full_page() }).await;
        assert_eq!(image.dimensions(), size);
        let pixel = image[(10, size.1 - 10)].0;
        assert!(pixel.iter().zip(foot).all(|(a, b)| a.abs_diff(b) < 8), "{pixel:?}");
    }
    let not_for_phones = document(
        "<body style='margin:0;height:4900px;background:red'>
         <div style='float:right;width:50px;height:50px;background:blue'>",
    );
    let image =
        shoot(&browser, Request { device: Device::Mobile, ..not_for_phones }, full_page()).await;
    assert_eq!((image.dimensions(), image[(770, 10)].0), ((780, 3900), BLUE));
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_full_page_has_its_lazy_images_and_finished_animations() {
    let svg =
        "<svg xmlns='http://www.w3.org/2000/svg'><rect width='99' height='99' fill='blue'/></svg>";
    let site =
        serve(Router::new().route("/", get(([("content-type", "image/svg+xml")], svg)))).await;
    let request = document(&format!(
        "<style>@keyframes appear {{ from {{ opacity: 0 }} }}</style><body style='margin:0'>
         <div style='height:15000px;background:red;animation:appear 600s'></div>
         <img loading=lazy src={site} width=50 height=50 style='display:block'>"
    ));
    let image = shoot(&browser(), Request { width: Some(50), ..request }, full_page()).await;
    assert_eq!([image[(10, 10)].0, image[(10, 15_010)].0], [RED, BLUE]);
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn selectors_pick_and_hide_elements_and_are_never_code() {
    let browser = browser();
    let only = |selector: &str| Screenshot { selector: Some(selector.into()), ..full_page() };
    let image = shoot(&browser, red_page(3000), only("#box")).await;
    assert_eq!(image.dimensions(), (100, 50));
    assert!(image.pixels().all(|pixel| pixel.0 == BLUE));

    let hiding = Request { hide_selectors: vec!["div:not(#box)".into()], ..red_page(3000) };
    let image = shoot(&browser, hiding, Screenshot::default()).await;
    assert_eq!([image[(10, 10)].0, image[(200, 200)].0], [BLUE, WHITE]);

    let code = "'); throw 1; ('";
    for (selector, error) in [
        ("#absent", Error::SelectorNotFound("#absent".into())),
        ("meta", Error::SelectorNotFound("meta".into())),
        (code, Error::BadSelector(code.into())),
    ] {
        let request = Request { screenshot: Some(only(selector)), ..red_page(100) };
        assert_eq!(browser.capture(&request).await.unwrap_err(), error);
    }
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn cookie_banners_are_hidden_and_unlocked_without_a_click() {
    let browser = browser();
    let page = document(
        "<html style='height:100%;overflow:hidden'>
         <body style='margin:0;position:fixed;width:100%' onclick='this.remove()'>
         <div style='height:2000px;background:red'>A recipe for cookies <button>OK</button></div>
         <nav style='position:fixed;top:100px;width:50px;height:50px;background:blue'></nav>
         <div id=onetrust-consent-sdk style='position:absolute;inset:0;background:white'></div>
         <div style='position:fixed;inset:0;z-index:8;background:black'></div>
         <div style='position:fixed;inset:0;z-index:9;background:white'>
           We use cookies. <button>Accept all</button></div>",
    );
    let page = Request { width: Some(300), ..page };
    let image = shoot(&browser, page.clone(), full_page()).await;
    assert_eq!([image[(200, 400)].0, image[(200, 1500)].0], [WHITE; 2]);
    let image = shoot(&browser, Request { block_cookie_banners: true, ..page }, full_page()).await;
    assert_eq!([(200, 400), (200, 1500), (10, 110)].map(|place| image[place].0), [RED, RED, BLUE]);
}
