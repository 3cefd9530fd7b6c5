//! Domain types that are stored as text.

use sqlx::any::{AnyTypeInfo, AnyValueRef};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Any, Database, Decode, Encode, Type};

use super::import_runs::RunState;
use super::imports::ImportState;
use super::transports::Refusals;
use crate::config::MailProvider;
use crate::domain::api_key::Tier;
use crate::domain::broadcast::BroadcastState;
use crate::domain::change::Change;
use crate::domain::code::CodeRefusal;
use crate::domain::confirming::Way;
use crate::domain::contest::{ContestState, Outcome, Terms};
use crate::domain::credit::{CreditState, Flag};
use crate::domain::digest::Period;
use crate::domain::filter::Filter;
use crate::domain::gate::Reason;
use crate::domain::grant::GrantState;
use crate::domain::id::Id;
use crate::domain::invite::{InviteCode, InviteState};
use crate::domain::joined_by::JoinedBy;
use crate::domain::label::LabelKind;
use crate::domain::life::Status;
use crate::domain::mail::{MailState, SuppressionReason};
use crate::domain::mail_kind::MailKind;
use crate::domain::page::picture::PictureId;
use crate::domain::product::Slug;
use crate::domain::referral_code::ReferralCode;
use crate::domain::reward::RewardId;
use crate::domain::role::Role;
use crate::domain::sent_log::SentLog;
use crate::domain::sequence::{CauseKind, Starter, StepState};
use crate::domain::ticket::tie::{TicketKind, TicketState};

macro_rules! text_columns {
    ($($type:ty),*) => {$(
        impl Type<Any> for $type {
            fn type_info() -> AnyTypeInfo {
                <str as Type<Any>>::type_info()
            }
        }

        impl Encode<'_, Any> for $type {
            fn encode_by_ref(
                &self,
                buffer: &mut <Any as Database>::ArgumentBuffer,
            ) -> Result<IsNull, BoxDynError> {
                Encode::<Any>::encode(self.to_string(), buffer)
            }
        }

        impl<'r> Decode<'r, Any> for $type {
            fn decode(value: AnyValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(<&str as Decode<Any>>::decode(value)?.parse()?)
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
    ImportState,
    RunState,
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

macro_rules! json_columns {
    ($($type:ty),*) => {$(
        impl Type<Any> for $type {
            fn type_info() -> AnyTypeInfo {
                <str as Type<Any>>::type_info()
            }
        }

        impl<'r> Decode<'r, Any> for $type {
            fn decode(value: AnyValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(serde_json::from_str(<&str as Decode<Any>>::decode(value)?)?)
            }
        }
    )*};
}

json_columns!(Change, Outcome, Terms, Filter, MailProvider, Refusals, SentLog);
