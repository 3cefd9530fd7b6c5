//! How our own types are stored in a column.

use crate::access::code::CodeRefusal;
use crate::access::gate::Reason;
use crate::access::invite::{InviteCode, InviteState};
use crate::campaigns::broadcast::BroadcastState;
use crate::campaigns::digest::Period;
use crate::campaigns::sequence::{CauseKind, Starter, StepState};
use crate::contests::{ContestState, Outcome, Terms};
use crate::id::Id;
use crate::line::change::Change;
use crate::line::confirming::Way;
use crate::line::filter::Filter;
use crate::line::joined_by::JoinedBy;
use crate::line::label::LabelKind;
use crate::line::life::Status;
use crate::line::ticket::record::{TicketKind, TicketState};
use crate::mail::kind::MailKind;
use crate::mail::sent_log::SentLog;
use crate::mail::{MailState, SuppressionReason};
use crate::page::picture::PictureId;
use crate::products::Slug;
use crate::products::settings::Settings;
use crate::referrals::code::ReferralCode;
use crate::referrals::credit::{CreditState, Flag};
use crate::referrals::grant::GrantState;
use crate::referrals::reward::RewardId;
use crate::team::api_key::Tier;
use crate::team::role::Role;

/// Stores each of these types as the text that it displays as and parses from.
#[macro_export]
macro_rules! text_columns {
    ($($type:ty),*) => {$(
        impl sqlx::Type<sqlx::Any> for $type {
            fn type_info() -> sqlx::any::AnyTypeInfo {
                <str as sqlx::Type<sqlx::Any>>::type_info()
            }
        }

        impl sqlx::Encode<'_, sqlx::Any> for $type {
            fn encode_by_ref(
                &self,
                buffer: &mut <sqlx::Any as sqlx::Database>::ArgumentBuffer,
            ) -> std::result::Result<sqlx::encode::IsNull, sqlx::error::BoxDynError> {
                sqlx::Encode::<sqlx::Any>::encode(self.to_string(), buffer)
            }
        }

        impl<'r> sqlx::Decode<'r, sqlx::Any> for $type {
            fn decode(value: sqlx::any::AnyValueRef<'r>) -> std::result::Result<Self, sqlx::error::BoxDynError> {
                Ok(<&str as sqlx::Decode<sqlx::Any>>::decode(value)?.parse()?)
            }
        }
    )*};
}

/// Reads each of these types from a column of JSON.
#[macro_export]
macro_rules! json_columns {
    ($($type:ty),*) => {$(
        impl sqlx::Type<sqlx::Any> for $type {
            fn type_info() -> sqlx::any::AnyTypeInfo {
                <str as sqlx::Type<sqlx::Any>>::type_info()
            }
        }

        impl<'r> sqlx::Decode<'r, sqlx::Any> for $type {
            fn decode(value: sqlx::any::AnyValueRef<'r>) -> std::result::Result<Self, sqlx::error::BoxDynError> {
                Ok(serde_json::from_str(<&str as sqlx::Decode<sqlx::Any>>::decode(value)?)?)
            }
        }
    )*};
}

text_columns!(
    BroadcastState,
    CauseKind,
    ContestState,
    Period,
    Starter,
    StepState,
    CodeRefusal,
    Reason,
    CreditState,
    InviteCode,
    InviteState,
    JoinedBy,
    LabelKind,
    Role,
    Flag,
    GrantState,
    RewardId,
    Id,
    MailKind,
    MailState,
    PictureId,
    ReferralCode,
    Slug,
    Status,
    SuppressionReason,
    TicketKind,
    TicketState,
    Tier,
    Way
);

json_columns!(Settings, Change, Outcome, Terms, Filter, SentLog);
