//! The bytes of a `str` or a buffer, in pieces, so that no input is copied whole.

use std::borrow::Cow;

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView, PySlice, PyString};
use pyo3::{intern, marker::Ungil};

/// From this length other threads run during a scan. Below it, giving up the GIL costs more than it frees.
const LARGE_BYTES: usize = 64 << 10;

/// The bytes of a buffer that are scanned at a time.
const WINDOW_BYTES: usize = 16 << 10;

/// The characters of a `str` that are encoded at a time.
const PIECE_CHARS: usize = LARGE_BYTES;

pub(crate) enum Input<'a, 'py> {
    /// `bytes`, or a `str` of ASCII, which is its own UTF-8.
    Fixed(Python<'py>, &'a [u8]),
    Text(&'a Bound<'py, PyString>),
    Buffer(Python<'py>, PyUntypedBuffer),
}

impl<'a, 'py> Input<'a, 'py> {
    pub(crate) fn of(data: &'a Bound<'py, PyAny>) -> PyResult<Self> {
        let py = data.py();
        if let Ok(bytes) = data.cast_exact::<PyBytes>() {
            return Ok(Self::Fixed(py, bytes.as_bytes()));
        }
        if let Ok(text) = data.cast::<PyString>() {
            return Ok(if text.call_method0(intern!(py, "isascii"))?.is_truthy()? {
                Self::Fixed(py, text.to_str()?.as_bytes())
            } else {
                Self::Text(text)
            });
        }
        // A memoryview fills in the shape and strides, which ctypes and scalars leave out.
        let mut view = match PyMemoryView::from(data) {
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                let kind = data.get_type().name()?;
                let message = format!("the JSON must be str or a bytes-like object, not {kind}");
                return Err(PyTypeError::new_err(message));
            }
            view => view?.into_any(),
        };
        if !view.getattr(intern!(py, "ndim"))?.is_truthy()? {
            view = view.call_method1("cast", ("B",))?;
        }
        Ok(Self::Buffer(py, PyUntypedBuffer::get(&view)?))
    }

    /// Even a read-only buffer may be a view of memory that something else writes.
    pub(crate) fn may_change(data: &Bound<'_, PyAny>) -> bool {
        !data.is_exact_instance_of::<PyBytes>() && !data.is_instance_of::<PyString>()
    }

    /// Gives `sink` at least one piece, and stops at its first error. If it `is_exact`, a lone
    /// surrogate comes as bytes that are not UTF-8.
    pub(crate) fn feed<E: Send>(
        &self,
        is_exact: bool,
        mut sink: impl FnMut(&[u8]) -> Result<(), E> + Send,
    ) -> PyResult<Result<(), E>> {
        match self {
            Self::Fixed(py, bytes) => Ok(run(*py, bytes.len(), || sink(bytes))),
            Self::Buffer(py, buffer) => Ok(run(*py, buffer.len_bytes(), || read(buffer, sink))),
            Self::Text(text) => {
                let py = text.py();
                // By way of the type, since a subclass may slice in its own way.
                let slice = py.get_type::<PyString>().getattr("__getitem__")?;
                for start in (0..text.code_point_len()?).step_by(PIECE_CHARS) {
                    let range = PySlice::new(py, start as _, (start + PIECE_CHARS) as _, 1);
                    let piece = slice.call1((text, range))?;
                    let piece = utf8(piece.cast()?, is_exact)?;
                    if let Err(error) = run(py, piece.len(), || sink(&piece)) {
                        return Ok(Err(error));
                    }
                }
                Ok(Ok(()))
            }
        }
    }
}

fn run<T: Ungil>(py: Python<'_>, len: usize, scan: impl FnOnce() -> T + Ungil) -> T {
    if len >= LARGE_BYTES {
        py.detach(scan)
    } else {
        scan()
    }
}

/// `json.loads` takes a lone surrogate for one more character. U+FFFD is one, and as long.
fn utf8<'a>(text: &'a Bound<'_, PyString>, is_exact: bool) -> PyResult<Cow<'a, [u8]>> {
    if let Ok(text) = text.to_str() {
        return Ok(text.as_bytes().into());
    }
    let encoded = text.call_method1("encode", ("utf-8", "surrogatepass"))?;
    let mut bytes = encoded.cast::<PyBytes>()?.as_bytes().to_vec();
    if is_exact {
        return Ok(bytes.into());
    }
    for at in 0..bytes.len() {
        if let [0xED, 0xA0..=0xBF, _, ..] = bytes[at..] {
            bytes[at..at + 3].copy_from_slice("\u{FFFD}".as_bytes());
        }
    }
    Ok(bytes.into())
}

/// Passes what `bytes(buffer)` would hold through a window, which no other thread can write to.
fn read<E>(
    buffer: &PyUntypedBuffer,
    mut sink: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let mut window = Vec::<u8>::with_capacity(buffer.len_bytes().min(WINDOW_BYTES));
    for (start, len) in runs(buffer) {
        if window.len() + len > WINDOW_BYTES {
            sink(&window)?;
            window.clear();
        }
        window.reserve(len);
        // SAFETY: the run lies in the buffer, which cannot be resized or freed while it is
        // exported, and the window has room for it.
        unsafe {
            start.copy_to_nonoverlapping(window.as_mut_ptr().add(window.len()), len);
            window.set_len(window.len() + len);
        }
    }
    sink(&window)
}

/// The address and length of each stretch of adjacent bytes, in order.
fn runs(buffer: &PyUntypedBuffer) -> impl Iterator<Item = (*const u8, usize)> {
    let (len, is_contiguous) = (buffer.len_bytes(), buffer.is_c_contiguous());
    let step = if is_contiguous {
        WINDOW_BYTES
    } else {
        buffer.item_size().max(1)
    };
    let mut indices = vec![0; buffer.dimensions()];
    (0..len).step_by(step).map(move |offset| {
        let start = if is_contiguous {
            buffer.buf_ptr().wrapping_byte_add(offset)
        } else {
            let mut item = offset / step;
            for (index, extent) in indices.iter_mut().zip(buffer.shape()).rev() {
                (*index, item) = (item % extent, item / extent);
            }
            buffer.get_ptr(&indices)
        };
        (start.cast_const().cast(), step.min(len - offset))
    })
}
