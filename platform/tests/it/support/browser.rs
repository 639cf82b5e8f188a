//! A browser that keeps its cookie, fills in forms and follows no redirect.

use reqwest::{Method, RequestBuilder};

use super::{Fields, Reply, Running, changed};

pub const PASSWORD: &str = "correct horse battery";

pub struct Browser<'r> {
    pub cookie: String,
    pub headers: Vec<(&'static str, String)>,
    running: &'r Running,
}

impl Running {
    pub fn browser(&self) -> Browser<'_> {
        Browser { cookie: String::new(), headers: Vec::new(), running: self }
    }

    /// The owner, signed in through the first start's link.
    pub async fn owner(&self) -> Browser<'_> {
        self.through(self.owner_link.as_ref().unwrap()).await
    }

    /// Someone new, signed in. `arguments` are those of `admin people add`.
    pub async fn person(&self, arguments: &str) -> Browser<'_> {
        let printed = self.store.run(&format!("admin people add {arguments}")).await;
        self.through(printed.lines().last().unwrap()).await
    }

    async fn through(&self, link: &str) -> Browser<'_> {
        let mut browser = self.browser();
        let page = browser.open(link).await;
        browser.choose_password(&page, PASSWORD).await.expect("303 ok");
        browser
    }
}

impl Browser<'_> {
    pub async fn open(&mut self, target: &str) -> Reply {
        self.send(self.running.request(Method::GET, target)).await
    }

    /// Sends the form of `page` that goes to `route`, with its hidden fields and `fields`.
    pub async fn submit(&mut self, page: &Reply, route: &str, fields: Fields<'_>) -> Reply {
        let mut forms =
            page.text.split("<form").skip(1).flat_map(|rest| rest.split("</form>").next());
        let form = forms.find(|form| attribute(form, "action").contains(route));
        let form = form.unwrap_or_else(|| panic!("no form for {route} in {}", page.text));
        let hidden = form.split("<input type=\"hidden\"").skip(1);
        let hidden =
            Vec::from_iter(hidden.map(|tag| (attribute(tag, "name"), attribute(tag, "value"))));
        let hidden = Vec::from_iter(hidden.iter().map(|(name, value)| (&**name, &**value)));
        let action = url::Url::parse(&self.running.url).unwrap().join(&attribute(form, "action"));
        let request = self.running.request(Method::POST, action.unwrap().as_str());
        self.send(request.form(&changed(&hidden, fields))).await
    }

    pub async fn choose_password(&mut self, page: &Reply, password: &str) -> Reply {
        self.submit(page, "/password", &[("password", password), ("repeated", password)]).await
    }

    pub async fn sign_in(&mut self, login: &str, password: &str) -> Reply {
        let page = self.open("/account").await;
        self.submit(&page, "/sign-in", &[("login", login), ("password", password)]).await
    }

    pub async fn allow(&mut self, page: &Reply) -> Reply {
        self.submit(page, "/authorize", &[("decision", "allow")]).await
    }

    pub async fn disconnect(&mut self, connection: &serde_json::Value) -> Reply {
        let page = self.open("/account").await;
        self.submit(&page, "/disconnect", &[("connection", connection.as_str().unwrap())]).await
    }

    async fn send(&mut self, request: RequestBuilder) -> Reply {
        let request = request.header("cookie", &self.cookie);
        let request = self
            .headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, value));
        let reply = Reply::to(request).await;
        if let Some((pair, _)) = reply.header("set-cookie").split_once(';') {
            self.cookie = pair.into();
        }
        reply
    }
}

fn attribute(html: &str, name: &str) -> String {
    let (_, rest) = html.split_once(&format!(" {name}=\"")).unwrap();
    rest[..rest.find('"').unwrap()].replace("&#x2f;", "/").replace("&amp;", "&")
}
