//! simd-json. It changes its input, so each way gets a copy. Its serde path is left out: that sees
//! no value on any syntax error, so it would pass without testing anything.

use std::slice;

use jsontally_scanner::Decoder;
use simd_json::prelude::{TypedScalarValue, ValueAsScalar};
use simd_json::{
    BorrowedValue, Buffers, Deserializer, Node, OwnedValue, StaticNode, Tape, fill_tape,
    from_slice, to_borrowed_value, to_owned_value, to_tape,
};

use super::text::{Text, distinct, written};
use super::{Build, tree, version, way};
use crate::Outcome;
use crate::decoders::Reads::Document;

pub(super) fn build() -> Build {
    let past_u64 = to_owned_value(&mut b"18446744073709551616".to_owned());
    let is_float = past_u64.map(|number| number.is_f64());
    Build {
        decoder: Decoder::SimdJson,
        version: version::of("simd-json", from_slice(&mut b"0".to_owned())),
        features: vec![
            ("128bit".into(), is_float == Ok(false)),
            ("big-int-as-float".into(), is_float == Ok(true)),
            (Deserializer::algorithm().to_string().to_lowercase(), true),
        ],
        ways: vec![
            way("tape", Document, tape).writing(|input| {
                written(to_tape(&mut input.to_vec()), |text, tape| {
                    write_nodes(text, &mut tape.0.iter())
                })
            }),
            way("owned", Document, owned).writing(|input| {
                written(to_owned_value(&mut input.to_vec()), write_owned::<false>)
            }),
            way("borrowed", Document, |input| {
                tree(to_borrowed_value(&mut input.to_vec()), borrowed_size)
            })
            .writing(|input| written(to_borrowed_value(&mut input.to_vec()), write_borrowed)),
        ],
        for_values: vec![
            way("lookup", Document, owned)
                .writing(|input| written(to_owned_value(&mut input.to_vec()), write_owned::<true>)),
        ],
    }
}

fn owned(input: &[u8]) -> Outcome {
    tree(to_owned_value(&mut input.to_vec()), owned_size)
}

fn tape(input: &[u8]) -> Outcome {
    let mut copy = input.to_vec();
    let mut tape = Tape(Vec::new());
    let result = fill_tape(&mut copy, &mut Buffers::new(input.len()), &mut tape);
    let nodes = tape.0.iter();
    if result.is_err() {
        // Names and strings look alike on a partial tape, so the other nodes are a lower bound.
        let others = nodes.filter(|node| !matches!(node, Node::String(_)));
        return Outcome::Rejected(others.count() as u64);
    }
    let names = nodes.map(|node| match node {
        Node::Object { len, .. } => *len,
        _ => 0,
    });
    Outcome::Accepted((tape.0.len() - names.sum::<usize>()) as u64)
}

fn owned_size(value: &OwnedValue) -> u64 {
    1 + match value {
        OwnedValue::Array(elements) => elements.iter().map(owned_size).sum(),
        OwnedValue::Object(members) => members.values().map(owned_size).sum(),
        _ => 0,
    }
}

fn borrowed_size(value: &BorrowedValue<'_>) -> u64 {
    1 + match value {
        BorrowedValue::Array(elements) => elements.iter().map(borrowed_size).sum(),
        BorrowedValue::Object(members) => members.values().map(borrowed_size).sum(),
        _ => 0,
    }
}

fn write_static(text: &mut Text, node: &StaticNode) {
    match node.as_f64() {
        Some(double) => text.double(double),
        None => text.word(node),
    }
}

/// Writes the value at the front of `nodes`.
fn write_nodes(text: &mut Text, nodes: &mut slice::Iter<'_, Node<'_>>) {
    match nodes.next() {
        Some(Node::Static(node)) => write_static(text, node),
        Some(Node::String(string)) => text.string(string),
        Some(Node::Array { len, .. }) => {
            text.open('[');
            (0..*len).for_each(|_| write_nodes(text, nodes));
            text.close(']');
        }
        Some(Node::Object { len, .. }) => {
            text.open('{');
            for _ in 0..*len {
                let Some(Node::String(name)) = nodes.next() else {
                    panic!("a member on the tape has no name");
                };
                text.name(name);
                write_nodes(text, nodes);
            }
            text.close('}');
        }
        None => panic!("the tape ends inside a value"),
    }
}

fn write_owned<const LOOKS_UP: bool>(text: &mut Text, value: &OwnedValue) {
    match value {
        OwnedValue::Static(node) => write_static(text, node),
        OwnedValue::String(string) => text.string(string),
        OwnedValue::Array(elements) => text.array(elements.iter(), write_owned::<LOOKS_UP>),
        OwnedValue::Object(members) if LOOKS_UP => {
            let names = distinct(members.keys().map(String::as_str));
            let found = names.filter_map(|name| Some((name, members.get(name)?)));
            text.object(found, write_owned::<LOOKS_UP>);
        }
        OwnedValue::Object(members) => text.object(members.iter(), write_owned::<LOOKS_UP>),
    }
}

fn write_borrowed(text: &mut Text, value: &BorrowedValue<'_>) {
    match value {
        BorrowedValue::Static(node) => write_static(text, node),
        BorrowedValue::String(string) => text.string(string),
        BorrowedValue::Array(elements) => text.array(elements.iter(), write_borrowed),
        BorrowedValue::Object(members) => text.object(members.iter(), write_borrowed),
    }
}
