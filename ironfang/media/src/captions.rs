//! Captions as an ASS subtitle file, which gets them libass's shaping and font fallback.

use crate::Clip;

/// ASS measures a font by its line, which in DejaVu Sans is this many ems.
const LINE_HEIGHT: f64 = 1.164;
const SIDE_MARGIN: f64 = 0.06;
const BOTTOM_MARGIN: f64 = 0.1;

pub(crate) fn subtitles(clip: &Clip) -> String {
    let (width, height) = clip.size.pixels();
    let side = (f64::from(width) * SIDE_MARGIN) as u32;
    let bottom = (f64::from(height) * BOTTOM_MARGIN) as u32;
    let mut file = format!(
        "[Script Info]\nScriptType: v4.00+\nPlayResX: {width}\nPlayResY: {height}\nYCbCr Matrix: None\n\
         [V4+ Styles]\n\
         Format: Name, Fontname, PrimaryColour, OutlineColour, BorderStyle, Alignment, MarginL, MarginR, MarginV, Encoding, ScaleX, ScaleY\n\
         Style: Default,DejaVu Sans,&H00FFFFFF,&H00000000,1,2,{side},{side},{bottom},-1,100,100\n\
         [Events]\nFormat: Start, End, Style, Text\n"
    );
    for caption in &clip.captions {
        let mut size = f64::from(clip.font_size.unwrap_or(width / 15));
        let lines = loop {
            let lines = wrap(&caption.text, f64::from(width - 2 * side) / size);
            if lines.len() as f64 * size * LINE_HEIGHT <= f64::from(height - 2 * bottom) {
                break lines;
            }
            size *= 0.95;
        };
        let text = lines.iter().map(|line| escape(line)).collect::<Vec<_>>().join("\\N");
        let [from, to] = [caption.from, caption.to.min(clip.seconds + 1.0)].map(timestamp);
        let (line, outline) = (size * LINE_HEIGHT, size / 16.0);
        file +=
            &format!("Dialogue: {from},{to},Default,{{\\fs{line:.1}\\bord{outline:.1}}}{text}\n");
    }
    file
}

fn timestamp(seconds: f64) -> String {
    let hundredths = (seconds * 100.0).round() as u32;
    format!("0:{:02}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}

/// A brace would open a style block. A backslash has no escape, so an invisible word joiner keeps
/// it apart from the next character.
fn escape(line: &str) -> String {
    line.replace('\\', "\\\u{2060}").replace('{', "\\{").replace('}', "\\}")
}

/// Breaks text into lines of at most `ems`. libass breaks only at spaces, which would let a URL or
/// a Chinese sentence run out of the frame.
fn wrap(text: &str, ems: f64) -> Vec<String> {
    let width = |text: &str| text.chars().map(advance).sum::<f64>();
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split(|c: char| c == ' ' || c.is_control()).filter(|w| !w.is_empty())
        {
            if width(&line) + advance(' ') + width(word) > ems && !line.is_empty() {
                lines.push(std::mem::take(&mut line));
            } else if !line.is_empty() {
                line.push(' ');
            }
            for character in word.chars() {
                if width(&line) + advance(character) > ems {
                    lines.push(std::mem::take(&mut line));
                }
                line.push(character);
            }
        }
        lines.push(line);
    }
    lines
}

/// A character's width in ems, erring on the wide side.
fn advance(character: char) -> f64 {
    match character {
        '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' => 0.0,
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '/' => 0.34,
        'f' | 'r' | 't' | '!' | '-' | '(' | ')' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'a'..='z' | '0'..='9' => 0.64,
        ..='\u{7ff}' => 0.84,
        _ => 1.05,
    }
}
