//! Does work with Chromium or ffmpeg, and gives their errors the catalog's codes.

use std::{sync::Arc, time::Duration};

use ironfang_browser::{self as browser, Browser, Capture, Request};
use ironfang_generated::{
    errors::ErrorCode,
    types::{BundleOutput, Device, ImageFormat, PaperFormat},
};
use ironfang_media::{ClipError, Ffmpeg};
use toolcast_platform::{Egress, jobs::Failure};
use toolcast_runtime::{Error, Result};

use super::{
    bundle::Bundle,
    clip, hosts,
    work::{Page, Print, Source, View, Work},
};

pub struct Engines {
    pub browser: Arc<Browser>,
    pub ffmpeg: Ffmpeg,
    pub egress: Arc<Egress>,
    pub page_timeout: Duration,
}

/// What some work made.
pub struct File {
    pub content_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Engines {
    /// Refuses work that is sure to fail, before it becomes a job.
    pub fn check(&self, work: &Work) -> Result<()> {
        work.url().into_iter().try_for_each(|url| hosts::check(self.egress.policy(), url))?;
        match work {
            Work::Clip(input) => {
                clip::describe(input)?.check().map_err(|error| clip::error(&error))?;
                self.ffmpeg.program().map(drop).ok_or_else(|| clip::error(&ClipError::NotInstalled))
            }
            _ => {
                self.browser.program().map(drop).ok_or_else(|| error(&browser::Error::NotInstalled))
            }
        }
    }

    pub async fn make(&self, work: Work) -> Result<File, Failure> {
        let (content_type, bytes) = match work {
            Work::Screenshot(page) | Work::Image(page, _) => {
                let content_type = image_format(page.options.format).content_type();
                (content_type, self.capture(viewing(page)).await?.screenshot.unwrap_or_default())
            }
            Work::Pdf(page) => {
                ("application/pdf", self.capture(printing(page)).await?.pdf.unwrap_or_default())
            }
            Work::Bundle(page, outputs) => {
                let image_type = image_format(page.options.format).content_type();
                let wants = |output| outputs.contains(&output);
                let mut request = Request {
                    markdown: wants(BundleOutput::Markdown),
                    text: wants(BundleOutput::Text),
                    html: wants(BundleOutput::RenderedHtml),
                    metadata: wants(BundleOutput::Metadata),
                    ..viewing(page)
                };
                request.screenshot.take_if(|_| !wants(BundleOutput::Screenshot));
                let bundle = Bundle::new(self.capture(request).await?, image_type);
                ("application/json", serde_json::to_vec(&bundle)?)
            }
            Work::Clip(input) => {
                ("video/mp4", clip::make(&self.ffmpeg, &self.egress, &input).await?)
            }
        };
        Ok(File { content_type, bytes })
    }

    async fn capture(&self, request: Request) -> Result<Capture, Failure> {
        let request = Request { timeout: self.page_timeout, ..request };
        let capture = self.browser.capture(&request).await;
        capture.map_err(|cause| failure(error(&cause), cause.is_transient()))
    }
}

fn loading(source: Source) -> Request {
    Request::new(match source {
        Source::Url(url) => browser::Source::Url(url),
        Source::Html(html) => browser::Source::Html(html),
    })
}

fn viewing(Page { source, options }: Page<View>) -> Request {
    Request {
        device: match options.device {
            Device::Desktop => browser::Device::Desktop,
            Device::Tablet => browser::Device::Tablet,
            Device::Mobile => browser::Device::Mobile,
        },
        width: options.width,
        height: options.height,
        block_ads: options.block_ads,
        block_cookie_banners: options.block_cookie_banners,
        hide_selectors: options.hide_selectors,
        screenshot: Some(browser::Screenshot {
            format: image_format(options.format),
            full_page: options.full_page,
            selector: options.selector,
        }),
        ..loading(source)
    }
}

fn printing(Page { source, options }: Page<Print>) -> Request {
    let paper = match options.paper_format {
        PaperFormat::A4 => browser::Paper::A4,
        PaperFormat::A3 => browser::Paper::A3,
        PaperFormat::Letter => browser::Paper::Letter,
        PaperFormat::Legal => browser::Paper::Legal,
    };
    let Print { landscape, print_background, .. } = options;
    Request { pdf: Some(browser::Pdf { paper, landscape, print_background }), ..loading(source) }
}

fn image_format(format: ImageFormat) -> browser::ImageFormat {
    match format {
        ImageFormat::Png => browser::ImageFormat::Png,
        ImageFormat::Jpeg => browser::ImageFormat::Jpeg,
        ImageFormat::Webp => browser::ImageFormat::Webp,
    }
}

fn error(cause: &browser::Error) -> Error {
    use browser::Error::*;
    let code = match cause {
        NotInstalled | Unavailable => ErrorCode::BrowserUnavailable,
        BadViewport { .. } | BadSelector(_) => ErrorCode::InvalidArguments,
        UnsupportedScheme | BlockedAddress => ErrorCode::BadTarget,
        PdfTooLong { .. } => ErrorCode::PdfTooLong,
        _ => ErrorCode::TargetFailed,
    };
    code.error(sentence(cause))
}

pub fn failure(error: Error, is_transient: bool) -> Failure {
    if is_transient { Failure::Retry(error, None) } else { Failure::Final(error) }
}

/// An engine's message, with a capital and a full stop like the rest.
pub fn sentence(cause: &impl ToString) -> String {
    let mut text = cause.to_string() + ".";
    // Any other first word is a name, such as `ffmpeg` or `captions[0]`.
    if ["the ", "this ", "a ", "no ", "only "].iter().any(|word| text.starts_with(word)) {
        text[..1].make_ascii_uppercase();
    }
    text
}
