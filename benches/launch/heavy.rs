//! Heavy work of every kind, alone and all at once: pictures, workbooks, Markdown that swells, and a
//! long list of domains.

use std::io::{Cursor, Write};
use std::net::SocketAddr;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use image::{DynamicImage, ImageFormat};
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::extremes::{manage, measure};
use crate::http::{self, Connection};
use crate::requests::{ADMIN_TOKEN, PRODUCT};
use crate::{Bench, console};

const WORKBOOKS: usize = 5;
const ROWS: usize = 200_000;
const DOMAINS: usize = 300_000;
const VISITORS: usize = 8;

pub async fn run(bench: &mut Bench) -> Result<()> {
    let files = [
        encode(DynamicImage::new_rgb8(8000, 6000), ImageFormat::Jpeg)?,
        encode(DynamicImage::new_rgba16(5000, 5000), ImageFormat::Png)?,
        encode(DynamicImage::new_rgba8(4500, 4500), ImageFormat::WebP)?,
    ];
    let workbook = workbook()?;
    bench.store.reset(None).await?;
    measure(bench, "Six large pictures at once", async |server| pictures(server, &files).await)
        .await?;
    measure(bench, "Pages of Markdown that swells", swelling_pages).await?;
    bench.store.reset(None).await?;
    measure(bench, "Those, a logo, workbooks and domains at once", async |server| {
        let cookie = &console::sign_in(&mut Connection::open(server).await?).await?;
        tokio::try_join!(
            pictures(server, &files),
            logo_and_previews(server, &files[1]),
            swelling_pages(server),
            try_join_all((0..WORKBOOKS).map(|_| preview_workbook(server, cookie, &workbook))),
            throwaway_domains(server, cookie),
        )?;
        Ok(())
    })
    .await
}

fn encode(picture: DynamicImage, format: ImageFormat) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format)?;
    Ok(bytes.into_inner())
}

/// `target` is a method and a path. Gives where the answer leads, and its body.
async fn send(
    server: SocketAddr,
    target: &str,
    headers: &str,
    body: &[u8],
    expected: u16,
) -> Result<(String, Vec<u8>)> {
    let head = format!(
        "{target} HTTP/1.1\r\nhost: localhost\r\n{headers}content-length: {}\r\n\r\n",
        body.len()
    );
    let request = [head.as_bytes(), body].concat();
    let (mut connection, mut answer) = (Connection::open(server).await?, Vec::new());
    let status = connection.fetch(&request, |bytes| answer.extend(bytes)).await?;
    ensure!(status == expected, "{target} answered {status}");
    Ok((connection.location().to_owned(), answer))
}

/// Sends a console's form that has one file. Gives the page that follows.
async fn upload(server: SocketAddr, cookie: &str, path: &str, file: &[u8]) -> Result<String> {
    let headers = format!("{cookie}content-type: multipart/form-data; boundary=part\r\n");
    let start =
        "--part\r\ncontent-disposition: form-data; name=\"file\"; filename=\"file\"\r\n\r\n";
    let body = [start.as_bytes(), file, b"\r\n--part--\r\n"].concat();
    let (next, _) = send(server, &format!("POST {path}"), &headers, &body, 303).await?;
    let (_, page) = send(server, &format!("GET {next}"), cookie, b"", 200).await?;
    Ok(String::from_utf8(page)?)
}

fn bearer() -> String {
    format!("authorization: Bearer {ADMIN_TOKEN}\r\n")
}

async fn pictures(server: SocketAddr, files: &[Vec<u8>]) -> Result<()> {
    let target = format!("POST /v1/waitlist/admin/products/{PRODUCT}/pictures");
    let headers = bearer();
    let six = files.iter().cycle().take(6);
    try_join_all(six.map(|file| send(server, &target, &headers, file, 201))).await?;
    Ok(())
}

async fn logo_and_previews(server: SocketAddr, file: &[u8]) -> Result<()> {
    let target = format!("PUT /v1/waitlist/admin/products/{PRODUCT}/logo");
    send(server, &target, &bearer(), file, 200).await?;
    let targets = ["en", "de", "fr", "es"]
        .map(|it| format!("GET /waitlist/{PRODUCT}/preview.jpg?locale={it}"));
    try_join_all(targets.iter().map(|target| send(server, target, "", b"", 200))).await?;
    Ok(())
}

async fn swelling_pages(server: SocketAddr) -> Result<()> {
    let links = format!("[a]: https://a.example/{}\n\n{}", "a".repeat(4000), "[a] ".repeat(1400));
    let table = format!("{}|\n{}|\n{}", "|a".repeat(500), "|-".repeat(500), "a\n".repeat(500));
    let request = http::get(&format!("/waitlist/{PRODUCT}"), "");
    let visit = async || {
        let status = Connection::open(server).await?.fetch(&request, |_| ()).await?;
        ensure!(status == 200, "the page answered {status}");
        Ok(())
    };
    for text in [links, table] {
        let page = json!({"sections": vec![json!({"kind": "text", "text": text}); 16]});
        manage(server, "PUT", &format!("/products/{PRODUCT}/page"), page).await?;
        try_join_all((0..VISITORS).map(|_| visit())).await?;
    }
    Ok(())
}

async fn throwaway_domains(server: SocketAddr, cookie: &str) -> Result<()> {
    let list = String::from_iter((0..DOMAINS).map(|number| format!("{number:036}.example\n")));
    let page = upload(server, cookie, "/admin/throwaway-domains", list.as_bytes()).await?;
    ensure!(page.contains("300,000"), "the list was not taken whole");
    Ok(())
}

async fn preview_workbook(server: SocketAddr, cookie: &str, file: &[u8]) -> Result<()> {
    let page = upload(server, cookie, &format!("/admin/products/{PRODUCT}/import"), file).await?;
    ensure!(page.contains(r#"name="start""#), "the workbook was refused");
    Ok(())
}

/// Its addresses are shared texts, as a spreadsheet saves them.
fn workbook() -> Result<Vec<u8>> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{TYPES}/{kind}" Target="{target}"/>"#)
    };
    let (mut texts, mut rows) = (String::from("<si><t>email</t></si>"), String::new());
    for number in 0..=ROWS {
        texts += &format!("<si><t>person{number}@example.com</t></si>");
        rows += &format!(r#"<row><c t="s"><v>{number}</v></c></row>"#);
    }
    let workbook_link = link("a", "officeDocument", "xl/workbook.xml");
    let links = link("a", "worksheet", "worksheets/1.xml")
        + &link("b", "sharedStrings", "sharedStrings.xml");
    let sheets = r#"<sheets><sheet name="People" sheetId="1" r:id="a"/></sheets>"#;
    let parts = [
        ("[Content_Types].xml", "<Types/>".to_owned()),
        ("_rels/.rels", format!("<Relationships>{workbook_link}</Relationships>")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{TYPES}">{sheets}</workbook>"#)),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/sharedStrings.xml", format!("<sst>{texts}</sst>")),
        ("xl/worksheets/1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}
