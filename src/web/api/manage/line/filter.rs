//! A filter in JSON and in the OpenAPI document. Both follow from the list of [`Parameter`]s.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};
use strum::{EnumMessage, VariantArray};
use utoipa::openapi::path::{self, ParameterBuilder, ParameterIn};
use utoipa::openapi::schema::{
    AdditionalProperties, ArrayBuilder, KnownFormat, ObjectBuilder, OneOfBuilder, Schema,
    SchemaFormat, SchemaType, Type,
};
use utoipa::openapi::{Ref, RefOr, Required};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use app::Error;
use domain::line::filter::{Filter, NETWORK_SEPARATOR, Parameter, ValueKind};
use domain::line::life::Status;
use i18n::Phrase;

/// An answer has these members even where they are not set. It leaves out any other that is not.
const ALWAYS_SENT: [Parameter; 6] = [
    Parameter::Search,
    Parameter::Status,
    Parameter::Source,
    Parameter::Answer,
    Parameter::Tag,
    Parameter::Flag,
];

/// Each parameter's values, as a query would spell them.
#[derive(Default)]
pub struct FilterBody(BTreeMap<Parameter, Vec<String>>);

impl TryFrom<FilterBody> for Filter {
    type Error = Error;

    fn try_from(body: FilterBody) -> Result<Self, Error> {
        let mut pairs = Vec::new();
        for (parameter, values) in body.0 {
            for value in values {
                // An empty value is refused. Ignoring it, as a form does, could mail everyone
                // because a script's variable was unset.
                if value.trim().is_empty() {
                    let problem = Phrase::english("This cannot be empty.");
                    return Err(Error::invalid(parameter.name(), problem));
                }
                pairs.push((parameter.name().to_owned(), value));
            }
        }
        Ok(Self::from_pairs(&pairs)?)
    }
}

impl From<Filter> for FilterBody {
    fn from(filter: Filter) -> Self {
        let mut body = Self::default();
        for (parameter, value) in filter.parameters() {
            let values = body.0.entry(parameter).or_default();
            if parameter == Parameter::Network {
                values.extend(value.split(NETWORK_SEPARATOR).map(String::from));
            } else {
                values.push(value);
            }
        }
        body
    }
}

impl Serialize for FilterBody {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_map(None)?;
        for parameter in Parameter::VARIANTS {
            let values = self.0.get(parameter).map(Vec::as_slice).unwrap_or_default();
            if !values.is_empty() || ALWAYS_SENT.contains(parameter) {
                members.serialize_entry(parameter.name(), &to_json(*parameter, values))?;
            }
        }
        members.end()
    }
}

fn to_json(parameter: Parameter, values: &[String]) -> Value {
    match parameter.value_kind() {
        ValueKind::Text | ValueKind::Status => json!(values.last()),
        ValueKind::Texts => json!(values),
        ValueKind::Count => json!(values.last().and_then(|text| text.parse::<u32>().ok())),
    }
}

impl<'de> Deserialize<'de> for FilterBody {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(FilterVisitor)
    }
}

struct FilterVisitor;

impl<'de> Visitor<'de> for FilterVisitor {
    type Value = FilterBody;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a filter")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut members: M) -> Result<FilterBody, M::Error> {
        let mut body = FilterBody::default();
        while let Some(parameter) = members.next_key::<Parameter>()? {
            if body.0.contains_key(&parameter) {
                return Err(de::Error::duplicate_field(parameter.name()));
            }
            let values = match parameter.value_kind() {
                ValueKind::Text => spelled(members.next_value::<Option<String>>()?),
                ValueKind::Texts => members.next_value()?,
                ValueKind::Count => spelled(members.next_value::<Option<u32>>()?),
                ValueKind::Status => spelled(members.next_value::<Option<Status>>()?),
            };
            body.0.insert(parameter, values);
        }
        Ok(body)
    }
}

fn spelled(value: Option<impl ToString>) -> Vec<String> {
    value.iter().map(ToString::to_string).collect()
}

impl ToSchema for FilterBody {
    fn name() -> Cow<'static, str> {
        "Filter".into()
    }

    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        schemas.push((<Status as ToSchema>::name().into(), Status::schema()));
    }
}

impl PartialSchema for FilterBody {
    fn schema() -> RefOr<Schema> {
        let mut object = ObjectBuilder::new()
            .description(Some("Which entries are meant. An entry must match all that is given."))
            .additional_properties(Some(AdditionalProperties::<Schema>::FreeForm(false)));
        for &parameter in Parameter::VARIANTS {
            object = object.property(parameter.name(), member_schema(parameter));
        }
        object.into()
    }
}

/// A member that is not a list may be null, which is the same as leaving it out.
fn member_schema(parameter: Parameter) -> RefOr<Schema> {
    let description = parameter.get_documentation();
    let default = Some(to_json(parameter, &[]));
    let nullable = |kind: Type| SchemaType::from_iter([kind, Type::Null]);
    match parameter.value_kind() {
        ValueKind::Text => ObjectBuilder::new()
            .schema_type(nullable(Type::String))
            .description(description)
            .default(default)
            .into(),
        ValueKind::Texts => ArrayBuilder::new()
            .items(String::schema())
            .description(description)
            .default(default)
            .into(),
        ValueKind::Count => ObjectBuilder::new()
            .schema_type(nullable(Type::Integer))
            .format(Some(SchemaFormat::KnownFormat(KnownFormat::Int32)))
            .minimum(Some(0))
            .description(description)
            .default(default)
            .into(),
        ValueKind::Status => OneOfBuilder::new()
            .item(Ref::from_schema_name(<Status as ToSchema>::name()))
            .item(ObjectBuilder::new().schema_type(Type::Null))
            .description(description)
            .default(default)
            .into(),
    }
}

impl IntoParams for FilterBody {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<path::Parameter> {
        Parameter::VARIANTS.iter().copied().map(query_parameter).collect()
    }
}

fn query_parameter(parameter: Parameter) -> path::Parameter {
    let schema = match parameter.value_kind() {
        ValueKind::Text => String::schema(),
        ValueKind::Texts => Vec::<String>::schema(),
        ValueKind::Count => u32::schema(),
        ValueKind::Status => Status::schema(),
    };
    ParameterBuilder::new()
        .name(parameter.name())
        .parameter_in(ParameterIn::Query)
        .required(Required::False)
        .description(parameter.get_documentation())
        .schema(Some(schema))
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str) -> Result<Filter, String> {
        let body: FilterBody = serde_json::from_str(json).map_err(|error| error.to_string())?;
        Filter::try_from(body).map_err(|error| error.to_string())
    }

    fn written(filter: Filter) -> Value {
        json!(FilterBody::from(filter))
    }

    #[test]
    fn every_documented_member_is_read_and_written_back() {
        let id = domain::id::Id::MAX;
        let given = json!({
            "search": "ann", "status": "left", "source": ["radio"], "answer": ["role=CTO"],
            "tag": ["a", "b"], "flag": ["burst"], "domain": "example.com",
            "network": ["a".repeat(32), "b".repeat(32)], "flood": format!("{id}-{id}"),
            "since": "2026-03-01T14:05:00Z", "until": "2026-03-02T14:05:00Z", "answerText": "tea",
            "anyAnswer": ["team=Big"], "anySource": ["print"], "anyTag": ["c"],
            "minReferrals": 0, "maxReferrals": 7,
            "campaign": ["spring"], "language": ["de"], "device": ["phone"],
        });
        assert_eq!(written(read(&given.to_string()).unwrap()), given);
    }

    #[test]
    fn an_empty_filter_is_written_with_the_members_that_are_always_sent() {
        let expected = json!({
            "search": null, "status": null, "source": [], "answer": [], "tag": [], "flag": [],
        });
        assert_eq!(written(read(r#"{"domain": null}"#).unwrap()), expected);
    }

    #[test]
    fn a_member_that_would_be_lost_is_refused() {
        for json in [r#"{"tags": ["a"]}"#, r#"{"tag": [" "]}"#, r#"{"tag": ["a"], "tag": []}"#] {
            assert!(read(json).is_err(), "{json}");
        }
    }
}
