use std::{
    fs, io::ErrorKind, net::TcpListener, os::unix::fs::PermissionsExt, path::Path, time::Duration,
};

use image::{Rgb, RgbImage, RgbaImage};
use ironfang_media::{Background, Caption, Clip, ClipError, ClipSize, Colour, Ffmpeg};
use serde_json::{Value, json};
use tokio::{io::AsyncReadExt, net::unix::pipe, time::timeout};

use crate::programs::{frame, read, run};

const RED: [u8; 3] = [220, 30, 30];
const BLUE: [u8; 3] = [30, 30, 220];

fn plain(seconds: f64) -> Clip {
    Clip::new(ClipSize::Hd720, seconds, Background::Colour(Colour(BLUE)))
}

fn on(file: &Path, seconds: f64) -> Clip {
    Clip::new(ClipSize::Hd720, seconds, Background::File(file.into()))
}

fn caption(text: &str, from: f64, to: f64) -> Caption {
    Caption { text: text.into(), from, to }
}

async fn render(clip: &Clip) -> Result<Vec<u8>, ClipError> {
    Ffmpeg::new(None).render(clip).await
}

#[track_caller]
fn assert_filled(frame: &RgbaImage, colour: [u8; 3]) {
    let (width, height) = frame.dimensions();
    for place in [(2, 2), (width / 2, height / 2), (width - 3, height - 3)] {
        let pixel = frame[place].0;
        assert!(pixel.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 8), "{pixel:?} at {place:?}");
    }
}

/// The width and height of what is white, which must keep clear of the edges.
#[track_caller]
fn ink(frame: &RgbaImage) -> (u32, u32) {
    let white = frame.enumerate_pixels().filter(|(.., pixel)| pixel[1] > 200);
    let (xs, ys): (Vec<u32>, Vec<u32>) = white.map(|(x, y, _)| (x, y)).unzip();
    let extent = |values: &[u32], side: u32| {
        values.iter().min().zip(values.iter().max()).map_or(0, |(&first, &last)| {
            assert!(first > 30 && last < side - 30, "text from {first} to {last}");
            last - first + 1
        })
    };
    (extent(&xs, frame.width()), extent(&ys, frame.height()))
}

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn a_clip_has_its_size_length_and_colour() {
    for (size, width, height, seconds) in [
        (ClipSize::Vertical, 1080, 1920, 1.0),
        (ClipSize::Square, 1080, 1080, 1.0),
        (ClipSize::Landscape, 1920, 1080, 1.0),
        (ClipSize::Hd720, 1280, 720, 2.5),
    ] {
        let file = render(&Clip { size, ..plain(seconds) }).await.unwrap();
        let probe =
            "ffprobe -of json -show_entries stream=codec_name,width,height,pix_fmt,duration FILE";
        let probed: Value = serde_json::from_slice(&read(probe, &file)).unwrap();
        let stream = json!({
            "codec_name": "h264", "width": width, "height": height, "pix_fmt": "yuv420p",
            "duration": format!("{seconds:.6}"),
        });
        assert_eq!(probed["streams"], json!([stream]));
        assert_filled(&frame(&file, 0.0), BLUE);
    }
}

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn captions_show_in_their_time_at_their_size() {
    for (font_size, capital_height) in [(None, 62), (Some(200), 146)] {
        let clip = Clip { font_size, captions: vec![caption("H", 0.3, 0.6)], ..plain(1.0) };
        let file = render(&clip).await.unwrap();
        let [before, during, after] = [0.2, 0.4, 0.7].map(|second| ink(&frame(&file, second)).1);
        assert_eq!((before, after), (0, 0));
        assert!(during.abs_diff(capital_height) <= 3, "{during}");
    }
}

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn captions_wrap_and_stay_text() {
    // Each text, with the fewest pixels that it must cover each way, and whether it is one line.
    let cases = [
        (r"{\alpha&HFF&}", 500, true),
        (r"a\Nb\nc\hd", 400, true),
        (r"\{\b1}\", 200, true),
        ("%{pts}':,;[x]", 400, true),
        ("one\r\nDialogue: two", 400, false),
        (&"some words ".repeat(25), 900, false),
        (&"W".repeat(280), 900, false),
    ];
    let start = |index: usize| index as f64 * 0.2;
    let captions =
        cases.iter().enumerate().map(|(i, case)| caption(case.0, start(i), start(i + 1)));
    let file = render(&Clip { captions: captions.collect(), ..plain(1.5) }).await.unwrap();
    for (index, (text, least_width, is_one_line)) in cases.into_iter().enumerate() {
        let (width, height) = ink(&frame(&file, start(index) + 0.1));
        assert!(width > least_width && (height < 100) == is_one_line, "{text}: {width}×{height}");
    }
}

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn a_picture_is_cropped_to_fill() {
    let folder = tempfile::tempdir().unwrap();
    let picture =
        RgbImage::from_fn(161, 901, |_, y| Rgb(if (350..550).contains(&y) { RED } else { BLUE }));
    for format in [image::ImageFormat::Png, image::ImageFormat::Jpeg, image::ImageFormat::WebP] {
        let path = folder.path().join("a picture %d.m3u8");
        picture.save_with_format(&path, format).unwrap();
        assert_filled(&frame(&render(&on(&path, 1.0)).await.unwrap(), 0.9), RED);
    }
}

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn a_video_is_looped() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["video.mp4", "video.webm", "video.gif"] {
        let path = folder.path().join(name);
        let halves = "color=black:64x64:d=0.4[a];color=white:64x64:d=0.4[b];[a][b]concat";
        run(&format!("ffmpeg -filter_complex {halves} FILE"), &path);
        let file = render(&on(&path, 1.5)).await.unwrap();
        assert_filled(&frame(&file, 1.0), [0; 3]);
        assert_filled(&frame(&file, 1.4), [255; 3]);
    }
}

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn playlists_and_damaged_or_vast_backgrounds_are_refused() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    let playlist = format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{address}/a.ts\n");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("background.m3u8");
    run(
        "ffmpeg -f lavfi -i color=black:6400x6400 -frames:v 1 -c:v mjpeg -f image2pipe FILE",
        &path,
    );
    for (bytes, error) in [
        (fs::read(&path).unwrap(), ClipError::UnreadableBackground),
        (playlist.clone().into(), ClipError::UnsupportedBackground),
        ("ffconcat version 1.0\nfile other.mp4\n".into(), ClipError::UnsupportedBackground),
        (format!("#EXTftyp\n{playlist}").into(), ClipError::UnreadableBackground),
        (b"\x89PNG\r\n\x1a\nbroken".into(), ClipError::UnreadableBackground),
        (Vec::new(), ClipError::UnsupportedBackground),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(render(&on(&path, 1.0)).await, Err(error));
    }
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[tokio::test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
async fn ffmpeg_is_stopped_when_the_job_is_dropped_or_late() {
    let folder = tempfile::tempdir().unwrap();
    let (alive, program) = (folder.path().join("alive"), folder.path().join("ffmpeg"));
    run("mkfifo FILE", &alive);
    // It would run for two minutes, and holds the pipe open until it ends.
    let script = format!(
        "#!/bin/sh\nexec >{}\necho\nexec ffmpeg -re -f lavfi -i nullsrc=d=120 -f null -\n",
        alive.display()
    );
    fs::write(&program, script).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let mut alive = pipe::OpenOptions::new().open_receiver(alive).unwrap();
    let (ffmpeg, clip) = (Ffmpeg::new(Some(&program)), plain(60.0));
    tokio::select! {
        result = ffmpeg.render(&clip) => panic!("{result:?}"),
        started = alive.read_u8() => started.unwrap(),
    };
    timeout(Duration::from_secs(60), alive.read_to_end(&mut Vec::new())).await.unwrap().unwrap();

    assert_eq!(render(&Clip { timeout: Duration::ZERO, ..clip }).await, Err(ClipError::Timeout));
}

#[tokio::test]
async fn what_cannot_work_is_refused_before_anything_starts() {
    let ffmpeg = Ffmpeg::new(Some("/no/such/program".as_ref()));
    assert_eq!(ffmpeg.program(), None);
    let captioned = |from, to| Clip { captions: vec![caption("x", from, to)], ..plain(5.0) };
    for (clip, error) in [
        (plain(0.9), ClipError::BadLength),
        (plain(60.1), ClipError::BadLength),
        (plain(f64::NAN), ClipError::BadLength),
        (Clip { font_size: Some(201), ..plain(1.0) }, ClipError::BadFontSize),
        (captioned(2.0, 2.0), ClipError::BadCaption { index: 0 }),
        (captioned(5.0, 6.0), ClipError::BadCaption { index: 0 }),
        (captioned(0.0, 60.0), ClipError::NotInstalled),
    ] {
        assert_eq!(ffmpeg.render(&clip).await, Err(error));
    }
}
