import jestSequencer from "@jest/test-sequencer";

const Sequencer = jestSequencer.default ?? jestSequencer;

/** Files that are one long story, which no other worker can share. */
const LONGEST = /\/(platform|package|python|rotate-and-wipe|someone-left)\.(e2e\.)?test\.ts$/;
const PROJECTS = ["e2e", "slow", "unit"];
const rank = ({ path, context }) => (LONGEST.test(path) ? -1 : PROJECTS.indexOf(context.config.displayName.name));

/** With no earlier timings, jest goes by file size. End-to-end files are short but slow, and must not start last. */
export default class SlowestFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rank(a) - rank(b));
  }
}
