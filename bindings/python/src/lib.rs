//! `jsontally._native`. The stubs in `_native.pyi` give its types.

mod errors;
mod input;
mod limits;

use jsontally::{Dialect, Limits};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyMemoryView};

use input::Input;

/// Counts the values in `data`. No limit applies unless it is given.
#[pyfunction]
#[pyo3(signature = (data, **limits))]
fn count(data: &Bound<'_, PyAny>, limits: Option<&Bound<'_, PyDict>>) -> PyResult<u64> {
    Counter::within(limits::read(Limits::NONE, limits)?).feed(data)
}

/// Decodes `data` with `decoder`, or else `json.loads`, unless it passes a limit.
///
/// The default dialect is strict for `json.loads`, and lenient for any other decoder.
#[pyfunction]
#[pyo3(signature = (data, *, decoder = None, **limits))]
fn loads<'py>(
    mut data: Bound<'py, PyAny>,
    decoder: Option<&Bound<'py, PyAny>>,
    limits: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    static JSON_LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let json_loads = JSON_LOADS.import(data.py(), "json", "loads")?;
    let decoder = decoder.unwrap_or(json_loads);
    if !decoder.is_callable() {
        let message = format!("decoder must be callable, not {decoder:?}");
        return Err(PyTypeError::new_err(message));
    }
    // Nothing says how much more than JSON another decoder reads.
    let dialect = if decoder.is(json_loads) {
        Dialect::Strict
    } else {
        Dialect::Lenient
    };
    let limits = limits::read(Limits::DEFAULT.with_dialect(dialect), limits)?;
    Counter::within(limits).feed(&data)?;
    // The decoder must read what was counted. The first count spares a refused buffer this copy.
    if Input::may_change(&data) {
        data = PyMemoryView::from(&data)?.call_method0("tobytes")?;
        Counter::within(limits).feed(&data)?;
    }
    decoder.call1((data,))
}

/// Counts one body that arrives in chunks, within the default limits unless others are given.
#[pyclass(module = "jsontally")]
struct Counter(Box<jsontally::Counter>);

impl Counter {
    fn within(limits: Limits) -> Self {
        Self(Box::new(jsontally::Counter::new(limits)))
    }
}

#[pymethods]
impl Counter {
    #[new]
    #[pyo3(signature = (**limits))]
    fn new(limits: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        limits::read(Limits::DEFAULT, limits).map(Self::within)
    }

    /// Counts the next chunk and returns the count so far. After a refusal, every call raises it.
    fn feed(&mut self, chunk: &Bound<'_, PyAny>) -> PyResult<u64> {
        match Input::of(chunk)?.feed(|piece| self.0.feed(piece))? {
            Ok(()) => Ok(self.count()),
            Err(refusal) => Err(errors::refusal(chunk.py(), refusal)?),
        }
    }

    /// The values so far.
    #[getter]
    fn count(&self) -> u64 {
        self.0.tally().values
    }

    /// The first hazard, after which every byte counted as a value.
    #[getter]
    fn hazard<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        errors::hazard(py, self.0.tally())
    }
}

/// Counts one request's body, as its headers say.
#[pyclass(module = "jsontally._native")]
struct RequestMeter(Box<jsontally_request::RequestMeter>);

/// The status, headers and body of a response.
type Problem = (u16, Vec<[&'static str; 2]>, String);

#[pymethods]
impl RequestMeter {
    #[new]
    #[pyo3(signature = (headers, **limits))]
    fn new(
        headers: Vec<(String, PyBackedBytes)>,
        limits: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let limits = limits::read(Limits::DEFAULT, limits)?;
        let headers: Vec<_> = headers.iter().map(|it| (&*it.0, &*it.1)).collect();
        let meter = jsontally_request::RequestMeter::new(&headers, limits);
        Ok(Self(Box::new(meter)))
    }

    /// Counts the next chunk, and returns the response if the request is refused.
    fn feed(&mut self, chunk: &Bound<'_, PyAny>) -> PyResult<Option<Problem>> {
        let verdict = Input::of(chunk)?.feed(|piece| self.0.feed(piece))?;
        Ok(verdict.err().map(|it| (it.status, it.headers, it.body)))
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Counter, RequestMeter, count, loads};
}
