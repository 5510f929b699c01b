//! One probe: a token, and the input that tries it in a role.

/// What a token is tried as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Role {
    Value,
    Quote,
    Comment,
    Separator,
    Space,
    Escape,
    Closer,
    /// An extension that is no single token, in words.
    Named(&'static str),
    /// It was written to be shown as it is.
    Example,
    /// One of a row of sizes, the smallest first, which needs no shrinking either.
    Size,
    None,
}

pub(crate) struct Purpose {
    pub(crate) role: Role,
    pub(crate) token: Vec<u8>,
    /// What a decoder builds if it gives the token that role.
    pub(crate) builds: u64,
}

pub(super) struct Probe {
    pub(super) purpose: Purpose,
    pub(super) input: Vec<u8>,
}

impl Probe {
    pub(super) fn new(role: Role, token: &[u8], input: Vec<u8>, builds: u64) -> Self {
        let token = token.into();
        let purpose = Purpose {
            role,
            token,
            builds,
        };
        Self { purpose, input }
    }

    /// Like [`Probe::new`], with more zeros in the place of `0,0,0`. The values that a probe hides have
    /// to outnumber those that the counter sees in its token, such as the four strings in `"""a"b"""`.
    pub(super) fn hiding(role: Role, token: &[u8], mut input: Vec<u8>, mut builds: u64) -> Self {
        const MORE: &[u8] = b"0,0,0,0,0,0,0,";
        if let Some(at) = input.windows(5).rposition(|it| it == b"0,0,0") {
            input.splice(at..at, MORE.iter().copied());
            builds += MORE.len() as u64 / 2;
        }
        Self::new(role, token, input, builds)
    }

    pub(super) fn plain(input: Vec<u8>) -> Self {
        Self::new(Role::None, b"", input, 0)
    }

    pub(super) fn value(token: &[u8]) -> Self {
        let input = in_a_member(&[b"[", token, b",", token, b",", token, b"]"]);
        Self::new(Role::Value, token, input, 5)
    }

    /// The double quote inside it makes the counter take the zeros for text.
    pub(super) fn quote(open: &[u8], close: &[u8]) -> Self {
        let input = in_a_member(&[b"[", open, b"\"", close, b",0,0,0]"]);
        Self::hiding(Role::Quote, open, input, 6)
    }

    /// It ends at `close` or at the end of the line.
    pub(super) fn comment(open: &[u8], close: &[u8]) -> Self {
        let input = in_a_member(&[b"[", open, b" \" ", close, b"\n0,0,0]"]);
        Self::hiding(Role::Comment, open, input, 5)
    }

    pub(super) fn separator(token: &[u8]) -> Self {
        let input = in_a_member(&[b"[\"\"", token, b"\"\"", token, b"1", token, b"1]"]);
        Self::new(Role::Separator, token, input, 6)
    }
}

/// Some decoders read only objects, and a struct builds only its own field.
pub(super) fn in_a_member(parts: &[&[u8]]) -> Vec<u8> {
    let mut input = Vec::with_capacity(48);
    input.extend_from_slice(b"{\"v\":");
    parts.iter().for_each(|part| input.extend_from_slice(part));
    input.push(b'}');
    input
}
