// node load.cjs HOW FILE REPORT: loads a file, and ends the process.
// If that fails, it writes why to the report and exits with 1.

const { readFileSync, writeFileSync } = require("node:fs");
const Module = require("node:module");
const { pathToFileURL } = require("node:url");

const [how, file, report] = process.argv.splice(2);
const projectRequire = Module.createRequire(file);

/**
 * Each turns TypeScript, JSX or an ES module into CommonJS, or throws. None checks types.
 * @type {Record<string, (compiler: any, text: string, name: string) => string>}
 */
const COMPILERS = {
  typescript(ts, text, fileName) {
    const compilerOptions = {
      module: "commonjs",
      target: "es2022",
      jsx: "react-jsx",
      esModuleInterop: true,
      experimentalDecorators: true,
    };
    const { outputText, diagnostics } = ts.transpileModule(text, {
      fileName: fileName.replace(/\.m([jt]s)$/, ".$1"),
      compilerOptions,
      reportDiagnostics: true,
    });
    if (diagnostics.length === 0) return outputText;
    throw new SyntaxError(ts.flattenDiagnosticMessageText(diagnostics[0].messageText, " "));
  },
  esbuild(esbuild, text, name) {
    const loader = /\.[cm]?ts$/.test(name) ? "ts" : name.endsWith(".tsx") ? "tsx" : "jsx";
    return esbuild.transformSync(text, { loader, format: "cjs", jsx: "automatic" }).code;
  },
  "@babel/core": (babel, text, filename) =>
    babel.transformSync(text, { filename, envName: "test" }).code,
};

/**
 * Compiles with the first of them that the project has.
 * @param {string} name
 */
function compile(name) {
  for (const [compiler, run] of Object.entries(COMPILERS)) {
    let found;
    try {
      found = projectRequire(compiler);
    } catch {
      continue;
    }
    // From version 7, the package typescript is a program with no such function.
    if (found.transpileModule ?? found.transformSync) {
      return run(found, readFileSync(name, "utf8"), name);
    }
  }
  throw new Error(`the project has none of ${Object.keys(COMPILERS).join(", ")}`);
}

/** Makes `require` compile the project's own files. Node has no public hook for it before 22.15. */
function compileWhatIsRequired() {
  const loader = /** @type {any} */ (Module);
  const [plain, resolve] = [loader._extensions[".js"], loader._resolveFilename];
  for (const extension of [".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"]) {
    loader._extensions[extension] = (/** @type {any} */ module, /** @type {string} */ name) =>
      name !== file && name.includes("/node_modules/")
        ? plain(module, name)
        : module._compile(compile(name), name);
  }
  loader._resolveFilename = (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) => {
    try {
      return resolve(name, ...rest);
    } catch {
      // TypeScript names a file by what it compiles to.
      return resolve(name.replace(/\.[cm]?js$/, ""), ...rest);
    }
  };
}

async function load() {
  if (how === "import") return import(pathToFileURL(file).href).then(() => {});
  compile(file);
  if (how === "require") {
    compileWhatIsRequired();
    projectRequire(file);
  }
}

/** A file that ends early even without the edit would hide a broken `require` below that. */
function failedRequires() {
  const atTopLevel = /^(?:[^\s/].*)?\brequire\(["']([^"']+)["']\)/gm;
  return [...readFileSync(file, "utf8").matchAll(atTopLevel)].flatMap(([, name]) => {
    try {
      projectRequire.resolve(name);
      return [];
    } catch {
      return [`Error: Cannot find module '${name}'`];
    }
  });
}

/** @type {string[]} */
const errors = [];
let hasLoaded = false;

process.on("exit", (code) => {
  if (hasLoaded) return;
  if (code !== 0 && errors.length === 0) errors.push("it exits with an error");
  errors.push(...failedRequires());
  writeFileSync(report, [...new Set(errors)].join("\n"));
  process.exitCode = errors.length === 0 ? 0 : 1;
});

load().then(
  () => {
    hasLoaded = true;
    process.exit(0);
  },
  (error) => {
    errors.push((error?.errors?.[0]?.text ?? String(error)).split("\n")[0]);
    process.exit(1);
  },
);
