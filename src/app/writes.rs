//! The writes that go through the write queue, and what can come of each.

use tokio::sync::oneshot;

use crate::{Actor, Error, Result};
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::confirming::Confirmer;
use domain::line::device::Device;
use domain::line::joined_by::JoinedBy;
use domain::line::source::Source;
use domain::line::ticket::Ticket;
use domain::products::Slug;
use domain::referrals::code::Referrals;
use domain::token::Token;
use i18n::Language;
use limits::captcha::Solved;

pub struct Join {
    pub product: Slug,
    pub address: EmailAddress,
    /// The result of `suppressions::hash`. It is made before the join queues, to spare the writer
    /// that work.
    pub address_hash: String,
    pub solved: Option<Solved>,
    /// How many mails its network has asked for just before.
    pub earlier_joins: i64,
    pub network_hash: Option<String>,
    /// The receipt for the network's stock that the join was charged to.
    pub stock_key: Option<String>,
    /// A join that filled the honeypot gets a ticket like any other, so that its script does not
    /// learn what gave it away.
    pub filled_honeypot: bool,
    /// This is `None` for a request that only asks for the link, and adds nobody.
    pub signup: Option<Signup>,
}

#[derive(Default)]
pub struct Signup {
    pub referrals: Referrals,
    pub answers: String,
    pub language: Option<Language>,
    pub source: Source,
    pub device: Option<Device>,
    pub joined_by: JoinedBy,
    /// The wording of consent for the confirmation mail and its page. It is used unless our form
    /// has shown one.
    pub consent: Option<String>,
    /// The shared code or guest pass that they have brought.
    pub code_id: Option<Id>,
    pub join_origin: JoinOrigin,
}

impl Signup {
    /// The wording of consent that the entry keeps.
    pub fn wording(&self) -> Option<&str> {
        self.join_origin.consent_shown.as_deref().or(self.consent.as_deref())
    }
}

/// What a public join tells of the form that sent it. A join by JSON has neither field.
#[derive(Default)]
pub struct JoinOrigin {
    /// This key is the same for a form that is sent again, which then gets the same ticket.
    pub form_key: Option<String>,
    /// The wording of consent that a form of ours showed.
    pub consent_shown: Option<String>,
}

impl JoinOrigin {
    pub fn joined_by(&self) -> JoinedBy {
        match (&self.consent_shown, &self.form_key) {
            (Some(_), _) => JoinedBy::Form,
            (None, Some(_)) => JoinedBy::OtherForm,
            (None, None) => JoinedBy::Json,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Joined {
    Created,
    MailedAgain,
    CoolingDown,
    NotOnTheList,
    /// The honeypot was filled.
    Ignored,
    /// A form that was sent again, whose ticket may have friends by now.
    Repeated,
    ProductGone,
    Closed,
    DomainBlocked,
    CaptchaReused,
}

/// What came of a join, and its ticket unless it was refused.
pub type JoinOutcome = (Joined, Option<Ticket>);

/// A mailed link that has been pressed.
pub struct Confirmation {
    pub token: Token,
    pub confirmer: Confirmer,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Confirmed {
    Now { stock_key: Option<String> },
    Before,
    Outdated,
}

/// A join by the owner or their server, which needs no captcha and gets no ticket.
pub struct Addition {
    pub join: Join,
    pub options: AdditionOptions,
    pub actor: Actor,
    /// The text for the audit log.
    pub deed: &'static str,
}

/// What the owner, or their server, vouches for about the person whom they add.
#[derive(Clone, Copy, Default)]
pub struct AdditionOptions {
    /// The address is theirs and they have agreed, so they are in line at once.
    pub confirmed: bool,
    /// They have asked to be back, although they were erased or had opted out.
    pub rejoin: bool,
}

#[derive(Clone, Copy)]
pub enum Added {
    New(Id),
    OnTheList(Id),
    ProductGone,
    DomainBlocked,
    OptedOut,
}

pub(crate) type Reply<T> = oneshot::Sender<Result<T>>;

pub enum Write {
    Join(Box<Join>, Reply<JoinOutcome>),
    Add(Box<Addition>, Reply<Added>),
    Confirm(Box<Confirmation>, Reply<Confirmed>),
}

impl Write {
    pub fn join(&self) -> Option<&Join> {
        match self {
            Self::Join(join, _) => Some(join),
            Self::Add(addition, _) => Some(&addition.join),
            Self::Confirm(..) => None,
        }
    }

    /// The size of the write's answers, which are its only part that can be large.
    pub fn bytes(&self) -> usize {
        self.join().and_then(|join| join.signup.as_ref()).map_or(0, |signup| signup.answers.len())
    }

    pub fn fail(self, error: Error) {
        match self {
            Write::Join(_, reply) => drop(reply.send(Err(error))),
            Write::Add(_, reply) => drop(reply.send(Err(error))),
            Write::Confirm(_, reply) => drop(reply.send(Err(error))),
        }
    }
}
