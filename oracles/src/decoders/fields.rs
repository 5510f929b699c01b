//! The struct that a service would declare for some samples of its requests.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::tree::Tree;

/// An adapter gets the fields in its environment, where there is only so much room.
const MOST_BYTES: usize = 64 << 10;

/// What is deeper is one field of any type.
const MOST_DEPTH: usize = 16;

/// As JSON it is an object for a struct, an array of one type for a list, and null for any value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Fields {
    Any,
    List([Box<Fields>; 1]),
    Struct(BTreeMap<String, Fields>),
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
        Self::Any
    }

    /// Whether no field of `text` has another type. A struct rejects that, and a tree cannot.
    pub(crate) fn fit(&self, text: &[u8]) -> bool {
        let tree = Tree::of(text);
        tree.len() == 0 || self.write(&tree, 0, &mut Vec::new())
    }

    /// What a struct would hold of a `value`. It cannot tell null from a missing member.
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
                return *self == Self::Any || own == b"null";
            }
        };
        text.push(own[0]);
        let mut all_fit = true;
        for (at, (name, field, value)) in parts.into_iter().enumerate() {
            text.extend((at > 0).then_some(b','));
            text.extend(name.iter().flat_map(|&it| tree.text(it).iter().chain(b":")));
            all_fit &= field.write(tree, value, text);
        }
        text.push(closer);
        all_fit
    }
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
            r#"{"a":{"b":1},"c":[{"d":1},null],"e":{"f":1},"g":[1],"h":{},"i,j":1}"#,
            r#"{"a":null,"c":[{"k":2}],"e":3}"#,
            "[1]",
        ];
        let fields = Fields::of(samples.iter().map(|it| it.as_bytes())).unwrap();
        let declared = r#"{"a":{"b":null},"c":[{"d":null,"k":null}],"e":null,"g":null,"h":null}"#;
        assert_eq!(serde_json::to_string(&fields).unwrap(), declared);
        assert_eq!(serde_json::from_str::<Fields>(declared).unwrap(), fields);

        let value = br#"{"x":1,"a":{"b":null,"B":2},"c":[{"d":{"x":3},"x":4},null],"e":5,"e":6}"#;
        let filled = r#"{"a":{},"c":[{"d":{"x":3}},null],"e":5,"e":6}"#;
        assert_eq!(fields.filled_from(value), filled.as_bytes());
        assert!(fields.fit(value) && !fields.fit(br#"{"c":[1]}"#));
    }
}
