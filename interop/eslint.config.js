// Paths are relative to the repository's root, where scripts/test runs ESLint.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["interop/**", "bench/**"], languageOptions: { globals: globals.node } },
  { files: ["codegen/**"], languageOptions: { globals: globals.browser, sourceType: "script" } },
  { files: ["ironfang/**"], languageOptions: { globals: globals.browser, sourceType: "script" } },
];
