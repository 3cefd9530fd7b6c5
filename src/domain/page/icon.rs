//! The icons that a feature can have, from Bootstrap Icons.

use askama::filters::Safe;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Icon {
    Book,
    Chat,
    Check,
    Clock,
    Code,
    Cup,
    Envelope,
    Gift,
    Globe,
    Graph,
    Heart,
    Leaf,
    Lightning,
    Lock,
    People,
    Phone,
    Search,
    Shield,
    Stars,
    Sun,
    Ticket,
    Trophy,
}

impl Icon {
    pub fn svg(self) -> Safe<String> {
        svg(match self {
            Self::Book => icondata_bs::BsBook,
            Self::Chat => icondata_bs::BsChatDots,
            Self::Check => icondata_bs::BsCheck2Circle,
            Self::Clock => icondata_bs::BsClock,
            Self::Code => icondata_bs::BsCodeSlash,
            Self::Cup => icondata_bs::BsCupHot,
            Self::Envelope => icondata_bs::BsEnvelope,
            Self::Gift => icondata_bs::BsGift,
            Self::Globe => icondata_bs::BsGlobe2,
            Self::Graph => icondata_bs::BsGraphUpArrow,
            Self::Heart => icondata_bs::BsHeart,
            Self::Leaf => icondata_bs::BsLeaf,
            Self::Lightning => icondata_bs::BsLightningCharge,
            Self::Lock => icondata_bs::BsLock,
            Self::People => icondata_bs::BsPeople,
            Self::Phone => icondata_bs::BsPhone,
            Self::Search => icondata_bs::BsSearch,
            Self::Shield => icondata_bs::BsShieldCheck,
            Self::Stars => icondata_bs::BsStars,
            Self::Sun => icondata_bs::BsSun,
            Self::Ticket => icondata_bs::BsTicketPerforated,
            Self::Trophy => icondata_bs::BsTrophy,
        })
    }
}

/// Renders an icon in the colour of the text around it, hidden from screen readers.
pub fn svg(icon: icondata_core::Icon) -> Safe<String> {
    let start = r#"<svg class="icon" viewBox="0 0 16 16" fill="currentColor" aria-hidden="true">"#;
    Safe(format!("{start}{}</svg>", icon.data))
}
