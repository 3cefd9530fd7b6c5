//! Whom the code in a share link names.

use std::collections::HashMap;

use crate::db::{self, Conn, aliases, entries};
use crate::domain::id::Id;
use crate::domain::product::Slug;
use crate::domain::referral_code::GivenCode;

/// By our own codes, and by those that imported entries had elsewhere.
pub struct Referrers(HashMap<(Slug, String), Id>);

impl Referrers {
    pub async fn look_up(conn: &mut Conn, codes: &[(&Slug, &GivenCode)]) -> db::Result<Self> {
        let ours: Vec<_> = codes.iter().filter_map(|(_, code)| code.as_ours()).collect();
        let mut owners = aliases::owners(conn, codes).await?;
        owners.extend(entries::owners_of_codes(conn, &ours).await?);
        Ok(Self(owners.into_iter().map(|(code, product, id)| ((product, code), id)).collect()))
    }

    pub fn owner(&self, product: &Slug, code: &GivenCode) -> Option<Id> {
        let owner = |code: String| self.0.get(&(product.clone(), code)).copied();
        owner(code.to_string()).or_else(|| owner(code.as_ours()?.to_string()))
    }
}
