use image::{Pixel, RgbaImage};
use ironfang_media::{Colour, ErrorCorrection::*, Qr, QrError, QrFormat};
use rxing::{BarcodeFormat, RXingResultMetadataType, RXingResultMetadataValue};

use crate::programs::picture;

fn colour(text: &str) -> Colour {
    text.parse().unwrap()
}

fn png(qr: &Qr) -> RgbaImage {
    image::load_from_memory(&qr.render().unwrap()).unwrap().into_rgba8()
}

/// The text and the error correction level.
fn scan(image: &RgbaImage) -> (String, String) {
    let luma = image.pixels().map(|pixel| if pixel[3] == 0 { 255 } else { pixel.to_luma()[0] });
    let (width, height) = image.dimensions();
    let format = Some(BarcodeFormat::QR_CODE);
    let found = rxing::helpers::detect_in_luma(luma.collect(), width, height, format).unwrap();
    match &found.getRXingResultMetadata()[&RXingResultMetadataType::ERROR_CORRECTION_LEVEL] {
        RXingResultMetadataValue::ErrorCorrectionLevel(level) => {
            (found.getText().into(), level.clone())
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_code_has_its_exact_size_and_scans() {
    for (data, size, error_correction) in [
        ("1", 64, L),
        ("https://example.com/a?b=c&d=%20", 333, M),
        ("Grüße, 世界 🙂", 512, Q),
        ("あいうえお", 200, M),
        (&"long text ".repeat(102), 2048, H),
    ] {
        let image = png(&Qr { size, error_correction, ..Qr::new(data) });
        assert_eq!(image.dimensions(), (size, size));
        assert_eq!(scan(&image), (data.to_owned(), format!("{error_correction:?}")));
    }
}

#[test]
fn a_code_has_its_colours_and_a_quiet_zone() {
    for (background, behind) in
        [(Some(colour("#FfEe01")), [255, 238, 1, 255]), (None, [255, 255, 255, 0])]
    {
        // 21 modules and a margin of 4, at 10 pixels each.
        let image = png(&Qr { size: 290, foreground: colour("#036"), background, ..Qr::new("hi") });
        assert_eq!([image[(39, 39)].0, image[(40, 40)].0], [behind, [0, 51, 102, 255]]);
        assert_eq!(scan(&image).0, "hi");
    }
}

#[test]
#[ignore = "needs ffmpeg; scripts/test runs it"]
fn an_svg_draws_the_same_code() {
    for background in [Some(colour("#ffe")), None] {
        let qr = Qr { size: 290, foreground: colour("#036"), background, ..Qr::new("</svg>") };
        let drawn =
            picture("-f svg_pipe", &Qr { format: QrFormat::Svg, ..qr.clone() }.render().unwrap());
        let visible = |image: &RgbaImage| -> Vec<_> {
            image.pixels().map(|pixel| (pixel[3] > 0).then_some(pixel.0)).collect()
        };
        assert!(visible(&drawn) == visible(&png(&qr)));
        assert_eq!(scan(&drawn).0, "</svg>");
    }
}

#[test]
fn a_code_that_would_not_scan_is_refused() {
    let coloured = |foreground, background: Option<&str>| Qr {
        foreground: colour(foreground),
        background: background.map(colour),
        ..Qr::new("hi")
    };
    for (qr, error) in [
        (coloured("#fff", Some("#000")), QrError::Inverted),
        (coloured("#fff", None), QrError::Inverted),
        (coloured("#ddd", Some("#fff")), QrError::LowContrast),
        (Qr { size: 63, ..Qr::new("hi") }, QrError::BadSize),
        (Qr { size: 64, ..Qr::new("x".repeat(1000)) }, QrError::TooSmall { needed: 129 }),
        (Qr::new("世".repeat(1024)), QrError::TooMuchData),
    ] {
        assert_eq!(qr.render(), Err(error));
    }
    for text in ["", "fff", "#ff", "#ffff", "#+1+1+1", "#ééé"] {
        assert!(text.parse::<Colour>().is_err(), "{text}");
    }
}
