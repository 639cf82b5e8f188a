//! Clips. The background is fetched here, through the egress guard, so ffmpeg sees only a local file.

use std::{path::Path, time::Duration};

use ironfang_generated::{errors::ErrorCode, render::ClipCreateInput, types};
use ironfang_media::{Background, Caption, Clip, ClipError, ClipSize, Ffmpeg};
use reqwest::{Method, Response, header::LOCATION};
use tempfile::NamedTempFile;
use tokio::{fs::File, io::AsyncWriteExt, time::timeout};
use toolcast_platform::{Egress, jobs::Failure};
use toolcast_runtime::{Error, Result, Url};

use super::{
    engines::{failure, sentence},
    hosts,
};

const MAX_BACKGROUND_BYTES: u64 = 64_000_000;
const MAX_REDIRECTS: usize = 5;
const FETCH_TIME: Duration = Duration::from_secs(60);

/// The clip on its plain colour.
pub fn describe(input: &ClipCreateInput) -> Result<Clip> {
    let size = match input.size {
        types::ClipSize::Vertical => ClipSize::Vertical,
        types::ClipSize::Square => ClipSize::Square,
        types::ClipSize::Landscape => ClipSize::Landscape,
        types::ClipSize::V720p => ClipSize::Hd720,
    };
    let captions = input.captions.iter().flatten();
    let captions = captions.map(|it| Caption { text: it.text.clone(), from: it.from, to: it.to });
    Ok(Clip {
        captions: captions.collect(),
        font_size: input.font_size,
        ..Clip::new(size, input.duration, Background::Colour(input.colour.parse()?))
    })
}

pub async fn make(
    ffmpeg: &Ffmpeg,
    egress: &Egress,
    input: &ClipCreateInput,
) -> Result<Vec<u8>, Failure> {
    let mut clip = describe(input).map_err(Failure::Final)?;
    let file = NamedTempFile::with_prefix("ironfang-background-")?;
    if let Some(url) = &input.background {
        let fetched = timeout(FETCH_TIME, download(egress, url, file.path())).await;
        fetched
            .unwrap_or_else(|_| Err(failed("did not arrive in time")))
            .map_err(Failure::Final)?;
        clip.background = Background::File(file.path().into());
    }
    ffmpeg.render(&clip).await.map_err(|cause| failure(error(&cause), cause.is_transient()))
}

pub fn error(cause: &ClipError) -> Error {
    use ClipError::*;
    let code = match cause {
        NotInstalled | Unavailable => ErrorCode::VideoDisabled,
        BadLength | BadFontSize | BadCaption { .. } => ErrorCode::InvalidArguments,
        _ => ErrorCode::TargetFailed,
    };
    code.error(sentence(cause))
}

async fn download(egress: &Egress, url: &Url, path: &Path) -> Result<()> {
    let mut response = follow(egress, url.clone()).await?;
    let (mut file, mut received) = (File::create(path).await?, 0);
    let announced = response.content_length().unwrap_or(0);
    while announced.max(received) <= MAX_BACKGROUND_BYTES {
        let Some(chunk) = response.chunk().await.map_err(|_| failed("was cut short"))? else {
            return Ok(file.flush().await?);
        };
        received += chunk.len() as u64;
        file.write_all(&chunk).await?;
    }
    Err(failed("is larger than 64 MB"))
}

/// The answer at the end of the redirects, each of which passes the guard.
async fn follow(egress: &Egress, mut url: Url) -> Result<Response> {
    for _ in 0..=MAX_REDIRECTS {
        hosts::check_resolved(egress.policy(), &url).await?;
        let request = egress.request(Method::GET, url.clone()).map_err(Error::internal)?;
        let response = request.timeout(FETCH_TIME).send().await;
        let response = response.map_err(|_| failed("could not be fetched from its server"))?;
        let (status, location) = (response.status(), response.headers().get(LOCATION));
        match location.and_then(|location| url.join(location.to_str().ok()?).ok()) {
            Some(next) if status.is_redirection() => url = next,
            _ if status.is_success() => return Ok(response),
            _ => return Err(failed(&format!("answered with HTTP status {}", status.as_u16()))),
        }
    }
    Err(failed("redirects too many times"))
}

fn failed(what: &str) -> Error {
    ErrorCode::TargetFailed.error(format!("The background {what}."))
}
