//! The mailbox providers that many people share, and the link that shows our mail at each.

use std::collections::HashMap;
use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::line::address::EmailAddress;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub struct Webmail {
    pub name: &'static str,
    /// The link to the inbox, in which `{account}` and `{sender}` are filled in.
    url: &'static str,
    /// The provider's domains, separated by spaces, the most used first.
    domains: &'static str,
}

const fn webmail(name: &'static str, url: &'static str, domains: &'static str) -> Webmail {
    Webmail { name, url, domains }
}

static ALL: [Webmail; 24] = [
    // Gmail answers 404 to an address in place of the 0. `in:anywhere` takes in the spam folder.
    webmail(
        "Gmail",
        "https://mail.google.com/mail/u/0/?authuser={account}#search/from%3A{sender}+in%3Aanywhere",
        "gmail.com googlemail.com",
    ),
    // Outlook has no link to a search.
    webmail(
        "Outlook",
        "https://outlook.live.com/mail/?login_hint={account}",
        "outlook.com hotmail.com live.com msn.com \
         hotmail.co.uk hotmail.com.br hotmail.fr hotmail.de hotmail.es hotmail.it hotmail.co.jp \
         hotmail.be hotmail.ca hotmail.ch hotmail.cl hotmail.dk hotmail.fi hotmail.gr hotmail.nl \
         hotmail.no hotmail.se hotmail.co.id hotmail.co.il hotmail.co.in hotmail.co.kr \
         hotmail.co.nz hotmail.co.th hotmail.co.za hotmail.com.ar hotmail.com.au hotmail.com.hk \
         hotmail.com.mx hotmail.com.tr hotmail.com.tw hotmail.com.vn \
         outlook.com.br outlook.de outlook.fr outlook.es outlook.it outlook.jp outlook.in \
         outlook.at outlook.be outlook.cl outlook.cz outlook.dk outlook.hu outlook.ie outlook.kr \
         outlook.my outlook.ph outlook.pt outlook.sa outlook.sg outlook.sk outlook.co.id \
         outlook.co.il outlook.co.nz outlook.co.th outlook.com.ar outlook.com.au outlook.com.gr \
         outlook.com.pe outlook.com.tr outlook.com.vn \
         live.co.uk live.de live.fr live.it live.nl live.at live.be live.ca live.cl live.cn \
         live.dk live.ie live.in live.jp live.no live.ru live.se live.co.kr live.co.za \
         live.com.ar live.com.au live.com.mx live.com.pt",
    ),
    // Yahoo decodes its keyword twice.
    webmail(
        "Yahoo Mail",
        "https://mail.yahoo.com/d/search/keyword=from%253A{sender}",
        "yahoo.com ymail.com rocketmail.com yahoo.co.uk yahoo.com.br yahoo.co.in yahoo.de yahoo.fr \
         yahoo.es yahoo.it yahoo.in yahoo.ca yahoo.dk yahoo.gr yahoo.ie yahoo.no yahoo.pl yahoo.ro \
         yahoo.se yahoo.co.id yahoo.co.nz yahoo.co.th yahoo.com.ar yahoo.com.au yahoo.com.co \
         yahoo.com.hk yahoo.com.mx yahoo.com.my yahoo.com.pe yahoo.com.ph yahoo.com.sg \
         yahoo.com.tr yahoo.com.tw yahoo.com.ve yahoo.com.vn",
    ),
    webmail("Yahoo! JAPAN Mail", "https://mail.yahoo.co.jp/", "yahoo.co.jp ymail.ne.jp"),
    webmail("iCloud Mail", "https://www.icloud.com/mail", "icloud.com me.com mac.com"),
    // `all-mail` takes in the spam folder.
    webmail(
        "Proton Mail",
        "https://mail.proton.me/u/0/all-mail#from={sender}",
        "proton.me protonmail.com protonmail.ch pm.me",
    ),
    webmail(
        "Fastmail",
        "https://app.fastmail.com/mail/search:from%3A{sender}",
        "fastmail.com fastmail.fm",
    ),
    webmail("AOL Mail", "https://mail.aol.com/d/search/keyword=from%3A{sender}", "aol.com"),
    webmail("GMX", "https://www.gmx.net/", "gmx.de gmx.net gmx.at gmx.ch"),
    webmail("WEB.DE", "https://web.de/", "web.de"),
    webmail("Telekom Mail", "https://email.t-online.de/", "t-online.de"),
    webmail("Orange", "https://mail.orange.fr/", "orange.fr wanadoo.fr"),
    webmail("Libero Mail", "https://mail.libero.it/", "libero.it"),
    webmail("WP Poczta", "https://poczta.wp.pl/", "wp.pl"),
    webmail("Onet Poczta", "https://poczta.onet.pl/", "onet.pl op.pl onet.eu vp.pl"),
    webmail("Interia Poczta", "https://poczta.interia.pl/", "interia.pl interia.eu"),
    webmail("Seznam Email", "https://email.seznam.cz/", "seznam.cz email.cz"),
    webmail(
        "Mail.ru",
        "https://e.mail.ru/search/?q_from={sender}",
        "mail.ru bk.ru inbox.ru list.ru",
    ),
    webmail(
        "Yandex Mail",
        "https://mail.yandex.ru/#search?request={sender}",
        "yandex.ru yandex.com ya.ru yandex.by yandex.kz",
    ),
    webmail("QQ Mail", "https://mail.qq.com/", "qq.com foxmail.com"),
    webmail("163 Mail", "https://mail.163.com/", "163.com"),
    webmail("126 Mail", "https://mail.126.com/", "126.com"),
    webmail("Naver Mail", "https://mail.naver.com/", "naver.com"),
    webmail("Daum Mail", "https://mail.daum.net/", "daum.net hanmail.net"),
];

static BY_DOMAIN: LazyLock<HashMap<&'static str, &'static Webmail>> = LazyLock::new(|| {
    let mut by_domain = HashMap::new();
    for webmail in &ALL {
        by_domain.extend(webmail.domains.split(' ').map(|domain| (domain, webmail)));
    }
    by_domain
});

impl Webmail {
    /// Opens `reader`'s account on the mail from `sender`, as far as the provider's links can.
    pub fn link(&self, reader: &EmailAddress, sender: &str) -> String {
        // Nobody signs in with a `+tag`.
        let name = reader.as_typed().split(['+', '@']).next().unwrap_or_default();
        let account = format!("{}@{}", name.to_ascii_lowercase(), reader.domain());
        let escaped = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
        self.url.replace("{account}", &escaped(&account)).replace("{sender}", &escaped(sender))
    }
}

/// Takes a domain in lower case.
pub fn of_domain(domain: &str) -> Option<&'static Webmail> {
    BY_DOMAIN.get(domain).copied()
}

pub fn domains() -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(|webmail| webmail.domains.split(' '))
}
