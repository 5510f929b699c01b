//! `jsontally._native`. The stubs in `_native.pyi` give its types.

mod errors;
mod input;
mod limits;

use jsontally::{Breach, Checker, Dialect, Limits, Refusal, Rules};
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
    Counter::within(&limits::read(Limits::NONE, limits)?).read_whole(data)
}

/// Decodes `data` with `decoder`, or else `json.loads`, unless it is refused.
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
    Counter::within(&limits).read_whole(&data)?;
    // The decoder must read what was counted. The first count spares a refused buffer this copy.
    if Input::may_change(&data) {
        data = PyMemoryView::from(&data)?.call_method0("tobytes")?;
        Counter::within(&limits).read_whole(&data)?;
    }
    decoder.call1((data,))
}

/// Counts one body that arrives in chunks, within the default limits unless others are given.
#[pyclass(module = "jsontally")]
struct Counter {
    counter: Box<jsontally::Counter>,
    checker: Checker,
}

enum Refused {
    Limit(Refusal),
    Rule(Breach),
}

impl Counter {
    fn within((limits, rules): &(Limits, Rules)) -> Self {
        Self {
            counter: Box::new(jsontally::Counter::new(*limits)),
            checker: rules.checker(),
        }
    }

    fn read_whole(mut self, data: &Bound<'_, PyAny>) -> PyResult<u64> {
        self.feed(data)?;
        self.finish(data.py())
    }

    fn read(&mut self, piece: &[u8]) -> Result<(), Refused> {
        self.checker.feed(&[]).map_err(Refused::Rule)?;
        self.counter.feed(piece).map_err(Refused::Limit)?;
        self.checker.feed(piece).map_err(Refused::Rule)
    }

    fn raise(&self, py: Python<'_>, verdict: Result<(), Refused>) -> PyResult<u64> {
        match verdict {
            Ok(()) => Ok(self.count()),
            Err(Refused::Limit(refusal)) => Err(errors::refusal(py, refusal)?),
            Err(Refused::Rule(breach)) => Err(errors::breach(py, &breach, self.counter.tally())?),
        }
    }
}

#[pymethods]
impl Counter {
    #[new]
    #[pyo3(signature = (**limits))]
    fn new(limits: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        limits::read(Limits::DEFAULT, limits).map(|it| Self::within(&it))
    }

    /// Counts the next chunk and returns the count so far. After a refusal, every call raises it.
    fn feed(&mut self, chunk: &Bound<'_, PyAny>) -> PyResult<u64> {
        let verdict = Input::of(chunk)?.feed(self.checker.is_active(), |piece| self.read(piece))?;
        self.raise(chunk.py(), verdict)
    }

    /// Ends the body and returns its count. Only rules need this.
    fn finish(&mut self, py: Python<'_>) -> PyResult<u64> {
        let verdict = (self.read(&[])).and_then(|()| self.checker.finish().map_err(Refused::Rule));
        self.raise(py, verdict)
    }

    /// The values so far.
    #[getter]
    fn count(&self) -> u64 {
        self.counter.tally().values
    }

    /// The first hazard, after which every byte counted as a value.
    #[getter]
    fn hazard<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        errors::hazard(py, self.counter.tally())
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
        let (limits, rules) = limits::read(Limits::DEFAULT, limits)?;
        let headers: Vec<_> = headers.iter().map(|it| (&*it.0, &*it.1)).collect();
        let meter = jsontally_request::RequestMeter::new(&headers, limits, &rules);
        Ok(Self(Box::new(meter)))
    }

    /// Counts the next chunk, and returns the response if the request is refused.
    #[pyo3(signature = (chunk, is_last = false))]
    fn feed(&mut self, chunk: &Bound<'_, PyAny>, is_last: bool) -> PyResult<Option<Problem>> {
        let mut verdict = Input::of(chunk)?.feed(false, |piece| self.0.feed(piece))?;
        if is_last {
            verdict = verdict.and_then(|()| self.0.finish());
        }
        Ok(verdict.err().map(|it| (it.status, it.headers, it.body)))
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Counter, RequestMeter, count, loads};
}
