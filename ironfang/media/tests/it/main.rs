//! QR codes read by another library, and clips made by real ffmpeg and read back.

mod clip;
mod programs;
mod qr;
