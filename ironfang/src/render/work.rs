//! What a job is asked to make, as it is stored until a worker takes it.

use ironfang_generated::{
    render::ClipCreateInput,
    types::{BundleOutput, ClipSize, Device, ImageFormat, JobKind, PaperFormat},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use toolcast_runtime::{Result, Url};

#[derive(Serialize, Deserialize)]
pub enum Work {
    Screenshot(Page<View>),
    /// A filled template, and that template's revision.
    Image(Page<View>, i64),
    Bundle(Page<View>, Vec<BundleOutput>),
    Pdf(Page<Print>),
    Clip(ClipCreateInput),
}

/// A page with its options, under the names that the tools give them.
#[derive(Serialize, Deserialize)]
pub struct Page<Options> {
    #[serde(flatten)]
    pub source: Source,
    #[serde(flatten)]
    pub options: Options,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Url(Url),
    Html(String),
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    pub device: Device,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub full_page: bool,
    pub format: ImageFormat,
    pub selector: Option<String>,
    pub hide_selectors: Vec<String>,
    pub block_ads: bool,
    pub block_cookie_banners: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Print {
    pub paper_format: PaperFormat,
    pub landscape: bool,
    pub print_background: bool,
}

// A batch item and a signed URL have these defaults published, but not filled in.
impl Default for View {
    fn default() -> Self {
        Self {
            device: Device::Desktop,
            width: None,
            height: None,
            full_page: false,
            format: ImageFormat::Png,
            selector: None,
            hide_selectors: Vec::new(),
            block_ads: true,
            block_cookie_banners: true,
        }
    }
}

impl Default for Print {
    fn default() -> Self {
        Self { paper_format: PaperFormat::A4, landscape: false, print_background: true }
    }
}

impl<Options: DeserializeOwned> Page<Options> {
    /// Takes the page's fields from an input. Each tool has a type of its own for the same fields.
    pub fn of(input: &impl Serialize) -> Result<Self> {
        Ok(serde_json::from_value(serde_json::to_value(input)?)?)
    }
}

impl Work {
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Screenshot(_) => JobKind::Screenshot,
            Self::Image(..) => JobKind::Image,
            Self::Bundle(..) => JobKind::Bundle,
            Self::Pdf(_) => JobKind::Pdf,
            Self::Clip(_) => JobKind::Clip,
        }
    }

    /// The meter that a success counts on, and how many units.
    pub fn cost(&self) -> (&'static str, u64) {
        match self {
            Self::Screenshot(_) | Self::Bundle(..) => ("render.screenshot", 1),
            Self::Image(..) => ("render.image", 1),
            Self::Pdf(_) => ("render.pdf", 1),
            Self::Clip(clip) => {
                let meter = match clip.size {
                    ClipSize::Vertical | ClipSize::Landscape => "render.video_second_fhd",
                    ClipSize::Square | ClipSize::V720p => "render.video_second_hd",
                };
                (meter, clip.duration.ceil() as u64)
            }
        }
    }

    /// The address that it loads first.
    pub fn url(&self) -> Option<&Url> {
        let source = match self {
            Self::Screenshot(page) | Self::Image(page, _) | Self::Bundle(page, _) => &page.source,
            Self::Pdf(page) => &page.source,
            Self::Clip(clip) => return clip.background.as_ref(),
        };
        match source {
            Source::Url(url) => Some(url),
            Source::Html(_) => None,
        }
    }

    /// Whether its output may be returned as content, if it is small enough.
    pub fn may_be_inline(&self) -> bool {
        match self {
            Self::Screenshot(page) | Self::Image(page, _) => !page.options.full_page,
            Self::Bundle(page, outputs) => {
                !(page.options.full_page && outputs.contains(&BundleOutput::Screenshot))
            }
            Self::Pdf(_) | Self::Clip(_) => false,
        }
    }
}
