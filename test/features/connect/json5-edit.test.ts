import * as fc from "fast-check";
import { expect, test } from "vitest";
import { editJson5, parseJson5 } from "../../../src/features/connect/index.ts";

const withPlugin = (config) => ({
  ...config,
  plugins: { allow: ["new", ...config.plugins.allow], entries: { ...config.plugins.entries, new: { on: true } } },
});

test("an addition takes the layout of its neighbours and leaves every other byte", () => {
  const text =
    "// top\n{\n  n: 0x10, s: 'it\\'s',\n  plugins: {\n    allow: ['a' /* why */],\n    entries: { // ours\n      a: {}, // last\n    },\n  },\n}\n";
  expect(editJson5(text, withPlugin(parseJson5(text)))).toBe(
    text.replace("['a'", "[\"new\", 'a'").replace("// ours", '// ours\n      "new": {\n        "on": true\n      },'),
  );
});

test.each([
  '{"plugins":{"allow":["a"],"entries":{"a":{}}}}',
  '\ufeff{\r\n\t"plugins": {\r\n\t\t"allow": [\r\n\t\t\t"a"\r\n\t\t],\r\n\t\t"entries": {\r\n\t\t\t"a": {} // note\r\n\t\t}\r\n\t}\r\n}',
  "{plugins: {allow: [/* none */ 'a',], entries: {/* é 😀 */ a: 1,}}}",
])("adding to %j and taking away again gives the same text", (text) => {
  const before = parseJson5(text);
  const edited = editJson5(text, withPlugin(before));
  expect(parseJson5(edited)).toEqual(withPlugin(before));
  expect(editJson5(edited, before)).toBe(text);
});

test("strict JSON stays strict JSON, whatever it is changed to", async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.string(), fc.nat(), fc.boolean()),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b", "c d", ""), tie("value"), { noNullPrototype: true }),
    ),
  }));
  await fc.assert(
    fc.property(value, value, fc.constantFrom(0, 2), (from, to, indent) => {
      expect(JSON.parse(editJson5(JSON.stringify({ from, both: from }, null, indent), { both: to, to }))).toEqual({
        both: to,
        to,
      });
    }),
    { seed: 2, numRuns: 300 },
  );
});
