// A jest reporter that writes the same lines as reporter.mjs does for vitest.

const { writeFileSync } = require("node:fs");
const { relative } = require("node:path");
const process = require("node:process");

/**
 * @typedef {{ ancestorTitles: string[], title: string, status: string, duration?: number, failureMessages: string[] }} Test
 * @typedef {{ testFilePath: string, displayName?: { name: string }, testExecError?: { message: string }, testResults: Test[] }} File
 * @typedef {{ test: string, event: string, project?: string, error?: string, seconds?: number }} Line
 */

/** @param {Test} test */
function outcome({ status, failureMessages: [error] }) {
  if (status !== "failed") return { event: status === "passed" ? "passed" : "skipped" };
  return { event: error?.includes("at _callCircusHook (") ? "unstarted" : "failed", error };
}

/**
 * @param {File} file
 * @returns {Line[]}
 */
function lines({ testFilePath, displayName, testExecError, testResults }) {
  const name = relative(process.cwd(), testFilePath);
  const project = displayName?.name ?? "";
  const wanted = process.env.LEGS_TEST ?? "";
  if (testResults.length === 0 && testExecError && wanted.startsWith(`${name} > `)) {
    return [{ test: wanted, project, event: "unbuilt", error: testExecError.message }];
  }
  return testResults.map((it) => ({
    test: [name, ...it.ancestorTitles, it.title].join(" > "),
    project,
    seconds: (it.duration ?? 0) / 1000,
    ...outcome(it),
  }));
}

module.exports = class Reporter {
  /**
   * @param {unknown} _contexts
   * @param {{ testResults: File[] }} results
   */
  onRunComplete(_contexts, { testResults }) {
    const all = [...testResults.flatMap(lines), { test: "", event: "missing" }];
    writeFileSync(process.env.LEGS_REPORT ?? "", all.map((line) => JSON.stringify(line)).join("\n"));
  }
};
