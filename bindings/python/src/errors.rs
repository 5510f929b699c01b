//! Makes the objects of `_errors.py`.

use jsontally::{Breach, Refusal, Rule, Tally};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

const MODULE: &str = "jsontally._errors";

pub(crate) fn hazard(py: Python<'_>, tally: Tally) -> PyResult<Option<Bound<'_, PyAny>>> {
    let fields = tally.hazard.map(|it| (it.kind.name(), it.offset));
    let hazard = fields.map(|fields| py.import(MODULE)?.call_method1("Hazard", fields));
    hazard.transpose()
}

pub(crate) fn refusal(py: Python<'_>, refusal: Refusal) -> PyResult<PyErr> {
    let tally = refusal.tally();
    let fields = (
        refusal.to_string(),
        refusal.limit().name(),
        refusal.max(),
        tally.values,
        tally.bytes - 1,
        hazard(py, tally)?,
    );
    exception(py, fields)
}

pub(crate) fn breach(py: Python<'_>, breach: &Breach, tally: Tally) -> PyResult<PyErr> {
    let fields = (
        breach.to_string(),
        breach.rule().map_or(breach.name(), |_| "rule"),
        breach.max().unwrap_or(0),
        tally.values,
        breach.offset(),
        hazard(py, tally)?,
        breach.rule().map(Rule::name),
        breach.path(),
    );
    exception(py, fields)
}

fn exception<'py>(py: Python<'py>, fields: impl PyCallArgs<'py>) -> PyResult<PyErr> {
    let exception = py.import(MODULE)?.call_method1("Refusal", fields)?;
    Ok(PyErr::from_value(exception))
}
