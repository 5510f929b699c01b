//! Limits from keyword arguments.

use jsontally::{Dialect, Limits};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

/// `base` with the limits that `keywords` give.
pub(crate) fn read(base: Limits, keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Limits> {
    let mut limits = base;
    for (name, value) in keywords.into_iter().flatten() {
        let name = name.cast::<PyString>()?.to_str()?;
        let max = || max(name, &value);
        limits = match name {
            "max_values" => limits.with_max_values(max()?),
            "max_depth" => limits.with_max_depth(max()?),
            "max_bytes" => limits.with_max_bytes(max()?),
            "max_string_bytes" => limits.with_max_string_bytes(max()?),
            "max_number_bytes" => limits.with_max_number_bytes(max()?),
            "dialect" => limits.with_dialect(dialect(&value)?),
            _ => {
                return Err(PyTypeError::new_err(format!(
                    "unexpected keyword argument '{name}'; the limits are max_values, max_depth, \
                     max_bytes, max_string_bytes, max_number_bytes and dialect"
                )));
            }
        };
    }
    Ok(limits)
}

fn max(name: &str, value: &Bound<'_, PyAny>) -> PyResult<u64> {
    if value.is_none() {
        return Ok(Limits::UNLIMITED);
    }
    let message =
        || format!("{name} must be None or an integer from 0 to 2**64 - 1, not {value:?}");
    match value.extract::<u64>() {
        Ok(max) if !value.is_instance_of::<PyBool>() => Ok(max),
        Err(error) if !error.is_instance_of::<PyTypeError>(value.py()) => {
            Err(PyValueError::new_err(message()))
        }
        _ => Err(PyTypeError::new_err(message())),
    }
}

fn dialect(value: &Bound<'_, PyAny>) -> PyResult<Dialect> {
    let name = value.extract::<&str>().ok();
    let dialect = Dialect::ALL.iter().find(|it| Some(it.name()) == name);
    dialect.copied().ok_or_else(|| {
        PyValueError::new_err(format!(
            "dialect must be 'lenient' or 'strict', not {value:?}"
        ))
    })
}
