//! One row for each decoder that runs in a child process.

use jsontally_scanner::Dialect::{self, Lenient, Strict};

use super::language::{Language, adapter};
use crate::decoders::Reads::{self, Document, Integer, Stream, Struct, Text};

pub(super) struct Decoder {
    pub(super) name: &'static str,
    /// Each is an oracle and the adapter's last argument, with the weakest dialect that bounds it.
    pub(super) ways: &'static [(&'static str, Dialect, Reads)],
    /// What to install.
    pub(super) needs: &'static str,
    pub(super) language: Language,
}

macro_rules! pip {
    ($package:literal) => {
        concat!(
            "it with `pip install ",
            $package,
            "`, in a virtual environment whose `python3` is first on PATH"
        )
    };
}

macro_rules! apt {
    ($package:literal) => {
        concat!("a C++ compiler, pkg-config and ", $package)
    };
}

pub(super) const DECODERS: &[Decoder] = &[
    Decoder {
        name: "go",
        ways: &[
            ("unmarshal", Strict, Document),
            ("decoder", Strict, Stream),
            ("token", Strict, Stream),
            ("struct", Strict, Struct),
            ("decode-once", Strict, Document),
            ("int", Strict, Integer),
            ("string", Strict, Text),
        ],
        needs: "Go 1.18 or later and put `go` on PATH",
        language: Language::Go,
    },
    Decoder {
        name: "node",
        ways: &[("parse", Strict, Document)],
        needs: "Node.js 18 or later and put `node` on PATH",
        language: Language::Node,
    },
    Decoder {
        name: "python",
        ways: &[("loads", Strict, Document)],
        needs: "Python 3.9 or later and put `python3` on PATH",
        language: Language::Python("json"),
    },
    Decoder {
        name: "jackson",
        ways: &[
            ("tree", Strict, Document),
            ("tokens", Strict, Stream),
            ("int", Strict, Integer),
            ("string", Strict, Text),
        ],
        needs: "JDK 17 or later and libjackson2-databind-java, \
                or name the jars of Jackson 2 or 3 in JSONTALLY_CLASSPATH",
        language: Language::Java {
            adapter: adapter!("JacksonAdapter.java"),
            jars: &["jackson-annotations", "jackson-core", "jackson-databind"],
        },
    },
    Decoder {
        name: "gson",
        ways: &[
            ("tree", Lenient, Document),
            ("int", Lenient, Integer),
            ("string", Lenient, Text),
        ],
        needs: "JDK 17 or later and libgoogle-gson-java, \
                or name Gson's jar in JSONTALLY_CLASSPATH",
        language: Language::Java {
            adapter: adapter!("GsonAdapter.java"),
            jars: &["gson"],
        },
    },
    Decoder {
        name: "orjson",
        ways: &[("loads", Strict, Document)],
        needs: pip!("orjson"),
        language: Language::Python("orjson"),
    },
    Decoder {
        name: "ujson",
        ways: &[("loads", Strict, Document)],
        needs: pip!("ujson"),
        language: Language::Python("ujson"),
    },
    Decoder {
        name: "msgspec",
        ways: &[("decode", Strict, Document)],
        needs: pip!("msgspec"),
        language: Language::Python("msgspec"),
    },
    Decoder {
        name: "pydantic-core",
        ways: &[("from-json", Strict, Document)],
        needs: pip!("pydantic-core"),
        language: Language::Python("pydantic_core"),
    },
    Decoder {
        name: "ruby",
        ways: &[("parse", Lenient, Document)],
        needs: "Ruby 3 and put `ruby` on PATH",
        language: Language::Ruby("json"),
    },
    Decoder {
        name: "oj",
        ways: &[("load", Lenient, Document), ("stream", Lenient, Stream)],
        needs: "Ruby 3, and ruby-oj or the gem `oj`",
        language: Language::Ruby("oj"),
    },
    Decoder {
        name: "php",
        ways: &[("decode", Strict, Document)],
        needs: "PHP 8 (php-cli) and put `php` on PATH",
        language: Language::Php,
    },
    Decoder {
        name: "cjson",
        ways: &[("tree", Strict, Document), ("lookup", Strict, Document)],
        needs: apt!("libcjson-dev"),
        language: Language::Cpp(adapter!("cjson.cpp"), "libcjson"),
    },
    Decoder {
        name: "jansson",
        ways: &[("tree", Strict, Document)],
        needs: apt!("libjansson-dev"),
        language: Language::Cpp(adapter!("jansson.cpp"), "jansson"),
    },
    Decoder {
        name: "json-c",
        ways: &[("tree", Lenient, Document)],
        needs: apt!("libjson-c-dev"),
        language: Language::Cpp(adapter!("json-c.cpp"), "json-c"),
    },
    Decoder {
        name: "yajl",
        ways: &[
            ("events", Strict, Document),
            ("tree", Lenient, Document),
            ("lookup", Lenient, Document),
        ],
        needs: apt!("libyajl-dev"),
        language: Language::Cpp(adapter!("yajl.cpp"), "yajl"),
    },
    Decoder {
        name: "rapidjson",
        ways: &[("tree", Strict, Document), ("lookup", Strict, Document)],
        needs: apt!("rapidjson-dev"),
        language: Language::CppHeaders(adapter!("rapidjson.cpp"), "RapidJSON"),
    },
    Decoder {
        name: "nlohmann",
        ways: &[("tree", Strict, Document)],
        needs: apt!("nlohmann-json3-dev"),
        language: Language::CppHeaders(adapter!("nlohmann.cpp"), "nlohmann_json"),
    },
    Decoder {
        name: "simdjson",
        ways: &[
            ("tree", Strict, Document),
            ("lookup", Strict, Document),
            ("on-demand", Strict, Document),
        ],
        needs: apt!("libsimdjson-dev"),
        language: Language::Cpp(adapter!("simdjson.cpp"), "simdjson"),
    },
];
