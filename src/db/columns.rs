//! Domain types that are stored as text.

use sqlx::any::{AnyTypeInfo, AnyValueRef};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Any, Database, Decode, Encode, Type};

use super::imports::ImportState;
use crate::domain::api_key::Tier;
use crate::domain::broadcast::BroadcastState;
use crate::domain::credit::{CreditState, Flag};
use crate::domain::filter::Filter;
use crate::domain::id::Id;
use crate::domain::invite::{InviteCode, InviteState};
use crate::domain::label::LabelKind;
use crate::domain::life::Status;
use crate::domain::mail::{MailState, SuppressionReason};
use crate::domain::mail_kind::MailKind;
use crate::domain::product::Slug;
use crate::domain::referral_code::ReferralCode;
use crate::domain::role::Role;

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
    CreditState,
    InviteCode,
    InviteState,
    ImportState,
    LabelKind,
    Role,
    Flag,
    Id,
    MailKind,
    MailState,
    ReferralCode,
    Slug,
    Status,
    SuppressionReason,
    Tier
);

impl Type<Any> for Filter {
    fn type_info() -> AnyTypeInfo {
        <str as Type<Any>>::type_info()
    }
}

impl<'r> Decode<'r, Any> for Filter {
    fn decode(value: AnyValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(serde_json::from_str(<&str as Decode<Any>>::decode(value)?)?)
    }
}
