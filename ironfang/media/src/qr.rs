//! QR codes that are read back before they are handed out.

use std::{io::Cursor, ops::RangeInclusive};

use qrcode::{Color, EcLevel, QrCode, Version, bits::Bits};

use crate::Colour;

const SIZES: RangeInclusive<u32> = 64..=2048;
const QUIET_ZONE: usize = 4;
const MIN_CONTRAST: f64 = 2.0;
const ECI_UTF8: u32 = 26;

/// A QR code to make.
#[derive(Clone, Debug)]
pub struct Qr {
    /// What a scanner should read.
    pub data: String,
    /// The file format.
    pub format: QrFormat,
    /// Each side in pixels, from 64 to 2048, with a quiet zone of at least four modules.
    pub size: u32,
    /// How much damage the code survives.
    pub error_correction: ErrorCorrection,
    /// The colour of the squares.
    pub foreground: Colour,
    /// The colour behind them. `None` is transparent, and is judged as if on white.
    pub background: Option<Colour>,
}

/// A QR code's file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum QrFormat {
    Png,
    Svg,
}

impl QrFormat {
    /// The media type, such as `image/png`.
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Svg => "image/svg+xml",
        }
    }
}

/// How much damage a code survives, from `L` (7%) to `H` (30%).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ErrorCorrection {
    L,
    M,
    Q,
    H,
}

/// Why a QR code was not made. Every message can be shown to the caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum QrError {
    #[error("the size must be from {} to {} pixels", SIZES.start(), SIZES.end())]
    BadSize,
    #[error("the foreground must be darker than the background")]
    Inverted,
    #[error(
        "the colours are too alike to scan; their contrast must be at least {MIN_CONTRAST} to 1"
    )]
    LowContrast,
    #[error("the data does not fit in a QR code with this much error correction")]
    TooMuchData,
    #[error("this much data needs a size of at least {needed} pixels")]
    TooSmall { needed: usize },
    #[error("the code did not read back as its data")]
    Unscannable,
}

impl Qr {
    /// A black and white PNG of 512 pixels, with error correction `M`.
    pub fn new(data: impl Into<String>) -> Self {
        Self {
            data: data.into(),
            format: QrFormat::Png,
            size: 512,
            error_correction: ErrorCorrection::M,
            foreground: Colour::BLACK,
            background: Some(Colour::WHITE),
        }
    }

    /// Makes the file.
    pub fn render(&self) -> Result<Vec<u8>, QrError> {
        if !SIZES.contains(&self.size) {
            return Err(QrError::BadSize);
        }
        match self.foreground.contrast_on(self.paper()) {
            ..=1.0 => return Err(QrError::Inverted),
            ..MIN_CONTRAST => return Err(QrError::LowContrast),
            _ => {}
        }
        let code = self.encode().ok_or(QrError::TooMuchData)?;
        let needed = code.width() + 2 * QUIET_ZONE;
        // An SVG is drawn in modules, so it is checked at a pixel for each.
        let side = if self.format == QrFormat::Png { self.size as usize } else { needed };
        if side < needed {
            return Err(QrError::TooSmall { needed });
        }
        let module = side / needed;
        let layout = Layout { side, module, margin: (side - module * code.width()) / 2, code };
        let png = self.png(&layout).map_err(|_| QrError::Unscannable)?;
        if scan(&png, &layout).as_ref() != Some(&self.data) {
            return Err(QrError::Unscannable);
        }
        Ok(match self.format {
            QrFormat::Png => png,
            QrFormat::Svg => self.svg(&layout).into_bytes(),
        })
    }

    fn paper(&self) -> Colour {
        self.background.unwrap_or(Colour::WHITE)
    }

    fn encode(&self) -> Option<QrCode> {
        let level = match self.error_correction {
            ErrorCorrection::L => EcLevel::L,
            ErrorCorrection::M => EcLevel::M,
            ErrorCorrection::Q => EcLevel::Q,
            ErrorCorrection::H => EcLevel::H,
        };
        if self.data.is_ascii() {
            return QrCode::with_error_correction_level(&self.data, level).ok();
        }
        // Unless it is labelled as UTF-8, the encoder and scanners may each take it for Shift JIS.
        (1..=40).find_map(|version| {
            let mut bits = Bits::new(Version::Normal(version));
            bits.push_eci_designator(ECI_UTF8).ok()?;
            bits.push_byte_data(self.data.as_bytes()).ok()?;
            bits.push_terminator(level).ok()?;
            QrCode::with_bits(bits, level).ok()
        })
    }

    fn png(&self, layout: &Layout) -> Result<Vec<u8>, png::EncodingError> {
        let stride = layout.side.div_ceil(8);
        let mut pixels = vec![0; stride * layout.side];
        for (left, top) in layout.dark_modules() {
            for x in left..left + layout.module {
                for y in top..top + layout.module {
                    pixels[y * stride + x / 8] |= 0x80 >> (x % 8);
                }
            }
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, layout.side as u32, layout.side as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_depth(png::BitDepth::One);
        encoder.set_palette([self.paper().0, self.foreground.0].concat());
        if self.background.is_none() {
            encoder.set_trns(vec![0]);
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        Ok(file)
    }

    fn svg(&self, layout: &Layout) -> String {
        let Self { size, foreground, .. } = self;
        let side = layout.side;
        let background = self.background.map_or_else(String::new, |colour| {
            format!(r#"<rect width="{side}" height="{side}" fill="{colour}"/>"#)
        });
        let path: String =
            layout.dark_modules().map(|(x, y)| format!("M{x} {y}h1v1h-1z")).collect();
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" viewBox="0 0 {side} {side}" shape-rendering="crispEdges">{background}<path fill="{foreground}" d="{path}"/></svg>"#
        )
    }
}

/// Modules are a whole number of pixels, so their edges are sharp. What is left widens the margin.
struct Layout {
    code: QrCode,
    side: usize,
    module: usize,
    margin: usize,
}

impl Layout {
    fn pixel(&self, module: usize) -> usize {
        self.margin + module * self.module
    }

    fn dark_modules(&self) -> impl Iterator<Item = (usize, usize)> {
        let width = self.code.width();
        (0..width * width)
            .map(move |index| (index % width, index / width))
            .filter(|&position| self.code[position] == Color::Dark)
            .map(|(x, y)| (self.pixel(x), self.pixel(y)))
    }
}

/// Decodes the file's pixels at the centre of each module, with a decoder that shares no code
/// with the encoder.
fn scan(png: &[u8], layout: &Layout) -> Option<String> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let stride = reader.next_frame(&mut pixels).ok()?.line_size;
    let grid = rqrr::SimpleGrid::from_func(layout.code.width(), |x, y| {
        let [x, y] = [x, y].map(|module| layout.pixel(module) + layout.module / 2);
        pixels[y * stride + x / 8] & (0x80 >> (x % 8)) != 0
    });
    Some(rqrr::Grid::new(grid).decode().ok()?.1)
}
