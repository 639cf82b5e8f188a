//! Takes the outputs from a page that has settled.

use base64::{Engine, prelude::BASE64_STANDARD};
use htmd::{
    Element, HtmlToMarkdown,
    element_handler::{HandlerResult, Handlers},
    options::{BulletListMarker, Options},
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Capture, Error, ImageFormat, Pdf, Screenshot, Text, cdp::Failure, job::Job, tab::World,
};

const MAX_IMAGE_SIDE: u32 = 20_000;
const MAX_WEBP_SIDE: u32 = 16_383;
const MAX_IMAGE_PIXELS: u32 = 4096 * MAX_IMAGE_SIDE;
const MAX_PDF_PAGES: usize = 100;
const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_CHARACTERS: u32 = 4 << 20;

pub(crate) async fn take(job: &Job<'_>, world: &World<'_>) -> Result<Capture, Failure> {
    let request = job.request;
    let element = request.screenshot.as_ref().and_then(|it| it.selector.as_ref());
    let selectors: Vec<&String> =
        request.selectors.iter().chain(&request.hide_selectors).chain(element).collect();
    let options = json!({
        "selectors": selectors,
        "hide": request.hide_selectors,
        "banners": request.block_cookie_banners,
    });
    let invalid: Vec<usize> = world.call(include_str!("scripts/tidy.js"), options).await?;
    if let Some(&selector) = invalid.first().and_then(|&index| selectors.get(index)) {
        return Err(Error::BadSelector(selector.clone()).into());
    }

    let options = json!({
        "html": request.html, "text": request.text, "metadata": request.metadata,
        "links": request.links, "selectors": request.selectors, "limit": MAX_CHARACTERS,
    });
    let mut capture: Capture = world.call(include_str!("scripts/read.js"), options).await?;
    if request.markdown {
        let content = world.call(include_str!("scripts/content.js"), MAX_CHARACTERS.into()).await?;
        capture.markdown = Some(markdown(content).await?);
    }
    if let Some(options) = &request.screenshot {
        capture.screenshot = Some(screenshot(job, world, options).await?);
    }
    if let Some(options) = request.pdf {
        capture.pdf = Some(pdf(job, options).await?);
    }
    Ok(capture)
}

async fn markdown(html: Text) -> Result<Text, Error> {
    let convert = move || {
        let options = Options {
            bullet_list_marker: BulletListMarker::Dash,
            ul_bullet_spacing: 1,
            ol_number_spacing: 1,
            ..Options::default()
        };
        let builder = HtmlToMarkdown::builder()
            .options(options)
            .add_handler(vec!["del", "s", "strike"], marked("~~", "~~"))
            .add_handler(vec!["sub"], marked("<sub>", "</sub>"))
            .add_handler(vec!["sup"], marked("<sup>", "</sup>"));
        builder.build().convert(&html.value)
    };
    let converted = tokio::task::spawn_blocking(convert).await.map_err(Error::ours)?;
    Ok(Text { value: converted.map_err(Error::ours)?, truncated: html.truncated })
}

/// Writes an element's content between two marks, which must touch it.
fn marked(
    open: &'static str,
    close: &'static str,
) -> impl Fn(&dyn Handlers, &Element) -> Option<HandlerResult> {
    move |handlers, element| {
        let content = handlers.walk_children_content(element.node, element.context);
        Some(match content.trim() {
            "" => content.into(),
            words => content.replacen(words, &format!("{open}{words}{close}"), 1).into(),
        })
    }
}

async fn screenshot(
    job: &Job<'_>,
    world: &World<'_>,
    options: &Screenshot,
) -> Result<Vec<u8>, Failure> {
    #[derive(Deserialize)]
    struct Area {
        x: u32,
        y: u32,
        width: u32,
        height: u32,
    }

    let (format, max_side) = match options.format {
        ImageFormat::Png => ("png", MAX_IMAGE_SIDE),
        ImageFormat::Jpeg => ("jpeg", MAX_IMAGE_SIDE),
        ImageFormat::Webp => ("webp", MAX_WEBP_SIDE),
    };
    let mut params = json!({ "format": format, "quality": 85, "optimizeForSpeed": true });
    if options.full_page || options.selector.is_some() {
        let selector = &options.selector;
        let Area { x, y, width, height } =
            world.call(include_str!("scripts/area.js"), json!(selector)).await?;
        if width == 0 || height == 0 {
            return Err(Error::SelectorNotFound(selector.clone().unwrap_or_default()).into());
        }
        // A handheld lays out a page that was not made for it wider, and shrinks it to fit.
        let zoom = match selector {
            Some(_) => 1.0,
            None => f64::from(job.viewport.width) / f64::from(width),
        };
        let scale = zoom * f64::from(job.viewport.scale);
        let width = f64::from(width).min(f64::from(max_side) / scale);
        let max_height = f64::from(max_side).min(f64::from(MAX_IMAGE_PIXELS) / (width * scale));
        let height = f64::from(height).min((max_height / scale).floor());
        params["clip"] = json!({ "x": x, "y": y, "width": width, "height": height, "scale": zoom });
        params["captureBeyondViewport"] = true.into();
    }
    file(job, "Page.captureScreenshot", params).await
}

async fn pdf(job: &Job<'_>, options: Pdf) -> Result<Vec<u8>, Failure> {
    // How Chromium begins each page's object, which it never compresses.
    const PAGE: &[u8] = b"<</Type /Page\n";

    let (width, height) = options.paper.inches();
    let params = json!({
        "paperWidth": width, "paperHeight": height, "landscape": options.landscape,
        "printBackground": options.print_background,
        "pageRanges": format!("1-{}", MAX_PDF_PAGES + 1),
    });
    let pdf = file(job, "Page.printToPDF", params).await?;
    if pdf.windows(PAGE.len()).filter(|window| *window == PAGE).count() > MAX_PDF_PAGES {
        return Err(Error::PdfTooLong { max: MAX_PDF_PAGES }.into());
    }
    Ok(pdf)
}

async fn file(job: &Job<'_>, method: &'static str, params: Value) -> Result<Vec<u8>, Failure> {
    #[derive(Deserialize)]
    struct File {
        data: String,
    }

    let File { data } = job.tab.page.call(method, params).await?;
    if data.len() / 4 * 3 > MAX_FILE_BYTES {
        return Err(Error::TooLarge { what: "the output", max: MAX_FILE_BYTES as u64 }.into());
    }
    Ok(BASE64_STANDARD.decode(data).map_err(Error::ours)?)
}
