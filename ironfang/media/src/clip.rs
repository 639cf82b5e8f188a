//! What a clip is made of.

use std::{ops::RangeInclusive, path::PathBuf, time::Duration};

use crate::Colour;

const SECONDS: RangeInclusive<f64> = 1.0..=60.0;
const FONT_SIZES: RangeInclusive<u32> = 12..=200;

/// A silent H.264 MP4 at 30 frames a second.
#[derive(Clone, Debug)]
pub struct Clip {
    /// The frame.
    pub size: ClipSize,
    /// The length, from 1 to 60.
    pub seconds: f64,
    /// What is behind the captions.
    pub background: Background,
    /// White text with a dark outline, centred low in the frame. Those that overlap in time stack.
    pub captions: Vec<Caption>,
    /// In pixels, from 12 to 200, or else a fifteenth of the width. A caption that would not fit in
    /// the frame is made smaller.
    pub font_size: Option<u32>,
    /// How long encoding may take. Ten minutes unless changed.
    pub timeout: Duration,
}

impl Clip {
    /// A clip without captions.
    pub fn new(size: ClipSize, seconds: f64, background: Background) -> Self {
        let timeout = Duration::from_secs(600);
        Self { size, seconds, background, captions: Vec::new(), font_size: None, timeout }
    }

    /// Finds what is wrong with the numbers, without encoding anything.
    pub fn check(&self) -> Result<(), ClipError> {
        if !SECONDS.contains(&self.seconds) {
            return Err(ClipError::BadLength);
        }
        if self.font_size.is_some_and(|size| !FONT_SIZES.contains(&size)) {
            return Err(ClipError::BadFontSize);
        }
        let shows = |it: &Caption| (0.0..self.seconds).contains(&it.from) && it.to > it.from;
        match self.captions.iter().position(|caption| !shows(caption)) {
            Some(index) => Err(ClipError::BadCaption { index }),
            None => Ok(()),
        }
    }
}

/// The shape of a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClipSize {
    /// 1080×1920.
    Vertical,
    /// 1080×1080.
    Square,
    /// 1920×1080.
    Landscape,
    /// 1280×720.
    Hd720,
}

impl ClipSize {
    pub(crate) fn pixels(self) -> (u32, u32) {
        match self {
            Self::Vertical => (1080, 1920),
            Self::Square => (1080, 1080),
            Self::Landscape => (1920, 1080),
            Self::Hd720 => (1280, 720),
        }
    }
}

/// What is behind a clip's captions.
#[derive(Clone, Debug)]
pub enum Background {
    /// One colour.
    Colour(Colour),
    /// A local picture or video, known by its content and not its name, cropped to fill and looped.
    File(PathBuf),
}

/// Words shown for a while.
#[derive(Clone, Debug)]
pub struct Caption {
    /// Plain text, which wraps, and breaks at each new line.
    pub text: String,
    /// The second at which it appears.
    pub from: f64,
    /// The second at which it goes, which may be past the end.
    pub to: f64,
}

/// Why a clip was not made. Every message can be shown to the caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ClipError {
    #[error("ffmpeg is not installed on this server")]
    NotInstalled,
    /// A fault of ours, whose cause is in the log.
    #[error("the video encoder is unavailable at the moment")]
    Unavailable,
    #[error("a clip must last from {} to {} seconds", SECONDS.start(), SECONDS.end())]
    BadLength,
    #[error("the font size must be from {} to {} pixels", FONT_SIZES.start(), FONT_SIZES.end())]
    BadFontSize,
    #[error("captions[{index}] must start within the clip, and end after it starts")]
    BadCaption { index: usize },
    #[error("the background must be a PNG, JPEG, WebP, GIF, MP4, QuickTime, WebM or Matroska file")]
    UnsupportedBackground,
    #[error("the background is damaged, in an unusual codec, or larger than 40 megapixels")]
    UnreadableBackground,
    #[error("the clip took too long to encode")]
    Timeout,
}

impl ClipError {
    /// Whether the fault is ours and passing, so that the same request is worth another try.
    pub fn is_transient(&self) -> bool {
        *self == Self::Unavailable
    }
}
