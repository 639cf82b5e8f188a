//! `render.qr.create`.

use base64::{Engine, prelude::BASE64_STANDARD};
use ironfang_generated::{
    errors::ErrorCode,
    render::{
        QrCreateInput, QrCreateInputErrorCorrection as Level, QrCreateInputFormat, QrCreateOutput,
    },
};
use ironfang_media::{ErrorCorrection, Qr, QrFormat};
use toolcast_runtime::Result;

use super::engines::sentence;

pub async fn make(input: QrCreateInput) -> Result<QrCreateOutput> {
    let qr = Qr {
        format: match input.format {
            QrCreateInputFormat::Png => QrFormat::Png,
            QrCreateInputFormat::Svg => QrFormat::Svg,
        },
        size: input.size,
        error_correction: match input.error_correction {
            Level::L => ErrorCorrection::L,
            Level::M => ErrorCorrection::M,
            Level::Q => ErrorCorrection::Q,
            Level::H => ErrorCorrection::H,
        },
        foreground: input.foreground.parse()?,
        background: (input.background != "transparent")
            .then(|| input.background.parse())
            .transpose()?,
        data: input.data,
    };
    let content_type = qr.format.content_type();
    let image = tokio::task::spawn_blocking(move || qr.render()).await?;
    let image = image.map_err(|cause| ErrorCode::Unscannable.error(sentence(&cause)))?;
    Ok(QrCreateOutput {
        data_url: format!("data:{content_type};base64,{}", BASE64_STANDARD.encode(image)),
        content_type: content_type.into(),
        size: input.size.into(),
    })
}
