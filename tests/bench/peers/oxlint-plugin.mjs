// The benchmark's eight pattern rules, as someone would write them for oxlint in JavaScript.

/**
 * A rule that reports the nodes of one type that pass a test.
 * @param {string} type
 * @param {(node: any) => boolean} [test]
 */
function rule(type, test = () => true) {
  return {
    /** @param {{ report: (problem: { node: unknown, message: string }) => void }} context */
    create: (context) => ({
      /** @param {unknown} node */
      [type](node) {
        if (test(node)) context.report({ node, message: `Unexpected ${type}` });
      },
    }),
  };
}

export default {
  meta: { name: "bench" },
  rules: {
    eval: rule("CallExpression", (node) => node.callee.name === "eval"),
    "new-function": rule("NewExpression", (node) => node.callee.name === "Function"),
    console: rule("CallExpression", (node) => node.callee.object?.name === "console"),
    debugger: rule("DebuggerStatement"),
    var: rule("VariableDeclaration", (node) => node.kind === "var"),
    "empty-catch": rule("CatchClause", (node) => node.body.body.length === 0),
    "explicit-any": rule("TSAnyKeyword"),
    "non-null-assertion": rule("TSNonNullExpression"),
  },
};
