import array
import ast
import asyncio
import ctypes
import json
import math
import mmap
import pickle
import sys
import threading
import tracemalloc

import jsontally
import orjson
import pytest
from jsontally import Counter, Hazard, Refusal
from jsontally.asgi import TallyMiddleware

BODY = b'{"ids":[1,2,30]}'


def refusal(data, **options):
    with pytest.raises(Refusal) as caught:
        jsontally.loads(data, **options)
    return caught.value


def spread(body):
    """A buffer that holds `body` in every other byte, with quotes between."""
    memory = bytearray(b'"' * 2 * len(body))
    memory[::2] = body
    return memoryview(memory)[::2]


def mapped(body):
    memory = mmap.mmap(-1, len(body))
    memory.write(body)
    return memory


BUFFERS = {
    "bytes": bytes,
    "bytearray": bytearray,
    "slice": lambda body: memoryview(b'"' + body + b'"')[1:-1],
    "strided": spread,
    "reversed": lambda body: memoryview(body[::-1])[::-1],
    "rows reversed": lambda body: memoryview(
        b"".join(body[at : at + 4] for at in reversed(range(0, len(body), 4)))
    ).cast("B", (len(body) // 4, 4))[::-1],
    "wide items": lambda body: array.array("I", body),
    "ctypes": lambda body: ctypes.create_string_buffer(body, len(body)),
    "mmap": mapped,
}


@pytest.mark.parametrize("dialect", ["strict", "lenient"])
def test_vectors(vectors, dialect):
    for vector in vectors:
        body, expected = bytes.fromhex(vector["hex"]), vector[dialect]
        assert jsontally.count(body, dialect=dialect) == expected["values"], vector["name"]
        counter = Counter(dialect=dialect, max_depth=None)
        for byte in body:
            counter.feed(bytes([byte]))
        hazard = counter.hazard and counter.hazard._asdict()
        assert {"values": counter.count, "hazard": hazard} == expected, vector["name"]


@pytest.mark.parametrize(
    ("keyword", "limit", "most", "count", "offset"),
    [
        ("max_values", "values", 5, 5, 12),
        ("max_depth", "depth", 2, 2, 7),
        ("max_bytes", "bytes", 16, 5, 15),
        ("max_string_bytes", "string", 3, 2, 4),
        ("max_number_bytes", "number", 2, 5, 13),
    ],
)
def test_each_limit_refuses_at_the_first_byte_over(keyword, limit, most, count, offset):
    assert jsontally.loads(BODY, **{keyword: most}) == {"ids": [1, 2, 30]}
    error = refusal(BODY, decoder=pytest.fail, **{keyword: most - 1})
    assert (error.limit, error.max, error.count, error.offset) == (limit, most - 1, count, offset)


@pytest.mark.parametrize(
    ("body", "limit", "most"),
    [
        ("[" + "0," * 80_000, "values", 80_000),
        ("[" * 129, "depth", 128),
        ('"' + "x" * 2**20, "bytes", 2**20),
        ("1" * (2**20 + 1), "bytes", 2**20),
    ],
    ids=["values", "depth", "long string", "long number"],
)
def test_the_defaults_are_those_of_rust(body, limit, most):
    error = refusal(body)
    assert (error.limit, error.max) == (limit, most)
    with pytest.raises(Refusal):
        Counter().feed(body)
    assert jsontally.count(body) > 0


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"max_value": 1}, TypeError),
        ({"max_values": -1}, ValueError),
        ({"max_values": 2**64}, ValueError),
        ({"max_values": float("nan")}, TypeError),
        ({"max_values": True}, TypeError),
        ({"dialect": "json5"}, ValueError),
    ],
)
def test_a_bad_limit_is_named(options, error):
    for start in (Counter, lambda **options: TallyMiddleware(None, **options)):
        with pytest.raises(error, match=next(iter(options))):
            start(**options)


@pytest.mark.parametrize("value", [["/upload"], "orjson", False])
def test_an_option_that_cannot_be_called_is_named(value):
    with pytest.raises(TypeError, match="exempt must be callable"):
        TallyMiddleware(None, exempt=value)
    with pytest.raises(TypeError, match="exempt_app must be callable"):
        TallyMiddleware(None, exempt=bool, exempt_app=value)
    with pytest.raises(TypeError, match="decoder must be callable"):
        jsontally.loads(BODY, decoder=value)


def test_other_input_is_named():
    with pytest.raises(TypeError, match="not dict"):
        jsontally.loads({})


def test_a_refusal_is_a_value_error_that_survives_pickling():
    error = pickle.loads(pickle.dumps(refusal("[nil,0]", max_values=3, dialect="lenient")))
    assert isinstance(error, ValueError)
    assert (error.limit, error.offset, error.hazard) == ("values", 3, Hazard("not-json", 2))
    assert str(error).startswith("the input is not JSON")


def test_a_counter_stays_refused():
    counter = Counter(max_values=2)
    assert [counter.feed("[tr"), counter.feed(b"ue")] == [2, 2]
    for chunk in (",0", ""):
        with pytest.raises(Refusal):
            counter.feed(chunk)


@pytest.mark.parametrize("kind", BUFFERS)
@pytest.mark.parametrize("zeros", [1, 40_001])
def test_a_buffer_is_read_as_its_bytes(kind, zeros):
    data = BUFFERS[kind](b"[" + b"0," * zeros + b'"[0]"  ]'.rjust(9))
    assert jsontally.count(data) == zeros + 2
    assert jsontally.loads(data) == [0] * zeros + ["[0]"]
    assert refusal(data, max_values=zeros + 1).count == zeros + 2


def test_the_decoder_reads_what_was_counted_though_the_buffer_changes():
    memory = bytearray(b'["0,0,0"]')

    def decoder(data):
        memory[:] = b"[0,0,0,0]"
        return json.loads(data)

    view = memoryview(memory).toreadonly()
    assert jsontally.loads(view, decoder=decoder, max_values=2) == ["0,0,0"]


def test_a_thread_that_writes_during_the_count_gets_nothing_past_it():
    memory = bytearray(b'["0",' + b" " * 2**22 + b"0]")
    counting = threading.Event()

    def write():
        counting.wait()
        memory[:5] = b"[0,0,"

    writer = threading.Thread(target=write)
    writer.start()
    counting.set()
    try:
        assert jsontally.loads(memory, max_values=3, max_bytes=None) == ["0", 0]
    except Refusal as error:
        assert error.limit == "values"
    writer.join()


def test_a_subclass_cannot_show_the_decoder_other_text():
    class Bytes(bytes):
        def decode(self, *_):
            return "[0,0,0]"

    class Text(str):
        def __getitem__(self, _):
            return "0"

        def __len__(self):
            return 0

    assert jsontally.loads(Bytes(b"[0]"), max_values=2) == [0]
    assert jsontally.count(Text('["é",0]')) == 3


@pytest.mark.parametrize("character", ["é", "\u2200", "😀", "\ud800", "\udc22\ud85c"])
@pytest.mark.parametrize("repeats", [1, 70_000])
def test_a_str_is_counted_as_its_utf8(character, repeats):
    text = '["' + character * repeats + '",0]'
    size = len(text.encode("utf-8", "surrogatepass"))
    assert jsontally.loads(text, max_values=3, max_bytes=size) == json.loads(text)
    assert refusal(text, max_values=2).offset == size - 2


@pytest.mark.parametrize("encoding", ["8-sig", "16", "16-le", "16-be", "32", "32-le", "32-be"])
def test_no_encoding_that_json_loads_detects_hides_values(encoding):
    # In UTF-16 and UTF-32, U+2200 has the byte of a quote.
    body = ('["\u2200",' + "0," * 50 + "[[0]]]").encode(f"utf-{encoding}")
    assert jsontally.loads(body) == ["\u2200", *[0] * 50, [[0]]]
    assert refusal(body, max_values=54).limit == "values"
    assert refusal(body, max_depth=2).limit == "depth"


@pytest.mark.parametrize("options", [{}, {"decoder": json.loads}, {"dialect": "strict"}])
@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf])
def test_what_json_dumps_writes_passes_and_is_counted_exactly(options, number):
    text = json.dumps([{"x": number}] + [{"x": 1.5}] * 128 + [number] * 1000)
    values = 1 + 2 * 129 + 1000
    assert jsontally.count(text) == Counter().feed(text) == values
    assert json.dumps(jsontally.loads(text, max_values=values, max_depth=2, **options)) == text
    error = refusal(text, max_values=values - 1, **options)
    assert (error.limit, error.hazard) == ("values", None)


def test_another_decoder_is_counted_for_in_the_lenient_dialect():
    text = "[" + "()," * 100 + "]"
    assert refusal(text, decoder=ast.literal_eval, max_values=100).hazard == ("not-json", 1)
    passed = jsontally.loads(text, decoder=ast.literal_eval, max_values=100, dialect="strict")
    assert len(passed) == 100


def test_the_depth_limit_comes_before_the_decoders_own_and_hides_none_of_its_errors():
    deep = "[" * 200_000
    assert refusal(deep).limit == "depth"
    with pytest.raises(RecursionError):
        jsontally.loads(deep, max_depth=None, max_values=None)
    with pytest.raises(json.JSONDecodeError):
        jsontally.loads("[1,")


def test_another_decoder_gets_the_same_object():
    assert jsontally.loads(BODY, decoder=orjson.loads, dialect="strict") == {"ids": [1, 2, 30]}
    for data in (BODY, '"é"'):
        assert jsontally.loads(data, decoder=lambda it: it) is data


@pytest.mark.parametrize("make", [bytearray, spread, lambda body: '"é"' + body.decode()])
def test_counting_and_refusing_copy_no_input(make):
    data = make(b" " * 2**22)
    tracemalloc.start()
    try:
        jsontally.count(data)
        refusal(data)
        assert tracemalloc.get_traced_memory()[1] < 2**19
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("make", [bytes, bytearray, lambda body: '"é"' + body.decode()])
def test_other_threads_run_during_a_large_count(make):
    data, go, ran = make(b" " * 2**24), threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    interval = sys.getswitchinterval()
    # The other thread now runs only if the count gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(jsontally.count(data) >= 0 and ran for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_an_async_exempt_exempts_nothing():
    sent = []

    async def exempt():
        return False

    async def receive():
        return {"type": "http.request", "body": b"[0]"}

    async def send(message):
        sent.append(message)

    answer = exempt()
    guard = TallyMiddleware(
        pytest.fail, exempt=lambda _: answer, exempt_app=pytest.fail, max_values=1
    )
    asyncio.run(guard({"type": "http", "headers": iter([])}, receive, send))
    answer.close()
    assert sent[0]["status"] == 413
