//! An uploaded import, across a restart of the real binary.

use super::*;

/// Gives the cookie of the owner's session.
async fn set_up(server: &Server) -> String {
    let printed = server.printed();
    let link = printed.split_whitespace().find(|word| word.contains("/admin/set-up/")).unwrap();
    let form = [("email", OWNER), ("password", PASSWORD)];
    let reply = server.http.post(link).form(&form).send().await.unwrap();
    let cookies = reply.headers().get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
    Vec::from_iter(cookies.filter_map(|line| line.split(';').next())).join("; ")
}

#[tokio::test]
async fn after_sigterm_the_next_server_goes_on_at_once_and_counts_everyone_once() {
    let site = Installation::new().await;
    let mut server = site.serve(&[]).await;
    let cookie = set_up(&server).await;
    let body = format!(
        "--part\r\ncontent-disposition: form-data; name=\"file\"; filename=\"in.csv\"\r\n\r\n{}\r\n--part--\r\n",
        file_of(&addresses(8100))
    );
    let upload = server.post("/admin/products/launch/import").header("cookie", &cookie);
    let upload = upload.header("content-type", "multipart/form-data; boundary=part").body(body);
    let page = upload.send().await.unwrap().headers()["location"].to_str().unwrap().to_owned();
    let page = &page[page.find("/admin").unwrap()..];
    server.post(page).header("cookie", &cookie).form(&[("start", "yes")]).send().await.unwrap();
    let read = async |server: &Server, route: &str| {
        server.get(route).header("cookie", &cookie).send().await.unwrap().text().await.unwrap()
    };
    eventually("it is under way", async || read(&server, page).await.contains(" of 8,100")).await;
    assert!(server.end_with("TERM").await.success());

    // The wait gives up before a lease would have run out.
    let server = site.serve(&[]).await;
    eventually("it ends", async || read(&server, page).await.contains("Imported in.csv")).await;
    assert!(read(&server, "/admin/products/launch/import").await.contains("8100 added<"));
}
