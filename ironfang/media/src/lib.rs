//! QR codes, made in process, and captioned clips, made by ffmpeg.
//!
//! ```
//! # use ironfang_media::Qr;
//! let png = Qr { size: 256, foreground: "#036".parse()?, ..Qr::new("hello") }.render()?;
//! assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod captions;
mod clip;
mod colour;
mod ffmpeg;
mod qr;

pub use clip::{Background, Caption, Clip, ClipError, ClipSize};
pub use colour::{BadColour, Colour};
pub use ffmpeg::Ffmpeg;
pub use qr::{ErrorCorrection, Qr, QrError, QrFormat};
