//! The mailbox providers that many people share, and where each shows its inbox.

pub struct Webmail {
    pub name: &'static str,
    pub url: &'static str,
    /// With spaces between them.
    domains: &'static str,
}

const fn webmail(name: &'static str, url: &'static str, domains: &'static str) -> Webmail {
    Webmail { name, url, domains }
}

static ALL: [Webmail; 12] = [
    webmail("Gmail", "https://mail.google.com/", "gmail.com googlemail.com"),
    webmail(
        "Outlook",
        "https://outlook.live.com/mail/",
        "outlook.com outlook.de outlook.fr outlook.es hotmail.com hotmail.co.uk hotmail.de \
         hotmail.fr hotmail.es hotmail.it live.com live.co.uk live.de live.fr msn.com",
    ),
    webmail(
        "Yahoo Mail",
        "https://mail.yahoo.com/",
        "yahoo.com yahoo.co.uk yahoo.de yahoo.fr yahoo.es ymail.com",
    ),
    webmail("iCloud Mail", "https://www.icloud.com/mail", "icloud.com me.com mac.com"),
    webmail("Proton Mail", "https://mail.proton.me/", "proton.me protonmail.com pm.me"),
    webmail("Fastmail", "https://app.fastmail.com/", "fastmail.com fastmail.fm"),
    webmail("AOL Mail", "https://mail.aol.com/", "aol.com"),
    webmail("GMX", "https://www.gmx.net/", "gmx.de gmx.net"),
    webmail("WEB.DE", "https://web.de/", "web.de"),
    webmail("Telekom Mail", "https://email.t-online.de/", "t-online.de"),
    webmail("Orange", "https://mail.orange.fr/", "orange.fr wanadoo.fr"),
    webmail("QQ Mail", "https://mail.qq.com/", "qq.com"),
];

/// Takes a domain in lower case.
pub fn of_domain(domain: &str) -> Option<&'static Webmail> {
    ALL.iter().find(|webmail| webmail.domains.split(' ').any(|known| known == domain))
}
