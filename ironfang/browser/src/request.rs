//! What to load, and what to take from it.

use std::{fmt, sync::Arc, time::Duration};

use url::Url;

use crate::Error;

/// Where [`Source::Html`] appears to come from. The name is reserved, so it is nobody's origin.
pub(crate) const HTML_HOST: &str = "document.invalid";
const MAX_VIEWPORT_SIDE: u32 = 4096;

/// One page load. Start from [`Request::new`], which asks for no output.
#[derive(Clone, Debug)]
pub struct Request {
    /// The page.
    pub source: Source,
    /// Sets the viewport, pixel ratio, touch support and user agent.
    pub device: Device,
    /// The viewport's width in CSS pixels, up to 4096, in place of the device's.
    pub width: Option<u32>,
    /// The viewport's height in CSS pixels, up to 4096, in place of the device's.
    pub height: Option<u32>,
    /// A user agent in place of the device's.
    pub user_agent: Option<String>,
    /// Refuses connections to [`Settings::ad_hosts`](crate::Settings), other than the page's own.
    pub block_ads: bool,
    /// Hides consent banners and lifts their scroll lock, without clicking anything.
    pub block_cookie_banners: bool,
    /// Elements to leave out of the screenshot, the PDF, the text and the Markdown.
    pub hide_selectors: Vec<String>,

    /// Takes a picture.
    pub screenshot: Option<Screenshot>,
    /// Prints the page.
    pub pdf: Option<Pdf>,
    /// Takes the document as its scripts left it.
    pub html: bool,
    /// Takes the visible text.
    pub text: bool,
    /// Takes the visible content as Markdown.
    pub markdown: bool,
    /// Takes what the document says about itself.
    pub metadata: bool,
    /// Takes the links.
    pub links: bool,
    /// CSS selectors whose matches are counted and quoted, visible or not.
    pub selectors: Vec<String>,

    /// Where the main frame may go. Any other address is refused before it is requested.
    pub bounds: Option<Bounds>,
    /// Captures a page whose status is 400 or more. Without a body, it is still an error.
    pub accept_error_status: bool,
    /// The most that the main document may hold once decompressed. 16 MiB unless changed.
    pub max_response_bytes: u64,
    /// The time for loading and capturing, but not for starting Chromium. 30 s unless changed.
    pub timeout: Duration,
}

impl Request {
    /// Loads `source` on a desktop.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            device: Device::default(),
            width: None,
            height: None,
            user_agent: None,
            block_ads: false,
            block_cookie_banners: false,
            hide_selectors: Vec::new(),
            screenshot: None,
            pdf: None,
            html: false,
            text: false,
            markdown: false,
            metadata: false,
            links: false,
            selectors: Vec::new(),
            bounds: None,
            accept_error_status: false,
            max_response_bytes: 16 << 20,
            timeout: Duration::from_secs(30),
        }
    }

    pub(crate) fn url(&self) -> Result<Url, Error> {
        match &self.source {
            Source::Url(url) if matches!(url.scheme(), "http" | "https") => Ok(url.clone()),
            Source::Url(_) => Err(Error::UnsupportedScheme),
            Source::Html(_) => Url::parse(&format!("http://{HTML_HOST}/")).map_err(Error::ours),
        }
    }

    pub(crate) fn viewport(&self) -> Result<Viewport, Error> {
        let preset = self.device.viewport();
        let width = self.width.unwrap_or(preset.width);
        let height = self.height.unwrap_or(preset.height);
        if [width, height].iter().all(|side| (1..=MAX_VIEWPORT_SIDE).contains(side)) {
            Ok(Viewport { width, height, ..preset })
        } else {
            Err(Error::BadViewport { max: MAX_VIEWPORT_SIDE })
        }
    }
}

/// Says whether an address is allowed.
#[derive(Clone)]
pub struct Bounds(pub Arc<dyn Fn(&Url) -> bool + Send + Sync>);

impl fmt::Debug for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Bounds")
    }
}

/// A page to load.
#[derive(Clone, Debug)]
pub enum Source {
    /// An `http` or `https` address.
    Url(Url),
    /// A document. Its relative URLs lead nowhere.
    Html(String),
}

/// A device to imitate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// 1280×800.
    #[default]
    Desktop,
    /// 820×1180 at two image pixels for each CSS pixel, with touch.
    Tablet,
    /// 390×844 at two image pixels for each CSS pixel, with touch.
    Mobile,
}

impl Device {
    pub(crate) fn viewport(self) -> Viewport {
        match self {
            Self::Desktop => Viewport { width: 1280, height: 800, scale: 1, handheld: false },
            Self::Tablet => Viewport { width: 820, height: 1180, scale: 2, handheld: true },
            Self::Mobile => Viewport { width: 390, height: 844, scale: 2, handheld: true },
        }
    }

    pub(crate) fn user_agent(self, version: &str) -> String {
        let major = version.split('.').next().unwrap_or(version);
        let (system, mobile) = match self {
            Self::Desktop => ("X11; Linux x86_64", ""),
            Self::Tablet => ("Linux; Android 10; K", ""),
            Self::Mobile => ("Linux; Android 10; K", "Mobile "),
        };
        format!(
            "Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) \
             Chrome/{major}.0.0.0 {mobile}Safari/537.36"
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Viewport {
    pub width: u32,
    pub height: u32,
    pub scale: u32,
    pub handheld: bool,
}

/// How to take a picture. One taller than 20,000 image pixels (16,383 in WebP) is cut off there.
#[derive(Clone, Debug, Default)]
pub struct Screenshot {
    /// The file format.
    pub format: ImageFormat,
    /// The whole length of the page, in place of the viewport.
    pub full_page: bool,
    /// Only the first visible element that matches, whatever `full_page` says.
    pub selector: Option<String>,
}

/// An image file format. The lossy ones are written at quality 85.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ImageFormat {
    #[default]
    Png,
    Jpeg,
    Webp,
}

impl ImageFormat {
    /// The media type, such as `image/png`.
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::Webp => "image/webp",
        }
    }
}

/// How to print, up to 100 pages.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pdf {
    /// The paper size.
    pub paper: Paper,
    /// Turns the paper on its side.
    pub landscape: bool,
    /// Prints background colours and images.
    pub print_background: bool,
}

/// A paper size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Paper {
    #[default]
    A4,
    A3,
    Letter,
    Legal,
}

impl Paper {
    pub(crate) fn inches(self) -> (f64, f64) {
        match self {
            Self::A4 => (210.0 / 25.4, 297.0 / 25.4),
            Self::A3 => (297.0 / 25.4, 420.0 / 25.4),
            Self::Letter => (8.5, 11.0),
            Self::Legal => (8.5, 14.0),
        }
    }
}
