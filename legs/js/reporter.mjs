// A vitest reporter that writes a JSON line per test to the file that LEGS_REPORT names.
// Unlike vitest's own, it tells a test's project, and whether its body began.
// LEGS_TEST is the name of the test that was selected, if one was.

import { writeFileSync } from "node:fs";
import { relative } from "node:path";

/**
 * @typedef {{ name?: string, message?: string, stack?: string }} Failure
 * @typedef {{ state: string, duration?: number, errors?: Failure[], hooks?: Record<string, string> }} Result
 * @typedef {{ name: string, mode: string, result?: Result, tasks?: Task[] }} Task
 * @typedef {Task & { filepath: string, projectName?: string }} File
 * @typedef {{ test: string, event: string, project?: string, error?: string, seconds?: number }} Line
 */

/** @param {Failure | undefined} error */
const describe = (error) => error && `${error.name ?? "Error"}: ${error.message}`;

/**
 * @param {Task} test
 * @param {string | undefined} before - the error of a suite around it, or of its process
 */
function outcome({ mode, result }, before) {
  const first = result?.errors?.[0];
  if (result?.state === "pass") return { event: "passed" };
  if (result?.state === "fail") {
    // A hook that throws is left as running.
    const inSetUp = result.hooks?.beforeEach === "run" || first?.stack?.includes("resolveFixture");
    return { event: inSetUp || result.duration === undefined ? "unstarted" : "failed", error: describe(first) };
  }
  const skipped = !before && (result?.state === "skip" || mode === "skip" || mode === "todo");
  return skipped ? { event: "skipped" } : { event: "unstarted", error: before };
}

/**
 * @param {Task} task
 * @param {string} name
 * @param {string | undefined} before
 * @returns {Line[]}
 */
function lines(task, name, before) {
  if (!task.tasks) {
    return [{ test: name, seconds: (task.result?.duration ?? 0) / 1000, ...outcome(task, before) }];
  }
  const error = before ?? describe(task.result?.errors?.[0]);
  // A file that does not load shows no tests. It may load in another project, and hide that.
  const wanted = process.env.LEGS_TEST ?? "";
  if (task.tasks.length === 0 && error && wanted.startsWith(`${name} > `)) {
    return [{ test: wanted, event: "unbuilt", error }];
  }
  return task.tasks.flatMap((it) => lines(it, it.name ? `${name} > ${it.name}` : name, error));
}

export default class Reporter {
  /** @param {{ state: { getFiles(): File[], getUnhandledErrors(): Failure[] } }} vitest */
  onInit({ state }) {
    this.state = state;
  }

  // Vitest calls this up to version 3, and the next from version 3.
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    const crash = describe(this.state?.getUnhandledErrors()[0]);
    const all = (this.state?.getFiles() ?? []).flatMap((file) =>
      lines(file, relative(process.cwd(), file.filepath), undefined).map((line) => ({
        ...line,
        project: file.projectName ?? "",
        error: line.error ?? crash,
      })),
    );
    const others = { test: "", event: crash ? "unstarted" : "missing", error: crash };
    const text = [...all, others].map((line) => JSON.stringify(line)).join("\n");
    writeFileSync(process.env.LEGS_REPORT ?? "", text);
  }
}
