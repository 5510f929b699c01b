//! Fills [`Fields`] as the code does that serde derives for a struct.

use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use super::text::Text;
use crate::decoders::{Fields, Scalar};

impl<'de> DeserializeSeed<'de> for &Fields {
    type Value = Text;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Text, D::Error> {
        match self {
            Fields::Any => Text::deserialize(deserializer),
            _ => deserializer.deserialize_option(self),
        }
    }
}

impl<'de> Visitor<'de> for &Fields {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the type of the samples")
    }

    fn visit_none<E>(self) -> Result<Text, E> {
        let mut text = Text::default();
        text.word("null");
        Ok(text)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Text, D::Error> {
        let mut text = Text::default();
        match self {
            Fields::Scalar(Scalar::String) => text.string(&String::deserialize(deserializer)?),
            Fields::Scalar(Scalar::Bool) => text.word(bool::deserialize(deserializer)?),
            Fields::Scalar(Scalar::Int64) => text.word(i64::deserialize(deserializer)?),
            Fields::Scalar(Scalar::Float64) => text.double(f64::deserialize(deserializer)?),
            Fields::List(_) => return deserializer.deserialize_seq(self),
            _ => return deserializer.deserialize_struct("Sample", &[], self),
        }
        Ok(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Text, A::Error> {
        let (Fields::List([element]), mut text) = (self, Text::default()) else {
            return Err(Error::custom("no list"));
        };
        text.open('[');
        while let Some(value) = elements.next_element_seed(&**element)? {
            text.append(value);
        }
        text.close(']');
        Ok(text)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Text, A::Error> {
        let Fields::Struct(fields) = self else {
            return Err(Error::custom("no struct"));
        };
        let mut filled = std::collections::BTreeMap::new();
        while let Some(name) = members.next_key::<String>()? {
            match fields.get(&name) {
                Some(_) if filled.contains_key(&name) => {
                    return Err(Error::custom("duplicate field"));
                }
                Some(field) => drop(filled.insert(name, members.next_value_seed(field)?)),
                None => drop(members.next_value::<IgnoredAny>()?),
            }
        }
        let mut text = Text::default();
        text.object(filled, Text::append);
        Ok(text)
    }
}
