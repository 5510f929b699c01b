//! JSON text as a flat list of nodes. Nothing here recurses, since some decoders read any depth.

use std::borrow::Cow;
use std::iter::successors;
use std::ops::Range;

use crate::text::{push_character, tokens};

/// Of text that is not JSON it is a guess.
pub(crate) struct Tree<'a> {
    text: &'a [u8],
    /// In the order of the text. A member is its name and then its value.
    nodes: Vec<Node>,
}

struct Node {
    span: Range<usize>,
    /// The first node that is not inside it.
    next: usize,
}

impl<'a> Tree<'a> {
    pub(crate) fn of(text: &'a [u8]) -> Self {
        let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::<usize>::new());
        for span in tokens(text) {
            let at = nodes.len();
            match text[span.start] {
                b',' | b':' => {}
                b']' | b'}' => {
                    if let Some(node) = open.pop().map(|it| &mut nodes[it]) {
                        (node.span.end, node.next) = (span.end, at);
                    }
                }
                first => {
                    open.extend(matches!(first, b'[' | b'{').then_some(at));
                    nodes.push(Node { span, next: at + 1 });
                }
            }
        }
        Self { text, nodes }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether the text is one value.
    pub(crate) fn is_whole(&self) -> bool {
        self.nodes.first().is_some_and(|it| {
            it.next == self.len() && it.span.end == self.text.trim_ascii_end().len()
        })
    }

    pub(crate) fn span(&self, node: usize) -> Range<usize> {
        self.nodes[node].span.clone()
    }

    pub(crate) fn text(&self, node: usize) -> &'a [u8] {
        &self.text[self.span(node)]
    }

    pub(crate) fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[node].next;
        let inside = move |it: usize| (it < end).then_some(it);
        successors(inside(node + 1), move |&it| inside(self.nodes[it].next))
    }

    /// The nodes of an object's names. The value of each is the next node.
    pub(crate) fn names(&self, node: usize) -> impl Iterator<Item = usize> {
        self.children(node)
            .skip(1)
            .step_by(2)
            .zip(self.children(node).step_by(2))
            .map(|(_, name)| name)
    }

    /// What a string holds, which is not UTF-8 if it has a lone surrogate.
    pub(crate) fn content(&self, node: usize) -> Cow<'a, [u8]> {
        let text = self.text(node);
        let mut rest = text
            .strip_prefix(b"\"")
            .and_then(|it| it.strip_suffix(b"\""))
            .unwrap_or(b"\xFF");
        if memchr::memchr(b'\\', rest).is_none() {
            return rest.into();
        }
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some(length) = push_character(&mut bytes, rest) {
            rest = &rest[length..];
        }
        bytes.extend(rest);
        bytes.into()
    }
}
