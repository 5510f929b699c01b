//! One row for each decoder that runs in a child process.

use jsontally_scanner::Dialect::{self, Lenient, Strict};

use super::language::{Language, adapter};

pub(super) struct Decoder {
    pub(super) name: &'static str,
    /// Each is an oracle and the adapter's last argument, with the weakest dialect that bounds it.
    pub(super) ways: &'static [(&'static str, Dialect)],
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
            ("unmarshal", Strict),
            ("decoder", Strict),
            ("token", Strict),
            ("struct", Strict),
        ],
        needs: "Go 1.18 or later and put `go` on PATH",
        language: Language::Go,
    },
    Decoder {
        name: "node",
        ways: &[("parse", Strict)],
        needs: "Node.js 18 or later and put `node` on PATH",
        language: Language::Node,
    },
    Decoder {
        name: "python",
        ways: &[("loads", Strict)],
        needs: "Python 3.9 or later and put `python3` on PATH",
        language: Language::Python { module: "json" },
    },
    Decoder {
        name: "jackson",
        ways: &[("tree", Strict), ("tokens", Strict)],
        needs: "JDK 17 or later and libjackson2-databind-java, \
                or name the jars of Jackson 2 or 3 in JSONTALLY_CLASSPATH",
        language: Language::Java {
            adapter: adapter!("JacksonAdapter.java"),
            jars: &["jackson-annotations", "jackson-core", "jackson-databind"],
        },
    },
    Decoder {
        name: "gson",
        ways: &[("tree", Lenient)],
        needs: "JDK 17 or later and libgoogle-gson-java, \
                or name Gson's jar in JSONTALLY_CLASSPATH",
        language: Language::Java {
            adapter: adapter!("GsonAdapter.java"),
            jars: &["gson"],
        },
    },
    Decoder {
        name: "orjson",
        ways: &[("loads", Strict)],
        needs: pip!("orjson"),
        language: Language::Python { module: "orjson" },
    },
    Decoder {
        name: "ujson",
        ways: &[("loads", Strict)],
        needs: pip!("ujson"),
        language: Language::Python { module: "ujson" },
    },
    Decoder {
        name: "msgspec",
        ways: &[("decode", Strict)],
        needs: pip!("msgspec"),
        language: Language::Python { module: "msgspec" },
    },
    Decoder {
        name: "pydantic-core",
        ways: &[("from-json", Strict)],
        needs: pip!("pydantic-core"),
        language: Language::Python {
            module: "pydantic_core",
        },
    },
    Decoder {
        name: "ruby",
        ways: &[("parse", Lenient)],
        needs: "Ruby 3 and put `ruby` on PATH",
        language: Language::Ruby { library: "json" },
    },
    Decoder {
        name: "oj",
        ways: &[("load", Lenient), ("stream", Lenient)],
        needs: "Ruby 3, and ruby-oj or the gem `oj`",
        language: Language::Ruby { library: "oj" },
    },
    Decoder {
        name: "php",
        ways: &[("decode", Strict)],
        needs: "PHP 8 (php-cli) and put `php` on PATH",
        language: Language::Php,
    },
    Decoder {
        name: "cjson",
        ways: &[("tree", Strict), ("lookup", Strict)],
        needs: apt!("libcjson-dev"),
        language: Language::Cpp {
            adapter: adapter!("cjson.cpp"),
            package: "libcjson",
        },
    },
    Decoder {
        name: "jansson",
        ways: &[("tree", Strict)],
        needs: apt!("libjansson-dev"),
        language: Language::Cpp {
            adapter: adapter!("jansson.cpp"),
            package: "jansson",
        },
    },
    Decoder {
        name: "json-c",
        ways: &[("tree", Lenient)],
        needs: apt!("libjson-c-dev"),
        language: Language::Cpp {
            adapter: adapter!("json-c.cpp"),
            package: "json-c",
        },
    },
    Decoder {
        name: "yajl",
        ways: &[("events", Strict), ("tree", Lenient), ("lookup", Lenient)],
        needs: apt!("libyajl-dev"),
        language: Language::Cpp {
            adapter: adapter!("yajl.cpp"),
            package: "yajl",
        },
    },
    Decoder {
        name: "rapidjson",
        ways: &[("tree", Strict), ("lookup", Strict)],
        needs: apt!("rapidjson-dev"),
        language: Language::Cpp {
            adapter: adapter!("rapidjson.cpp"),
            package: "RapidJSON",
        },
    },
    Decoder {
        name: "nlohmann",
        ways: &[("tree", Strict)],
        needs: apt!("nlohmann-json3-dev"),
        language: Language::Cpp {
            adapter: adapter!("nlohmann.cpp"),
            package: "nlohmann_json",
        },
    },
    Decoder {
        name: "simdjson",
        ways: &[("tree", Strict), ("lookup", Strict), ("on-demand", Strict)],
        needs: apt!("libsimdjson-dev"),
        language: Language::Cpp {
            adapter: adapter!("simdjson.cpp"),
            package: "simdjson",
        },
    },
];
