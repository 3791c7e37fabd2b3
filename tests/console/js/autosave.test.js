// The autosave, under every order of typing, saving, delay, loss and closed tabs.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { Server, Tab, wordsOf } from "./world.js";

const RUNS = { seed: 20, numRuns: Number(process.env.RUNS ?? 1000) };
const COMMON = { type: 4, undo: 2, send: 3, save: 2, refresh: 1, advance: 14, lose: 3 };

function histories(weights, tabs) {
  const kinds = Object.entries(weights).map(([kind, weight]) => ({
    arbitrary: fc.constant(kind),
    weight,
  }));
  const event = fc.tuple(fc.oneof(...kinds), fc.nat(tabs - 1));
  return fc.array(event, { maxLength: 160, size: "max" });
}

class Newsroom {
  server = new Server();
  storage = { ann: new Map(), bob: new Map() };
  /** The words that were typed, and that no one has chosen to drop. */
  wanted = new Set(["start"]);
  typed = 0;
  late = [];

  constructor(people) {
    this.tabs = people.map((owner) => this.open(owner));
    for (const tab of this.tabs) tab.finish();
  }

  open(owner) {
    return new Tab(this.server, this.storage[owner], owner);
  }

  play([kind, index]) {
    const tab = this.tabs[index];
    const { state } = tab;
    if (kind === "advance" || kind === "lose") tab.advance(kind === "lose");
    else if (kind === "delay") this.late.push(tab.abandon());
    else if (kind === "arrive") this.late.shift()?.();
    else if (kind === "reopen") this.tabs[index] = this.open(tab.owner);
    else if (state.entry) this[kind](tab, state);
  }

  type(tab, { content }) {
    const word = `w${++this.typed}`;
    this.wanted.add(word);
    tab.write(this.typed % 3 ? [...wordsOf(content), word] : [word, ...wordsOf(content)]);
  }

  undo(tab, { content }) {
    const words = wordsOf(content);
    this.wanted.delete(words.pop());
    tab.write(words);
  }

  send = (tab, state) => tab.start(state.sending());
  save = (tab, state) => tab.start(state.saving());
  refresh = (tab, state) => tab.start(state.refreshing());

  /** The dialog shows both drafts, and holds the keyboard until the choice is made. */
  choose(tab, state) {
    if (!state.rival || !tab.isIdle) return;
    const isOwn = this.typed % 2;
    const [kept, lost] = (isOwn ? [state.content, state.rival] : [state.rival, state.content]).map(
      wordsOf,
    );
    for (const word of lost) if (!kept.includes(word)) this.wanted.delete(word);
    tab.finish(isOwn ? state.keepingOwn() : state.takingRival());
  }

  /** The words that would survive if every tab closed now. */
  get safe() {
    const copies = Object.values(this.storage).flatMap((each) => [...each.values()]);
    const texts = [
      this.server.head,
      ...this.server.drafts.values(),
      ...copies.map((each) => each.content),
    ];
    return new Set(texts.flatMap(wordsOf));
  }
}

const missing = (wanted, found) => [...wanted].filter((word) => !found.has(word));

for (const people of [
  ["ann", "ann"],
  ["ann", "bob"],
  ["ann", "ann", "bob"],
]) {
  test(`at no moment is a typed word nowhere, with tabs of ${people.join(", ")}`, () => {
    const weights = { ...COMMON, delay: 1, arrive: 1, reopen: 1, choose: 1 };
    const holds = (events) => {
      const room = new Newsroom(people);
      for (const event of events) {
        room.play(event);
        assert.deepEqual(missing(room.wanted, room.safe), []);
      }
    };
    fc.assert(fc.property(histories(weights, people.length), holds), RUNS);
  });
}

test("two people's words all reach the head, and neither meets a rival draft", () => {
  const holds = (events) => {
    const room = new Newsroom(["ann", "bob"]);
    for (const event of events) room.play(event);
    for (const tab of room.tabs) tab.finish(tab.state.saving());
    assert.deepEqual(missing(room.wanted, new Set(wordsOf(room.server.head))), []);
    for (const tab of room.tabs) {
      tab.finish(tab.state.refreshing());
      assert.equal(tab.state.content.body, room.server.head.body);
      assert.ok(!tab.state.rival && !tab.state.isEdited);
    }
  };
  fc.assert(fc.property(histories(COMMON, 2), holds), RUNS);
});

test("someone alone never clashes with themselves, and saves exactly what they see", () => {
  const holds = (events) => {
    const room = new Newsroom(["ann"]);
    const [tab] = room.tabs;
    for (const event of events) {
      room.play(event);
      assert.ok(!tab.state.rival);
      assert.deepEqual(new Set(wordsOf(tab.state.content)), room.wanted);
      // What the editor calls autosaved is on the server.
      const held = room.server.drafts.get("ann") ?? room.server.head;
      if (!tab.state.isUnsent) assert.equal(held.body, tab.state.content.body);
    }
    tab.finish(tab.state.saving());
    assert.equal(room.server.head.body, tab.state.content.body);
    assert.deepEqual(
      [room.server.merges, room.server.drafts.size, room.storage.ann.size],
      [0, 0, 0],
    );
  };
  fc.assert(fc.property(histories(COMMON, 1), holds), RUNS);
});
