//! Runs ffmpeg, on local files only.

use std::{
    ffi::OsString,
    fmt::Display,
    path::{Path, PathBuf},
    process::Stdio,
};

use tempfile::TempDir;
use tokio::{fs, io::AsyncReadExt, process::Command, time::timeout};

use crate::{Background, Clip, ClipError, captions};

const FRAME_RATE: u32 = 30;
const MAX_INPUT_PIXELS: u32 = 40_000_000;
const DECODERS: &str = "png,mjpeg,webp,gif,h264,hevc,vp8,vp9,av1,libdav1d,mpeg4,prores";

/// The video encoder.
#[derive(Clone, Debug)]
pub struct Ffmpeg {
    program: Option<PathBuf>,
}

impl Ffmpeg {
    /// Looks for `program`, a path or a name, or else for `ffmpeg` on `PATH`.
    pub fn new(program: Option<&Path>) -> Self {
        Self { program: which::which(program.unwrap_or("ffmpeg".as_ref())).ok() }
    }

    /// The program that was found. Without one, every clip is [`ClipError::NotInstalled`].
    pub fn program(&self) -> Option<&Path> {
        self.program.as_deref()
    }

    /// Makes the MP4 file, at 8 Mbit/s at most. Dropping the future kills ffmpeg.
    pub async fn render(&self, clip: &Clip) -> Result<Vec<u8>, ClipError> {
        clip.check()?;
        timeout(clip.timeout, self.encode(clip)).await.unwrap_or(Err(ClipError::Timeout))
    }

    async fn encode(&self, clip: &Clip) -> Result<Vec<u8>, ClipError> {
        let (width, height) = clip.size.pixels();
        let folder = TempDir::with_prefix("ironfang-clip-").map_err(ours)?;
        // The caller's words reach ffmpeg in this file alone, never in its arguments.
        fs::write(folder.path().join("captions.ass"), captions::subtitles(clip))
            .await
            .map_err(ours)?;

        let (input, is_still) = match &clip.background {
            Background::Colour(colour) => {
                let source =
                    format!("-f lavfi -i color={colour}:size={width}x{height},format=rgb24");
                (words(&source), true)
            }
            Background::File(path) => {
                let (mut input, is_still) = file_input(path).await?;
                // One frame is decoded first, which tells a bad file from a fault of ours.
                let trial = words("-map 0:V:0 -frames:v 1 -abort_on empty_output -f null -");
                self.run(&folder, [&input, &trial], ClipError::UnreadableBackground).await?;
                if !is_still {
                    input.splice(..0, words("-stream_loop -1"));
                }
                (input, is_still)
            }
        };

        // Cropping comes first, or a long thin picture would be scaled to a vast one.
        let fill = format!(
            "crop='clip(ih*{width}/{height}/sar,1,iw)':'clip(iw*sar*{height}/{width},1,ih)':exact=1,\
             scale={width}:{height}:out_color_matrix=bt709:out_range=tv,setsar=1,format=yuv420p"
        );
        let frames = if is_still {
            format!("trim=end_frame=1,{fill},loop=-1:1,settb=1/{FRAME_RATE},setpts=N")
        } else {
            format!("setpts=PTS-STARTPTS,fps={FRAME_RATE},{fill}")
        };
        let count = (clip.seconds * f64::from(FRAME_RATE)).round();
        let output = words(&format!(
            "-map 0:V:0 -map_metadata -1 -map_chapters -1 -vf {frames},ass=captions.ass \
             -r {FRAME_RATE} -frames:v {count} \
             -c:v libx264 -preset superfast -crf 23 -maxrate 8M -bufsize 8M \
             -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv \
             -movflags +faststart -f mp4 clip.mp4"
        ));
        let refusal =
            if is_still { ClipError::Unavailable } else { ClipError::UnreadableBackground };
        self.run(&folder, [&input, &output], refusal).await?;
        fs::read(folder.path().join("clip.mp4")).await.map_err(ours)
    }

    /// `refusal` is the error if ffmpeg itself gives up.
    async fn run(
        &self,
        folder: &TempDir,
        arguments: [&[OsString]; 2],
        refusal: ClipError,
    ) -> Result<(), ClipError> {
        let mut child = Command::new(self.program().ok_or(ClipError::NotInstalled)?)
            // The limit on processor time holds even if we are killed and cannot stop it.
            .args(words("-nostdin -loglevel error -timelimit 1800"))
            .args(arguments.concat())
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(
                fs::File::create(folder.path().join("log")).await.map_err(ours)?.into_std().await,
            )
            .kill_on_drop(true)
            .spawn()
            .map_err(ours)?;
        let status = child.wait().await.map_err(ours)?;
        if status.success() {
            return Ok(());
        }
        let log = start_of(&folder.path().join("log"), 2000).await?;
        tracing::warn!(%status, log = %String::from_utf8_lossy(&log), "ffmpeg failed");
        Err(if status.code().is_some() { refusal } else { ClipError::Unavailable })
    }
}

/// The arguments that open a file, and whether it is a still picture.
///
/// Left to guess the format, ffmpeg would follow a playlist to other files and addresses. So the
/// demuxer is chosen here, from those that read nothing but their own input.
async fn file_input(path: &Path) -> Result<(Vec<OsString>, bool), ClipError> {
    let (demuxer, is_still) = match start_of(path, 12).await?[..] {
        [0x89, b'P', b'N', b'G', ..] => ("png_pipe", true),
        [0xff, 0xd8, 0xff, ..] => ("jpeg_pipe", true),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P'] => ("webp_pipe", true),
        [b'G', b'I', b'F', b'8', ..] => ("gif", false),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => ("mov", false),
        [0x1a, 0x45, 0xdf, 0xa3, ..] => ("matroska", false),
        _ => return Err(ClipError::UnsupportedBackground),
    };
    let mut input = words(&format!(
        "-protocol_whitelist file -format_whitelist {demuxer} -f {demuxer} \
         -codec_whitelist {DECODERS} -max_pixels {MAX_INPUT_PIXELS} -i"
    ));
    // An absolute path cannot be taken for a protocol or an option.
    input.push(std::path::absolute(path).map_err(ours)?.into());
    Ok((input, is_still))
}

async fn start_of(path: &Path, length: u64) -> Result<Vec<u8>, ClipError> {
    let mut start = Vec::new();
    let file = fs::File::open(path).await.map_err(ours)?;
    file.take(length).read_to_end(&mut start).await.map_err(ours)?;
    Ok(start)
}

fn words(arguments: &str) -> Vec<OsString> {
    arguments.split_whitespace().map(OsString::from).collect()
}

fn ours(cause: impl Display) -> ClipError {
    tracing::warn!(%cause, "cannot run ffmpeg");
    ClipError::Unavailable
}
