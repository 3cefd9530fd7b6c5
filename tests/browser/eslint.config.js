// Run from the top of the project, by `npm run lint`.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["static/*.js"], languageOptions: { globals: globals.browser } },
  // Other sites load it with a plain script tag.
  { files: ["static/embed.js"], languageOptions: { sourceType: "script" } },
  { files: ["examples/**/*.js"], languageOptions: { globals: globals.node } },
  // Tests hand some of their functions to the browser to run.
  { files: ["tests/browser/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
