import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import {
  edited,
  plain,
  plainPlace,
  storedPlace,
} from "../../../app/console/static/prose/line-ends.js";

const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });

test("an edit shows as it was typed, and leaves the bytes around it", () => {
  const holds = (stored, insert, a, b) => {
    const shown = plain(stored);
    const [from, to] = [a, b].map((each) => each % (shown.length + 1)).sort((x, y) => x - y);
    const result = edited(stored, [{ from, to, insert }]);
    assert.equal(plain(result), shown.slice(0, from) + insert + shown.slice(to));
    assert.ok(result.startsWith(stored.slice(0, storedPlace(stored, from))));
    assert.ok(result.endsWith(stored.slice(storedPlace(stored, to))));
    assert.equal(plainPlace(stored, storedPlace(stored, from)), from);
  };
  const cases = fc.property(
    text("a", "\r", "\n", "\r\n"),
    text("b", "\n"),
    fc.nat(),
    fc.nat(),
    holds,
  );
  fc.assert(cases, { seed: 20, numRuns: 3000 });
});
