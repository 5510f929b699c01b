//! Limits and rules from keyword arguments.

use jsontally::{Dialect, Limits, Rules, UnknownRule};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

/// `base` with the limits that `keywords` give, and their rules.
pub(crate) fn read(
    base: Limits,
    keywords: Option<&Bound<'_, PyDict>>,
) -> PyResult<(Limits, Rules)> {
    let (mut limits, mut rules, mut names) = (base, Rules::NONE, Vec::new());
    let (mut members, mut name_bytes) = (Limits::UNLIMITED, Limits::UNLIMITED);
    for (name, value) in keywords.into_iter().flatten() {
        let name = name.cast::<PyString>()?.to_str()?;
        let max = || max(name, &value);
        match name {
            "max_values" => limits = limits.with_max_values(max()?),
            "max_depth" => limits = limits.with_max_depth(max()?),
            "max_bytes" => limits = limits.with_max_bytes(max()?),
            "max_string_bytes" => limits = limits.with_max_string_bytes(max()?),
            "max_number_bytes" => limits = limits.with_max_number_bytes(max()?),
            "dialect" => limits = limits.with_dialect(dialect(&value)?),
            "max_members" => members = max()?,
            "max_name_bytes" => name_bytes = max()?,
            "refuse" => rules = refused(&value)?,
            "names" => names = words(name, &value)?,
            _ => {
                return Err(PyTypeError::new_err(format!(
                    "unexpected keyword argument '{name}'; the limits are max_values, max_depth, \
                     max_bytes, max_string_bytes, max_number_bytes and dialect, and the rules are set \
                     by refuse, names, max_members and max_name_bytes"
                )));
            }
        }
    }
    let rules = rules.with_names(names).with_max_members(members);
    Ok((limits, rules.with_max_name_bytes(name_bytes)))
}

fn refused(value: &Bound<'_, PyAny>) -> PyResult<Rules> {
    let words = value
        .extract()
        .map(|it| vec![it])
        .or_else(|_| words("refuse", value))?;
    if words.is_empty() {
        return Ok(Rules::NONE);
    }
    (words.join(",").parse()).map_err(|it: UnknownRule| PyValueError::new_err(it.to_string()))
}

/// A guard reads its options for each request, so an iterator that is used up will not do.
fn words(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    let words = value
        .extract::<Option<Vec<String>>>()
        .map(Option::unwrap_or_default);
    let message = || format!("{name} must be None, or a list or tuple of str, not {value:?}");
    words.map_err(|_| PyTypeError::new_err(message()))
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
