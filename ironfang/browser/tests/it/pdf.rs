use std::process::Command;

use ironfang_browser::{Browser, Error, Paper, Pdf, Request};

use crate::site::{browser, document};

async fn print(browser: &Browser, html: &str, options: Pdf) -> Result<Vec<u8>, Error> {
    let request = Request { pdf: Some(options), ..document(html) };
    Ok(browser.capture(&request).await?.pdf.unwrap())
}

/// Runs one of Poppler's programs on a PDF.
fn poppler(program: &str, pdf: &[u8], arguments: &[&str]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, pdf).unwrap();
    let output = Command::new(program).arg(file.path()).args(arguments).output().expect(program);
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

#[tokio::test]
#[ignore = "needs Chromium and Poppler; scripts/test runs it"]
async fn a_pdf_has_the_text_on_the_chosen_paper() {
    let browser = browser();
    let html = "<body style='background:red'><script>document.write('Total: £' + 6 * 7)</script>";
    for (paper, landscape, print_background, points, colour) in [
        (Paper::A4, false, true, (595, 842), [255, 0, 0]),
        (Paper::A3, true, false, (1191, 842), [255; 3]),
        (Paper::Letter, false, false, (612, 792), [255; 3]),
        (Paper::Legal, false, false, (612, 1008), [255; 3]),
    ] {
        let pdf = print(&browser, html, Pdf { paper, landscape, print_background }).await.unwrap();
        assert_eq!(poppler("pdftotext", &pdf, &["-"]).trim_ascii(), "Total: £42".as_bytes());
        let page = poppler("pdftoppm", &pdf, &["-png", "-r", "72"]);
        let page = image::load_from_memory(&page).unwrap().into_rgb8();
        let (width, height) = page.dimensions();
        assert!(
            width.abs_diff(points.0) <= 2 && height.abs_diff(points.1) <= 2,
            "{width}×{height}"
        );
        assert_eq!(page[(300, 300)].0, colour);
    }
}

#[tokio::test]
#[ignore = "needs Chromium and Poppler; scripts/test runs it"]
async fn a_pdf_may_have_a_hundred_pages_and_no_more() {
    let browser = browser();
    let pages = |count| "<p style='break-before:page'>x</p>".repeat(count);
    let pdf = print(&browser, &pages(100), Pdf::default()).await.unwrap();
    let form_feeds = poppler("pdftotext", &pdf, &["-"]).into_iter().filter(|&byte| byte == 12);
    assert_eq!(form_feeds.count(), 100);
    for count in [101, 1000] {
        let printed = print(&browser, &pages(count), Pdf::default()).await;
        assert_eq!(printed.unwrap_err(), Error::PdfTooLong { max: 100 });
    }
}
