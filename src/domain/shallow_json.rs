//! Reads a stranger's JSON without building all of it. As a [`Value`], `[{"":0},…]` takes a hundred
//! times its length, on each thread that is reading one.

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Checks all of the text, and keeps the contents of `levels` levels of arrays and objects. Deeper
/// ones are given as empty.
pub fn parse(text: &str, levels: usize) -> serde_json::Result<Value> {
    Levels(levels).deserialize(&mut serde_json::Deserializer::from_str(text))
}

#[derive(Clone, Copy)]
struct Levels(usize);

impl<'de> DeserializeSeed<'de> for Levels {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {
        $(fn $visit<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        })*
    };
}

impl<'de> Visitor<'de> for Levels {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("any JSON")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut kept = Vec::new();
        while let Some(item) = items.next_element_seed(Self(self.0.saturating_sub(1)))? {
            if self.0 > 0 {
                kept.push(item);
            }
        }
        Ok(kept.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(name) = members.next_key::<String>()? {
            let value = members.next_value_seed(Self(self.0.saturating_sub(1)))?;
            if self.0 > 0 {
                kept.insert(name, value);
            }
        }
        Ok(kept.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_deeper_than_asked_for_is_checked_but_not_kept() {
        let text = r#"{"a": ["x", 1.5, {"b": 2}], "c": null}"#;
        assert_eq!(parse(text, 2).unwrap(), json!({"a": ["x", 1.5, {}], "c": null}));
        assert_eq!(parse(text, 0).unwrap(), json!({}));
        assert!(parse(&("[".repeat(200) + &"]".repeat(200)), 0).is_err());
        assert!(parse("[1e999]", 0).is_err());
    }
}
