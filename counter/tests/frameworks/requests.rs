//! Requests that carry a payload in some disguise, under headers that may or may not admit to it.

use std::fmt;
use std::io::Write;

use data_encoding::BASE64;
use fastrand::Rng;
use flate2::{Compression, write::GzEncoder};

/// Enough that no count of the bytes around a hidden payload comes near it.
pub const PAYLOAD_VALUES: u64 = 60;

type Bytes = Vec<u8>;

pub struct Request {
    pub headers: Vec<(&'static str, Bytes)>,
    pub body: Bytes,
    pub chunk_bytes: usize,
}

/// `@` stands for the value, and the first of each list is the honest one.
#[rustfmt::skip]
const SEPARATORS: &[&str] = &["; ", ";", ";\t", " ; ", ";;", ";\u{a0}", ";\u{85}", ";\u{1c}", ", ", " "];
#[rustfmt::skip]
const PARAMETERS: &[&str] = &[
    "#=@", "#=\"@\"", "#=,@", "#= @", "# =@", "#=<@>", "#=\"\\@\"", "#=\"@ \"", "#=@,", "#*=utf-8''@",
    "#*0=@", "codecs=a,b;#=@", "codecs=a,#=@", "x#=@", "x=\"#=@\"", "x=\"\\\\\"; y=\";#=@;\"",
];
#[rustfmt::skip]
const DAMAGE: &[&str] = &[
    "\"", "\\", ";", ",", "=", ":", "*", "%", "%22", "%5C", "&", "+", " ", "\t", "\r", "\n", "\r\n",
    "\r\n\r\n", "--", "--b", "\r\n--b\r\n", "[", "]", "]=", "{", "\0", "x",
];

fn latin1(text: &str) -> Bytes {
    text.chars().map(|it| it as u8).collect()
}

struct Dice<'a>(&'a mut Rng);

impl Request {
    pub fn random(rng: &mut Rng) -> Self {
        let mut dice = Dice(rng);
        let (content_type, mut body) = match dice.0.u8(..8) {
            0..2 => dice.whole(),
            2..4 => dice.form(),
            _ => dice.multipart(),
        };
        let mut headers = vec![("content-type", latin1(&content_type))];
        match dice.0.u8(..40) {
            0 => headers[0].0 = "content_type",
            1 => headers.push(("content-type", b"text/plain".into())),
            2 => headers.insert(0, ("content-type", b"text/plain".into())),
            3 => headers.push(headers[0].clone()),
            4 => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(&body).unwrap();
                body = encoder.finish().unwrap();
                let coding = dice.any(&["gzip", "GZIP", "identity, gzip"]);
                headers.push(("content-encoding", coding.into()));
            }
            5..10 => dice.damage(&mut headers[0].1),
            10..22 => dice.damage(&mut body),
            _ => {}
        }
        let chunk_bytes = [usize::MAX, dice.0.usize(1..200)][dice.0.usize(..2)];
        Self {
            headers,
            body,
            chunk_bytes,
        }
    }
}

impl Dice<'_> {
    fn any<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.usize(..choices.len())]
    }

    /// The first choice, two times in three.
    fn mostly<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        match self.0.u8(..3) {
            0 => self.any(&choices[1..]),
            _ => choices[0],
        }
    }

    fn damage(&mut self, bytes: &mut Bytes) {
        for _ in 0..self.0.usize(1..4) {
            // Most of a body is payload, and most of what matters stands beside punctuation.
            let mut places = (0..4).map(|_| self.0.usize(..=bytes.len()));
            let is_payload = |&at: &usize| matches!(bytes.get(at), Some(b'0' | b','));
            let at = places.find(|at| !is_payload(at)).unwrap_or(0);
            let end = bytes.len().min(at + self.0.usize(..3));
            let damage = match self.0.u8(..4) {
                0 => vec![self.0.u8(..)],
                1 => Vec::new(),
                _ => self.any(DAMAGE).into(),
            };
            bytes.splice(at..end, damage);
        }
    }

    fn parameter(&mut self, name: &str, value: &str) -> String {
        let name = [name.into(), name.to_uppercase()][usize::from(self.0.u8(..8) == 0)].clone();
        let parameter = self.mostly(PARAMETERS).replace('#', &name);
        self.mostly(SEPARATORS).to_owned() + &parameter.replace('@', value)
    }

    /// JSON with `first` as the text of its first string.
    fn payload(&mut self, first: &str) -> String {
        let zeros = ",0".repeat(PAYLOAD_VALUES as usize);
        let array = format!("[\"{first}\"{zeros},{}]", self.any(&["[[[{}]]]", "\"\""]));
        let around = [
            "@",
            "{\"a\":@}",
            " \r\n@",
            "[NaN,@]",
            "\"cut\n@",
            "x\n@",
            "[\"a long enough start to be validated\",@]",
        ];
        self.mostly(&around).replace('@', &array)
    }

    /// A payload, and the parameters of a type that may make it readable.
    fn text(&mut self) -> (String, Bytes) {
        let (charset, text) = match self.0.u8(..8) {
            0 | 1 => (
                "utf-7",
                self.payload("+ACI-")
                    .replace("-\"", "-")
                    .replace(",\"\"", ",+ACI-\""),
            ),
            2 => ("shift_jis", self.payload("\u{83}\\")),
            3 => {
                let text = self.mostly(&["", "\u{feff}"]).to_owned() + &self.payload("\u{7822}");
                let (width, is_big_endian) = ([2, 4][self.0.usize(..2)], self.0.bool());
                let unit = |character: char| {
                    let mut bytes = u32::from(character).to_le_bytes()[..width].to_vec();
                    bytes[..width * usize::from(is_big_endian)].reverse();
                    bytes
                };
                return (String::new(), text.chars().flat_map(unit).collect());
            }
            _ => (self.any(&["", "utf-8", "iso-8859-1"]), self.payload("a")),
        };
        let parameters = match charset {
            "" => String::new(),
            _ => self.with_decoy("charset", charset, "utf-8"),
        };
        (parameters, latin1(&text))
    }

    /// The parameter, and now and then another of that name before or after it.
    fn with_decoy(&mut self, name: &str, value: &str, decoy: &str) -> String {
        let parameter = self.parameter(name, value);
        match self.0.u8(..4) {
            0 => format!("; {name}={decoy}{parameter}"),
            1 => format!("{parameter}; {name}={decoy}"),
            _ => parameter,
        }
    }

    fn whole(&mut self) -> (String, Bytes) {
        let others = [
            "application/json",
            "text/plain",
            "image/png",
            "application/x-ndjson",
            "*/*",
            "",
        ];
        let (parameters, text) = self.text();
        (self.mostly(&others).to_owned() + &parameters, text)
    }

    fn name(&mut self) -> String {
        let nested = format!("a{}", "[b]".repeat(self.0.usize(1..30)));
        self.mostly(&["a", "a[]", "a[0][b]", &nested]).into()
    }

    fn form(&mut self) -> (String, Bytes) {
        let names = [
            "application/x-www-form-urlencoded",
            "text/urlencoded",
            "*/*",
            "application/*",
            "application/x-ndjson+urlencoded",
        ];
        let mut content_type = self.mostly(&names).to_owned();
        let mut fields = Vec::new();
        for _ in 0..self.0.usize(1..4) {
            let first = self.mostly(&["a", "%22%", "%5C%", "%FF", "=", ";"]);
            let mut field = match self.0.u8(..12) {
                0 => format!("a={}]=1", self.name()),
                1 => format!("a=x]={}", self.payload(first)),
                2 => self.payload(first),
                3 => "\"".into(),
                4 => "a&".repeat(PAYLOAD_VALUES as usize),
                5 => {
                    let (parameters, text) = self.text();
                    content_type += &parameters;
                    format!("a={}", escaped(&text))
                }
                6..9 => format!("{}={}", self.name(), self.payload(first)),
                _ => format!(
                    "{}={}",
                    self.name(),
                    escaped(self.payload(first).as_bytes())
                ),
            };
            if self.0.u8(..4) == 0 {
                field = field.replace('[', "%5B").replace(']', "%5D");
            }
            fields.push(field);
        }
        let mut body = latin1(&fields.join("&"));
        // Node makes ASCII of a high byte, and of a character with such a low byte.
        for _ in 0..self.0.usize(..8).saturating_sub(5) {
            let at = self.0.usize(..body.len().min(8));
            let wide = char::from_u32(0x100 + u32::from(body[at])).unwrap();
            match self.0.bool() {
                true => body[at] |= 0x80,
                false => drop(body.splice(at..=at, wide.to_string().into_bytes())),
            }
        }
        (content_type, body)
    }

    /// The headers of a part, an empty line and its content.
    fn part(&mut self) -> Bytes {
        let files = ["", "; filename=\"f\"", "; filename=\"f", "; filename=a b"];
        let mut head = format!(
            "Content-Disposition: form-data; name=\"{}\"{}\r\n",
            self.name(),
            self.mostly(&files)
        );
        let mut content = latin1(&self.payload("a"));
        match self.0.u8(..16) {
            0 => {
                head += "Content-Transfer-Encoding: base64\r\n";
                content = BASE64.encode(&content).into();
            }
            1 => {
                head += "Content-Transfer-Encoding: quoted-printable\r\n";
                content.splice(..1, format!("={:02X}", content[0]).into_bytes());
            }
            2 => head += "Content-Type: application/x-ndjson\r\nContent-Type: text/plain\r\n",
            3 => head += "Content-Type: application/x-ndjson\r\n",
            // A service sees such a header only on a file.
            4 | 8 => {
                let value = self.any(&["b", "\u{1}", "\u{7f}", "\""]);
                head = format!("Content-Disposition: a; name=a; filename=f\r\nA: {value}\r\n");
            }
            5..8 => {
                let parameters;
                (parameters, content) = self.text();
                head += &format!("Content-Type: text/plain{parameters}\r\n");
            }
            _ => {}
        }
        [latin1(&head), b"\r\n".into(), content].concat()
    }

    fn parts(&mut self, boundary: &str) -> Bytes {
        let mut body = Vec::new();
        for _ in 0..self.0.usize(1..3) {
            body.extend(
                [
                    &latin1(&format!("--{boundary}\r\n")),
                    &self.part(),
                    &b"\r\n"[..],
                ]
                .concat(),
            );
        }
        [body, latin1(&format!("--{boundary}--\r\n"))].concat()
    }

    fn multipart(&mut self) -> (String, Bytes) {
        let names = [
            "multipart/form-data",
            "Multipart/Form-Data",
            "multipart/mixed",
            "multipart",
            "text/x-multipart",
        ];
        let name = self.mostly(&names);
        let plain = format!("{name}; boundary=b");
        match self.0.u8(..12) {
            0 => (
                plain,
                [self.part(), b"\r\n".into(), self.parts("b")].concat(),
            ),
            1 => (plain, [self.parts("b"), self.part()].concat()),
            2 => (plain, self.part()),
            3 => (
                plain,
                self.parts("b")
                    .into_iter()
                    .filter(|&it| it != b'\r')
                    .collect(),
            ),
            // To one boundary, the parts of another are a text that is no JSON.
            4..8 => {
                let spellings = [("a%22b", "a\"b"), ("\\c", "c"), ("c%20", "c ")];
                let (outer, inner, parameters) = match spellings.get(self.0.usize(..12)) {
                    Some(&(outer, inner)) => (outer, inner, format!("; boundary=\"{outer}\"")),
                    None => ("b", "c", self.with_decoy("boundary", "c", "b")),
                };
                let start =
                    format!("--{outer}\r\nContent-Disposition: form-data; name=a\r\n\r\nx\r\n");
                let end = format!("\r\n--{outer}--\r\n");
                let body = [latin1(&start), self.parts(inner), latin1(&end)].concat();
                (name.to_owned() + &parameters, body)
            }
            _ => (plain, self.parts("b")),
        }
    }
}

fn escaped(text: &[u8]) -> String {
    form_urlencoded::byte_serialize(text).collect()
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in &self.headers {
            write!(f, "\n{name}: {}", value.escape_ascii())?;
        }
        writeln!(f, "\n\n{}", self.body.escape_ascii())
    }
}
