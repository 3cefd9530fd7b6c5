//! Chooses where a search starts.

use super::answer_text::AnswerText;
use super::candidates::{containing, named_by};
use super::sql::holding;
use super::{FEW, Search, Start, WideSearch};
use crate::products::{self, figures};
use crate::{Conn, Result};
use domain::boxed;
use domain::line::address::EmailAddress;
use domain::line::filter::Filter;
use domain::line::label::{Label, LabelKind};
use domain::line::life::Status;
use domain::line::paging::Sort;
use domain::line::site;
use domain::products::Slug;

impl Search {
    #[boxed]
    pub async fn plan(conn: &mut Conn, product: &Slug, filter: Filter, sort: Sort) -> Result<Self> {
        let mut search = Self::by_counters(conn, product, filter, sort).await?;
        if !search.is_narrow
            && let Some(ids) = search.few_candidates(conn).await?
        {
            search.start = Start::at(ids);
        }
        Ok(search)
    }

    /// Plans from the counters and the search for an address, and tries no other condition.
    pub(super) async fn by_counters(
        conn: &mut Conn,
        product: &Slug,
        mut filter: Filter,
        sort: Sort,
    ) -> Result<Self> {
        if sort == Sort::Rank && filter.status.is_none() {
            filter.status = Some(Status::Confirmed);
        }
        // A stored filter or an old link can name a site by any of its hosts.
        for label in filter.labels.iter_mut().chain(&mut filter.alternatives) {
            if label.kind == LabelKind::Source {
                label.name = site::merged(&label.name).to_owned();
            }
        }
        let counts = products::counts(conn, product).await?;
        let with_status = match filter.status {
            Some(status) => counts.get(&status).copied().unwrap_or(0),
            None => counts.values().sum(),
        };

        let mut start = Start::Entries;
        let mut fewest = with_status;
        for label in filter.labels.iter().filter(|label| !label.is_direct()) {
            let count = figures::get(conn, product, label.kind.into(), &label.name).await?;
            if count <= fewest {
                fewest = count;
                // Labels are in order of date, so for any other order they have to be few.
                start = if sort.is_by_date() || count <= FEW {
                    Start::Label(label.clone())
                } else {
                    Start::Entries
                };
            }
        }

        let has_nobody =
            filter.labels.iter().any(Label::is_direct) && count_direct(conn, product).await? == 0;
        if has_nobody {
            (start, fewest) = (Start::Ids(Vec::new()), 0);
        }

        let mut wide_search = None;
        if let Some(text) = &filter.search {
            let pattern = holding(&text.to_lowercase());
            let mut named = named_by(conn, product, text).await?;
            // A whole address means one person, and must not widen to others once that one is gone.
            let containing = match text.parse::<EmailAddress>() {
                Ok(_) => Vec::new(),
                Err(_) => containing(conn, product, &pattern).await?,
            };
            if containing.len() as i64 <= FEW {
                named.extend(containing);
                start = Start::at(named);
            } else {
                wide_search = Some(WideSearch { pattern, named });
            }
        }

        let answer_text = match &filter.answer_text {
            Some(text) => Some(AnswerText::new(conn, product, text).await?),
            None => None,
        };
        let is_narrow = match start {
            Start::Ids(_) => true,
            Start::Label(_) => fewest <= FEW,
            Start::Entries => sort.is_by_date() && fewest <= FEW,
        };
        // A counter is for one status or one label, and says nothing of two together.
        let counted_conditions = filter.labels.len() + usize::from(filter.status.is_some());
        let has_counter = counted_conditions <= 1
            && !filter.needs_a_scan()
            && !filter.labels.iter().any(Label::is_direct);
        Ok(Self {
            product: product.clone(),
            filter,
            sort,
            start,
            is_narrow,
            wide_search,
            answer_text,
            with_status,
            total: (has_counter || has_nobody).then_some(fewest),
        })
    }
}

/// How many people have no source's label. It is one statement, so that no join falls between the sums.
async fn count_direct(conn: &mut Conn, product: &Slug) -> Result<i64> {
    let sql = "SELECT CAST(
        (SELECT COALESCE(SUM(entries), 0) FROM entry_counts WHERE product = $1 AND status <> 'erased')
        - (SELECT COALESCE(SUM(total), 0) FROM figures WHERE product = $1 AND kind = 'source') AS BIGINT)";
    sqlx::query_scalar(sql).bind(product).fetch_one(conn).await
}
