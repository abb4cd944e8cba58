import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { ignores: ["host/report/**"], languageOptions: { globals: globals.node } },
  {
    files: ["host/report/**", "tests/peers/browser*"],
    languageOptions: { globals: globals.browser },
  },
];
