//! Screenshots, PDFs and page contents from a warm Chromium, behind a checking proxy.
//!
//! ```no_run
//! # use ironfang_browser::{Browser, Request, Screenshot, Settings, Source};
//! # async fn example() -> Result<(), ironfang_browser::Error> {
//! let browser = Browser::new(Settings::default());
//! let request = Request {
//!     screenshot: Some(Screenshot::default()),
//!     markdown: true,
//!     ..Request::new(Source::Html("<h1>Hello</h1>".into()))
//! };
//! let capture = browser.capture(&request).await?;
//! assert_eq!(capture.markdown.unwrap().value, "# Hello");
//! # Ok(())
//! # }
//! ```

mod browser;
mod capture;
mod cdp;
mod chromium;
mod error;
mod hosts;
mod job;
mod output;
mod proxy;
mod request;
mod tab;
mod watcher;

pub use browser::{Browser, Settings};
pub use capture::{Capture, Link, Matches, Metadata, Redirect, Response, Text};
pub use error::Error;
pub use request::{Bounds, Device, ImageFormat, Paper, Pdf, Request, Screenshot, Source};
