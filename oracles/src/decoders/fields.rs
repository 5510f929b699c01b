//! The struct that a service would declare for some samples of its requests.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::tree::Tree;

/// An adapter gets the fields in its environment, where there is only so much room.
const MOST_BYTES: usize = 64 << 10;

/// What is deeper is one field of any type.
const MOST_DEPTH: usize = 16;

/// As JSON it is an object for a struct, an array of one type for a list, the name of a scalar
/// type, or null for any value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Fields {
    Any,
    Scalar(Scalar),
    List([Box<Fields>; 1]),
    Struct(BTreeMap<String, Fields>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scalar {
    String,
    Bool,
    Int64,
    Float64,
}

impl Scalar {
    fn takes(self, value: &[u8]) -> bool {
        match self {
            Self::String => value[0] == b'"',
            Self::Bool => matches!(value, b"true" | b"false"),
            Self::Int64 => str::from_utf8(value).is_ok_and(|it| it.parse::<i64>().is_ok()),
            Self::Float64 => matches!(value[0], b'-' | b'0'..=b'9'),
        }
    }
}

impl Fields {
    /// `None` if no sample is an object with a name that can be a field.
    pub(crate) fn of<'a>(samples: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let trees = Vec::from_iter(samples.map(Tree::of));
        let objects = trees
            .iter()
            .filter(|it| it.len() > 0 && it.text(0)[0] == b'{');
        let mut room = MOST_BYTES;
        Some(Self::for_all(
            &Vec::from_iter(objects.map(|it| (it, 0))),
            0,
            &mut room,
        ))
        .filter(|it| *it != Self::Any)
    }

    fn for_all(values: &[(&Tree, usize)], depth: usize, room: &mut usize) -> Self {
        let all_start = |mark| {
            let fits = |(tree, node): &(&Tree, usize)| [mark, b'n'].contains(&tree.text(*node)[0]);
            depth < MOST_DEPTH && !values.is_empty() && values.iter().all(fits)
        };
        if all_start(b'{') {
            let mut named = BTreeMap::<String, Vec<_>>::new();
            for &(tree, object) in values {
                for node in tree.names(object) {
                    let name = String::from_utf8_lossy(&tree.content(node)).into_owned();
                    let cost = if named.contains_key(&name) {
                        0
                    } else {
                        name.len() + 2 * MOST_DEPTH
                    };
                    if can_be_declared(&name) && cost <= *room {
                        *room -= cost;
                        named.entry(name).or_default().push((tree, node + 1));
                    }
                }
            }
            let field =
                |(name, values): (_, Vec<_>)| (name, Self::for_all(&values, depth + 1, room));
            if !named.is_empty() {
                return Self::Struct(named.into_iter().map(field).collect());
            }
        } else if all_start(b'[') {
            let elements = values
                .iter()
                .flat_map(|&(tree, it)| tree.children(it).map(move |it| (tree, it)));
            let element = Self::for_all(&Vec::from_iter(elements), depth + 1, room);
            if element != Self::Any {
                return Self::List([element.into()]);
            }
        }
        let texts = || {
            values
                .iter()
                .map(|(tree, it)| tree.text(*it))
                .filter(|it| *it != b"null")
        };
        let types = [Scalar::String, Scalar::Bool, Scalar::Int64, Scalar::Float64];
        let fits = |it: &Scalar| texts().next().is_some() && texts().all(|text| it.takes(text));
        types.into_iter().find(fits).map_or(Self::Any, Self::Scalar)
    }

    /// Those of the fields at every depth.
    pub(crate) fn names(&self) -> Vec<String> {
        match self {
            Self::List([element]) => element.names(),
            Self::Struct(fields) => {
                let inner = fields.values().flat_map(Self::names);
                fields.keys().cloned().chain(inner).collect()
            }
            Self::Any | Self::Scalar(_) => Vec::new(),
        }
    }

    /// Whether no field of `text` has another type. A struct rejects that, and a tree cannot.
    pub(crate) fn fit(&self, text: &[u8]) -> bool {
        let tree = Tree::of(text);
        tree.len() == 0 || self.write(&tree, 0, &mut Vec::new())
    }

    /// What a struct would hold of a `value`. It cannot tell a missing member from null, or from the zero of its type.
    pub(crate) fn filled_from(&self, value: &[u8]) -> Vec<u8> {
        let mut text = Vec::new();
        self.write(&Tree::of(value), 0, &mut text);
        text
    }

    fn write(&self, tree: &Tree, node: usize, text: &mut Vec<u8>) -> bool {
        let own = tree.text(node);
        let (parts, closer): (Vec<_>, _) = match (self, own[0]) {
            (Self::List([element]), b'[') => (
                tree.children(node)
                    .map(|it| (None, &**element, it))
                    .collect(),
                b']',
            ),
            (Self::Struct(fields), b'{') => {
                let member = |name: usize| {
                    let field = fields.get(str::from_utf8(&tree.content(name)).ok()?)?;
                    (tree.text(name + 1) != b"null").then_some((Some(name), field, name + 1))
                };
                (tree.names(node).filter_map(member).collect(), b'}')
            }
            _ => {
                text.extend(own);
                return match self {
                    Self::Scalar(scalar) => scalar.takes(own),
                    other => *other == Self::Any,
                };
            }
        };
        text.push(own[0]);
        let (first, mut all_fit) = (text.len(), true);
        for (name, field, value) in parts {
            let start = text.len();
            text.extend((start > first).then_some(b','));
            text.extend(name.iter().flat_map(|&it| tree.text(it).iter().chain(b":")));
            let written = text.len();
            all_fit &= field.write(tree, value, text);
            if name.is_some() && *field != Self::Any && is_zero(&text[written..]) {
                text.truncate(start);
            }
        }
        text.push(closer);
        all_fit
    }
}

fn is_zero(value: &[u8]) -> bool {
    let is_zero_number = || str::from_utf8(value).is_ok_and(|it| it.parse() == Ok(0.0));
    matches!(value, b"\"\"" | b"false" | b"[]" | b"{}") || is_zero_number()
}

/// A tag in Go allows little more.
fn can_be_declared(name: &str) -> bool {
    let is_allowed = |it: u8| it.is_ascii_alphanumeric() || b"_-$@.:/# ".contains(&it);
    !matches!(name, "" | "-") && name.bytes().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_has_a_type_only_where_all_samples_agree() {
        let samples = [
            r#"{"a":{"b":1},"c":[{"d":1}],"e":{"f":1},"g":["x"],"h":{},"i,j":1}"#,
            r#"{"a":null,"c":[{"d":1.5,"k":true}],"e":3}"#,
            "[1]",
        ];
        let fields = Fields::of(samples.iter().map(|it| it.as_bytes())).unwrap();
        let declared = r#"{"a":{"b":"int64"},"c":[{"d":"float64","k":"bool"}],"e":null,"g":["string"],"h":null}"#;
        assert_eq!(serde_json::to_string(&fields).unwrap(), declared);
        assert_eq!(serde_json::from_str::<Fields>(declared).unwrap(), fields);

        let value = br#"{"x":1,"a":{"b":0,"B":2},"c":[{"d":3,"x":4},{"k":null}],"e":0,"e":6}"#;
        let filled = r#"{"c":[{"d":3},{}],"e":0,"e":6}"#;
        assert_eq!(fields.filled_from(value), filled.as_bytes());
        assert!(fields.fit(value) && !fields.fit(br#"{"a":{"b":1.5}}"#));
    }
}
