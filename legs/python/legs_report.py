"""A pytest plug-in that selects one test by its whole name, and writes a JSON line per event."""

from __future__ import annotations

import inspect
import io
import json
import os
import sys
import threading
from collections.abc import Generator
from types import FrameType
from typing import Any

import legs_load
import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--legs-report", help="the file to write")
    parser.addoption("--legs-test", help="the only test to run")
    parser.addoption("--legs-load", help="a file to import, instead of running any test")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Reporter(config))


def error_of(report: pytest.CollectReport | pytest.TestReport) -> str:
    lines = str(report.longrepr).splitlines()
    return "\n".join(([line[1:] for line in lines if line.startswith("E ")] or lines)[-4:])


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.folder = str(config.invocation_params.dir)
        self.path = config.getoption("legs_report")
        # Out of reach of a test that mocks them, or fakes the file system in every module.
        self.open, self.encode = io.FileIO, json.JSONEncoder().encode
        self.skipped_a_module = False
        # Those of the test that is running.
        self.began = False
        self.reports: list[pytest.TestReport] = []

    def name(self, node_id: str) -> str:
        """The id with its file relative to the project, wherever pytest has its root."""
        file, separator, rest = node_id.partition("::")
        return os.path.relpath(self.config.rootpath / file, self.folder) + separator + rest

    def write(self, test: str, event: str, **more: object) -> None:
        # A line at a time, so that a crash loses nothing.
        with self.open(self.path, "a") as report:
            report.write((self.encode({"test": test, "event": event, **more}) + "\n").encode())

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.write("", "unbuilt", error=error_of(report))
        self.skipped_a_module |= report.skipped

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        wanted = self.config.getoption("legs_test")
        items[:] = [item for item in items if wanted in (None, self.name(item.nodeid))]
        if not items:
            self.write("", "skipped" if self.skipped_a_module else "missing")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if file := self.config.getoption("legs_load"):
            legs_load.main(os.path.join(self.folder, file), self.path)
        if self.config.getoption("collectonly"):
            for item in session.items:
                self.write(self.name(item.nodeid), "skipped")

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, None]:
        """Watches for the body, since decorators and unittest's `setUp` run in this phase too."""
        function = getattr(item, "function", None)
        body = getattr(function and inspect.unwrap(function), "__code__", None)
        name, earlier = self.name(item.nodeid), sys.getprofile()

        def watch(frame: FrameType, _event: str, _argument: object) -> None:
            if not self.began and (body is None or frame.f_code is body):
                self.began = True
                self.write(name, "began")
            if self.began:
                sys.setprofile(earlier)

        threading.setprofile(watch)
        sys.setprofile(watch)
        yield
        sys.setprofile(earlier)
        threading.setprofile(None)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        self.reports.append(report)
        if report.when != "teardown":
            return
        failures = [report for report in self.reports if report.failed]
        if failures:
            event = "failed" if self.began else "unstarted"
        else:
            passed = any(report.passed and report.when == "call" for report in self.reports)
            event = "passed" if passed else "skipped"
        seconds = sum(report.duration for report in self.reports)
        error = error_of(failures[0]) if failures else ""
        self.write(self.name(item.nodeid), event, error=error, seconds=seconds)
        self.began, self.reports = False, []
