import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    files: ["adapter.js", "tracer.js", "strict.js", "quirks.js", "load.cjs"],
    languageOptions: { sourceType: "commonjs", globals: globals.node },
  },
  { files: ["decoder.mjs", "service.mjs", "reporter.mjs"], languageOptions: { globals: globals.node } },
  { files: ["page.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
];
