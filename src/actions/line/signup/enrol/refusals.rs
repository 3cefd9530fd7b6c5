//! Why a join is refused under its product's lock.

use super::Enrolment;
use app::UnitOfWork;
use app::write_queue::{Join, Joined, Signup};
use domain::line::address::EmailAddress;

impl Enrolment<'_> {
    /// Says why the join is refused, if it is. The reason never depends on whether the address is
    /// on the list, since a stranger could learn that from it.
    pub fn refusal(&mut self, work: &UnitOfWork<'_>, join: &Join) -> Option<Joined> {
        self.refusal_of_request(work, join)
            .or_else(|| self.refusal_of_signup(work, join, join.signup.as_ref()?))
    }

    /// Refuses a join whose product is gone or whose captcha was used before. Spends the captcha.
    pub fn refusal_of_request(&mut self, work: &UnitOfWork<'_>, join: &Join) -> Option<Joined> {
        if work.locked.product(&join.product).is_none() {
            return Some(Joined::ProductGone);
        }
        let solved = join.solved.as_ref()?;
        let was_unspent = self.unspent_captchas.remove(&solved.nonce);
        if was_unspent { None } else { Some(Joined::CaptchaReused) }
    }

    /// Refuses a join to a closed product, or from a blocked domain.
    pub fn refusal_of_signup(
        &self,
        work: &UnitOfWork<'_>,
        join: &Join,
        signup: &Signup,
    ) -> Option<Joined> {
        if !work.locked.product(&join.product)?.settings.takes_joins(signup.code_id.is_some()) {
            return Some(Joined::Closed);
        }
        self.is_blocked(&join.address).then_some(Joined::DomainBlocked)
    }

    pub fn is_blocked(&self, address: &EmailAddress) -> bool {
        address.domain_and_parents().any(|domain| self.blocked_domains.contains(domain))
    }
}
